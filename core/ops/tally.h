/* Counts each distinct value over many tensors, and can take them back, in memory that follows the
 * distinct values. The state of ragged_vocab and ragged_bincount_agg. */
#ifndef RT_TALLY_H
#define RT_TALLY_H

#include "core/ops/index.h"

/* Adds weight i to a sum of `type`: RT_INT64, or a float held as a double. False on overflow. */
RT_INLINE bool rt_add_weight(rt_type type, rt_scalar *sum, const rt_tensor *weights, rt_int i)
{
    if (type == RT_INT64)
        return !__builtin_add_overflow(sum->integer, rt_int_at(weights, i), &sum->integer);
    double weight = rt_float_at(weights, i);
    sum->real = type == RT_FLOAT32 ? (float)sum->real + (float)weight : sum->real + weight;
    return true;
}

rt_status rt_fail_weight_overflow(rt_context *context, rt_int bin);

/* All zeros but `index.arena` is an empty one. Each value has an entry in `counts` and `sums`. */
typedef struct rt_tally {
    rt_index index;
    rt_type type, sum_type; /* of the values and the weights so far; any int is RT_INT64 */
    rt_int entries, dense;  /* if `dense`, there is no index: an int below it is its own entry */
    rt_int reviewed;        /* the entries when the layout was last chosen */
    rt_int removed;         /* values since then */
    bool sliding;
    rt_buffer counts, sums, text, offsets;
} rt_tally;

/* Adds, or with a `sign` of -1 takes back, the scalars of x. `weights` has one for each, or is
 * always NULL. Only int weights can be taken back. */
rt_status rt_tally_values(rt_context *context, rt_tally *tally, const rt_tensor *x,
                          const rt_tensor *weights, int sign);

/* The values that were counted at least `min_count` times, in no order, in the call's memory. */
typedef struct rt_totals {
    rt_tensor values, counts, sums;
} rt_totals;

rt_status rt_tally_totals(rt_context *context, const rt_tally *tally, rt_int min_count,
                          rt_totals *totals);

#endif
