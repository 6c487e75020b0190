/* Hashes each value by itself. An int is hashed as its decimal digits, as Keras does. */
#ifndef RT_HASHING_H
#define RT_HASHING_H

#include "core/tensor/builder.h"

/* Each fingerprint modulo `buckets`: Keras's Hashing. */
rt_status rt_hash_values(rt_context *context, const rt_tensor *x, rt_int buckets, rt_builder *out);

/* Each fingerprint as a signed int: BigQuery's FARM_FINGERPRINT. */
rt_status rt_fingerprint_values(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
