/* The rest of TensorFlow's ragged ops. docs/tensorflow.md maps them to their originals. */
#include "core/formats/variant.h"
#include "core/ops/boolean_mask.h"
#include "core/ops/fill_empty.h"
#include "core/ops/fill_grad.h"
#include "core/ops/from_sparse.h"
#include "core/ops/from_tensor.h"
#include "core/ops/gather_nd.h"
#include "core/ops/range.h"
#include "core/ops/rows_grad.h"
#include "ext/families.h"

static rt_status fill_empty_rows_body(const sql_call *call, rt_builder *result)
{
    return rt_fill_empty_rows(call->context, call->args[0], call->args[1], result);
}

static rt_status empty_row_indicator_body(const sql_call *call, rt_builder *result)
{
    return rt_empty_row_indicator(call->context, call->args[0], result);
}

static rt_status reverse_index_map_body(const sql_call *call, rt_builder *result)
{
    return rt_reverse_index_map(call->context, call->args[0], result);
}

static rt_status fill_empty_rows_grad_body(const sql_call *call, rt_builder *result)
{
    return rt_fill_values_grad(call->context, call->args[0], call->args[1], result);
}

static rt_status fill_empty_rows_default_grad_body(const sql_call *call, rt_builder *result)
{
    return rt_fill_default_grad(call->context, call->args[0], call->args[1], result);
}

static rt_status to_variant_body(const sql_call *call, rt_builder *result)
{
    const sql_options *given = call->options;
    rt_variant_options options = {given->batched, given->splits, given->ragged_rank, given->dtype};
    return rt_to_variant(call->context, call->args[0], &options, result);
}

static rt_status from_variant_body(const sql_call *call, rt_builder *result)
{
    return rt_from_variant(call->context, call->values[0].string, result);
}

static rt_status rows_grad_body(const sql_call *call, rt_builder *result)
{
    return rt_rows_grad(call->context, call->args[0], call->args[1], result);
}

static rt_status gather_nd_body(const sql_call *call, rt_builder *result)
{
    return rt_gather_nd(call->context, call->args[0], call->args[1], call->options->batch_dims,
                        result);
}

static rt_status from_tensor_body(const sql_call *call, rt_builder *result)
{
    return rt_from_tensor(call->context, call->args[0], call->args[1], result);
}

static rt_status from_sparse_body(const sql_call *call, rt_builder *result)
{
    return rt_from_sparse(call->context, call->args[0], result);
}

static rt_status range_body(const sql_call *call, rt_builder *result)
{
    if (!call->args[1])
        return rt_range(call->context, NULL, call->args[0], NULL, result);
    return rt_range(call->context, call->args[0], call->args[1], call->args[2], result);
}

static rt_status boolean_mask_body(const sql_call *call, rt_builder *result)
{
    return rt_boolean_mask(call->context, call->args[0], call->args[1], result);
}

static const sql_function tensorflow_functions[] = {
    {.name = "ragged_fill_empty_rows",
     .parameters = {{"x", SQL_TENSOR}, {"default", SQL_VALUE}},
     .summary = "Puts one `default` in each empty innermost list. A default that is a tensor goes "
                "into the empty lists whose items have its rank.",
     .example = "SELECT ragged_json(ragged_fill_empty_rows('[[1,2],[],[3]]', -1))",
     .body = fill_empty_rows_body},
    {.name = "ragged_empty_row_indicator",
     .parameters = {{"x", SQL_TENSOR}},
     .summary = "1 for each innermost list that is empty, else 0.",
     .example = "SELECT ragged_json(ragged_empty_row_indicator('[[1,2],[],[3]]'))",
     .body = empty_row_indicator_body},
    {.name = "ragged_reverse_index_map",
     .parameters = {{"x", SQL_TENSOR}},
     .summary = "For each scalar of `x`, its position among the scalars once each empty innermost "
                "list is filled, as a flat list.",
     .example = "SELECT ragged_json(ragged_reverse_index_map('[[1,2],[],[3]]'))",
     .body = reverse_index_map_body},
    {.name = "ragged_fill_empty_rows_grad",
     .parameters = {{"map", SQL_TENSOR}, {"grad", SQL_TENSOR}},
     .summary = "The gradient for the values that went into `ragged_fill_empty_rows`: the items of "
                "`grad` at the positions in `map`, which comes from `ragged_reverse_index_map`.",
     .example = "SELECT ragged_json(ragged_fill_empty_rows_grad('[0,1,3]', '[10,20,30,40,50]'))",
     .body = fill_empty_rows_grad_body},
    {.name = "ragged_fill_empty_rows_default_grad",
     .parameters = {{"map", SQL_TENSOR}, {"grad", SQL_TENSOR}},
     .summary = "The gradient for the default of `ragged_fill_empty_rows`: the sum of the items of "
                "`grad` that `map` does not name, in order and in their own type.",
     .example = "SELECT ragged_fill_empty_rows_default_grad('[0,1,3]', '[10,20,30,40,50]')",
     .body = fill_empty_rows_default_grad_body},
    {.name = "ragged_to_variant",
     .parameters = {{"x", SQL_TENSOR}},
     .options = "batched=false, ragged_rank=, dtype=, splits=int64",
     .returns = SQL_RETURNS_BYTES,
     .summary = "The bytes that tf.io.serialize_tensor gives for RaggedTensorToVariant: one "
                "element, or one for each row if `batched`. Dimensions after `ragged_rank` (by "
                "default the last) must be dense. `dtype` is by default the tensor's own, and "
                "int64 for ints; `splits` is int64 or int32.",
     .example = "SELECT hex(ragged_to_variant('[[7],[]]'))",
     .body = to_variant_body},
    {.name = "ragged_from_variant",
     .parameters = {{"blob", SQL_BYTES}},
     .summary = "Reads a serialized TensorFlow variant tensor of any rank, and stacks its ragged "
                "elements as RaggedTensorFromVariant does. Types and ranks come from the bytes.",
     .example = "SELECT ragged_json(ragged_from_variant(ragged_to_variant('[[7],[]]')))",
     .body = from_variant_body},
    {.name = "ragged_rows_grad",
     .parameters = {{"x", SQL_TENSOR}, {"grads", SQL_TENSOR}},
     .summary = "The gradient of splitting `x` into rows, shaped like `x`. `grads` stacks the "
                "rows' gradients: each nests like its row, or is empty and stands for zeros.",
     .example = "SELECT ragged_json(ragged_rows_grad('[[1,2],[],[3]]', '[[0.5,0.25],[],[]]'))",
     .body = rows_grad_body},
    {.name = "ragged_gather_nd",
     .parameters = {{"params", SQL_TENSOR}, {"indices", SQL_TENSOR}},
     .options = "batch_dims=0",
     .summary = "Replaces each innermost list of `indices` by the item of `params` at those "
                "coordinates. The lists have one length. The first `batch_dims` dimensions of both "
                "are matched, not indexed. A coordinate outside its own list is an error.",
     .example = "SELECT ragged_json(ragged_gather_nd('[[1,2,3],[4],[5,6]]', '[[0,2],[2,1]]'))",
     .body = gather_nd_body},
    {.name = "ragged_from_tensor",
     .parameters = {{"x", SQL_TENSOR}, {"padding", SQL_VALUE}},
     .summary = "Strips trailing `padding` from each innermost list. Padding that is a tensor is "
                "stripped from the lists whose items have its rank. NaN matches nothing.",
     .example = "SELECT ragged_json(ragged_from_tensor('[[5,0,7,0],[0,0,0,0],[6,0,0,0]]', 0))",
     .body = from_tensor_body},
    {.name = "ragged_from_sparse",
     .parameters = {{"sparse", SQL_TENSOR | SQL_SPARSE}},
     .summary = "Undoes `ragged_to_sparse`. A gap in an innermost list is an error, lists without "
                "entries are empty, and trailing empty lists survive only in the first dimension.",
     .example = "SELECT ragged_json(ragged_from_sparse("
                "ragged_sparse('[[0,0],[0,1],[2,0]]', '[1,2,3]', '[4,5]')))",
     .body = from_sparse_body},
    {.name = "ragged_range",
     .parameters = {{"start", SQL_TENSOR},
                    {"limit", SQL_TENSOR | SQL_OPTIONAL},
                    {"delta", SQL_TENSOR | SQL_OPTIONAL}},
     .summary = "The numbers from `start` up to, or down to, but not including `limit`, in steps "
                "of `delta` (1). A lone argument is the limit, from 0. Numbers give one list; "
                "lists, which must nest alike, give a list for each of their numbers.",
     .example = "SELECT ragged_json(ragged_range('[0,5,8]', '[3,3,12]', 2))",
     .body = range_body},
    {.name = "ragged_boolean_mask",
     .parameters = {{"x", SQL_TENSOR}, {"mask", SQL_TENSOR}},
     .summary = "Drops the items of `x` where `mask` is 0, along the mask's last dimension. `mask` "
                "nests like the outer dimensions of `x`.",
     .example = "SELECT ragged_json(ragged_boolean_mask('[[1,5],[7]]', '[[0,1],[1]]'))",
     .body = boolean_mask_body},
};

SQL_DEFINE_FAMILY(tensorflow, "More of TensorFlow's ops");
