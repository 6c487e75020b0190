/* RaggedFillEmptyRowsGrad, with both of its outputs. */
#ifndef RT_FILL_GRAD_H
#define RT_FILL_GRAD_H

#include "core/tensor/builder.h"

/* The items of `grad` that `map` names, and the sum of all the others. */
rt_status rt_fill_values_grad(rt_context *context, const rt_tensor *map, const rt_tensor *grad,
                              rt_builder *out);
rt_status rt_fill_default_grad(rt_context *context, const rt_tensor *map, const rt_tensor *grad,
                               rt_builder *out);

#endif
