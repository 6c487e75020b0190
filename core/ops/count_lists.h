/* The kernels of bincount. */
#ifndef RT_COUNT_LISTS_H
#define RT_COUNT_LISTS_H

#include "core/tensor/builder.h"

/* The arguments, once checked. Only rt_count_unchecked makes one that the values may prove wrong.
 */
typedef struct rt_count_plan {
    const rt_tensor *x, *weights; /* ints from 0, and NULL or a number for each */
    rt_dim lists;                 /* cuts the stored scalars of x into the lists to count */
    rt_int list_count;
    rt_int bins; /* no value that counts is this high */
    bool drops;  /* whether any other is */
    bool binary;
    int rank; /* of the result. All but its last coordinate say where in x a list is */
    rt_int shape[RT_MAX_RANK];
} rt_count_plan;

/* Whether a cell for each bin serves better than sorting. */
bool rt_counts_in_table(const rt_count_plan *plan);

rt_status rt_count_lists(rt_context *context, const rt_count_plan *plan, rt_builder *out);

#define RT_SAMPLED_VALUES 2048

/* Counts all the ints of x, at least RT_SAMPLED_VALUES, without a first pass for their range. It
 * guesses that from both ends of x, and gives up if a value is outside it. */
rt_status rt_count_unchecked(rt_context *context, const rt_tensor *x, bool binary, rt_int minlength,
                             rt_builder *out, bool *counted);

#endif
