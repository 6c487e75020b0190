#include "core/tensor/collector.h"

#include "core/simd/scan.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

static void point_at_values(rt_collector *collector)
{
    rt_tensor *all = &collector->all;
    all->values = collector->values.data;
    all->limit = collector->values.data + collector->values.capacity + RT_SLACK;
    all->offsets = (const int32_t *)collector->offsets.data;
}

static rt_status start_collecting(rt_collector *collector, rt_arena *arena)
{
    collector->values.arena = collector->offsets.arena = arena;
    for (int d = 0; d < RT_MAX_RANK; d++)
        collector->splits[d].arena = arena;
    RT_TRY(rt_buffer_reserve(&collector->values, 0));
    collector->all.rank = 2;
    point_at_values(collector);
    return RT_OK;
}

/* Adds the ends of `lists` lists of `from`, counted from `base`. */
static rt_status append_splits(rt_context *context, rt_buffer *splits, const rt_dim *from,
                               rt_int lists, rt_int base)
{
    RT_TRY(rt_check_bytes(context, splits->size + 4 * lists));
    if (splits->size == 0)
        RT_TRY(rt_buffer_append(splits, &(int32_t){0}, 4));
    RT_TRY(rt_buffer_reserve(splits, 4 * lists));
    int32_t *to = (int32_t *)(splits->data + splits->size);
    splits->size += 4 * lists;
    return rt_shift_splits(context, to, from, 0, lists, base);
}

static rt_status forget_splits(rt_context *context, rt_buffer *splits, rt_int lists)
{
    int32_t *data = (int32_t *)splits->data;
    splits->size -= 4 * lists;
    return rt_shift_splits(context, data + 1, &(rt_dim){{data}, 0, 0}, lists, splits->size / 4 - 1,
                           0);
}

/* Takes the dropped rows out of `all`. */
static rt_status forget_dropped(rt_context *context, rt_collector *collector)
{
    rt_tensor *all = &collector->all;
    rt_int cut = collector->first - collector->forgotten;
    if (cut == 0)
        return RT_OK;
    collector->forgotten = collector->first;
    all->dims[0].size = all->dims[0].items -= cut;
    for (int d = 1; d < all->rank; d++) {
        rt_int lists = cut;
        cut = rt_split(&all->dims[d], lists);
        all->dims[d].items -= cut;
        if (all->dims[d].splits)
            RT_TRY(forget_splits(context, &collector->splits[d], lists));
    }
    all->count -= cut;
    rt_int bytes = all->type == RT_TEXT ? all->offsets[cut] : cut * rt_width(all->type);
    if (all->type == RT_TEXT)
        RT_TRY(forget_splits(context, &collector->offsets, cut));
    collector->values.size -= bytes;
    return rt_move(context, collector->values.data, collector->values.data + bytes,
                   collector->values.size);
}

rt_status rt_drop_oldest(rt_context *context, rt_collector *collector)
{
    const rt_tensor *all = &collector->all;
    rt_int dropped = ++collector->first - collector->forgotten;
    /* Moving the rest costs no more than collecting what has been dropped did. */
    rt_int dropped_size = 0, size = 0;
    for (int d = 1; d <= all->rank; d++) {
        dropped_size += dropped;
        size += rt_items(all, d);
        dropped = d < all->rank ? rt_split(&all->dims[d], dropped) : dropped;
    }
    if (all->type == RT_TEXT) {
        dropped_size += all->offsets[dropped];
        size += collector->values.size;
    }
    return 2 * dropped_size > size + 64 ? forget_dropped(context, collector) : RT_OK;
}

/* Lets go of a type that only dropped rows had, so that they cannot make a later row an error. */
static rt_status shed_dropped_type(rt_context *context, rt_collector *collector, rt_type next)
{
    rt_tensor *all = &collector->all;
    const rt_int *kind_end = collector->end.kind_end;
    rt_int floats_end = rt_max(rt_max(kind_end[RT_ROW_FLOAT32], kind_end[RT_ROW_FLOAT64]),
                               all->rank == 1 ? kind_end[RT_ROW_NULL] : 0);
    bool to_ints = rt_is_float(all->type) && next == RT_INT64 && floats_end <= collector->first;
    if (!to_ints && (next == RT_EMPTY || (next == RT_TEXT) == (all->type == RT_TEXT)))
        return RT_OK;
    RT_TRY(forget_dropped(context, collector));
    if (all->count == 0) {
        all->type = next == RT_TEXT ? RT_EMPTY : RT_INT8;
        collector->offsets.size = 0;
    } else if (to_ints && all->type == RT_FLOAT64) {
        RT_TRY(
            rt_convert_in_place(context, RT_INT64, RT_FLOAT64, collector->values.data, all->count));
        all->type = RT_INT64;
    }
    return RT_OK;
}

/* Floats of two types, or with ints, are kept as float64, from which any frame can be made. */
static rt_status make_type_hold(rt_context *context, rt_collector *collector, rt_type type)
{
    rt_tensor *all = &collector->all;
    if (type == all->type || type == RT_EMPTY)
        return RT_OK;
    if (all->type != RT_EMPTY && (type == RT_TEXT || all->type == RT_TEXT))
        return rt_fail(context,
                       "text does not mix with numbers, as in row %lld; convert one of them",
                       collector->end.rows);
    if (all->type != RT_EMPTY && (rt_is_float(type) || rt_is_float(all->type)))
        type = RT_FLOAT64;
    if (type <= all->type)
        return RT_OK;

    RT_TRY(forget_dropped(context, collector));
    RT_TRY(rt_check_exact(context, all, "row ", type));
    rt_int bytes = all->count * rt_width(type);
    RT_TRY(rt_check_bytes(context, bytes));
    RT_TRY(rt_buffer_reserve(&collector->values, bytes - collector->values.size));
    RT_TRY(rt_convert_in_place(context, type, all->type, collector->values.data, all->count));
    collector->values.size = bytes;
    all->type = type;
    if (type == RT_TEXT)
        RT_TRY(rt_buffer_append(&collector->offsets, &(int32_t){0}, 4));
    point_at_values(collector);
    return RT_OK;
}

static rt_status make_rank_hold(rt_context *context, rt_collector *collector, const rt_tensor *item)
{
    rt_tensor *all = &collector->all;
    if (item->rank == RT_MAX_RANK)
        return rt_fail(context, "the result would have rank %d, and the limit is %d",
                       item->rank + 1, RT_MAX_RANK);
    if (all->type == RT_EMPTY)
        rt_deepen(all, item->rank + 1, all);
    if (item->rank + 1 == all->rank || (item->type == RT_EMPTY && item->rank < all->rank))
        return RT_OK;
    return rt_fail(context, "row %lld has rank %d, but the rows before it have rank %d",
                   collector->end.rows, item->rank, all->rank - 1);
}

/* A dimension stays uniform until a list of another length comes. */
static rt_status append_dims(rt_context *context, rt_collector *collector, const rt_tensor *item)
{
    rt_tensor *all = &collector->all;
    for (int d = item->rank; d >= 1; d--) {
        rt_dim *dim = &all->dims[d];
        const rt_dim *from = &item->dims[d - 1];
        rt_int had = rt_items(all, d), lists = rt_items(item, d - 1);
        if (lists == 0)
            continue;
        RT_TRY(rt_check_items(context, dim->items + from->items));
        if (!dim->splits && !from->splits && (had == 0 || dim->size == from->size)) {
            dim->size = from->size;
        } else {
            if (!dim->splits)
                RT_TRY(append_splits(context, &collector->splits[d], dim, had, 0));
            RT_TRY(append_splits(context, &collector->splits[d], from, lists, dim->items));
            dim->splits = (const int32_t *)collector->splits[d].data;
            dim->size = 0;
        }
        dim->items += from->items;
    }
    all->dims[0].size = ++all->dims[0].items;
    return rt_check_items(context, all->dims[0].items);
}

static rt_status append_values(rt_context *context, rt_collector *collector, const rt_tensor *item)
{
    rt_tensor *all = &collector->all;
    rt_buffer *values = &collector->values;
    bool text = all->type == RT_TEXT;
    rt_int count = text ? rt_value_bytes(item) : item->count, bytes = count * rt_width(all->type);
    RT_TRY(rt_check_bytes(context, values->size + bytes));
    if (text)
        RT_TRY(append_splits(context, &collector->offsets, &(rt_dim){{item->offsets}, 0, 0},
                             item->count, values->size));
    else if (rt_is_float(all->type))
        RT_TRY(rt_check_exact(context, item, "x", all->type));
    RT_TRY(rt_buffer_reserve(values, bytes));
    RT_TRY(rt_convert_long(context, all->type, values->data + values->size, item->type,
                           item->values, count));
    values->size += bytes;
    all->count += item->count;
    point_at_values(collector);
    return RT_OK;
}

static void note_row(rt_collector *collector, rt_type type)
{
    rt_mark *end = &collector->end;
    end->rows++;
    if (type != RT_EMPTY && type != RT_TEXT)
        end->kind_end[rt_is_int(type) ? RT_ROW_INT : type - RT_FLOAT32 + RT_ROW_FLOAT32] =
            end->rows;
}

static rt_status collect_item(rt_context *context, rt_collector *collector, const rt_tensor *item)
{
    rt_tensor *all = &collector->all;
    /* Dropped rows must not count towards the limit. */
    if (2 * (collector->values.size + 4 * all->count + 8 * item->count) > context->max_bytes)
        RT_TRY(forget_dropped(context, collector));
    RT_TRY(make_rank_hold(context, collector, item));
    bool loose = item->rank == 0 && item->type == RT_INT64;
    rt_type type = loose ? rt_int_type(rt_int_at(item, 0)) : item->type;
    if (collector->first)
        RT_TRY(shed_dropped_type(context, collector, type));
    RT_TRY(make_type_hold(context, collector, type));
    RT_TRY(append_dims(context, collector, item));
    return item->count ? append_values(context, collector, item) : RT_OK;
}

static rt_status fail_on_null(rt_context *context, rt_int row, const char *among)
{
    return rt_fail(context, "row %lld is NULL among %s; coalesce can fill it", row, among);
}

/* Ints beside a NULL are kept as floats, in case a float follows. If one cannot be, the fault is
 * the NULL's. */
static rt_status blame_null(rt_context *context, const rt_collector *collector, rt_int row,
                            rt_status status)
{
    const rt_int *kind_end = collector->end.kind_end;
    bool only_ints =
        collector->all.rank == 1 && !kind_end[RT_ROW_FLOAT32] && !kind_end[RT_ROW_FLOAT64];
    return status == RT_ERROR && only_ints && row >= collector->first
               ? fail_on_null(context, row, "ints")
               : status;
}

static rt_status collect_null(rt_context *context, rt_collector *collector)
{
    rt_tensor item;
    rt_scalar room;
    bool scalars = collector->all.rank == 1;
    if (scalars && collector->all.type == RT_TEXT)
        return fail_on_null(context, collector->end.rows, "strings");
    if (scalars)
        rt_view_value(&item, &room, &(rt_value){RT_REAL, .real = NAN});
    else
        rt_view_numbers(&item, RT_EMPTY, "", 0);
    RT_TRY(blame_null(context, collector, collector->end.rows,
                      collect_item(context, collector, &item)));
    collector->end.kind_end[RT_ROW_NULL] = ++collector->end.rows;
    return RT_OK;
}

/* The NULLs so far were taken for empty lists, and now turn out to be among scalars. */
static rt_status restart_as_scalars(rt_context *context, rt_collector *collector,
                                    const rt_tensor *item)
{
    rt_int nulls = rt_collector_rows(collector);
    if (nulls && item->type == RT_TEXT)
        return fail_on_null(context, collector->first, "strings");
    collector->all.rank = 1;
    collector->all.dims[0] = (rt_dim){{NULL}, 0, 0};
    collector->end.rows = collector->forgotten = collector->first;
    for (; nulls > 0; nulls--) {
        RT_TRY(collect_null(context, collector));
        RT_TRY(rt_poll(context, 16));
    }
    return RT_OK;
}

/* Most rows are one more number of the kind so far. */
static bool collect_quickly(const rt_context *context, rt_collector *collector,
                            const rt_tensor *item)
{
    rt_tensor *all = &collector->all;
    rt_buffer *values = &collector->values;
    if (item->rank || all->rank != 1 ||
        values->size + 8 >= rt_min(values->capacity, context->max_bytes))
        return false;
    if (item->type == RT_FLOAT64 && all->type == RT_FLOAT64)
        memcpy(values->data + values->size, item->values, 8);
    else if (item->type == RT_INT64 && rt_is_int(all->type) &&
             rt_int_type(*(const rt_int *)item->values) <= all->type)
        rt_write_int(all->type, values->data, all->count, *(const rt_int *)item->values);
    else
        return false;
    values->size += rt_width(all->type);
    all->dims[0].size = all->dims[0].items = ++all->count;
    return true;
}

rt_status rt_collect(rt_context *context, rt_arena *arena, rt_collector *collector,
                     const rt_tensor *item)
{
    if (!collector->values.data)
        RT_TRY(start_collecting(collector, arena));
    if (!item)
        return collect_null(context, collector);
    if (!collector->has_items && item->rank == 0)
        RT_TRY(restart_as_scalars(context, collector, item));
    collector->has_items = true;
    if (!collect_quickly(context, collector, item)) {
        rt_int last_null = item->rank == 0 && rt_is_int(item->type)
                               ? collector->end.kind_end[RT_ROW_NULL] - 1
                               : -1;
        RT_TRY(blame_null(context, collector, last_null, collect_item(context, collector, item)));
    }
    note_row(collector, item->type);
    return RT_OK;
}

typedef struct collected_rows {
    const rt_tensor *all;
    const int32_t *order;
    rt_int first, count;
    int depth; /* of the items to copy: 1 for whole rows, 2 to join them */
} collected_rows;

static rt_status select_collected(rt_copier *copier, const void *job)
{
    const collected_rows *rows = job;
    if (rows->order && rows->depth == 1 && rows->first == 0)
        return rt_pick_each(copier, rows->all, rows->order, rows->count);
    rt_int runs = rows->order ? rows->count : 1, length = rows->order ? 1 : rows->count;
    for (rt_int i = 0; i < runs; i++) {
        rt_int row = rows->first + (rows->order ? rows->order[i] : 0);
        rt_int start = rt_descend(rows->all, 1, rows->depth, row);
        rt_int end = rt_descend(rows->all, 1, rows->depth, row + length);
        RT_TRY(rt_pick(copier, rows->all, start, end - start));
    }
    return RT_OK;
}

static rt_status copy_rows(rt_context *context, const collected_rows *rows, rt_builder *out)
{
    const rt_tensor *all = rows->all;
    rt_start(out, all->type);
    rt_add_uniform(out, rt_descend(all, 1, rows->depth, rows->first + rows->count) -
                            rt_descend(all, 1, rows->depth, rows->first));
    if (!rows->order && rows->count == all->dims[0].size) {
        rt_add_dims(out, all, rows->depth, all->rank);
    } else if (all->rank > 1 || all->type == RT_TEXT || rows->order) {
        rt_copy_plan plan = {&all, 1, all->rank - rows->depth, select_collected, rows};
        return rt_copy_items(context, &plan, out);
    }
    rt_borrow_values(out, all);
    out->tensor.values = rt_values_from(all, rows->first);
    return RT_OK;
}

/* The type that these rows would have had if no others had ever come. */
static rt_type type_of_frame(const rt_collector *collector, const rt_mark *end)
{
    for (rt_int since = collector->first;; since = 0) {
        if (end->kind_end[RT_ROW_FLOAT64] > since)
            return RT_FLOAT64;
        if (end->kind_end[RT_ROW_FLOAT32] > since)
            return RT_FLOAT32;
        if (end->kind_end[RT_ROW_INT] > since)
            return RT_INT64;
        if (since == 0)
            return collector->all.type;
    }
}

rt_status rt_collected(rt_context *context, const rt_collector *collector, const rt_mark *end,
                       const int32_t *order, bool joined, rt_builder *out)
{
    const rt_tensor *all = &collector->all;
    collected_rows rows = {all, order, collector->first - collector->forgotten,
                           rt_max(0, end->rows - collector->first), joined ? 2 : 1};
    if (!collector->has_items && rows.count == 0) {
        rt_start(out, RT_EMPTY);
        rt_add_uniform(out, 0);
        return RT_OK;
    }
    rt_type type = all->type == RT_FLOAT64 ? type_of_frame(collector, end) : all->type;
    if (type == all->type)
        return copy_rows(context, &rows, out);

    if (type == RT_INT64 && all->rank == 1 && end->kind_end[RT_ROW_NULL] > collector->first)
        return fail_on_null(context, end->kind_end[RT_ROW_NULL] - 1, "ints");
    rt_builder wide;
    RT_TRY(copy_rows(context, &rows, &wide));
    if (type == RT_FLOAT32)
        RT_TRY(rt_check_exact(context, &wide.tensor, "row ", type));
    rt_start(out, type);
    rt_add_dims(out, &wide.tensor, 0, wide.tensor.rank);
    RT_TRY(rt_reserve(context, out, 0));
    return rt_convert_long(context, type, out->values, RT_FLOAT64, wide.tensor.values,
                           wide.tensor.count);
}
