/* What every element-wise op does: line up the operands, then run a kernel on blocks. */
#ifndef RT_ZIP_H
#define RT_ZIP_H

#include "core/simd/dispatch.h"
#include "core/tensor/builder.h"

#include <math.h>

#define RT_ZIP_OPERANDS 3

typedef struct rt_zip rt_zip;

/* Writes `count` results, any NaN among them as the one NaN. False if one of them does not fit the
 * result's int type. */
typedef bool rt_zip_kernel(const rt_zip *zip, const void *const *blocks, rt_int count,
                           void *results);

/* Makes the kernel `name` of the RT_INLINE function `name##_loop`. */
#define RT_DEFINE_ZIP_KERNEL(name)                                                                 \
    RT_VECTORISED(bool, name,                                                                      \
                  (const rt_zip *zip, const void *const *blocks, rt_int count, void *results),     \
                  (zip, blocks, count, results))

#define RT_DEFINE_ONE_NAN(TYPE, T)                                                                 \
    RT_INLINE T rt_one_nan_##T(T value)                                                            \
    {                                                                                              \
        return value == value ? value : NAN;                                                       \
    }
RT_EACH_FLOAT_TYPE(RT_DEFINE_ONE_NAN)

struct rt_zip {
    int count;
    const rt_tensor *operands[RT_ZIP_OPERANDS];
    const char *const *names;
    rt_type types[RT_ZIP_OPERANDS]; /* that the kernel reads each operand as */
    rt_zip_kernel *kernel;
    int variant;            /* for the kernel */
    const rt_tensor *frame; /* the operand of highest rank */
};

/* Checks the operands' nesting, and sets `frame`. */
rt_status rt_zip_align(rt_context *context, rt_zip *zip);

/* Makes a result of `type` that nests as the frame does. When the kernel overflows, the result and
 * all operands take the next int width, and it starts again. */
rt_status rt_zip_numbers(rt_context *context, rt_zip *zip, rt_type type, rt_builder *out);

/* The type of x, but a single int has its narrowest, and an untyped empty is an int. */
static inline rt_type rt_zip_type(const rt_tensor *x)
{
    if (!x->rank && rt_is_int(x->type))
        return rt_int_type(rt_int_at(x, 0));
    return x->type == RT_EMPTY ? RT_INT8 : x->type;
}

/* The type in which two numeric operands meet. */
static inline rt_type rt_zip_mix(const rt_tensor *a, const rt_tensor *b)
{
    if (a->plain && b->type == RT_FLOAT32)
        return RT_FLOAT32;
    if (b->plain && a->type == RT_FLOAT32)
        return RT_FLOAT32;
    return (rt_type)rt_max(rt_zip_type(a), rt_zip_type(b));
}

#endif
