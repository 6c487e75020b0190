#include "core/tensor/shape.h"

#include "core/simd/scan.h"

#include <stdio.h>

const rt_tensor *rt_deepen(const rt_tensor *x, rt_int rank, rt_tensor *room)
{
    if (x->type != RT_EMPTY || x->sparse || rank <= x->rank || rank > RT_MAX_RANK)
        return x;
    rt_copy_view(room, x);
    while (room->rank < rank)
        room->dims[room->rank++] = (rt_dim){{NULL}, 0, 0};
    return room;
}

rt_status rt_resolve_axis(rt_context *context, const rt_tensor **x, rt_int axis, rt_tensor *room,
                          int *dimension)
{
    if (axis == RT_AXIS_ALL)
        return rt_fail(context, "axis must be a number here, not all");
    if (axis >= -RT_MAX_RANK && axis < RT_MAX_RANK)
        *x = rt_deepen(*x, axis < 0 ? -axis : axis + 1, room);
    int rank = (*x)->rank;
    if (axis < -rank || axis >= rank)
        return rt_fail(context, "axis %lld is out of range for rank %d", axis, rank);
    *dimension = (int)(axis < 0 ? axis + rank : axis);
    return RT_OK;
}

rt_status rt_need_list(rt_context *context, const rt_tensor *x, const char *name)
{
    return x->rank ? RT_OK : rt_fail(context, "%s must be a list, not a scalar", name);
}

rt_int rt_even_length(const int32_t *splits, rt_int lists)
{
    if (lists == 0)
        return 0;
    rt_int length = splits[1];
    if (length * lists != splits[lists])
        return -1;
    for (rt_int first = 0; first < lists; first += RT_BLOCK)
        if (rt_length_bounds(splits + first, rt_min(RT_BLOCK, lists - first)).highest != length)
            return -1;
    return length;
}

rt_status rt_need_dense(rt_context *context, const rt_tensor *x, const char *name, rt_int *shape)
{
    for (int d = 0; d < x->rank; d++) {
        shape[d] = rt_common_length(x, d);
        if (shape[d] < 0)
            return rt_fail(context,
                           "%s must be dense, but the lists of dimension %d differ in length; "
                           "ragged_to_tensor pads them",
                           name, d);
    }
    return RT_OK;
}

rt_int rt_longest(const rt_tensor *x, int dimension)
{
    const rt_dim *dim = &x->dims[dimension];
    if (x->sparse || !dim->splits)
        return dim->size;
    return rt_length_bounds(dim->splits, rt_items(x, dimension)).highest;
}

const int32_t *rt_descend_block(const rt_tensor *x, int from, int to, rt_int first, rt_int count,
                                int32_t *room)
{
    const int32_t *splits = rt_block_splits(&x->dims[from], first, count, room);
    for (int d = from + 1; d < to; d++, splits = room) {
        const rt_dim dim = x->dims[d];
#pragma GCC unroll 4
        for (rt_int i = 0; i <= count; i++)
            room[i] = (int32_t)rt_split(&dim, splits[i]);
    }
    return splits;
}

rt_int rt_list_of(const rt_tensor *x, int dimension, rt_int item)
{
    const rt_dim *dim = &x->dims[dimension];
    if (!dim->splits)
        return item / dim->size;
    rt_int low = 0, high = rt_items(x, dimension);
    while (high - low > 1) {
        rt_int middle = (low + high) / 2;
        if (dim->splits[middle] <= item)
            low = middle;
        else
            high = middle;
    }
    return low;
}

rt_status rt_shift_splits(rt_context *context, int32_t *to, const rt_dim *dim, rt_int first,
                          rt_int count, rt_int base)
{
    const rt_dim from = *dim;
    rt_int shift = base - rt_split(&from, first);
    for (rt_int done = 0; done < count; done += RT_SCAN_STEP) {
        rt_int last = rt_min(count, done + RT_SCAN_STEP);
        for (rt_int i = done; i < last; i++)
            to[i] = (int32_t)(rt_split(&from, first + i + 1) + shift);
        RT_TRY(rt_poll(context, last - done));
    }
    return RT_OK;
}

rt_int rt_first_mismatch(const rt_tensor *a, const rt_tensor *b, int dimension)
{
    const rt_dim *ours = &a->dims[dimension], *theirs = &b->dims[dimension];
    rt_int lists = rt_items(a, dimension);
    if (!ours->splits && !theirs->splits)
        return lists && ours->size != theirs->size ? 0 : -1;
    if (ours->splits && theirs->splits &&
        memcmp(ours->splits, theirs->splits, (size_t)(lists + 1) * sizeof(int32_t)) == 0)
        return -1;
    for (rt_int list = 0; list < lists; list++)
        if (rt_split(ours, list + 1) != rt_split(theirs, list + 1))
            return list;
    return -1;
}

rt_status rt_need_same_nesting(rt_context *context, const rt_tensor *a, const char *a_name,
                               const rt_tensor *b, const char *b_name, int dimensions)
{
    for (int d = 0; d < dimensions; d++) {
        rt_int list = rt_first_mismatch(a, b, d);
        if (list < 0)
            continue;
        rt_path path = rt_path_of(a, d, list);
        return rt_fail(context, "%s%s has length %lld, but %s%s has length %lld", a_name, path.text,
                       rt_length(&a->dims[d], list), b_name, path.text,
                       rt_length(&b->dims[d], list));
    }
    return RT_OK;
}

void rt_indices_of(const rt_tensor *x, int depth, rt_int item, rt_int *indices)
{
    for (int d = depth - 1; d >= 0; d--) {
        if (x->sparse) {
            indices[d] = rt_coord_at(x, d, item);
            continue;
        }
        rt_int list = rt_list_of(x, d, item);
        indices[d] = item - rt_split(&x->dims[d], list);
        item = list;
    }
}

rt_path rt_path_of(const rt_tensor *x, int depth, rt_int item)
{
    rt_int indices[RT_MAX_RANK];
    rt_indices_of(x, depth, item, indices);
    rt_path path = {""};
    size_t size = 0;
    for (int d = 0; d < depth && size < sizeof path.text; d++)
        size += (size_t)snprintf(path.text + size, sizeof path.text - size, "[%lld]", indices[d]);
    return path;
}
