/* Joins neighbouring lists within one tensor. No value moves. */
#ifndef RT_FLATTEN_H
#define RT_FLATTEN_H

#include "core/tensor/builder.h"

/* Merges dimension `axis` with the next, or all of them for RT_AXIS_ALL. */
rt_status rt_flatten(rt_context *context, const rt_tensor *x, rt_int axis, rt_builder *out);

#endif
