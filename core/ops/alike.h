/* Compares the nesting of a run of items in one tensor with a run in another. */
#ifndef RT_ALIKE_H
#define RT_ALIKE_H

#include "core/tensor/tensor.h"

/* An item of x at `depth`, and those after it. */
typedef struct rt_item_run {
    const rt_tensor *x;
    int depth;
    rt_int first;
} rt_item_run;

/* Takes two runs of `count` items of one rank down to their scalars, or else to the first two
 * lists that differ in length, which leaves `depth` short of the rank. */
static inline rt_status rt_descend_alike(rt_context *context, rt_item_run *a, rt_item_run *b,
                                         rt_int count)
{
    for (; a->depth < a->x->rank; a->depth++, b->depth++) {
        const rt_dim *a_dim = &a->x->dims[a->depth], *b_dim = &b->x->dims[b->depth];
        rt_int distinct = a_dim->splits || b_dim->splits ? count : rt_min(count, 1);
        for (rt_int i = 0; i < distinct; i++) {
            if (rt_length(a_dim, a->first + i) != rt_length(b_dim, b->first + i)) {
                a->first += i;
                b->first += i;
                return RT_OK;
            }
            RT_TRY(rt_poll(context, 1));
        }
        count = rt_split(a_dim, a->first + count) - rt_split(a_dim, a->first);
        a->first = rt_split(a_dim, a->first);
        b->first = rt_split(b_dim, b->first);
    }
    return RT_OK;
}

#endif
