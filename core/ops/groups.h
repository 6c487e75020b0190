/* Which values a reduction combines. Each scalar of the result has one group. On the last axis a
 * group is a list; on an outer axis the items of a list are laid over each other, and a group is
 * the values that then coincide. */
#ifndef RT_GROUPS_H
#define RT_GROUPS_H

#include "core/tensor/builder.h"

typedef struct rt_groups {
    const rt_tensor *x;
    int axis;
    bool across; /* the axis is an outer one, and the fields below are set */

    const rt_tensor *result;
    int run_dimension;     /* each of its lists is a run of values for neighbouring groups */
    rt_int item_size;      /* scalars in an item of such a list */
    const int32_t *owners; /* the result's list for each run; NULL just below the axis */
    rt_int list;           /* the axis's lists before this one are done with */
} rt_groups;

rt_status rt_overlay_items(rt_context *context, rt_groups *groups, rt_builder *out);

/* Adds the dimensions of the reduced tensor to `out`. */
static inline rt_status rt_group(rt_context *context, const rt_tensor *x, int axis,
                                 rt_groups *groups, rt_builder *out)
{
    groups->x = x;
    groups->axis = axis;
    groups->across = axis < x->rank - 1;
    rt_add_dims(out, x, 0, axis);
    return groups->across ? rt_overlay_items(context, groups, out) : RT_OK;
}

#endif
