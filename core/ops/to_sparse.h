/* RaggedTensorToSparse: an entry for every scalar, in the bounding shape. */
#ifndef RT_TO_SPARSE_H
#define RT_TO_SPARSE_H

#include "core/tensor/builder.h"

rt_status rt_to_sparse(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
