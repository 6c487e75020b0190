/* Running totals within each innermost list, added in the order of rt_reduce. */
#ifndef RT_CUMSUM_H
#define RT_CUMSUM_H

#include "core/tensor/builder.h"

rt_status rt_cumsum(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
