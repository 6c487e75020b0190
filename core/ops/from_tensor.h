/* RaggedTensor.from_tensor: strips the trailing items that equal `padding`, from each list whose
 * items have its rank. */
#ifndef RT_FROM_TENSOR_H
#define RT_FROM_TENSOR_H

#include "core/tensor/builder.h"

rt_status rt_from_tensor(rt_context *context, const rt_tensor *x, const rt_tensor *padding,
                         rt_builder *out);

#endif
