/* The hash index behind unique, the set functions, vocabularies and lookups. It numbers distinct
 * values in the order first seen. -0.0 is 0, and NaN equals itself. It points at no tensor, so it
 * stays good for any copy of the one that it was built from. */
#ifndef RT_INDEX_H
#define RT_INDEX_H

#include "core/tensor/tensor.h"

/* `(rt_index){.arena = arena}` is an empty one. */
typedef struct rt_index {
    rt_arena *arena;
    rt_int count, capacity; /* of entries */
    uint64_t *codes;    /* each entry's int, the bits of its double, or two words for its text */
    int32_t *positions; /* where each entry was first seen */
    uint32_t *slots;    /* `forgotten` + 1 + an entry; anything lower is a free slot */
    uint32_t forgotten;
    int slot_bits;

    /* In place of all that, for ints that lie close together: a 0, and then for each of `span` ints
     * from `lowest` on, 1 + its position or 0. */
    int32_t *table;
    uint32_t *present; /* a bit for each cell that is not 0, small enough to stay in the cache */
    rt_int lowest, span;
} rt_index;

/* Adds `count` values of x, from `first`. Gives the entry of each, unless `entries` is NULL.
 * Earlier values came from the same tensor, or if they are numbers, from one of the same kind. */
rt_status rt_index_add(rt_context *context, rt_index *index, const rt_tensor *x, rt_int first,
                       rt_int count, int32_t *entries);

/* Empties the index for the next list of the tensor, in constant time. */
static inline void rt_index_forget(rt_index *index)
{
    index->forgotten += (uint32_t)index->count;
    index->count = 0;
}

void rt_index_free(rt_index *index);

/* Indexes all of `keys`, for about `probes` searches: in `room`, or once for good in `memo`. */
rt_status rt_index_all(rt_context *context, const rt_tensor *keys, rt_memo *memo, rt_int probes,
                       rt_index *room, const rt_index **index);

/* For each of up to RT_BLOCK values of x, its first position in `keys`, or -1. Numbers of any two
 * types are compared exactly. */
rt_status rt_index_find(rt_context *context, const rt_index *index, const rt_tensor *keys,
                        const rt_tensor *x, rt_int first, int count, int32_t *found);

/* The same, giving only 1 or 0. */
rt_status rt_index_has(rt_context *context, const rt_index *index, const rt_tensor *keys,
                       const rt_tensor *x, rt_int first, int count, int8_t *flags);

#endif
