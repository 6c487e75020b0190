/* tf.gather_nd: each innermost list of `indices` is the coordinates of one item of `params`. */
#ifndef RT_GATHER_ND_H
#define RT_GATHER_ND_H

#include "core/tensor/builder.h"

rt_status rt_gather_nd(rt_context *context, const rt_tensor *params, const rt_tensor *indices,
                       rt_int batch_dims, rt_builder *out);

#endif
