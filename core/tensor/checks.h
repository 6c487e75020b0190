/* Checks of arguments that many ops share, so that one fault reads alike in every function. Each
 * fails with the argument's name, the place and the numbers. */
#ifndef RT_CHECKS_H
#define RT_CHECKS_H

#include "core/tensor/tensor.h"

static inline rt_status rt_need_at_least(rt_context *context, rt_int value, const char *name,
                                         rt_int lowest)
{
    if (value >= lowest)
        return RT_OK;
    return rt_fail(context, "%s must be %lld or more, but is %lld", name, lowest, value);
}

rt_status rt_need_sparse(rt_context *context, const rt_tensor *x, const char *name);
rt_status rt_need_flat_list(rt_context *context, const rt_tensor *x, const char *name);

/* A flat list of integers. As rt_need_ints otherwise. */
rt_status rt_need_int_list(rt_context *context, const rt_tensor **x, const char *name);

/* Repoints the shallower of the two at `room` if it is an untyped empty, which fits any rank. */
rt_status rt_need_same_rank(rt_context *context, const rt_tensor **a, const char *a_name,
                            const rt_tensor **b, const char *b_name, rt_tensor *room);

/* The position of the first int of x that is not in [lowest, highest], or -1. */
rt_status rt_find_outside(rt_context *context, const rt_tensor *x, rt_int lowest, rt_int highest,
                          rt_int *position);

/* Every int of x is in [0, size). `unit` says what there are `size` of. */
rt_status rt_need_below(rt_context *context, const rt_tensor *x, const char *name, rt_int size,
                        const char *unit);

/* Reports an int result, named by the item at `depth` of x whose place it has. */
rt_status rt_fail_overflow(rt_context *context, const rt_tensor *x, int depth, rt_int item);

/* The name of one of many arguments: rt_numbered("input", 0).text is "input 1". */
typedef struct rt_name {
    char text[64];
} rt_name;
rt_name rt_numbered(const char *word, int index);

/* The first of the tensors of highest rank, against which the others are checked. */
static inline int rt_deepest(const rt_tensor *const *tensors, int count)
{
    int deepest = 0;
    for (int i = 1; i < count; i++)
        if (tensors[i]->rank > tensors[deepest]->rank)
            deepest = i;
    return deepest;
}

#endif
