#include "core/ops/to_sparse.h"
#include "core/ops/to_tensor.h"
#include "ext/families.h"

static rt_status to_sparse_body(const sql_call *call, rt_builder *result)
{
    return rt_to_sparse(call->context, call->args[0], result);
}

static rt_status to_tensor_body(const sql_call *call, rt_builder *result)
{
    rt_pad_options options = {call->options->pad, call->options->keep};
    return rt_to_tensor(call->context, call->args[0], call->args[1], call->args[2], options,
                        result);
}

static rt_status to_mask_body(const sql_call *call, rt_builder *result)
{
    rt_pad_options options = {call->options->pad, call->options->keep};
    return rt_to_mask(call->context, call->args[0], call->args[1], options, result);
}

static const sql_function padding_functions[] = {
    {.name = "ragged_to_sparse",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .summary = "RaggedTensorToSparse: a sparse tensor with an entry for every scalar, zeros too, "
                "in the bounding shape.",
     .example = "SELECT ragged_json(ragged_to_sparse('[[5,0],[],[6]]'))",
     .body = to_sparse_body},
    {.name = "ragged_to_tensor",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE},
                    {"shape", SQL_TENSOR | SQL_OPTIONAL},
                    {"default", SQL_VALUE | SQL_OPTIONAL}},
     .options = "pad=, keep=",
     .summary =
         "RaggedTensorToTensor: pads and cuts to a dense tensor. `shape` lists every "
         "dimension, or is a number for the last; -1 is the longest. `default` is 0 or '' "
         "unless given, and may be a dense tensor, broadcast over the last dimensions. "
         "`pad` is `right` or `left`, and `keep` is `first` or `last`; by default it pads on "
         "the right, and cuts the side that it pads. Neither applies to a sparse tensor.",
     .example = "SELECT ragged_json(ragged_to_tensor('[[1,2,3,4],[5]]', 3, 0, 'pad=left'))",
     .body = to_tensor_body},
    {.name = "ragged_to_mask",
     .parameters = {{"x", SQL_TENSOR}, {"shape", SQL_TENSOR | SQL_OPTIONAL}},
     .options = "pad=, keep=",
     .summary = "1 where `ragged_to_tensor` with this shape and these options has a value of `x`, "
                "and 0 where it pads.",
     .example = "SELECT ragged_json(ragged_to_mask('[[1,2,3,4],[5]]', 3, 'pad=left'))",
     .body = to_mask_body},
};

SQL_DEFINE_FAMILY(padding, "Dense and sparse");
