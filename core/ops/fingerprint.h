/* FarmHash's Fingerprint64, which TensorFlow, Keras and BigQuery hash strings with. Its values are
 * fixed for good, so ids made here can be stored. */
#ifndef RT_FINGERPRINT_H
#define RT_FINGERPRINT_H

#include "core/tensor/context.h"

#define RT_FARM_K2 0x9ae16a3b2f90404fULL

static inline uint64_t rt_fold_high_bits(uint64_t value)
{
    return value ^ (value >> 47);
}

static inline uint64_t rt_farm_rotate(uint64_t value, int bits)
{
    return value >> bits | value << (64 - bits);
}

static inline uint64_t rt_farm_half_word(const char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint64_t rt_farm_merge(uint64_t u, uint64_t v, uint64_t factor)
{
    uint64_t mixed = rt_fold_high_bits((u ^ v) * factor);
    return rt_fold_high_bits((v ^ mixed) * factor) * factor;
}

/* 4 to 16 bytes. The formula changes at 8, in the midst of the usual sizes of words and ids, so
 * both forms are computed and a mask chooses. */
RT_INLINE uint64_t rt_farm_word_sized(const char *bytes, uint64_t size)
{
    uint64_t wide = -(uint64_t)(size >= 8), inward = wide & 4, factor = RT_FARM_K2 + 2 * size;
    uint64_t front = rt_farm_half_word(bytes), back = rt_farm_half_word(bytes + size - 4);
    uint64_t head = (front | rt_farm_half_word(bytes + inward) << 32) + RT_FARM_K2;
    uint64_t tail = rt_farm_half_word(bytes + size - 4 - inward) | back << 32;
    uint64_t u = rt_farm_rotate(tail, 37) * factor + head;
    uint64_t v = (rt_farm_rotate(head, 25) + tail) * factor;
    return rt_farm_merge((u & wide) | ((size + (front << 3)) & ~wide), (v & wide) | (back & ~wide),
                         factor);
}

rt_status rt_farm_other_sizes(rt_context *context, rt_string text, uint64_t *fingerprint);

/* Fails only if interrupted. It polls for long strings, so the caller counts each as one unit. */
RT_INLINE rt_status rt_fingerprint(rt_context *context, rt_string text, uint64_t *fingerprint)
{
    if (text.size < 4 || text.size > 16)
        return rt_farm_other_sizes(context, text, fingerprint);
    *fingerprint = rt_farm_word_sized(text.data, (uint64_t)text.size);
    return RT_OK;
}

/* Takes hashes modulo a number from 1 to 2^63 - 1, by multiplying with its reciprocal. */
typedef struct rt_buckets {
    uint64_t count, reciprocal;
} rt_buckets;

static inline rt_buckets rt_buckets_of(rt_int count)
{
    return (rt_buckets){(uint64_t)count, UINT64_MAX / (uint64_t)count};
}

RT_INLINE rt_int rt_bucket(rt_buckets buckets, uint64_t hash)
{
#ifdef __SIZEOF_INT128__
    /* The quotient is at most one too small. If it is right, the subtraction wraps. */
    uint64_t quotient = (uint64_t)((__uint128_t)hash * buckets.reciprocal >> 64);
    uint64_t rest = hash - quotient * buckets.count, less = rest - buckets.count;
    return (rt_int)(less < rest ? less : rest);
#else
    return (rt_int)(hash % buckets.count);
#endif
}

#endif
