/* Every way to choose n values of each innermost list, in the order of itertools.combinations. */
#ifndef RT_COMBINATIONS_H
#define RT_COMBINATIONS_H

#include "core/tensor/builder.h"

rt_status rt_combinations(rt_context *context, const rt_tensor *x, rt_int n, rt_builder *out);

#endif
