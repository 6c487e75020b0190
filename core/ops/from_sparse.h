/* RaggedTensor.from_sparse at any rank: each list is as long as its last entry needs. */
#ifndef RT_FROM_SPARSE_H
#define RT_FROM_SPARSE_H

#include "core/tensor/builder.h"

rt_status rt_from_sparse(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
