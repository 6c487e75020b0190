#include "core/ops/elementwise.h"

#include "core/ops/zip.h"
#include "core/tensor/types.h"

/* Ints are computed at their own width, and overflow shows in the sign bit of `lost`. */
#define ARITHMETIC_DEFINE_INTS(name, T, Bits)                                                      \
    RT_INLINE bool name(rt_operator op, const T *a, const T *b, rt_int count, T *restrict results) \
    {                                                                                              \
        T lost = 0;                                                                                \
        if (op == RT_ADD)                                                                          \
            for (rt_int i = 0; i < count; i++) {                                                   \
                results[i] = (T)((Bits)a[i] + (Bits)b[i]);                                         \
                lost |= (T)((results[i] ^ a[i]) & (results[i] ^ b[i]));                            \
            }                                                                                      \
        else if (op == RT_SUB)                                                                     \
            for (rt_int i = 0; i < count; i++) {                                                   \
                results[i] = (T)((Bits)a[i] - (Bits)b[i]);                                         \
                lost |= (T)((a[i] ^ b[i]) & (results[i] ^ a[i]));                                  \
            }                                                                                      \
        else                                                                                       \
            for (rt_int i = 0; i < count; i++) {                                                   \
                results[i] = (T)((uint64_t)a[i] * (uint64_t)b[i]);                                 \
                lost |= (T) - (T)arithmetic_product_differs(sizeof(T), a[i], b[i], results[i]);    \
            }                                                                                      \
        return lost >= 0;                                                                          \
    }

RT_INLINE bool arithmetic_product_differs(size_t width, rt_int a, rt_int b, rt_int wrapped)
{
    if (width <= 2)
        return (int32_t)a * (int32_t)b != (int32_t)wrapped;
    if (width == 4) { /* a float is off by far less than a wrap is, and it vectorises */
        float gap = (float)(int32_t)a * (float)(int32_t)b - (float)(int32_t)wrapped;
        return __builtin_fabsf(gap) > 0x1p30F;
    }
    return __builtin_mul_overflow(a, b, &wrapped);
}

ARITHMETIC_DEFINE_INTS(arithmetic_int8, int8_t, uint8_t)
ARITHMETIC_DEFINE_INTS(arithmetic_int16, int16_t, uint16_t)
ARITHMETIC_DEFINE_INTS(arithmetic_int32, int32_t, uint32_t)
ARITHMETIC_DEFINE_INTS(arithmetic_int64, rt_int, uint64_t)

#define ARITHMETIC_DEFINE_FLOATS(TYPE, T)                                                          \
    RT_INLINE bool arithmetic_##T(rt_operator op, const T *a, const T *b, rt_int count,            \
                                  T *restrict results)                                             \
    {                                                                                              \
        if (op == RT_ADD)                                                                          \
            for (rt_int i = 0; i < count; i++)                                                     \
                results[i] = rt_one_nan_##T(a[i] + b[i]);                                          \
        else if (op == RT_SUB)                                                                     \
            for (rt_int i = 0; i < count; i++)                                                     \
                results[i] = rt_one_nan_##T(a[i] - b[i]);                                          \
        else if (op == RT_MUL)                                                                     \
            for (rt_int i = 0; i < count; i++)                                                     \
                results[i] = rt_one_nan_##T(a[i] * b[i]);                                          \
        else                                                                                       \
            for (rt_int i = 0; i < count; i++)                                                     \
                results[i] = rt_one_nan_##T(a[i] / b[i]);                                          \
        return true;                                                                               \
    }
RT_EACH_FLOAT_TYPE(ARITHMETIC_DEFINE_FLOATS)

RT_INLINE bool arithmetic_kernel_loop(const rt_zip *zip, const void *const *blocks, rt_int count,
                                      void *results)
{
    rt_operator op = (rt_operator)zip->variant;
    switch (zip->types[0]) {
    case RT_INT8:
        return arithmetic_int8(op, blocks[0], blocks[1], count, results);
    case RT_INT16:
        return arithmetic_int16(op, blocks[0], blocks[1], count, results);
    case RT_INT32:
        return arithmetic_int32(op, blocks[0], blocks[1], count, results);
    case RT_INT64:
        return arithmetic_int64(op, blocks[0], blocks[1], count, results);
    case RT_FLOAT32:
        return arithmetic_float(op, blocks[0], blocks[1], count, results);
    default:
        return arithmetic_double(op, blocks[0], blocks[1], count, results);
    }
}
RT_DEFINE_ZIP_KERNEL(arithmetic_kernel)

rt_status rt_arithmetic(rt_context *context, rt_operator op, const rt_tensor *a, const rt_tensor *b,
                        rt_builder *out)
{
    static const char *const names[] = {"a", "b"};
    RT_TRY(rt_need_numbers(context, a, "a"));
    RT_TRY(rt_need_numbers(context, b, "b"));
    rt_type type = rt_zip_mix(a, b);
    if (op == RT_DIV && rt_is_int(type))
        type = RT_FLOAT64;
    rt_zip zip = {2, {a, b}, names, {type, type}, arithmetic_kernel, (int)op};
    RT_TRY(rt_zip_align(context, &zip));
    return rt_zip_numbers(context, &zip, type, out);
}
