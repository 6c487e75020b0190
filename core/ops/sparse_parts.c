#include "core/ops/sparse_parts.h"

#include "core/ops/sort.h"
#include "core/simd/dispatch.h"
#include "core/tensor/blocks.h"
#include "core/tensor/checks.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"
#include "core/tensor/types.h"

typedef struct sparse_entries {
    const rt_tensor *indices;
    int rank;
    rt_int count, shape[RT_MAX_RANK];
    int32_t *order; /* NULL if they came sorted */
} sparse_entries;

RT_INLINE int sparse_compare_tuples(rt_type type, const sparse_entries *entries, rt_int a, rt_int b)
{
    int order = 0;
    for (int d = entries->rank - 1; d >= 0; d--) {
        rt_int ours = rt_read_int(type, entries->indices->values, a * entries->rank + d);
        rt_int theirs = rt_read_int(type, entries->indices->values, b * entries->rank + d);
        order = order * (ours == theirs) + (ours > theirs) - (ours < theirs);
    }
    return order;
}

static int sparse_compare(const void *job, int32_t a, int32_t b)
{
    const sparse_entries *entries = job;
    return RT_FOR_INT_TYPE(entries->indices->type, sparse_compare_tuples, entries, a, b);
}

static int32_t sparse_entry(const sparse_entries *entries, rt_int i)
{
    return entries->order ? entries->order[i] : (int32_t)i;
}

/* How many entries rise strictly from the start. */
static rt_status sparse_count_rising(rt_context *context, const sparse_entries *entries,
                                     rt_int *rising)
{
    rt_int i = rt_min(entries->count, 1);
    for (; i < entries->count; i++) {
        if (sparse_compare(entries, sparse_entry(entries, i - 1), sparse_entry(entries, i)) >= 0)
            break;
        RT_TRY(rt_poll(context, entries->rank));
    }
    *rising = i;
    return RT_OK;
}

static rt_status sparse_sort(rt_context *context, sparse_entries *entries)
{
    rt_int rising;
    RT_TRY(sparse_count_rising(context, entries, &rising));
    if (rising == entries->count)
        return RT_OK;
    RT_ALLOC(context, entries->order, entries->count);
    RT_TRY(rt_order_by(context, sparse_compare, entries, entries->count, entries->order));
    RT_TRY(sparse_count_rising(context, entries, &rising));
    if (rising == entries->count)
        return RT_OK;
    return rt_fail(context, "indices[%d] repeats indices[%d]", entries->order[rising],
                   entries->order[rising - 1]);
}

static rt_status sparse_read_shape(rt_context *context, const rt_tensor *shape,
                                   sparse_entries *entries)
{
    RT_TRY(rt_need_int_list(context, &shape, "shape"));
    if (shape->count < 1 || shape->count > RT_MAX_RANK)
        return rt_fail(context, "shape must have from 1 to %d sizes, not %lld", RT_MAX_RANK,
                       shape->count);
    entries->rank = (int)shape->count;
    for (int d = 0; d < entries->rank; d++) {
        entries->shape[d] = rt_int_at(shape, d);
        if (entries->shape[d] < 0)
            return rt_fail(context, "shape[%d] = %lld is negative", d, entries->shape[d]);
    }
    return RT_OK;
}

static rt_status sparse_check_tuples(rt_context *context, const sparse_entries *entries)
{
    const rt_tensor *indices = entries->indices;
    if (indices->rank != 2)
        return rt_fail(context, "indices must be a list of lists, but has rank %d", indices->rank);
    if (indices->dims[0].size != entries->count)
        return rt_fail(context, "indices has %lld entries, but values has %lld",
                       indices->dims[0].size, entries->count);
    rt_int i;
    RT_TRY(rt_find_other_length(context, indices, 1, entries->rank, &i));
    if (i < 0)
        return RT_OK;
    return rt_fail(context, "indices[%lld] has %lld coordinates, but shape has %d", i,
                   rt_length(&indices->dims[1], i), entries->rank);
}

/* Writes one axis of the sorted entries as a column. */
static rt_status sparse_write_axis(rt_context *context, const sparse_entries *entries, int d,
                                   rt_builder *out)
{
    for (rt_int first = 0; first < entries->count; first += RT_BLOCK) {
        rt_int coords[RT_BLOCK], count = rt_min(entries->count - first, RT_BLOCK);
        for (rt_int i = 0; i < count; i++) {
            rt_int entry = sparse_entry(entries, first + i);
            coords[i] = rt_int_at(entries->indices, entry * entries->rank + d);
            if (coords[i] < 0 || coords[i] >= entries->shape[d])
                return rt_fail(context, "indices[%lld][%d] = %lld is outside shape[%d] = %lld",
                               entry, d, coords[i], d, entries->shape[d]);
        }
        rt_store_coords(out, d, first, count, RT_INT64, coords);
        RT_TRY(rt_poll(context, count * 4));
    }
    return RT_OK;
}

rt_status rt_sparse_from_parts(rt_context *context, const rt_tensor *indices,
                               const rt_tensor *values, const rt_tensor *shape, rt_builder *out)
{
    rt_tensor deeper;
    sparse_entries entries = {rt_deepen(indices, 2, &deeper), .count = values->count};
    RT_TRY(rt_need_flat_list(context, values, "values"));
    RT_TRY(rt_need_ints(context, &entries.indices, "indices"));
    RT_TRY(sparse_read_shape(context, shape, &entries));
    RT_TRY(sparse_check_tuples(context, &entries));
    RT_TRY(sparse_sort(context, &entries));
    rt_start_sparse(out, values->type, entries.rank, entries.shape, entries.count);
    RT_TRY(entries.order ? rt_take(context, values, 1, entries.order, out)
                         : rt_reserve_copy(context, out, values));
    for (int d = 0; d < entries.rank; d++)
        RT_TRY(sparse_write_axis(context, &entries, d, out));
    return RT_OK;
}

/* Turns a block of each column into tuples. With a constant `rank` it vectorises. */
RT_INLINE rt_int sparse_interleave(rt_type type, void *restrict to, const void *const *columns,
                                   rt_int count, int rank)
{
    for (rt_int i = 0; i < count; i++)
        for (int d = 0; d < rank; d++)
            rt_write_int(type, to, i * rank + d, rt_read_int(type, columns[d], i));
    return count * rank;
}

RT_INLINE rt_int sparse_tuples_loop(rt_type type, void *restrict to, const void *const *columns,
                                    rt_int count, int rank)
{
    if (rank != 2)
        return RT_FOR_INT_TYPE(type, sparse_interleave, to, columns, count, rank);
    const void *const pair[] = {columns[0], columns[1]};
    return RT_FOR_INT_TYPE(type, sparse_interleave, to, pair, count, 2);
}
RT_VECTORISED(rt_int, sparse_tuples,
              (rt_type type, void *to, const void *const *columns, rt_int count, int rank),
              (type, to, columns, count, rank))

rt_status rt_sparse_indices(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_sparse(context, x, "sparse"));
    rt_type type = RT_INT8;
    for (int d = 0; d < x->rank; d++)
        type = (rt_type)rt_max(type, rt_coord_type(x->dims[d].size));
    rt_start(out, type);
    rt_add_uniform(out, x->count);
    rt_add_uniform(out, x->rank);
    RT_TRY(rt_reserve(context, out, 0));
    rt_int block[RT_BLOCK * 2], step = RT_COUNT_OF(block) / rt_max(x->rank, 1);
    for (rt_int first = 0; first < x->count; first += step) {
        const void *columns[RT_MAX_RANK];
        rt_int count = rt_min(x->count - first, step);
        for (int d = 0; d < x->rank; d++)
            columns[d] = rt_load_coords(x, d, first, count, type, block + d * step);
        char *to = (char *)out->values + first * x->rank * rt_width(type);
        RT_TRY(rt_poll(context, sparse_tuples(type, to, columns, count, x->rank)));
    }
    return RT_OK;
}
