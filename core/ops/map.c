#include "core/ops/elementwise.h"

#include "core/ops/elementary.h"
#include "core/ops/zip.h"
#include "core/tensor/types.h"

#include <math.h>

/* The last three stand in rt_elementary_function's order. */
enum { MAP_ABS, MAP_ROUND, MAP_FLOOR, MAP_CEIL, MAP_SQRT, MAP_LOG, MAP_LOG1P, MAP_EXP };

/* As SQLite's round(): adds a half away from zero, cuts, and never gives -0.0. */
RT_INLINE double map_round(double value)
{
    double rounded = trunc(value + copysign(0.5, value)) + 0.0;
    return fabs(value) < 0x1p52 ? rounded : value;
}

#define MAP_CASE(variant, T, function)                                                             \
    case variant:                                                                                  \
        for (rt_int i = 0; i < count; i++)                                                         \
            ((T *)results)[i] = rt_one_nan_##T((T)function((double)((const T *)values)[i]));       \
        break;
#define MAP_FLOATS(TYPE, T)                                                                        \
    if (zip->types[0] == (TYPE))                                                                   \
        switch (zip->variant) {                                                                    \
            MAP_CASE(MAP_ABS, T, fabs)                                                             \
            MAP_CASE(MAP_ROUND, T, map_round)                                                      \
            MAP_CASE(MAP_FLOOR, T, floor)                                                          \
            MAP_CASE(MAP_CEIL, T, ceil)                                                            \
            MAP_CASE(MAP_SQRT, T, sqrt)                                                            \
        }

/* Only the lowest int of a width has no absolute value in it, and stays negative. */
#define MAP_INTS(TYPE, T)                                                                          \
    if (zip->types[0] == (TYPE)) {                                                                 \
        T signs = 0;                                                                               \
        for (rt_int i = 0; i < count; i++) {                                                       \
            T value = ((const T *)values)[i], size = value < 0 ? (T)(0 - (uint64_t)value) : value; \
            ((T *)results)[i] = size;                                                              \
            signs |= size;                                                                         \
        }                                                                                          \
        return signs >= 0;                                                                         \
    }

RT_INLINE bool map_kernel_loop(const rt_zip *zip, const void *const *blocks, rt_int count,
                               void *restrict results)
{
    const void *values = blocks[0];
    RT_EACH_INT_TYPE(MAP_INTS)
    RT_EACH_FLOAT_TYPE(MAP_FLOATS)
    return true;
}
RT_DEFINE_ZIP_KERNEL(map_kernel)

static bool map_elementary(const rt_zip *zip, const void *const *blocks, rt_int count,
                           void *results)
{
    rt_elementary((rt_elementary_function)(zip->variant - MAP_LOG), zip->types[0], blocks[0], count,
                  results);
    return true;
}

rt_status rt_map(rt_context *context, const rt_tensor *x, rt_string name, rt_builder *out)
{
    static const char names[][6] = {"abs", "round", "floor", "ceil", "sqrt", "log", "log1p", "exp"};
    int variant = 0;
    while (variant < RT_COUNT_OF(names) && !rt_is_word(name, names[variant]))
        variant++;
    if (variant == RT_COUNT_OF(names))
        return rt_fail(context,
                       "name must be one of abs, sqrt, log, log1p, exp, round, floor and ceil, "
                       "not '%.*s'",
                       rt_quoted_size(name), name.data);
    RT_TRY(rt_need_numbers(context, x, "x"));

    rt_type type = rt_zip_type(x);
    if (rt_is_int(type) && variant >= MAP_SQRT) {
        type = RT_FLOAT64;
    } else if (rt_is_int(type) && variant != MAP_ABS) {
        rt_borrow(out, x);
        return RT_OK;
    }
    rt_zip zip = {1,       {x}, NULL, {type}, variant >= MAP_LOG ? map_elementary : map_kernel,
                  variant, x};
    return rt_zip_numbers(context, &zip, type, out);
}
