#include "core/ops/combinations.h"
#include "core/ops/concat.h"
#include "core/ops/flatten.h"
#include "core/ops/slice.h"
#include "core/tensor/types.h"
#include "ext/families.h"

static rt_status at_body(const sql_call *call, rt_builder *result)
{
    return rt_at(call->context, call->args[0], call->args + 1, call->count - 1, result);
}

static rt_status slice_body(const sql_call *call, rt_builder *result)
{
    return rt_slice(call->context, call->args[0], call->args[1], call->args[2], call->options->step,
                    call->options->axis, result);
}

static rt_status reverse_body(const sql_call *call, rt_builder *result)
{
    return rt_slice(call->context, call->args[0], NULL, NULL, -1, call->options->axis, result);
}

static rt_status concat_body(const sql_call *call, rt_builder *result)
{
    return rt_concat(call->context, call->args, call->count, call->options->axis, result);
}

static rt_status flatten_body(const sql_call *call, rt_builder *result)
{
    return rt_flatten(call->context, call->args[0], call->options->axis, result);
}

static rt_status combinations_body(const sql_call *call, rt_builder *result)
{
    rt_int n;
    RT_TRY(rt_need_int(call->context, call->args[1], "n", &n));
    return rt_combinations(call->context, call->args[0], n, result);
}

static const sql_function slicing_functions[] = {
    {.name = "ragged_at",
     .parameters = {{"x", SQL_TENSOR}, {"i", SQL_TENSOR | SQL_REPEATED}},
     .summary =
         "`x[i][j]...`: one value, or a smaller tensor if there are fewer indices than dimensions. "
         "A negative index counts from the end, and one outside its list gives NULL.",
     .example = "SELECT ragged_at('[[1,2],[3]]', 0, -1)",
     .body = at_body},
    {.name = "ragged_slice",
     .parameters = {{"x", SQL_TENSOR}, {"start", SQL_TENSOR}, {"stop", SQL_TENSOR | SQL_OPTIONAL}},
     .options = "step=1, axis=-1",
     .summary = "Python's `list[start:stop:step]` of each list: negative bounds count from the "
                "end, and bounds past an end are cut to it. Each bound is one number, or numbers "
                "that match the outer dimensions of `x`, such as one for each list.",
     .example = "SELECT ragged_json(ragged_slice('[[1,2,3],[4],[]]', -2))",
     .body = slice_body},
    {.name = "ragged_reverse",
     .parameters = {{"x", SQL_TENSOR}},
     .options = "axis=-1",
     .summary = "Reverses each list.",
     .example = "SELECT ragged_json(ragged_reverse('[[1,2,3],[4]]'))",
     .body = reverse_body},
    {.name = "ragged_concat",
     .parameters = {{"a", SQL_TENSOR | SQL_REPEATED}},
     .options = "axis=-1",
     .summary = "Joins matching lists end to end. The arguments have one rank, and nest alike "
                "above the axis; `axis=0` appends rows.",
     .example = "SELECT ragged_json(ragged_concat('[[1,2],[]]', '[[3],[4]]'))",
     .body = concat_body},
    {.name = "ragged_flatten",
     .parameters = {{"x", SQL_TENSOR}},
     .options = "axis=-2",
     .summary = "Merges dimension `axis` with the next, so that each list of lists becomes one "
                "list. `axis=all` leaves one flat list.",
     .example = "SELECT ragged_json(ragged_flatten('[[[1],[2]],[[3,4]]]'))",
     .body = flatten_body},
    {.name = "ragged_combinations",
     .parameters = {{"x", SQL_TENSOR}, {"n", SQL_TENSOR}},
     .summary = "Every way to choose `n` values of each innermost list, keeping their order, as "
                "Python's `itertools.combinations` lists them. The result has one more dimension.",
     .example = "SELECT ragged_json(ragged_combinations('[\"a\",\"b\",\"c\"]', 2))",
     .body = combinations_body},
};

SQL_DEFINE_FAMILY(slicing, "Slicing and joining");
