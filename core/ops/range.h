/* RaggedRange: a list for each start, limit and delta. */
#ifndef RT_RANGE_H
#define RT_RANGE_H

#include "core/tensor/builder.h"

/* Each argument is a number, or nests like the others that are not. NULL is a start of 0, or a
 * delta of 1. */
rt_status rt_range(rt_context *context, const rt_tensor *start, const rt_tensor *limit,
                   const rt_tensor *delta, rt_builder *out);

#endif
