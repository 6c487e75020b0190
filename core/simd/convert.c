/* Conversion between any two numeric types: the one place where they are paired up. */
#include "core/simd/dispatch.h"
#include "core/tensor/types.h"

#define CONVERT_INTO(code, T)                                                                      \
    case code:                                                                                     \
        for (rt_int i = 0; i < count; i++)                                                         \
            ((T *)to)[i] = (T)from[i];                                                             \
        break;

#define DEFINE_CONVERT_FROM(code, T)                                                               \
    RT_INLINE void convert_from_##code(rt_type to_type, void *restrict to, const T *restrict from, \
                                       rt_int count)                                               \
    {                                                                                              \
        switch (to_type) {                                                                         \
        default:                                                                                   \
            RT_EACH_NUMBER_TYPE(CONVERT_INTO)                                                      \
        }                                                                                          \
    }

/* Spelt out, since the type list cannot expand inside itself. */
DEFINE_CONVERT_FROM(RT_INT8, int8_t)
DEFINE_CONVERT_FROM(RT_INT16, int16_t)
DEFINE_CONVERT_FROM(RT_INT32, int32_t)
DEFINE_CONVERT_FROM(RT_INT64, rt_int)
DEFINE_CONVERT_FROM(RT_FLOAT32, float)
DEFINE_CONVERT_FROM(RT_FLOAT64, double)

RT_INLINE void convert_numbers_loop(rt_type to_type, void *to, rt_type from_type, const void *from,
                                    rt_int count)
{
    switch (from_type) {
#define CONVERT_FROM(code, T)                                                                      \
    case code:                                                                                     \
        convert_from_##code(to_type, to, from, count);                                             \
        break;
    default:
        RT_EACH_NUMBER_TYPE(CONVERT_FROM)
    }
}
RT_VECTORISED_VOID(convert_numbers,
                   (rt_type to_type, void *to, rt_type from_type, const void *from, rt_int count),
                   (to_type, to, from_type, from, count))

void rt_convert(rt_type to_type, void *to, rt_type from_type, const void *from, rt_int count)
{
    convert_numbers(to_type, to, from_type, from, count);
}
