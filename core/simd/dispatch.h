/* One loop, compiled for each target. ARM64 always has NEON; on x86-64, AVX2 is chosen at run time.
 * Define RT_NO_SIMD to build the portable form alone. */
#ifndef RT_DISPATCH_H
#define RT_DISPATCH_H

#include "core/tensor/base.h"

#if defined(__x86_64__) && !defined(RT_NO_SIMD)
#define RT_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

static inline bool rt_has_avx2(void)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}
#endif

/* Defines `static type name parameters`, which runs the RT_INLINE function `name##_loop`:
 *
 *     RT_INLINE rt_int total_loop(const int32_t *values, rt_int count) { ... }
 *     RT_VECTORISED(rt_int, total, (const int32_t *values, rt_int count), (values, count))
 */
#ifdef RT_AVX2
#define RT_DISPATCH(type, give, name, parameters, arguments)                                       \
    RT_AVX2 static type name##_avx2 parameters                                                     \
    {                                                                                              \
        give name##_loop arguments;                                                                \
    }                                                                                              \
    __attribute__((noinline)) static type name##_portable parameters                               \
    {                                                                                              \
        give name##_loop arguments;                                                                \
    }                                                                                              \
    static inline type name parameters                                                             \
    {                                                                                              \
        give(rt_has_avx2() ? name##_avx2 arguments : name##_portable arguments);                   \
    }
#else
#define RT_DISPATCH(type, give, name, parameters, arguments)                                       \
    static type name parameters                                                                    \
    {                                                                                              \
        give name##_loop arguments;                                                                \
    }
#endif

#define RT_VECTORISED(type, name, parameters, arguments)                                           \
    RT_DISPATCH(type, return, name, parameters, arguments)
#define RT_VECTORISED_VOID(name, parameters, arguments)                                            \
    RT_DISPATCH(void, (void), name, parameters, arguments)

/* 32 bytes at any address. An assignment is one AVX2 move, or two of SSE2 or NEON. */
typedef unsigned char rt_chunk __attribute__((vector_size(32), aligned(1), may_alias));

/* Copies in steps of a constant `stride` (a multiple of 32, up to RT_SLACK), so that a short run
 * takes no branch that depends on its size. It reads and writes up to `stride` bytes too many,
 * but never more than `room` bytes in all. */
RT_INLINE void rt_copy_over(char *to, const char *from, rt_int bytes, rt_int room, int stride)
{
    if (bytes > 2048 || bytes + stride > room) {
        memcpy(to, from, (size_t)bytes);
        return;
    }
    rt_int done = 0;
    do {
        for (int i = 0; i < stride; i += 32)
            *(rt_chunk *)(to + done + i) = *(const rt_chunk *)(from + done + i);
        done += stride;
        RT_OPAQUE(done);
    } while (__builtin_expect(done < bytes, 0));
}

#endif
