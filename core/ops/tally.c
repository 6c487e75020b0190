#include "core/ops/tally.h"

#include "core/simd/scan.h"
#include "core/tensor/copier.h"
#include "core/tensor/types.h"

#define TALLY_DENSITY 8 /* ints below so many times their number need no index */
#define TALLY_SLACK 64  /* entries that are not worth a new layout */

rt_status rt_fail_weight_overflow(rt_context *context, rt_int bin)
{
    return rt_fail(context, "the sum of the weights of bin %lld does not fit in 64 bits", bin);
}

static void *tally_array(const rt_buffer *buffer)
{
    return buffer->data;
}

static void view_tally_text(const rt_tally *t, rt_tensor *view)
{
    rt_view_numbers(view, RT_TEXT, t->text.data, t->offsets.size / 4 - 1);
    view->offsets = tally_array(&t->offsets);
    view->limit = t->text.data + t->text.size + RT_SLACK;
}

static rt_status append_strings(rt_context *context, rt_tally *t, const rt_tensor *x, rt_int first,
                                int count)
{
    const int32_t *from = x->offsets + first;
    rt_int bytes = from[count] - from[0];
    RT_TRY(rt_check_items(context, t->text.size + bytes));
    RT_TRY(rt_buffer_reserve(&t->text, bytes));
    RT_TRY(rt_buffer_reserve(&t->offsets, 4LL * count));
    RT_TRY(rt_move(context, t->text.data + t->text.size, (const char *)x->values + from[0], bytes));
    int32_t *to = (int32_t *)tally_array(&t->offsets) + t->entries;
    for (int i = 1; i <= count; i++)
        to[i] = from[i] - from[0] + to[0];
    t->text.size += bytes;
    t->offsets.size += 4LL * count;
    return RT_OK;
}

/* The index compares strings within one tensor, so all go to the tally's, and the new ones stay. */
static rt_status enter_strings(rt_context *context, rt_tally *t, const rt_tensor *x, rt_int first,
                               int count, int32_t *entries)
{
    rt_tensor own;
    RT_TRY(append_strings(context, t, x, first, count));
    view_tally_text(t, &own);
    RT_TRY(rt_index_add(context, &t->index, &own, t->entries, count, entries));
    int32_t *offsets = tally_array(&t->offsets);
    for (rt_int entry = t->entries; entry < t->index.count; entry++) {
        rt_string text = rt_text_at(&own, t->index.positions[entry]);
        RT_TRY(rt_move(context, t->text.data + offsets[entry], text.data, text.size));
        offsets[entry + 1] = offsets[entry] + (int32_t)text.size;
        t->index.positions[entry] = (int32_t)entry;
    }
    t->text.size = offsets[t->index.count];
    t->offsets.size = 4 * t->index.count + 4;
    return RT_OK;
}

static rt_status extend_with_zeros(rt_context *context, rt_buffer *buffer, rt_int size)
{
    rt_int more = size - buffer->size;
    RT_TRY(rt_buffer_reserve(buffer, more));
    buffer->size = size;
    return rt_zero(context, buffer->data + size - more, more);
}

static rt_status extend_tally(rt_context *context, rt_tally *t, rt_int entries)
{
    RT_TRY(rt_check_items(context, entries + RT_BLOCK));
    t->entries = entries;
    RT_TRY(extend_with_zeros(context, &t->counts, 8 * entries));
    return t->sum_type ? extend_with_zeros(context, &t->sums, 8 * entries) : RT_OK;
}

/* The entry of each value, made if need be. */
static rt_status enter_values(rt_context *context, rt_tally *t, const rt_tensor *x, rt_int first,
                              int count, int32_t *entries)
{
    if (t->dense) {
        rt_convert(RT_INT32, entries, x->type, rt_values_from(x, first), count);
        return RT_OK;
    }
    if (t->type == RT_TEXT) {
        RT_TRY(enter_strings(context, t, x, first, count, entries));
    } else if (rt_is_float(t->type)) {
        double block[RT_BLOCK];
        rt_tensor doubles;
        rt_view_numbers(&doubles, RT_FLOAT64, rt_load(x, first, count, RT_FLOAT64, block), count);
        RT_TRY(rt_index_add(context, &t->index, &doubles, 0, count, entries));
    } else {
        RT_TRY(rt_index_add(context, &t->index, x, first, count, entries));
    }
    return t->index.count > t->entries ? extend_tally(context, t, t->index.count) : RT_OK;
}

/* Makes `view`, which has only its count so far, the strings of these entries. */
static rt_status take_strings(rt_context *context, const rt_tally *t, const int32_t *entries,
                              rt_tensor *view)
{
    rt_tensor own;
    view_tally_text(t, &own);
    rt_builder taken;
    rt_start(&taken, RT_TEXT);
    rt_add_uniform(&taken, view->count);
    RT_TRY(rt_take(context, &own, 1, entries, &taken));
    rt_copy_view(view, &taken.tensor);
    return RT_OK;
}

rt_status rt_tally_totals(rt_context *context, const rt_tally *t, rt_int min_count,
                          rt_totals *totals)
{
    const rt_int *counts = tally_array(&t->counts);
    const rt_scalar *sums = tally_array(&t->sums);
    rt_int count = 0, *kept_counts, least = rt_max(min_count, 1);
    for (rt_int entry = 0; entry < t->entries; entry++) {
        count += counts[entry] >= least;
        RT_TRY(rt_poll(context, 1));
    }
    rt_scalar *kept_sums, *numbers;
    RT_ALLOC(context, kept_counts, count);
    RT_ALLOC(context, kept_sums, t->sum_type ? count : 0);
    RT_ALLOC(context, numbers, t->type == RT_TEXT ? 0 : count);
    int32_t *positions;
    RT_ALLOC(context, positions, t->type == RT_TEXT ? count : 0);
    for (rt_int entry = 0, kept = 0; kept < count; entry++) {
        RT_TRY(rt_poll(context, 2));
        if (counts[entry] < least)
            continue;
        if (t->type == RT_TEXT)
            positions[kept] = (int32_t)entry;
        else
            numbers[kept].integer = t->dense ? entry : (rt_int)t->index.codes[entry];
        if (t->sum_type)
            kept_sums[kept] = sums[entry];
        kept_counts[kept++] = counts[entry];
    }
    rt_view_numbers(&totals->values, rt_is_float(t->type) ? RT_FLOAT64 : t->type, numbers, count);
    rt_view_numbers(&totals->counts, RT_INT64, kept_counts, count);
    rt_view_numbers(&totals->sums, rt_is_float(t->sum_type) ? RT_FLOAT64 : RT_INT64, kept_sums,
                    t->sum_type ? count : 0);
    return t->type == RT_TEXT ? take_strings(context, t, positions, &totals->values) : RT_OK;
}

static void empty_tally_buffer(rt_arena *arena, rt_buffer *buffer)
{
    rt_free(arena, buffer->data);
    *buffer = (rt_buffer){.arena = arena};
}

static rt_status clear_tally(rt_context *context, rt_tally *t, rt_type type, rt_int dense)
{
    empty_tally_buffer(t->index.arena, &t->counts);
    empty_tally_buffer(t->index.arena, &t->sums);
    empty_tally_buffer(t->index.arena, &t->text);
    empty_tally_buffer(t->index.arena, &t->offsets);
    rt_index_free(&t->index);
    t->type = type;
    t->dense = dense;
    t->entries = t->removed = 0;
    if (type != RT_TEXT)
        return dense ? extend_tally(context, t, dense) : RT_OK;
    RT_TRY(extend_with_zeros(context, &t->offsets, 4));
    return rt_buffer_reserve(&t->text, 1);
}

/* Builds the tally anew from what is still in it: as `type`, and indexed unless `dense`. */
static rt_status lay_out_tally(rt_context *context, rt_tally *t, rt_type type, rt_int dense)
{
    rt_totals old;
    RT_TRY(rt_tally_totals(context, t, 1, &old));
    for (rt_int i = 0; rt_is_float(type) && rt_is_int(t->type) && i < old.values.count; i++) {
        rt_tensor one; /* as a scalar, since its place in the tally means nothing to the user */
        rt_view_numbers(&one, RT_INT64, rt_values_from(&old.values, i), 1);
        one.rank = 0;
        RT_TRY(rt_check_exact(context, &one, "an earlier x", type));
        RT_TRY(rt_poll(context, 4));
    }
    RT_TRY(clear_tally(context, t, type, dense));
    t->reviewed = old.values.count;
    for (rt_int first = 0; first < old.values.count; first += RT_BLOCK) {
        int count = (int)rt_min(old.values.count - first, RT_BLOCK);
        int32_t entries[RT_BLOCK];
        RT_TRY(enter_values(context, t, &old.values, first, count, entries));
        for (int i = 0; i < count; i++) {
            ((rt_int *)tally_array(&t->counts))[entries[i]] = rt_int_at(&old.counts, first + i);
            if (t->sum_type)
                ((rt_scalar *)tally_array(&t->sums))[entries[i]] =
                    ((const rt_scalar *)old.sums.values)[first + i];
        }
        RT_TRY(rt_poll(context, count));
    }
    rt_free(&context->arena, old.values.values);
    rt_free(&context->arena, old.counts.values);
    rt_free(&context->arena, old.sums.values);
    return RT_OK;
}

/* Drops entries that have left a sliding frame, and the index of ints that have come to lie close
 * together. Either waits until as much work has been done as it costs. */
static rt_status review_tally(rt_context *context, rt_tally *t)
{
    if (t->removed > t->entries / 2 + TALLY_SLACK)
        return lay_out_tally(context, t, t->type, 0);
    if (t->dense || t->sliding || t->type != RT_INT64 || t->entries < 2 * t->reviewed + TALLY_SLACK)
        return RT_OK;
    t->reviewed = t->entries;
    rt_tensor ints;
    rt_bounds range;
    rt_view_numbers(&ints, RT_INT64, t->index.codes, t->entries);
    RT_TRY(rt_bounds_of(context, &ints, &range));
    if (range.lowest < 0 || range.highest >= rt_min(TALLY_DENSITY * t->entries, RT_MAX_ITEMS / 2))
        return RT_OK;
    return lay_out_tally(context, t, RT_INT64, range.highest + range.highest / 2);
}

static rt_type tally_type_of(rt_type known, rt_type next)
{
    return next == RT_EMPTY ? known : (rt_type)rt_max(rt_max(known, next), RT_INT64);
}

static rt_status admit_values(rt_context *context, rt_tally *t, const rt_tensor *x)
{
    rt_type type = tally_type_of(t->type, x->type);
    if (t->type && x->type && (t->type == RT_TEXT) != (x->type == RT_TEXT))
        return rt_fail(context,
                       "x is %s after %s in earlier rows, but text never mixes with numbers; "
                       "convert it with ragged(x, type)",
                       rt_type_name(x->type), rt_type_name(t->type));
    if (rt_is_float(type) && rt_is_int(x->type))
        RT_TRY(rt_check_exact(context, x, "x", type));
    if (type == t->type)
        return RT_OK;
    return t->type ? lay_out_tally(context, t, type, 0) : clear_tally(context, t, type, 0);
}

static rt_status admit_weights(rt_context *context, rt_tally *t, const rt_tensor *weights)
{
    rt_type type = tally_type_of(t->sum_type ? t->sum_type : RT_INT64, weights->type);
    if (rt_is_float(type) && rt_is_int(weights->type))
        RT_TRY(rt_check_exact(context, weights, "weights", type));
    rt_scalar *sums = tally_array(&t->sums);
    for (rt_int entry = 0; t->sum_type == RT_INT64 && type != RT_INT64 && entry < t->entries;
         entry++) {
        rt_int sum = sums[entry].integer;
        sums[entry].real = type == RT_FLOAT32 ? (float)sum : (double)sum;
        RT_TRY(rt_poll(context, 1));
    }
    t->sum_type = type;
    return RT_OK;
}

static rt_status sum_weights(rt_context *context, rt_tally *t, const rt_tensor *x,
                             const rt_tensor *weights, int sign, rt_int first, int count,
                             const int32_t *entries)
{
    for (int i = 0; i < count; i++) {
        rt_scalar *sum = (rt_scalar *)tally_array(&t->sums) + entries[i];
        if (sign > 0 ? !rt_add_weight(t->sum_type, sum, weights, first + i)
                     : __builtin_sub_overflow(sum->integer, rt_int_at(weights, first + i),
                                              &sum->integer))
            return rt_fail_weight_overflow(context, rt_int_at(x, first + i));
    }
    return RT_OK;
}

/* Counts values for as long as they are their own entries, and says how many were. */
RT_INLINE int count_own_entries(rt_type type, const rt_tally *t, const rt_tensor *x, rt_int first,
                                int count, int32_t *entries)
{
    rt_int *counts = tally_array(&t->counts);
    const void *values = x->values;
    uint64_t dense = (uint64_t)t->dense;
    for (int i = 0; i < count; i++) {
        rt_int value = rt_read_int(type, values, first + i);
        if ((uint64_t)value >= dense)
            return i;
        counts[value]++;
        entries[i] = (int32_t)value;
    }
    return count;
}

rt_status rt_tally_values(rt_context *context, rt_tally *t, const rt_tensor *x,
                          const rt_tensor *weights, int sign)
{
    RT_TRY(admit_values(context, t, x));
    if (weights)
        RT_TRY(admit_weights(context, t, weights));
    if (sign < 0) {
        if (t->dense)
            RT_TRY(lay_out_tally(context, t, t->type, 0));
        t->sliding = true;
    }
    for (rt_int first = 0; first < x->count;) {
        int offered = (int)rt_min(x->count - first, RT_BLOCK), count = offered;
        int32_t entries[RT_BLOCK];
        if (t->dense) {
            count = RT_FOR_INT_TYPE(x->type, count_own_entries, t, x, first, count, entries);
        } else {
            RT_TRY(enter_values(context, t, x, first, count, entries));
            rt_int *counts = tally_array(&t->counts);
            for (int i = 0; i < count; i++)
                counts[entries[i]] += sign;
            t->removed += sign < 0 ? count : 0;
        }
        if (weights)
            RT_TRY(sum_weights(context, t, x, weights, sign, first, count, entries));
        first += count;
        RT_TRY(count < offered ? lay_out_tally(context, t, t->type, 0) : review_tally(context, t));
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}
