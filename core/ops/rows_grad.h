/* RaggedTensorToVariantGradient: the rows of `grads`, with zeros nested like the row of x in place
 * of each empty one. */
#ifndef RT_ROWS_GRAD_H
#define RT_ROWS_GRAD_H

#include "core/tensor/builder.h"

rt_status rt_rows_grad(rt_context *context, const rt_tensor *x, const rt_tensor *grads,
                       rt_builder *out);

#endif
