/* RaggedTensorToTensor: pads and cuts to a dense shape. */
#ifndef RT_TO_TENSOR_H
#define RT_TO_TENSOR_H

#include "core/tensor/builder.h"

/* Each is RT_UNSET, or 0 or 1. By default it pads on the right, and cuts the side that it pads. */
typedef struct rt_pad_options {
    rt_int left, keep_last;
} rt_pad_options;

/* `shape` and `fill` may be NULL. x may be sparse. */
rt_status rt_to_tensor(rt_context *context, const rt_tensor *x, const rt_tensor *shape,
                       const rt_tensor *fill, rt_pad_options options, rt_builder *out);

/* 1 where rt_to_tensor has one of x's values, and 0 where it pads. */
rt_status rt_to_mask(rt_context *context, const rt_tensor *x, const rt_tensor *shape,
                     rt_pad_options options, rt_builder *out);

#endif
