/* Tensors from their flat parts, and back. */
#include "core/ops/flatten.h"
#include "core/ops/partition.h"
#include "core/ops/sparse_parts.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"
#include "ext/families.h"

static rt_status sparse_body(const sql_call *call, rt_builder *result)
{
    return rt_sparse_from_parts(call->context, call->args[0], call->args[1], call->args[2], result);
}

static rt_status from_row_splits_body(const sql_call *call, rt_builder *result)
{
    return rt_from_row_splits(call->context, call->args[0], call->args[1], result);
}

static rt_status from_row_lengths_body(const sql_call *call, rt_builder *result)
{
    return rt_from_row_lengths(call->context, call->args[0], call->args[1], result);
}

static rt_status from_value_rowids_body(const sql_call *call, rt_builder *result)
{
    return rt_from_value_rowids(call->context, call->args[0], call->args[1], call->args[2], result);
}

static rt_status partition_body(const sql_call *call, rt_builder *result)
{
    rt_int axis = call->options->axis;
    if (call->args[1])
        RT_TRY(rt_need_int(call->context, call->args[1], "axis", &axis));
    return rt_partition_of(call->context, call->args[0], axis,
                           (rt_partition_kind)call->function->variant, result);
}

static rt_status values_body(const sql_call *call, rt_builder *result)
{
    return rt_flatten(call->context, call->args[0], RT_AXIS_ALL, result);
}

static rt_status indices_body(const sql_call *call, rt_builder *result)
{
    return rt_sparse_indices(call->context, call->args[0], result);
}

static const sql_function partitions_functions[] = {
    {.name = "ragged_sparse",
     .parameters = {{"indices", SQL_TENSOR}, {"values", SQL_TENSOR}, {"shape", SQL_TENSOR}},
     .summary = "A sparse tensor of the given dense `shape`, with one list of coordinates in "
                "`indices` for each of `values`. The entries may come in any order. A repeat, or a "
                "coordinate outside the shape, is an error.",
     .example = "SELECT ragged_json(ragged_sparse('[[1,0],[0,2]]', '[7,5]', '[2,3]'))",
     .body = sparse_body},
    {.name = "ragged_from_row_splits",
     .parameters = {{"values", SQL_TENSOR}, {"splits", SQL_TENSOR}},
     .summary = "Cuts the first dimension of `values` into rows: row i runs from `splits[i]` up to "
                "`splits[i+1]`. The splits start at 0, never decrease, and end at the length of "
                "`values`.",
     .example = "SELECT ragged_json(ragged_from_row_splits('[1,2,3]', '[0,2,2,3]'))",
     .body = from_row_splits_body},
    {.name = "ragged_from_row_lengths",
     .parameters = {{"values", SQL_TENSOR}, {"lengths", SQL_TENSOR}},
     .summary = "Cuts the first dimension of `values` into rows of the given lengths, which add up "
                "to its own.",
     .example = "SELECT ragged_json(ragged_from_row_lengths('[1,2,3]', '[2,0,1]'))",
     .body = from_row_lengths_body},
    {.name = "ragged_from_value_rowids",
     .parameters = {{"values", SQL_TENSOR},
                    {"rowids", SQL_TENSOR},
                    {"nrows", SQL_TENSOR | SQL_OPTIONAL}},
     .summary = "Puts each item of `values` in the row that `rowids` gives for it, keeping their "
                "order within a row. `nrows` is by default one more than the largest id; give it "
                "to keep trailing empty rows.",
     .example = "SELECT ragged_json(ragged_from_value_rowids('[1,2,3]', '[2,0,0]', 4))",
     .body = from_value_rowids_body},
    {.name = "ragged_row_splits",
     .parameters = {{"x", SQL_TENSOR}, {"axis", SQL_TENSOR | SQL_OPTIONAL}},
     .options = "axis=1",
     .summary = "Where each list of dimension `axis` starts among that dimension's items, and "
                "where the last one ends, as a flat list.",
     .example = "SELECT ragged_json(ragged_row_splits('[[1,2],[],[3]]'))",
     .body = partition_body,
     .variant = RT_ROW_SPLITS},
    {.name = "ragged_row_lengths",
     .parameters = {{"x", SQL_TENSOR}, {"axis", SQL_TENSOR | SQL_OPTIONAL}},
     .options = "axis=1",
     .summary = "The length of each list of dimension `axis`, as a flat list.",
     .example = "SELECT ragged_json(ragged_row_lengths('[[[1],[2,3]],[[]]]', 2))",
     .body = partition_body,
     .variant = RT_ROW_LENGTHS},
    {.name = "ragged_value_rowids",
     .parameters = {{"x", SQL_TENSOR}, {"axis", SQL_TENSOR | SQL_OPTIONAL}},
     .options = "axis=1",
     .summary = "For each item of dimension `axis`, the number of the list that holds it, as a "
                "flat list.",
     .example = "SELECT ragged_json(ragged_value_rowids('[[1,2],[],[3]]'))",
     .body = partition_body,
     .variant = RT_VALUE_ROWIDS},
    {.name = "ragged_values",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .summary = "All the stored scalars, in order, as a flat list.",
     .example = "SELECT ragged_json(ragged_values('[[1,2],[],[3]]'))",
     .body = values_body},
    {.name = "ragged_indices",
     .parameters = {{"sparse", SQL_TENSOR | SQL_SPARSE}},
     .summary = "The coordinates of a sparse tensor's entries, with shape [entries, rank].",
     .example = "SELECT ragged_json(ragged_indices(ragged_to_sparse('[[1,2],[],[3]]')))",
     .body = indices_body},
};

SQL_DEFINE_FAMILY(partitions, "Partitions and sparse parts");
