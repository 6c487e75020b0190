/* Joining lists: those of several tensors, or neighbours within one. */
#ifndef RT_CONCAT_H
#define RT_CONCAT_H

#include "core/tensor/builder.h"

/* The tensors have one rank, and nest alike above the axis. */
rt_status rt_concat(rt_context *context, const rt_tensor *const *tensors, int count, rt_int axis,
                    rt_builder *out);

/* Merges dimension `axis` with the next, or all of them for RT_AXIS_ALL. */
rt_status rt_flatten(rt_context *context, const rt_tensor *x, rt_int axis, rt_builder *out);

#endif
