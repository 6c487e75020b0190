/* Stacks table rows, dense or sparse, in the order of their keys. */
#ifndef RT_STACK_H
#define RT_STACK_H

#include "core/tensor/collector.h"

/* All zero is an empty one. */
typedef struct rt_stack {
    int key_count;
    rt_int dropped_keys, forgotten_key_bytes;
    rt_buffer keys, key_bytes;

    /* Once a sparse row has come: a list per row for each axis's coordinates, and for its shape. */
    int sparse_rank;
    rt_collector *columns;

    rt_collector items;
} rt_stack;

/* Every row has the same number of keys. `item` may be NULL: see rt_collect. */
rt_status rt_stack_push(rt_context *context, rt_arena *arena, rt_stack *stack,
                        const rt_tensor *item, const rt_value *keys, int key_count);

/* Drops the oldest row. */
rt_status rt_stack_drop(rt_context *context, rt_stack *stack);

/* A row for each item, or the items `joined` along their first dimension. The `last` result may use
 * the stack up. */
rt_status rt_stacked(rt_context *context, const rt_stack *stack, bool joined, bool last,
                     rt_builder *out);

#endif
