/* Stable sorting: by a comparison, or by the values of a tensor. */
#ifndef RT_SORT_H
#define RT_SORT_H

#include "core/ops/batch.h"

/* Below 0 if item a comes first, above 0 if b does, and 0 for a tie. */
typedef int rt_comparison(const void *job, int32_t a, int32_t b);

/* Fills `order` with the items 0 to count - 1, sorted. Linear if they already are. */
rt_status rt_order_by(rt_context *context, rt_comparison *compare, const void *job, rt_int count,
                      int32_t *order);

/* Fills `order` with the positions of the stored scalars of x, sorted by their values. */
rt_status rt_order_values(rt_context *context, const rt_tensor *x, bool descending, int32_t *order);

/* Sorts the lists of x, a batch at a time. Text goes by bytes, -0.0 ties with 0, and NaN is last
 * in either direction. Fields that the caller does not set are 0. */
typedef struct rt_sorter {
    rt_context *context;
    const rt_tensor *x;
    bool descending;
    rt_int longest; /* of the lists to come, unless there is only one */
    rt_int wanted;  /* if not 0: only so many places at the start of each list need be right */

    bool moves_values;
    int32_t *spare; /* the one allocation, of `longest` items at most, made only for a long list */
} rt_sorter;

/* Fills `order` with the positions in x of the batch's values, each list's in sorted order. */
rt_status rt_order_batch(rt_sorter *sorter, const rt_batch *batch, int32_t *order);

/* The same with the values themselves, which is faster. They are ints of up to 32 bits. */
rt_status rt_sort_batch(rt_sorter *sorter, const rt_batch *batch, int32_t *sorted);

/* Somewhere to put a batch's items. `large` starts as NULL. */
typedef struct rt_sort_room {
    int32_t *large, small[RT_BATCH_VALUES];
} rt_sort_room;

/* NULL if memory has run out. */
static inline int32_t *rt_room_for(rt_sorter *sorter, const rt_batch *batch, rt_sort_room *room)
{
    if (batch->count <= RT_BATCH_VALUES)
        return room->small;
    if (!room->large)
        room->large = rt_alloc(&sorter->context->arena, 4 * rt_max(sorter->longest, batch->count));
    return room->large;
}

/* The bytes that a sorter and its room may allocate. */
static inline rt_int rt_sort_scratch(rt_int longest)
{
    return 8 * longest;
}

#endif
