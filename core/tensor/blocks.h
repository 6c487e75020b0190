/* The companions of rt_load: a block of numbers into a result, and of coordinates out of a view. */
#ifndef RT_BLOCKS_H
#define RT_BLOCKS_H

#include "core/tensor/builder.h"
#include "core/tensor/types.h"

/* Writes `count` numbers of `type` at `first`. The result's type holds them: see rt_put_ints. */
static inline void rt_store(const rt_builder *out, rt_int first, rt_int count, rt_type type,
                            const void *block)
{
    rt_type to = out->tensor.type;
    rt_convert(to, (char *)out->values + first * rt_width(to), type, block, count);
}

/* The same for one axis of a sparse result. */
static inline void rt_store_coords(const rt_builder *out, int axis, rt_int first, rt_int count,
                                   rt_type type, const void *block)
{
    rt_type to = rt_coord_type(out->tensor.dims[axis].size);
    rt_convert(to, (char *)out->coords[axis] + first * rt_width(to), type, block, count);
}

/* Views one axis of a sparse tensor's coordinates as a flat list. */
static inline void rt_view_coords(rt_tensor *view, const rt_tensor *x, int axis)
{
    rt_view_numbers(view, rt_coord_type(x->dims[axis].size), x->dims[axis].coords, x->count);
}

static inline const void *rt_load_coords(const rt_tensor *x, int axis, rt_int first, rt_int count,
                                         rt_type type, void *block)
{
    rt_tensor column;
    rt_view_coords(&column, x, axis);
    return rt_load(&column, first, count, type, block);
}

#endif
