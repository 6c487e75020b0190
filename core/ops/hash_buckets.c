#include "core/ops/hash_buckets.h"

#include "core/simd/lanes.h"

RT_INLINE rt_int bucket_of_hash(rt_buckets buckets, uint64_t hash)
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

RT_INLINE void write_buckets_singly(rt_type type, rt_buckets buckets, const uint64_t *hashes,
                                    rt_int count, void *ids)
{
    for (rt_int i = 0; i < count; i++)
        rt_write_int(type, ids, i, bucket_of_hash(buckets, hashes[i]));
}

#ifdef RT_AVX2
#define MOST_BUCKETS_IN_LANES (1U << 30)

/* Leaving out the lowest partial product and the carries makes the quotient up to three too small,
 * so the rest is below four times the count, and 32 bits hold it. */
RT_AVX2 RT_INLINE __m128i four_buckets(rt_buckets buckets, rt_lanes hashes)
{
    rt_lanes count = buckets.count + (rt_lanes){0}, reciprocal = buckets.reciprocal + (rt_lanes){0};
    rt_lanes quotient = rt_multiply_low_halves(hashes >> 32, reciprocal >> 32) +
                        (rt_multiply_low_halves(hashes >> 32, reciprocal) >> 32) +
                        (rt_multiply_low_halves(hashes, reciprocal >> 32) >> 32);
    __m256i rest = (__m256i)(hashes - rt_multiply_low_halves(quotient, count));
    rest = _mm256_min_epu32(rest, _mm256_sub_epi32(rest, (__m256i)(2 * count)));
    rest = _mm256_min_epu32(rest, _mm256_sub_epi32(rest, (__m256i)count));
    __m256i low_halves = _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0);
    return _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(rest, low_halves));
}

RT_AVX2 RT_INLINE void write_four_buckets(rt_type type, rt_buckets buckets, const uint64_t *hashes,
                                          rt_int at, char *ids)
{
    __m128i four = four_buckets(buckets, *(const rt_lanes *)(hashes + at));
    if (type < RT_INT32)
        four = _mm_packs_epi32(four, four);
    if (type < RT_INT16)
        four = _mm_packs_epi16(four, four);
    memcpy(ids + at * rt_width(type), &four, (size_t)(4 * rt_width(type)));
}

/* The last four may overlap those before. */
RT_AVX2 RT_INLINE void write_buckets_by_four(rt_type type, rt_buckets buckets,
                                             const uint64_t *hashes, rt_int count, char *ids)
{
    for (rt_int at = 0; at < count - 4; at += 4)
        write_four_buckets(type, buckets, hashes, at, ids);
    write_four_buckets(type, buckets, hashes, count - 4, ids);
}

RT_AVX2 static void write_buckets_avx2(rt_type type, rt_buckets buckets, const uint64_t *hashes,
                                       rt_int count, char *ids)
{
    if (type == RT_INT32)
        write_buckets_by_four(RT_INT32, buckets, hashes, count, ids);
    else if (type == RT_INT16)
        write_buckets_by_four(RT_INT16, buckets, hashes, count, ids);
    else
        write_buckets_by_four(RT_INT8, buckets, hashes, count, ids);
}
#endif

void rt_write_buckets(rt_buckets buckets, const uint64_t *hashes, rt_int count,
                      const rt_builder *out, rt_int first)
{
    rt_type type = out->tensor.type;
    char *ids = (char *)out->values + first * rt_width(type);
#ifdef RT_AVX2
    if (count >= 4 && type <= RT_INT32 && buckets.count <= MOST_BUCKETS_IN_LANES && rt_has_avx2()) {
        write_buckets_avx2(type, buckets, hashes, count, ids);
        return;
    }
#endif
    RT_FOR_INT_TYPE(type, write_buckets_singly, buckets, hashes, count, ids);
}
