#include "core/ops/history.h"
#include "core/ops/stack.h"
#include "core/tensor/types.h"
#include "ext/families.h"

enum { STACKED, JOINED };

static rt_status array_body(const sql_call *call, rt_builder *result)
{
    rt_collector *items;
    RT_ALLOC(call->context, items, 1);
    memset(items, 0, sizeof *items);
    for (int i = 0; i < call->count; i++)
        RT_TRY(rt_collect(call->context, &call->context->arena, items, call->args[i]));
    RT_TRY(rt_collected(call->context, items, &items->end, NULL, false, result));
    rt_spend_collector(call->context, items, result);
    return RT_OK;
}

static rt_status stack_step(const sql_call *call)
{
    const rt_tensor *item = call->args[0];
    rt_tensor list;
    if (call->function->variant == JOINED && item->rank == 0) {
        rt_view_flat(&list, item);
        item = &list;
    }
    return rt_stack_push(call->context, call->memory, call->state, item, call->values + 1,
                         call->count - 1);
}

static rt_status stack_inverse(const sql_call *call)
{
    return rt_stack_drop(call->context, call->state);
}

static rt_status stack_body(const sql_call *call, rt_builder *result)
{
    return rt_stacked(call->context, call->state, call->function->variant == JOINED, call->last,
                      result);
}

static rt_status history_step(const sql_call *call)
{
    rt_int length;
    RT_TRY(rt_need_int(call->context, call->args[2], "n", &length));
    return rt_history_push(call->context, call->memory, call->state, call->args[0],
                           &call->values[1], length);
}

static rt_status history_inverse(const sql_call *call)
{
    return call->args[0] ? rt_history_drop(call->context, call->state) : RT_OK;
}

static rt_status history_body(const sql_call *call, rt_builder *result)
{
    return rt_history_read(call->context, call->state, call->last, result);
}

static const sql_aggregate stacking = {sizeof(rt_stack), stack_step, stack_inverse};
static const sql_aggregate looking_back = {sizeof(rt_history), history_step, history_inverse};

static const sql_function collecting_functions[] = {
    {.name = "ragged_array",
     .parameters = {{"v", SQL_VALUE | SQL_OPTIONAL | SQL_REPEATED}},
     .summary =
         "A list of its arguments. Text is always one string, and tensors give one rank more.",
     .example = "SELECT ragged_json(ragged_array(ragged_array('a', 'b'), ragged_array()))",
     .body = array_body},
    {.name = "ragged_scalar",
     .parameters = {{"v", SQL_VALUE}},
     .returns = SQL_RETURNS_TENSOR_BLOB,
     .summary = "One value as a blob of rank 0, so that a string stays a string in any argument.",
     .example = "SELECT ragged_cross(ragged_scalar('[2019]'), 'US')",
     .body = sql_first_argument},
    {.name = "ragged_agg",
     .parameters = {{"v", SQL_VALUE | SQL_SKIP_NULL}, SQL_SORT_KEYS},
     .summary = "Collects values into a list, sorted stably by the keys if there are any, in SQL's "
                "order with text compared by its UTF-8 bytes. It takes no options: negate a key to "
                "sort downwards. It skips NULL values, and no rows give `[]`.",
     .example =
         "SELECT ragged_json(ragged_agg(column1, column2)) FROM (VALUES ('b', 20), ('a', 10))",
     .body = stack_body,
     .aggregate = &stacking},
    {.name = "ragged_stack",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE | SQL_NULLABLE}, SQL_SORT_KEYS},
     .summary =
         "One row of the result for each table row, sorted as by `ragged_agg`. It never skips, so "
         "columns stay aligned: NULL is an empty row among lists, NaN among floats, and an error "
         "among ints. Sparse tensors take the largest size in each dimension.",
     .example =
         "SELECT ragged_json(ragged_stack(column1)) FROM (VALUES ('[1,2]'), (NULL), ('[3]'))",
     .body = stack_body,
     .aggregate = &stacking},
    {.name = "ragged_concat_agg",
     .parameters = {{"x", SQL_TENSOR | SQL_SKIP_NULL}, SQL_SORT_KEYS},
     .summary = "Joins the rows' tensors along their first dimension, sorted as by `ragged_agg`. "
                "It skips NULL, and a scalar counts as a list of one.",
     .example = "SELECT ragged_json(ragged_concat_agg(column1)) FROM (VALUES ('[1,2]'), ('[3]'))",
     .body = stack_body,
     .variant = JOINED,
     .aggregate = &stacking},
    {.name = "ragged_history",
     .parameters = {{"v", SQL_VALUE | SQL_NULLABLE},
                    {"time", SQL_ANY | SQL_NULLABLE},
                    {"n", SQL_TENSOR}},
     .summary = "With `OVER (PARTITION BY user ORDER BY time, ...)`: the last `n` values whose "
                "time is strictly before the current row's, so that events of one instant never "
                "see each other. It skips NULL values. A NULL time, a time that goes backwards and "
                "FILTER are errors. So is a frame that does not end at the current row, but after "
                "ties that shows only at the end of the partition, so never write FOLLOWING.",
     .example = "SELECT column1, ragged_json(ragged_history(column1, column2, 2) OVER (ORDER BY "
                "column2)) FROM (VALUES ('a', 1), ('b', 2), ('c', 2), ('d', 3))",
     .body = history_body,
     .aggregate = &looking_back},
};

SQL_DEFINE_FAMILY(collecting, "From values and table rows to a tensor");
