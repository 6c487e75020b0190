/* Row splits: making them from lengths, and asking how long their lists are. */
#ifndef RT_SPLITS_H
#define RT_SPLITS_H

#include "core/tensor/shape.h"

/* These finish splits in place. In the first, splits[i + 1] holds the length of list i. In the
 * second it holds where list i ends, or 0 if the list is empty. */
rt_status rt_add_up_lengths(rt_context *context, int32_t *splits, rt_int lists);
rt_status rt_close_empty_lists(rt_context *context, int32_t *splits, rt_int lists);

/* Writes splits[1...] for ints of which none is negative. They are good only if the caller finds
 * `total`, which sticks at LLONG_MAX, to be right. */
rt_status rt_splits_of_lengths(rt_context *context, const rt_tensor *lengths, int32_t *splits,
                               rt_int *total);

/* The first list of a dimension that does not have `length`, or -1. */
rt_status rt_find_other_length(rt_context *context, const rt_tensor *x, int dimension,
                               rt_int length, rt_int *list);

#endif
