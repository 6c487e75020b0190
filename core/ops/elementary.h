/* Logarithms and the exponential, within one unit in the last place. Unlike libm's they give the
 * same bits on every platform, as they use only IEEE arithmetic. */
#ifndef RT_ELEMENTARY_H
#define RT_ELEMENTARY_H

#include "core/tensor/tensor.h"

typedef enum { RT_LOG, RT_LOG1P, RT_EXP } rt_elementary_function;

/* Up to RT_BLOCK floats of `type`. Any NaN among the results is the one NaN. */
void rt_elementary(rt_elementary_function function, rt_type type, const void *values, rt_int count,
                   void *results);

#endif
