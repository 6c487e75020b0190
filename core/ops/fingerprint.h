/* FarmHash's Fingerprint64, which TensorFlow, Keras and BigQuery hash strings with. Its values are
 * fixed for good, so ids made here can be stored. */
#ifndef RT_FINGERPRINT_H
#define RT_FINGERPRINT_H

#include "core/tensor/tensor.h"

/* Hashes are worked on this many at a time, so an array of them has room for a multiple of it. */
#define RT_HASH_LANES 4

static inline rt_int rt_whole_lanes(rt_int count)
{
    return (count + RT_HASH_LANES - 1) & -RT_HASH_LANES;
}

static inline uint64_t rt_fold_high_bits(uint64_t value)
{
    return value ^ (value >> 47);
}

/* Fails only if interrupted. It polls for long strings, so the caller counts each as one unit. */
rt_status rt_fingerprint(rt_context *context, rt_string text, uint64_t *fingerprint);

/* The same for `count` strings of x from `first`, and faster. */
rt_status rt_fingerprint_strings(rt_context *context, const rt_tensor *x, rt_int first,
                                 rt_int count, uint64_t *fingerprints);

#endif
