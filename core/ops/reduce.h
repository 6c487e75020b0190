/* Reductions on any axis. Floats are added and multiplied one by one, in their own type, as
 * TensorFlow's ragged reductions do. Ints are exact: only a result that does not fit is an error.
 */
#ifndef RT_REDUCE_H
#define RT_REDUCE_H

#include "core/tensor/builder.h"

typedef enum {
    RT_SUM,
    RT_PROD,
    RT_ANY,
    RT_ALL,

    /* These have no answer for an empty list. */
    RT_MEAN,
    RT_VAR,
    RT_MIN,
    RT_MAX,
    RT_ARGMIN,
    RT_ARGMAX
} rt_reduction;

/* `axis` may be RT_AXIS_ALL. `fallback` is RT_NULL, or the answer where there is none. */
rt_status rt_reduce(rt_context *context, rt_reduction reduction, const rt_tensor *x, rt_int axis,
                    const rt_value *fallback, rt_builder *out);

#endif
