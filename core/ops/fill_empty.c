#include "core/ops/fill_empty.h"

#include "core/ops/progression.h"
#include "core/simd/dispatch.h"
#include "core/tensor/checks.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define FILL_SUMMED 224 /* lists at a time, so that a byte can count them */

RT_INLINE int fill_tally_loop(const int32_t *splits, int lists)
{
    int empties = 0;
    for (int i = 0; i < lists; i++)
        empties += splits[i] == splits[i + 1];
    return empties;
}
RT_VECTORISED(int, fill_tally, (const int32_t *splits, int lists), (splits, lists))

static rt_status fill_count_empties(rt_context *context, const rt_tensor *x, int d, rt_int *empties)
{
    const rt_dim *dim = &x->dims[d];
    rt_int lists = rt_items(x, d);
    *empties = dim->items ? 0 : lists;
    for (rt_int first = 0; dim->items && dim->splits && first < lists; first += RT_POLL_INTERVAL) {
        int count = (int)rt_min(lists - first, RT_POLL_INTERVAL);
        *empties += fill_tally(dim->splits + first, count);
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

/* For each empty list among `count` from `first`, how many items precede it. Returns how many. */
static int fill_find_gaps(const rt_dim *dim, rt_int first, int count, int32_t *gaps)
{
    if (!dim->splits) {
        memset(gaps, 0, (size_t)count * sizeof *gaps);
        return dim->size ? 0 : count;
    }
    const int32_t *splits = dim->splits + first;
    rt_int found = 0;
    int32_t start = splits[0];
#pragma GCC unroll 4
    for (int i = 1; i <= count; i++) {
        int32_t end = splits[i];
        gaps[found] = end;
        found += end == start;
        start = end;
    }
    return (int)found;
}

typedef struct fill_job {
    const rt_tensor *x, *fill;
    int dimension;
} fill_job;

/* All the items between two empty lists move as one run. */
static rt_status fill_select(rt_copier *copier, const void *data)
{
    const fill_job *job = data;
    const rt_dim *dim = &job->x->dims[job->dimension];
    rt_int lists = rt_items(job->x, job->dimension), done = 0;
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        int32_t gaps[RT_BLOCK];
        int found = fill_find_gaps(dim, first, (int)rt_min(lists - first, RT_BLOCK), gaps);
        for (int i = 0; i < found; done = gaps[i++]) {
            RT_TRY(rt_pick(copier, job->x, done, gaps[i] - done));
            RT_TRY(rt_pick(copier, job->fill, 0, 1));
        }
        RT_TRY(rt_poll(copier->context, RT_BLOCK));
    }
    return rt_pick(copier, job->x, done, dim->items - done);
}

/* Copies the values before each gap, and one default after them, spoiling some bytes beyond. */
RT_INLINE rt_status fill_gaps_loop(rt_context *context, const rt_tensor *x, const int32_t *gaps,
                                   int count, rt_int done, rt_int fill, char *to)
{
    rt_int width = rt_width(x->type);
    const char *from = rt_values_from(x, done), *limit = x->limit;
    for (int i = 0; i < count; done = gaps[i++]) {
        rt_int bytes = (gaps[i] - done) * width;
        if (bytes > 256)
            RT_TRY(rt_move(context, to, from, bytes));
        else
            rt_copy_over(to, from, bytes, limit - from, 64);
        memcpy(to + bytes, &fill, 8);
        from += bytes;
        to += bytes + width;
    }
    return RT_OK;
}
RT_VECTORISED(rt_status, fill_gaps,
              (rt_context * context, const rt_tensor *x, const int32_t *gaps, int count,
               rt_int done, rt_int fill, char *to),
              (context, x, gaps, count, done, fill, to))

/* One number that x's own type holds. With many gaps this is several times the copier's speed. */
static rt_status fill_numbers(rt_context *context, const fill_job *job, rt_builder *out)
{
    const rt_tensor *x = job->x;
    rt_int lists = rt_items(x, job->dimension), width = rt_width(x->type), done = 0;
    rt_scalar fill = {0};
    rt_convert(x->type, &fill, job->fill->type, job->fill->values, 1);
    RT_TRY(rt_reserve(context, out, 0));
    out->verbatim = true;
    char *to = out->values;
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        int32_t gaps[RT_BLOCK];
        int count = (int)rt_min(lists - first, RT_BLOCK);
        int found = fill_find_gaps(&x->dims[job->dimension], first, count, gaps);
        rt_int moved = found ? gaps[found - 1] - done : 0;
        RT_TRY(fill_gaps(context, x, gaps, found, done, fill.integer, to));
        RT_TRY(rt_poll(context, count + moved));
        to += (moved + found) * width;
        done += moved;
    }
    return rt_move(context, to, rt_values_from(x, done), (x->count - done) * width);
}

RT_INLINE void fill_flag_loop(const int32_t *splits, rt_int lists, int8_t *restrict flags)
{
    for (rt_int i = 0; i < lists; i++)
        flags[i] = (int8_t)(splits[i] == splits[i + 1]);
}
RT_VECTORISED_VOID(fill_flag, (const int32_t *splits, rt_int lists, int8_t *flags),
                   (splits, lists, flags))

/* Moves the ends of `lists` lists up by the empty ones so far, and gives the new count of those.
 * One product sums eight flags up to each of them. */
RT_INLINE int32_t fill_shift_ends_loop(const int32_t *from, rt_int lists, int32_t empties,
                                       int32_t *restrict to)
{
    uint64_t words[FILL_SUMMED / 8] = {0}, before = 0;
    const uint8_t *bytes = (const uint8_t *)words;
    fill_flag_loop(from, lists, (int8_t *)words);
    for (rt_int i = 0; i < (lists + 7) / 8; i++) {
        uint64_t sums = words[i] * rt_repeat_lanes(RT_INT8, 1);
        words[i] = sums + rt_repeat_lanes(RT_INT8, before);
        before += sums >> 56;
    }
    for (rt_int i = 0; i < lists; i++)
        to[i + 1] = from[i + 1] + empties + bytes[i];
    return empties + (int32_t)before;
}
RT_VECTORISED(int32_t, fill_shift_ends,
              (const int32_t *from, rt_int lists, int32_t empties, int32_t *to),
              (from, lists, empties, to))

static rt_status fill_write_splits(rt_context *context, const int32_t *from, rt_int lists,
                                   int32_t *to)
{
    int32_t empties = to[0] = 0;
    for (rt_int first = 0; first < lists; first += FILL_SUMMED) {
        rt_int count = rt_min(lists - first, FILL_SUMMED);
        empties = fill_shift_ends(from + first, count, empties, to + first);
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

rt_status rt_fill_empty_rows(rt_context *context, const rt_tensor *x, const rt_tensor *fill,
                             rt_builder *out)
{
    rt_tensor deeper;
    rt_type type;
    RT_TRY(rt_need_list(context, x, "x"));
    x = rt_deepen(x, x->rank + fill->rank, &deeper);
    int d = x->rank - 1 - fill->rank;
    if (d < 0)
        return rt_fail(context, "default has rank %d, but the items of x have rank %d at most",
                       fill->rank, x->rank - 1);
    RT_TRY(rt_fit_default(context, x, &fill, &type));
    rt_int empties;
    RT_TRY(fill_count_empties(context, x, d, &empties));

    const rt_dim *dim = &x->dims[d];
    bool ragged = dim->splits && dim->items && empties;
    rt_start(out, type);
    rt_add_dims(out, x, 0, empties ? d : d + 1);
    if (ragged)
        rt_add_ragged(out, dim->items + empties);
    else if (empties)
        rt_add_uniform(out, 1);
    if (!empties) {
        /* The default decides the type even so, but not the width. */
        out->tensor.type = rt_is_int(type) && x->type != RT_EMPTY ? x->type : type;
        return rt_take_from(context, x, d + 1, 0, out);
    }
    const rt_tensor *sources[] = {x, fill};
    fill_job job = {x, fill, d};
    rt_copy_plan plan = {sources, 2, fill->rank, fill_select, &job};
    RT_TRY(!fill->rank && type == x->type && type != RT_TEXT ? fill_numbers(context, &job, out)
                                                             : rt_copy_items(context, &plan, out));
    return ragged ? fill_write_splits(context, dim->splits, rt_items(x, d), out->splits[d]) : RT_OK;
}

rt_status rt_empty_row_indicator(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    const rt_dim *dim = &x->dims[x->rank - 1];
    rt_start(out, RT_INT8);
    rt_add_dims(out, x, 0, x->rank - 1);
    RT_TRY(rt_reserve(context, out, 0));
    for (rt_int first = 0; first < out->tensor.count; first += RT_POLL_INTERVAL) {
        rt_int count = rt_min(out->tensor.count - first, RT_POLL_INTERVAL);
        int8_t *flags = (int8_t *)out->values + first;
        if (dim->splits)
            fill_flag(dim->splits + first, count, flags);
        else
            memset(flags, !dim->size, (size_t)count);
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

rt_status rt_reverse_index_map(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    const rt_dim *dim = &x->dims[x->rank - 1];
    rt_int lists = x->count && dim->splits ? rt_items(x, x->rank - 1) : 0, empties;
    RT_TRY(fill_count_empties(context, x, x->rank - 1, &empties));
    rt_start(out, rt_int_type(x->count + empties - 1));
    rt_add_uniform(out, x->count);
    RT_TRY(rt_reserve(context, out, 0));

    rt_progression runs[RT_BLOCK];
    rt_int filled = 0, passed = 0;
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        int32_t gaps[RT_BLOCK];
        int found = fill_find_gaps(dim, first, (int)rt_min(lists - first, RT_BLOCK), gaps);
        rt_int done = filled;
        for (int i = 0; i < found; done = gaps[i++])
            runs[i] = (rt_progression){done + passed++, 1, gaps[i] - done};
        RT_TRY(rt_write_progressions(context, runs, found, out, &filled));
        RT_TRY(rt_poll(context, RT_BLOCK));
    }
    runs[0] = (rt_progression){filled + passed, 1, x->count - filled};
    return rt_write_progressions(context, runs, 1, out, &filled);
}
