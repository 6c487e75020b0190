/* Selection by position: copies chosen items, with all that nests inside them, into a result.
 * Every op that only moves values (gather, slice, concat, masks, padding) is a selection. */
#ifndef RT_COPIER_H
#define RT_COPIER_H

#include "core/tensor/builder.h"

typedef struct rt_copier {
    rt_context *context;
    bool writing; /* false while sizes are measured; true once the result is reserved */

    int queued;
    const rt_tensor *source[RT_BLOCK];
    int32_t first[RT_BLOCK], count[RT_BLOCK];

    rt_builder *out;       /* NULL when only the nesting is copied */
    const rt_tensor *only; /* the source, if there is just one */
    bool scattered;        /* and it is so large that it pays to fetch runs ahead */
    int item_rank;
    int levels;                    /* the items' dimensions, and one more for the bytes of text */
    rt_int picked;                 /* in the queued runs, at the level that they have reached */
    rt_int lists[RT_MAX_RANK + 2]; /* so far at each level; last, the values */
    rt_int capacity[RT_MAX_RANK + 2]; /* the same when all is copied */
    int32_t *splits[RT_MAX_RANK + 1];
} rt_copier;

/* Picks the result's items, in order, and exactly as many as its outer dimensions hold. It runs
 * twice if sizes must be measured, and not at all if the result has nothing to store. */
typedef rt_status rt_selection(rt_copier *copier, const void *job);

/* What to copy. An item is the last `item_rank` dimensions of a source: 0 picks scalars. */
typedef struct rt_copy_plan {
    const rt_tensor *const *sources;
    int source_count;
    int item_rank;
    rt_selection *select;
    const void *job;
} rt_copy_plan;

/* `out` has its outer dimensions, and a type in which the sources' values are exact. Adds the
 * items' dimensions, reserves the result and fills it. */
rt_status rt_copy_items(rt_context *context, const rt_copy_plan *plan, rt_builder *out);

/* Adds only the items' dimensions, with their splits in scratch. */
rt_status rt_copy_nesting(rt_context *context, const rt_copy_plan *plan, rt_builder *out);

rt_status rt_flush_picks(rt_copier *copier);

/* Picks `count` neighbouring items, which may be none. */
static inline rt_status rt_pick(rt_copier *copier, const rt_tensor *source, rt_int first,
                                rt_int count)
{
    int slot = copier->queued++;
    copier->source[slot] = source;
    copier->first[slot] = (int32_t)first;
    copier->count[slot] = (int32_t)count;
    return slot + 1 < RT_BLOCK ? RT_OK : rt_flush_picks(copier);
}

/* Picks single items; faster than rt_pick when given many at once. */
rt_status rt_pick_each(rt_copier *copier, const rt_tensor *source, const int32_t *positions,
                       rt_int count);

/* The two simplest selections, of items at `depth` of x: by positions, and from `first` on. */
rt_status rt_take(rt_context *context, const rt_tensor *x, int depth, const int32_t *positions,
                  rt_builder *out);
rt_status rt_take_from(rt_context *context, const rt_tensor *x, int depth, rt_int first,
                       rt_builder *out);

#endif
