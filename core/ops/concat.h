/* Joins the matching lists of several tensors, end to end. */
#ifndef RT_CONCAT_H
#define RT_CONCAT_H

#include "core/tensor/builder.h"

/* The tensors have one rank, and nest alike above the axis. */
rt_status rt_concat(rt_context *context, const rt_tensor *const *tensors, int count, rt_int axis,
                    rt_builder *out);

#endif
