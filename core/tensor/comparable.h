/* Which values may be compared, and in which type. Comparisons are exact. */
#ifndef RT_COMPARABLE_H
#define RT_COMPARABLE_H

#include "core/tensor/types.h"

#include <math.h>

/* Whether x is a plain SQL float that takes the type of float32 values beside it. One that would
 * become infinite, from halfway past FLT_MAX on, does not: it would equal their infinity. */
static inline bool rt_rounds_to_float32(const rt_tensor *x)
{
    return x->plain && x->type == RT_FLOAT64 && fabs(rt_float_at(x, 0)) < 0x1.ffffffp127;
}

/* Fails if one holds text and the other numbers. Repoints *value if it rounds to the type of x. */
rt_status rt_need_comparable(rt_context *context, const rt_tensor *x, const char *x_name,
                             const rt_tensor **value, const char *value_name);

/* Number i of x as an int, or as a double. False if that would change it. */
static inline bool rt_exact_int(const rt_tensor *x, rt_int i, rt_int *value)
{
    if (rt_is_int(x->type)) {
        *value = rt_int_at(x, i);
        return true;
    }
    double real = rt_float_at(x, i);
    *value = real >= -0x1p63 && real < 0x1p63 ? (rt_int)real : 0;
    return (double)*value == real;
}

static inline bool rt_exact_double(const rt_tensor *x, rt_int i, double *value)
{
    *value = rt_float_at(x, i);
    return rt_is_float(x->type) || rt_compare_int_real(rt_int_at(x, i), *value) == 0;
}

#endif
