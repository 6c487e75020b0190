#include "core/ops/flatten.h"

#include "core/tensor/shape.h"

static rt_status flatten_dimension(rt_context *context, const rt_tensor *x, int dimension,
                                   rt_builder *out)
{
    const rt_dim *outer = &x->dims[dimension], *inner = outer + 1;
    if (!outer->splits && !inner->splits) {
        rt_add_uniform(out, rt_size_product(outer->size, inner->size));
        return RT_OK;
    }
    rt_int lists = rt_items(x, dimension);
    if (lists == 1 || !inner->items) {
        rt_add_uniform(out, inner->items);
        return RT_OK;
    }
    int32_t *splits;
    RT_ALLOC(context, splits, lists + 1);
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        rt_int count = rt_min(lists - first, RT_BLOCK);
        rt_descend_block(x, dimension, dimension + 2, first, count, splits + first);
        RT_TRY(rt_poll(context, count));
    }
    rt_add_splits(out, splits);
    return RT_OK;
}

rt_status rt_flatten(rt_context *context, const rt_tensor *x, rt_int axis, rt_builder *out)
{
    rt_start(out, x->type);
    rt_borrow_values(out, x);
    if (axis == RT_AXIS_ALL) {
        rt_add_uniform(out, x->count);
        return RT_OK;
    }
    rt_tensor deepened;
    int dimension;
    if (axis >= 0 && axis < RT_MAX_RANK - 1)
        x = rt_deepen(x, axis + 2, &deepened);
    RT_TRY(rt_resolve_axis(context, &x, axis, &deepened, &dimension));
    if (dimension == x->rank - 1)
        return rt_fail(context, "axis %lld is the last of x, so there is none to merge it with",
                       axis);
    rt_add_dims(out, x, 0, dimension);
    RT_TRY(flatten_dimension(context, x, dimension, out));
    rt_add_dims(out, x, dimension + 2, x->rank);
    return RT_OK;
}
