#include "core/ops/stack.h"

#include "core/ops/sort.h"
#include "core/tensor/blocks.h"
#include "core/tensor/types.h"

/* A rt_value whose bytes lie in key_bytes, which moves as it grows. */
typedef struct stored_key {
    rt_value_kind kind;
    int32_t size;
    rt_int bits; /* the number, or where the bytes start among all that ever came */
} stored_key;

static const stored_key *live_keys(const rt_stack *stack)
{
    return (const stored_key *)stack->keys.data + stack->dropped_keys;
}

static rt_status push_keys(rt_stack *stack, const rt_value *keys)
{
    for (int i = 0; i < stack->key_count; i++) {
        stored_key key = {keys[i].kind, 0, 0};
        if (key.kind >= RT_STRING) {
            key.size = (int32_t)keys[i].string.size;
            key.bits = stack->forgotten_key_bytes + stack->key_bytes.size;
            RT_TRY(rt_buffer_append(&stack->key_bytes, keys[i].string.data, key.size));
        } else if (key.kind != RT_NULL) {
            key.bits = keys[i].integer;
        }
        RT_TRY(rt_buffer_append(&stack->keys, &key, sizeof key));
    }
    return RT_OK;
}

static rt_status forget_front(rt_context *context, rt_buffer *buffer, rt_int bytes)
{
    buffer->size -= bytes;
    return bytes ? rt_move(context, buffer->data, buffer->data + bytes, buffer->size) : RT_OK;
}

static rt_status drop_keys(rt_context *context, rt_stack *stack)
{
    stack->dropped_keys += stack->key_count;
    rt_int dropped = stack->dropped_keys * (rt_int)sizeof(stored_key), dropped_bytes = 0;
    if (2 * dropped <= stack->keys.size)
        return RT_OK;
    for (rt_int i = 0; i < stack->dropped_keys; i++)
        dropped_bytes += ((const stored_key *)stack->keys.data)[i].size;
    stack->dropped_keys = 0;
    stack->forgotten_key_bytes += dropped_bytes;
    RT_TRY(forget_front(context, &stack->key_bytes, dropped_bytes));
    return forget_front(context, &stack->keys, dropped);
}

static inline rt_value key_value(const rt_stack *stack, const stored_key *key)
{
    rt_value value = {key->kind, .integer = key->bits};
    if (key->kind >= RT_STRING)
        value.string = (rt_string){stack->key_bytes.data + (key->bits - stack->forgotten_key_bytes),
                                   key->size};
    return value;
}

static int compare_row_keys(const void *job, int32_t a, int32_t b)
{
    const rt_stack *stack = job;
    const stored_key *ours = live_keys(stack) + (rt_int)a * stack->key_count;
    const stored_key *theirs = live_keys(stack) + (rt_int)b * stack->key_count;
    int order = 0;
    for (int i = 0; i < stack->key_count && order == 0; i++) {
        rt_value our_key = key_value(stack, &ours[i]), their_key = key_value(stack, &theirs[i]);
        order = rt_compare_values(&our_key, &their_key);
    }
    return order;
}

/* Gives NULL if the rows are in order already. */
static rt_status order_rows(rt_context *context, const rt_stack *stack, int32_t **order)
{
    rt_int rows = rt_collector_rows(&stack->items), sorted = 1, ints = 0;
    *order = NULL;
    for (; stack->key_count && sorted < rows; sorted++) {
        if (compare_row_keys(stack, (int32_t)sorted - 1, (int32_t)sorted) > 0)
            break;
        RT_TRY(rt_poll(context, 4));
    }
    if (!stack->key_count || sorted >= rows)
        return RT_OK;

    RT_ALLOC(context, *order, rows);
    const stored_key *keys = live_keys(stack);
    while (stack->key_count == 1 && ints < rows && keys[ints].kind == RT_INTEGER)
        ints++;
    if (ints < rows)
        return rt_order_by(context, compare_row_keys, stack, rows, *order);
    rt_int *values;
    RT_ALLOC(context, values, rows);
    for (rt_int i = 0; i < rows; i++) {
        values[i] = keys[i].bits;
        RT_TRY(rt_poll(context, 1));
    }
    rt_tensor list;
    rt_view_numbers(&list, RT_INT64, values, rows);
    RT_TRY(rt_order_values(context, &list, false, *order));
    rt_free(&context->arena, values);
    return RT_OK;
}

/* The rows so far, which have no entries, become sparse rows too. */
static rt_status become_sparse(rt_context *context, rt_arena *arena, rt_stack *stack, int rank)
{
    RT_ALLOC_IN(arena, stack->columns, rank + 1);
    memset(stack->columns, 0, (size_t)(rank + 1) * sizeof *stack->columns);
    stack->sparse_rank = rank;
    for (rt_int row = 0; row < rt_collector_rows(&stack->items); row++) {
        for (int d = 0; d <= rank; d++)
            RT_TRY(rt_collect(context, arena, &stack->columns[d], NULL));
        RT_TRY(rt_poll(context, 16LL * rank));
    }
    return RT_OK;
}

static bool is_plain_empty(const rt_tensor *x, int rank)
{
    return x->type == RT_EMPTY && !x->sparse && x->rank <= rank && rt_items(x, rank) == 0;
}

static rt_status push_sparse(rt_context *context, rt_arena *arena, rt_stack *stack,
                             const rt_tensor *item)
{
    rt_int row = stack->items.end.rows, shape[RT_MAX_RANK];
    if (item && is_plain_empty(item, 1))
        item = NULL;
    if (item && (!item->sparse || (!stack->columns && !is_plain_empty(&stack->items.all, 2))))
        return rt_fail(context,
                       "sparse and nested rows do not mix, as in row %lld; "
                       "ragged_to_sparse and ragged_to_tensor convert",
                       row);
    if (item && !stack->columns)
        RT_TRY(become_sparse(context, arena, stack, item->rank));
    int rank = stack->sparse_rank;
    if (item && item->rank != rank)
        return rt_fail(context, "row %lld has rank %d, but the rows before it have rank %d", row,
                       item->rank, rank);

    rt_tensor list;
    for (int d = 0; d <= rank; d++) {
        if (item && d < rank) {
            shape[d] = item->dims[d].size;
            rt_view_coords(&list, item, d);
        } else if (item) {
            rt_view_numbers(&list, RT_INT64, shape, rank);
        }
        RT_TRY(rt_collect(context, arena, &stack->columns[d], item ? &list : NULL));
    }
    if (item)
        rt_view_flat(&list, item);
    return rt_collect(context, arena, &stack->items, item ? &list : NULL);
}

rt_status rt_stack_push(rt_context *context, rt_arena *arena, rt_stack *stack,
                        const rt_tensor *item, const rt_value *keys, int key_count)
{
    if (key_count) {
        stack->keys.arena = stack->key_bytes.arena = arena;
        stack->key_count = key_count;
        RT_TRY(push_keys(stack, keys));
    }
    if (stack->columns || (item && item->sparse))
        return push_sparse(context, arena, stack, item);
    return rt_collect(context, arena, &stack->items, item);
}

rt_status rt_stack_drop(rt_context *context, rt_stack *stack)
{
    RT_TRY(drop_keys(context, stack));
    for (int d = 0; stack->columns && d <= stack->sparse_rank; d++)
        RT_TRY(rt_drop_oldest(context, &stack->columns[d]));
    return rt_drop_oldest(context, &stack->items);
}

/* Copies the joined rows of a collector to a section of the sparse result. */
static rt_status write_column(rt_context *context, const rt_collector *column, const int32_t *order,
                              rt_type type, void *to)
{
    rt_builder joined;
    RT_TRY(rt_collected(context, column, &column->end, order, true, &joined));
    RT_TRY(rt_convert_long(context, type, to, joined.tensor.type, joined.tensor.values,
                           joined.tensor.count));
    rt_free(&context->arena, joined.blob);
    return RT_OK;
}

static rt_status stacked_sparse(rt_context *context, const rt_stack *stack, const int32_t *order,
                                rt_builder *out)
{
    int rank = stack->sparse_rank;
    rt_builder shapes, values;
    const rt_collector *columns = stack->columns;
    RT_TRY(rt_collected(context, &columns[rank], &columns[rank].end, NULL, true, &shapes));
    rt_int rows = rt_collector_rows(&stack->items), shape[RT_MAX_RANK + 1] = {rows};
    for (rt_int i = 0; i < shapes.tensor.count; i++) {
        shape[1 + i % rank] = rt_max(shape[1 + i % rank], rt_int_at(&shapes.tensor, i));
        RT_TRY(rt_poll(context, 4));
    }
    RT_TRY(rt_collected(context, &stack->items, &stack->items.end, order, false, &values));
    const rt_tensor *lists = &values.tensor;

    rt_start_sparse(out, lists->type, rank + 1, shape, lists->count);
    RT_TRY(rt_reserve_copy(context, out, lists));
    for (rt_int row = 0; row < rows; row++) {
        rt_int end = rt_split(&lists->dims[1], row + 1);
        for (rt_int i = rt_split(&lists->dims[1], row); i < end; i++) {
            rt_write_int(rt_coord_type(rows), out->coords[0], i, row);
            RT_TRY(rt_poll(context, 1));
        }
    }
    rt_free(&context->arena, values.blob);
    for (int d = 0; d < rank; d++)
        RT_TRY(write_column(context, &columns[d], order, rt_coord_type(shape[d + 1]),
                            out->coords[d + 1]));
    return RT_OK;
}

rt_status rt_stacked(rt_context *context, const rt_stack *stack, bool joined, bool last,
                     rt_builder *out)
{
    int32_t *order;
    RT_TRY(order_rows(context, stack, &order));
    if (stack->columns)
        return stacked_sparse(context, stack, order, out);
    RT_TRY(rt_collected(context, &stack->items, &stack->items.end, order, joined, out));
    if (last)
        rt_spend_collector(context, &stack->items, out);
    return RT_OK;
}
