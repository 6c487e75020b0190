/* A vector of 32-bit keys, for the kernels whose shuffles and registers compilers do not find in a
 * plain loop. On x86-64 they are compiled for AVX2 alone. */
#ifndef RT_KEYS_H
#define RT_KEYS_H

#include "core/simd/dispatch.h"

#ifdef RT_AVX2
#define RT_KEY_LANES 8
#define RT_KEY_TARGET RT_AVX2
#define RT_EACH_KEY_LANE(f, mask)                                                                  \
    f(0, mask), f(1, mask), f(2, mask), f(3, mask), f(4, mask), f(5, mask), f(6, mask), f(7, mask)
#define rt_has_key_vectors() rt_has_avx2()
#else
#define RT_KEY_LANES 4
#define RT_KEY_TARGET
#define RT_EACH_KEY_LANE(f, mask) f(0, mask), f(1, mask), f(2, mask), f(3, mask)
#define rt_has_key_vectors() true
#endif

typedef int32_t rt_key_vector __attribute__((vector_size(4 * RT_KEY_LANES), aligned(4), may_alias));

#define RT_OWN_LANE(lane, mask) (lane)
#define RT_LANE_NUMBERS ((rt_key_vector){RT_EACH_KEY_LANE(RT_OWN_LANE, 0)})

#endif
