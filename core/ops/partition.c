#include "core/ops/partition.h"

#include "core/ops/progression.h"
#include "core/simd/scan.h"
#include "core/tensor/blocks.h"
#include "core/tensor/checks.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"
#include "core/tensor/types.h"

/* Copies the items of `values`, in order or by `positions`, and leaves out->splits[1] to write. */
static rt_status partition_reserve(rt_context *context, const rt_tensor *values,
                                   const int32_t *positions, rt_int rows, rt_builder *out)
{
    rt_start(out, values->type);
    rt_add_uniform(out, rows);
    rt_add_ragged(out, values->dims[0].size);
    return positions ? rt_take(context, values, 1, positions, out)
                     : rt_take_from(context, values, 1, 0, out);
}

rt_status rt_from_row_splits(rt_context *context, const rt_tensor *values, const rt_tensor *splits,
                             rt_builder *out)
{
    RT_TRY(rt_need_list(context, values, "values"));
    RT_TRY(rt_need_int_list(context, &splits, "splits"));
    if (!splits->count)
        return rt_fail(context, "splits must start with 0, but is empty");
    rt_int rows = splits->count - 1, items = values->dims[0].size;
    if (rt_int_at(splits, 0))
        return rt_fail(context, "splits must start with 0, not %lld", rt_int_at(splits, 0));
    if (rt_int_at(splits, rows) != items)
        return rt_fail(context, "splits ends with %lld, but values has %lld items",
                       rt_int_at(splits, rows), items);
    RT_TRY(partition_reserve(context, values, NULL, rows, out));
    for (rt_int first = 0; first < rows; first += RT_BLOCK) {
        rt_int block[RT_BLOCK + 1], count = rt_min(rows - first, RT_BLOCK);
        const rt_int *ends = rt_load(splits, first, count + 1, RT_INT64, block);
        for (rt_int i = 1; i <= count; i++) {
            if (ends[i] < ends[i - 1])
                return rt_fail(context,
                               "splits must not decrease, but splits[%lld] is %lld after %lld",
                               first + i, ends[i], ends[i - 1]);
            out->splits[1][first + i] = (int32_t)ends[i];
        }
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

rt_status rt_from_row_lengths(rt_context *context, const rt_tensor *values,
                              const rt_tensor *lengths, rt_builder *out)
{
    RT_TRY(rt_need_list(context, values, "values"));
    RT_TRY(rt_need_int_list(context, &lengths, "lengths"));
    RT_TRY(partition_reserve(context, values, NULL, lengths->count, out));
    rt_int negative, total;
    RT_TRY(rt_find_outside(context, lengths, 0, LLONG_MAX, &negative));
    if (negative >= 0)
        return rt_fail(context, "lengths[%lld] = %lld is negative", negative,
                       rt_int_at(lengths, negative));
    RT_TRY(rt_splits_of_lengths(context, lengths, out->splits[1], &total));
    if (total != values->dims[0].size)
        return rt_fail(context, "lengths add up to %s%lld, but values has %lld items",
                       total == LLONG_MAX ? "at least " : "", total, values->dims[0].size);
    return RT_OK;
}

static rt_status rowids_are_sorted(rt_context *context, const rt_tensor *rowids, bool *sorted)
{
    *sorted = true;
    for (rt_int first = 0; *sorted && first + 1 < rowids->count; first += RT_BLOCK) {
        int32_t block[RT_BLOCK + 1];
        int count = (int)rt_min(rowids->count - 1 - first, RT_BLOCK), falls = 0;
        const int32_t *ids = rt_load(rowids, first, count + 1, RT_INT32, block);
        for (int i = 0; i < count; i++)
            falls |= ids[i + 1] < ids[i];
        *sorted = !falls;
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

static rt_status rowids_to_splits(rt_context *context, const rt_tensor *rowids, bool sorted,
                                  rt_int rows, int32_t *splits)
{
    RT_TRY(rt_zero(context, splits, (rows + 1) * 4));
    for (rt_int first = 0; first < rowids->count; first += RT_BLOCK) {
        int32_t block[RT_BLOCK];
        rt_int count = rt_min(rowids->count - first, RT_BLOCK);
        const int32_t *ids = rt_load(rowids, first, count, RT_INT32, block);
        /* Sorted ids give the row's end outright, and need not wait for the count before. */
        for (rt_int i = 0; i < count; i++)
            splits[ids[i] + 1] = sorted ? (int32_t)(first + i + 1) : splits[ids[i] + 1] + 1;
        RT_TRY(rt_poll(context, count));
    }
    return sorted ? rt_close_empty_lists(context, splits, rows)
                  : rt_add_up_lengths(context, splits, rows);
}

/* A counting sort. It moves each row's start along, so `splits` ends up one row ahead. */
static rt_status rowids_order(rt_context *context, const rt_tensor *rowids, int32_t *splits,
                              int32_t *order)
{
    for (rt_int first = 0; first < rowids->count; first += RT_BLOCK) {
        int32_t block[RT_BLOCK];
        rt_int count = rt_min(rowids->count - first, RT_BLOCK);
        const int32_t *ids = rt_load(rowids, first, count, RT_INT32, block);
        for (rt_int i = 0; i < count; i++)
            order[splits[ids[i]]++] = (int32_t)(first + i);
        RT_TRY(rt_poll(context, count * 4));
    }
    return RT_OK;
}

static rt_status rowids_row_count(rt_context *context, const rt_tensor *rowids,
                                  const rt_tensor *nrows, rt_int *rows)
{
    if (nrows) {
        RT_TRY(rt_need_int(context, nrows, "nrows", rows));
        RT_TRY(rt_need_at_least(context, *rows, "nrows", 0));
    } else {
        rt_bounds bounds;
        RT_TRY(rt_bounds_of(context, rowids, &bounds));
        *rows = bounds.highest < 0 ? 0 : rt_size_sum(bounds.highest, 1);
    }
    RT_TRY(rt_check_items(context, *rows));
    return rt_need_below(context, rowids, "rowids", *rows, "rows");
}

rt_status rt_from_value_rowids(rt_context *context, const rt_tensor *values,
                               const rt_tensor *rowids, const rt_tensor *nrows, rt_builder *out)
{
    RT_TRY(rt_need_list(context, values, "values"));
    RT_TRY(rt_need_int_list(context, &rowids, "rowids"));
    if (rowids->count != values->dims[0].size)
        return rt_fail(context, "rowids has %lld ids, but values has %lld items", rowids->count,
                       values->dims[0].size);
    rt_int rows;
    RT_TRY(rowids_row_count(context, rowids, nrows, &rows));
    if (!rowids->count) {
        rt_start(out, values->type);
        rt_add_uniform(out, rows);
        rt_add_dims(out, values, 0, values->rank);
        rt_borrow_values(out, values);
        return RT_OK;
    }
    bool sorted;
    RT_TRY(rowids_are_sorted(context, rowids, &sorted));
    if (sorted) {
        RT_TRY(partition_reserve(context, values, NULL, rows, out));
        return rowids_to_splits(context, rowids, true, rows, out->splits[1]);
    }
    int32_t *splits, *order;
    RT_TRY(rt_check_bytes(context, rows * 4 + rt_value_bytes(values)));
    RT_ALLOC(context, splits, rows + 1);
    RT_ALLOC(context, order, rowids->count);
    RT_TRY(rowids_to_splits(context, rowids, false, rows, splits));
    RT_TRY(rowids_order(context, rowids, splits, order));
    RT_TRY(partition_reserve(context, values, order, rows, out));
    return rt_move(context, out->splits[1] + 1, splits, rows * 4);
}

/* Lists [first, first + count) of a dimension, in the partition's terms. */
static rt_status partition_write(rt_context *context, const rt_dim *dim, rt_partition_kind kind,
                                 rt_int first, rt_int count, rt_builder *out)
{
    if (kind == RT_VALUE_ROWIDS) {
        rt_progression runs[RT_BLOCK];
        rt_int filled = rt_split(dim, first);
        for (rt_int i = 0; i < count; i++)
            runs[i] = (rt_progression){first + i, 0, rt_length(dim, first + i)};
        return rt_write_progressions(context, runs, count, out, &filled);
    }
    int32_t lengths[RT_BLOCK];
    for (rt_int i = 0; i < count; i++)
        lengths[i] = (int32_t)rt_length(dim, first + i);
    rt_store(out, first, count, RT_INT32, lengths);
    return rt_poll(context, count);
}

rt_status rt_partition_of(rt_context *context, const rt_tensor *x, rt_int axis,
                          rt_partition_kind kind, rt_builder *out)
{
    rt_tensor deeper;
    int d;
    RT_TRY(rt_need_list(context, x, "x"));
    RT_TRY(rt_resolve_axis(context, &x, axis, &deeper, &d));
    const rt_dim *dim = &x->dims[d];
    rt_int lists = rt_items(x, d), count = lists + 1, highest = dim->items;
    if (kind == RT_ROW_LENGTHS) {
        count = lists;
        highest = rt_longest(x, d);
    } else if (kind == RT_VALUE_ROWIDS) {
        count = dim->items;
        highest = lists - 1;
    }
    rt_start(out, rt_int_type(highest));
    rt_add_uniform(out, count);
    RT_TRY(rt_reserve(context, out, 0));
    if (kind == RT_ROW_SPLITS && dim->splits)
        return rt_convert_long(context, out->tensor.type, out->values, RT_INT32, dim->splits,
                               count);
    if (kind == RT_ROW_SPLITS)
        return rt_write_progressions(context, &(rt_progression){0, dim->size, count}, 1, out,
                                     &(rt_int){0});
    for (rt_int first = 0; count && first < lists; first += RT_BLOCK)
        RT_TRY(partition_write(context, dim, kind, first, rt_min(lists - first, RT_BLOCK), out));
    return RT_OK;
}
