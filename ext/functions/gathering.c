#include "core/ops/gather.h"
#include "ext/families.h"

static rt_status gather_body(const sql_call *call, rt_builder *result)
{
    const sql_options *given = call->options;
    rt_gather_options options = {given->axis, given->batch_dims, given->stacked & 1,
                                 given->stacked & 2};
    return rt_gather(call->context, call->args[0], call->args[1], &options, result);
}

static const sql_function gathering_functions[] = {
    {.name = "ragged_gather",
     .parameters = {{"params", SQL_TENSOR}, {"indices", SQL_TENSOR}},
     .options = "batch_dims=0, axis=, stacked=none",
     .summary =
         "`tf.gather`: replaces each index by that item of `params` along `axis`, which is "
         "`batch_dims` unless given. The first `batch_dims` dimensions of both go in step. An "
         "index outside its own list is an error. `stacked=params`, `indices` or `both` says "
         "which arguments have a first dimension of examples, each gathered on its own.",
     .example = "SELECT ragged_json(ragged_gather('[[1,2],[],[3]]', '[2,0]'))",
     .body = gather_body},
    {.name = "ragged_pin",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_PINNED,
     .summary = "Returns `x`. Written as `(SELECT ragged_pin(w) FROM model)`, it makes a large "
                "argument cost nothing per row: it is read, checked and indexed once a statement.",
     .example =
         "SELECT ragged_gather((SELECT ragged_pin('[10,20,30]')), column1) FROM (VALUES (2), (0))",
     .body = sql_first_argument},
};

SQL_DEFINE_FAMILY(gathering, "Gather");
