#include "core/ops/cumsum.h"
#include "core/ops/dot.h"
#include "core/ops/reduce.h"
#include "ext/families.h"

static rt_status reduce_body(const sql_call *call, rt_builder *result)
{
    return rt_reduce(call->context, (rt_reduction)call->function->variant, call->args[0],
                     call->options->axis, &call->options->fallback, result);
}

static rt_status cumsum_body(const sql_call *call, rt_builder *result)
{
    return rt_cumsum(call->context, call->args[0], result);
}

static rt_status dot_body(const sql_call *call, rt_builder *result)
{
    return rt_dot(call->context, call->args[0], call->args[1], result);
}

#define REDUCTION_OF(reduction)                                                                    \
    .parameters = {{"x", SQL_TENSOR}}, .options = "axis=-1, default=", .body = reduce_body,        \
    .variant = (reduction)

static const sql_function reductions_functions[] = {
    {.name = "ragged_sum",
     REDUCTION_OF(RT_SUM),
     .summary = "The sum of each list; 0 for an empty one. `axis` is any dimension, or `all`; an "
                "outer axis combines the items that exist at each position. Ints are exact, and a "
                "sum that does not fit in 64 bits is an error. Floats are added in order in their "
                "own type, as TensorFlow adds ragged rows, except that `axis=all` adds in float64.",
     .example = "SELECT ragged_json(ragged_sum('[[1,2,3],[],[4]]'))"},
    {.name = "ragged_prod",
     REDUCTION_OF(RT_PROD),
     .summary = "The product of each list; 1 for an empty one. Ints are exact, and a product that "
                "does not fit in 64 bits is an error.",
     .example = "SELECT ragged_json(ragged_prod('[[2,3,4],[],[5]]'))"},
    {.name = "ragged_mean",
     REDUCTION_OF(RT_MEAN),
     .summary = "The mean of each list, which never overflows; float64 for ints. An empty list "
                "gives `default`, or else NaN, which as a plain SQL value is NULL.",
     .example = "SELECT ragged_json(ragged_mean('[[1,2],[6]]', 'axis=0'))"},
    {.name = "ragged_var",
     REDUCTION_OF(RT_VAR),
     .summary = "The population variance of each list, accurate for large close numbers too; "
                "float64 for ints. An empty list gives `default`, or else NaN.",
     .example = "SELECT ragged_var('[1000000001,1000000003]')"},
    {.name = "ragged_min",
     REDUCTION_OF(RT_MIN),
     .summary = "The lowest number of each list, or NaN if it has one. An empty list gives "
                "`default`; without that it is an error, or NULL if the result is a single value.",
     .example = "SELECT ragged_json(ragged_min('[[4,9],[]]', 'default=0'))"},
    {.name = "ragged_max",
     REDUCTION_OF(RT_MAX),
     .summary = "The highest number of each list. NaN and empty lists are as for `ragged_min`.",
     .example = "SELECT ragged_max('[[4,9],[]]', 'axis=all')"},
    {.name = "ragged_argmin",
     REDUCTION_OF(RT_ARGMIN),
     .summary = "The position along the axis of each list's first lowest number, or of its first "
                "NaN. With `axis=all` it is a position in `ragged_values(x)`. Empty lists are as "
                "for `ragged_min`.",
     .example = "SELECT ragged_json(ragged_argmin('[[4,1,1],[]]', 'default=-1'))"},
    {.name = "ragged_argmax",
     REDUCTION_OF(RT_ARGMAX),
     .summary = "As `ragged_argmin`, for the highest number.",
     .example = "SELECT ragged_argmax('[4,9,2]')"},
    {.name = "ragged_any",
     REDUCTION_OF(RT_ANY),
     .summary = "1 for each list that has a number other than 0, else 0.",
     .example = "SELECT ragged_json(ragged_any('[[0,3],[0],[]]'))"},
    {.name = "ragged_all",
     REDUCTION_OF(RT_ALL),
     .summary = "1 for each list that has no 0, an empty one included, else 0.",
     .example = "SELECT ragged_json(ragged_all('[[0,3],[2],[]]'))"},
    {.name = "ragged_cumsum",
     .parameters = {{"x", SQL_TENSOR}},
     .summary = "The running totals of each innermost list, each starting afresh.",
     .example = "SELECT ragged_json(ragged_cumsum('[[1,2,3],[10,20]]'))",
     .body = cumsum_body},
    {.name = "ragged_dot",
     .parameters = {{"a", SQL_TENSOR}, {"b", SQL_TENSOR}},
     .summary = "The sum of the products of matching innermost lists. `a` and `b` nest alike, or "
                "one of them is a flat list that meets every list of the other.",
     .example = "SELECT ragged_json(ragged_dot('[[1,2],[3,4]]', '[10,1]'))",
     .body = dot_body},
};

SQL_DEFINE_FAMILY(reductions, "Reductions");
