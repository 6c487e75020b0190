/* Compact JSON that reads back, given the type, to the same values. */
#ifndef RT_JSON_H
#define RT_JSON_H

#include "core/tensor/builder.h"

/* The result is one string. Takes sparse tensors. */
rt_status rt_to_json(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
