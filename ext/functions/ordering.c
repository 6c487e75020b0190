#include "core/ops/order_lists.h"
#include "core/ops/sets.h"
#include "ext/families.h"

static rt_status sort_body(const sql_call *call, rt_builder *result)
{
    return rt_order_lists(call->context, (rt_order_op)call->function->variant, call->args[0],
                          call->options->order, call->options->limit, result);
}

static rt_status unique_body(const sql_call *call, rt_builder *result)
{
    return rt_unique(call->context, call->args[0], result);
}

static const sql_function ordering_functions[] = {
    {.name = "ragged_sort",
     .parameters = {{"x", SQL_TENSOR}},
     .options = "order=asc, limit=",
     .summary = "Sorts each innermost list, upwards or with `order=desc` downwards. Equal values "
                "keep their order, text goes by its bytes, and NaN comes last either way. `limit` "
                "keeps only so many of each list, which gives the top k.",
     .example = "SELECT ragged_json(ragged_sort('[[1,9,5],[2]]', 'order=desc, limit=2'))",
     .body = sort_body,
     .variant = RT_SORT},
    {.name = "ragged_argsort",
     .parameters = {{"x", SQL_TENSOR}},
     .options = "order=asc, limit=",
     .summary = "The index that each value of `ragged_sort` has in its own list. Gather with it to "
                "sort one tensor by another.",
     .example = "SELECT ragged_json(ragged_argsort('[[30,10,20],[7]]'))",
     .body = sort_body,
     .variant = RT_ARGSORT},
    {.name = "ragged_unique",
     .parameters = {{"x", SQL_TENSOR}},
     .summary = "The distinct values of each innermost list, in the order first seen. -0.0 is the "
                "same as 0, and one NaN as another.",
     .example = "SELECT ragged_json(ragged_unique('[[30,10,30,20],[5,5]]'))",
     .body = unique_body},
};

SQL_DEFINE_FAMILY(ordering, "Sorting");
