/* TensorFlow's RaggedCross: every way to take one value from each input's innermost list. Inputs
 * are ints or text, may be sparse, and are scalars or of one rank. */
#ifndef RT_CROSS_H
#define RT_CROSS_H

#include "core/tensor/builder.h"

/* Joins each tuple's values with "_X_". */
rt_status rt_cross_text(rt_context *context, const rt_tensor *const *inputs, int count,
                        rt_builder *out);

/* Hashes each tuple to an id below `buckets`, or below 2^63 - 1 if that is 0. */
rt_status rt_cross_hashed(rt_context *context, const rt_tensor *const *inputs, int count,
                          rt_int buckets, uint64_t key, rt_builder *out);

#endif
