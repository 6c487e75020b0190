/* Questions about nesting. Nothing here looks at values, or takes a sparse tensor unless it says.
 */
#ifndef RT_SHAPE_H
#define RT_SHAPE_H

#include "core/tensor/tensor.h"

#define RT_AXIS_ALL (RT_UNSET + 1) /* axis=all */

/* An untyped empty tensor fits any deeper rank. Gives x, or x viewed at `rank` in `room`. */
const rt_tensor *rt_deepen(const rt_tensor *x, rt_int rank, rt_tensor *room);

/* Turns an axis option into a dimension of *x, deepening *x into `room` if that makes it fit. */
rt_status rt_resolve_axis(rt_context *context, const rt_tensor **x, rt_int axis, rt_tensor *room,
                          int *dimension);

/* Fails, naming the argument, if x is a scalar. */
rt_status rt_need_list(rt_context *context, const rt_tensor *x, const char *name);

/* The common length of `lists` lists, 0 if there are none, or -1 if they differ. */
rt_int rt_even_length(const int32_t *splits, rt_int lists);

/* The length that all the lists of a dimension have, or -1. Takes sparse tensors. */
static inline rt_int rt_common_length(const rt_tensor *x, int dimension)
{
    const rt_dim *dim = &x->dims[dimension];
    return x->sparse || !dim->splits ? dim->size
                                     : rt_even_length(dim->splits, rt_items(x, dimension));
}

/* Gives x's sizes, or fails, naming the argument, if lists of one dimension differ in length. */
rt_status rt_need_dense(rt_context *context, const rt_tensor *x, const char *name, rt_int *shape);

/* The longest list of a dimension. Takes sparse tensors. */
rt_int rt_longest(const rt_tensor *x, int dimension);

/* rt_descend for items `first` to `first + count` at depth `from`, with `count` up to RT_BLOCK. It
 * gives their splits at the deeper `to`, which are in `room` if that is two or more levels down. */
const int32_t *rt_descend_block(const rt_tensor *x, int from, int to, rt_int first, rt_int count,
                                int32_t *room);

/* The list of `dimension` that holds `item`, by bisection. */
rt_int rt_list_of(const rt_tensor *x, int dimension, rt_int item);

/* Writes where `count` lists end, from list `first` on, as if they started at `base`. `to` may be
 * an earlier part of the same splits. */
rt_status rt_shift_splits(rt_context *context, int32_t *to, const rt_dim *dim, rt_int first,
                          rt_int count, rt_int base);

/* The first list of `dimension` whose length differs, or -1. The dimensions above must agree. */
rt_int rt_first_mismatch(const rt_tensor *a, const rt_tensor *b, int dimension);

/* Fails, saying where, unless a and b nest alike in their first `dimensions` dimensions. */
rt_status rt_need_same_nesting(rt_context *context, const rt_tensor *a, const char *a_name,
                               const rt_tensor *b, const char *b_name, int dimensions);

/* The `depth` indices of an item. Takes sparse tensors, whose items are their entries. */
void rt_indices_of(const rt_tensor *x, int depth, rt_int item, rt_int *indices);

/* The same as "[1][0]", for messages: rt_fail(context, "x%s ...", rt_path_of(x, 2, i).text). */
typedef struct rt_path {
    char text[96];
} rt_path;

rt_path rt_path_of(const rt_tensor *x, int depth, rt_int item);

#endif
