/* Four 64-bit lanes of AVX2, for hashing. NEON has no 64-bit multiply, so ARM64 stays scalar. */
#ifndef RT_LANES_H
#define RT_LANES_H

#include "core/simd/dispatch.h"

#ifdef RT_AVX2
#include <immintrin.h>

typedef uint64_t rt_lanes __attribute__((vector_size(32), aligned(8), may_alias));

/* The full products of the lanes' low halves. */
RT_AVX2 RT_INLINE rt_lanes rt_multiply_low_halves(rt_lanes a, rt_lanes b)
{
    return (rt_lanes)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}
#endif

#endif
