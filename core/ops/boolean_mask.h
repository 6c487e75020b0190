/* tf.ragged.boolean_mask: drops the items, along the mask's last dimension, where it is 0. */
#ifndef RT_BOOLEAN_MASK_H
#define RT_BOOLEAN_MASK_H

#include "core/tensor/builder.h"

rt_status rt_boolean_mask(rt_context *context, const rt_tensor *x, const rt_tensor *mask,
                          rt_builder *out);

#endif
