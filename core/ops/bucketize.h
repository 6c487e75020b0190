/* Keras's Discretization: for each number, how many boundaries are at or below it. */
#ifndef RT_BUCKETIZE_H
#define RT_BUCKETIZE_H

#include "core/tensor/builder.h"

/* Comparisons are exact, except that boundaries round to float32 beside float32 values, as in
 * Keras. NaN is above every boundary. `memo` belongs to `boundaries`, and may be NULL. */
rt_status rt_bucketize(rt_context *context, const rt_tensor *x, const rt_tensor *boundaries,
                       rt_memo *memo, rt_builder *out);

#endif
