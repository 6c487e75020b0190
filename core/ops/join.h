/* Joins neighbouring strings of each innermost list. */
#ifndef RT_JOIN_H
#define RT_JOIN_H

#include "core/tensor/builder.h"

/* Each list becomes one string. */
rt_status rt_join(rt_context *context, const rt_tensor *x, rt_string separator, rt_builder *out);

/* Each list becomes its runs of `n` strings, then its runs of n + 1, and so on up to `max_n`. */
rt_status rt_ngrams(rt_context *context, const rt_tensor *x, rt_int n, rt_int max_n,
                    rt_string separator, rt_builder *out);

#endif
