/* Turns hashes into ids: their remainders by a number of buckets, found without dividing. */
#ifndef RT_HASH_BUCKETS_H
#define RT_HASH_BUCKETS_H

#include "core/tensor/builder.h"

typedef struct rt_buckets {
    uint64_t count, reciprocal;
} rt_buckets;

/* `count` is 1 or more. */
static inline rt_buckets rt_buckets_of(rt_int count)
{
    return (rt_buckets){(uint64_t)count, UINT64_MAX / (uint64_t)count};
}

/* Writes values [first, first + count) of `out`, whose type holds every id, and no others. */
void rt_write_buckets(rt_buckets buckets, const uint64_t *hashes, rt_int count,
                      const rt_builder *out, rt_int first);

#endif
