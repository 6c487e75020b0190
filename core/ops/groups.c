#include "core/ops/groups.h"

#include "core/tensor/splits.h"

/* Notes in splits[1...] the longest of the lists that fall on each list of the result. */
static rt_status overlay_lengths(rt_context *context, const rt_groups *groups, int dimension,
                                 int32_t *splits)
{
    const rt_tensor *x = groups->x;
    const rt_dim *dim = &x->dims[dimension], *axis = &x->dims[groups->axis];
    if (groups->owners) {
        for (rt_int list = 0; list < rt_items(x, dimension); list++) {
            int32_t *longest = &splits[groups->owners[list] + 1];
            *longest = (int32_t)rt_max(*longest, rt_length(dim, list));
            RT_TRY(rt_poll(context, 1));
        }
        return RT_OK;
    }
    for (rt_int owner = 0; owner < rt_items(x, groups->axis); owner++) {
        rt_int first = rt_split(axis, owner), end = rt_split(axis, owner + 1), longest = 0;
        if (!dim->splits)
            end = rt_min(end, first + 1);
        for (rt_int list = first; list < end; list++) {
            longest = rt_max(longest, rt_length(dim, list));
            RT_TRY(rt_poll(context, 1));
        }
        splits[owner + 1] = (int32_t)longest;
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

static rt_status overlay_dimension(rt_context *context, const rt_groups *groups, int dimension,
                                   rt_builder *out)
{
    const rt_dim *dim = &groups->x->dims[dimension], *axis = &groups->x->dims[groups->axis];
    if (!dim->items) {
        rt_add_uniform(out, 0);
        return RT_OK;
    }
    /* Only an empty list of the axis leaves a list of the result with nothing on it. */
    if (!dim->splits && (groups->owners || !axis->splits)) {
        rt_add_uniform(out, dim->size);
        return RT_OK;
    }
    rt_int lists = out->tensor.count;
    int32_t *splits;
    RT_ALLOC(context, splits, lists + 1);
    RT_TRY(rt_zero(context, splits, (lists + 1) * (rt_int)sizeof *splits));
    RT_TRY(overlay_lengths(context, groups, dimension, splits));
    RT_TRY(rt_add_up_lengths(context, splits, lists));
    rt_add_splits(out, splits);
    return RT_OK;
}

/* Moves `owners` from the lists of a dimension down to its items. */
static rt_status overlay_owners(rt_context *context, rt_groups *groups, int dimension)
{
    const rt_tensor *x = groups->x;
    const rt_dim *dim = &x->dims[dimension], *merged = &groups->result->dims[dimension - 1];
    int32_t *owners;
    RT_ALLOC(context, owners, dim->items);
    for (rt_int list = 0, owner = 0; list < rt_items(x, dimension); list++) {
        if (groups->owners)
            owner = groups->owners[list];
        else
            while (rt_split(&x->dims[groups->axis], owner + 1) <= list)
                owner++;
        rt_int first = rt_split(dim, list), start = rt_split(merged, owner);
        for (rt_int i = 0; i < rt_length(dim, list); i++) {
            owners[first + i] = (int32_t)(start + i);
            RT_TRY(rt_poll(context, 1));
        }
        RT_TRY(rt_poll(context, 1));
    }
    if (groups->owners)
        rt_free(&context->arena, groups->owners);
    groups->owners = owners;
    return RT_OK;
}

rt_status rt_overlay_items(rt_context *context, rt_groups *groups, rt_builder *out)
{
    const rt_tensor *x = groups->x;
    int last = x->rank - 1;
    groups->item_size = 1;
    for (; last > groups->axis + 1 && !(x->dims[last].splits && x->dims[last].items); last--)
        groups->item_size = rt_size_product(groups->item_size, x->dims[last].size);
    groups->result = &out->tensor;
    groups->run_dimension = last;
    groups->owners = NULL;
    groups->list = 0;

    for (int d = groups->axis + 1; d <= last; d++) {
        RT_TRY(overlay_dimension(context, groups, d, out));
        if (d < last)
            RT_TRY(overlay_owners(context, groups, d));
    }
    for (int d = last + 1; d < x->rank; d++)
        rt_add_uniform(out, x->dims[d].size);
    return RT_OK;
}
