/* tf.gather, for every mix of dense and ragged. */
#ifndef RT_GATHER_H
#define RT_GATHER_H

#include "core/tensor/builder.h"

/* A stacked argument has a first dimension of examples, which `axis` and `batch_dims` skip. */
typedef struct rt_gather_options {
    rt_int axis; /* RT_UNSET: batch_dims */
    rt_int batch_dims;
    bool stacked_params, stacked_indices;
} rt_gather_options;

rt_status rt_gather(rt_context *context, const rt_tensor *params, const rt_tensor *indices,
                    const rt_gather_options *options, rt_builder *out);

#endif
