/* Parts of lists by position, as Python's subscripts choose them. */
#ifndef RT_SLICE_H
#define RT_SLICE_H

#include "core/tensor/builder.h"

/* x[i][j]...: NULL if an index is outside. Its cost is that of the result. */
rt_status rt_at(rt_context *context, const rt_tensor *x, const rt_tensor *const *indices, int count,
                rt_builder *out);

/* A bound is a number, numbers that match the outer dimensions of x, or NULL to go to the end. */
rt_status rt_slice(rt_context *context, const rt_tensor *x, const rt_tensor *start,
                   const rt_tensor *stop, rt_int step, rt_int axis, rt_builder *out);

#endif
