#include "core/ops/bincount.h"
#include "core/tensor/shape.h"
#include "ext/families.h"

static rt_bin_options bin_options_of(const sql_call *call)
{
    const sql_options *options = call->options;
    return (rt_bin_options){options->minlength, options->maxlength, options->binary_output};
}

static rt_status bincount_body(const sql_call *call, rt_builder *result)
{
    rt_int axis = call->options->axis, rank = call->args[0]->rank;
    bool pooled = axis == RT_AXIS_ALL || axis == 0;
    rt_tensor deeper;
    const rt_tensor *x = axis > 0
                             ? rt_deepen(call->args[0], rt_min(axis, RT_MAX_RANK - 1) + 1, &deeper)
                             : call->args[0];
    if (!pooled && axis != -1 && axis != x->rank - 1)
        return rt_fail(call->context,
                       "axis must be -1 for each innermost list, or all for one count of "
                       "everything, but is %lld and x has rank %lld",
                       axis, rank);
    rt_bin_options options = bin_options_of(call);
    return rt_bincount(call->context, x, call->args[1], &options, pooled, result);
}

static rt_status count_row(const sql_call *call, int sign)
{
    rt_tally *tally = call->state;
    tally->index.arena = call->memory;
    rt_bin_options options = bin_options_of(call);
    return rt_bincount_step(call->context, tally, call->args[0], call->args[1], &options, sign);
}

static rt_status bincount_agg_step(const sql_call *call)
{
    return count_row(call, 1);
}

static rt_status bincount_agg_inverse(const sql_call *call)
{
    return count_row(call, -1);
}

static rt_status bincount_agg_body(const sql_call *call, rt_builder *result)
{
    rt_bin_options options = bin_options_of(call);
    return rt_bincount_total(call->context, call->state, &options, result);
}

static const sql_function counting_functions[] = {
    {.name = "ragged_bincount",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE},
                    {"weights", SQL_TENSOR | SQL_SPARSE | SQL_OPTIONAL}},
     .options = "axis=-1, minlength=-1, maxlength=-1, binary_output=false",
     .summary =
         "Counts how often each integer, from 0 up, occurs in each innermost list, or in the "
         "whole tensor with `axis=all` (also spelt `axis=0`). With `weights`, shaped like "
         "`x`, it sums those in input order; with `binary_output=true` each count is 1. The "
         "result is sparse, and `ragged_to_tensor` makes it dense. Its width is `maxlength`, "
         "which drops the values from there on, or else the highest value plus 1, but at "
         "least `minlength`. A number counts as a list of one.",
     .example = "SELECT ragged_json(ragged_to_tensor(ragged_bincount('[[1,1,3],[],[0]]')))",
     .body = bincount_body},
    {.name = "ragged_bincount_agg",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE | SQL_SKIP_NULL},
                    {"weights", SQL_TENSOR | SQL_SPARSE | SQL_OPTIONAL}},
     .options = "minlength=-1, maxlength=-1, binary_output=false",
     .summary = "The pooled `ragged_bincount` of all the table rows, in memory that follows the "
                "number of bins in use. Skips a NULL `x`. With float weights, a window frame that "
                "rows leave must end in `EXCLUDE NO OTHERS`.",
     .example = "SELECT ragged_json(ragged_bincount_agg(column1)) FROM (VALUES ('[1,4]'), ('[4]'))",
     .body = bincount_agg_body,
     .aggregate =
         &(const sql_aggregate){sizeof(rt_tally), bincount_agg_step, bincount_agg_inverse}},
};

SQL_DEFINE_FAMILY(counting, "Counting");
