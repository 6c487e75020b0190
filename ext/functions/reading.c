#include "core/formats/dtype.h"
#include "core/formats/json.h"
#include "core/ops/retype.h"
#include "core/ops/split.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"
#include "ext/arguments.h"
#include "ext/families.h"

/* Leaves *type alone if the argument was left out. */
static rt_status read_type_argument(const sql_call *call, int position, rt_type *type)
{
    const rt_value *name = &call->values[position];
    return name->kind == RT_NULL ? RT_OK : rt_find_type(call->context, name->string, type);
}

static rt_status ragged_body(const sql_call *call, rt_builder *result)
{
    const sql_options *given = call->options;
    rt_read_options options = {.skip_nulls = given->nulls.kind == RT_STRING, .ndim = given->ndim};
    if (!options.skip_nulls)
        options.null_fill = given->nulls;
    RT_TRY(read_type_argument(call, 1, &options.type));

    RT_TRY(sql_read_tensor(call->context, &call->values[0], "x", &options, result));
    if (given->ndim != RT_UNSET && given->ndim != result->tensor.rank) {
        rt_tensor deeper;
        const rt_tensor *x = rt_deepen(&result->tensor, given->ndim, &deeper);
        if (x->rank != given->ndim)
            return rt_fail(call->context, "x has rank %d, but ndim is %lld", x->rank, given->ndim);
        rt_borrow(result, x);
    }
    return options.type == RT_EMPTY ? RT_OK : rt_retype(call->context, options.type, result);
}

static rt_status json_body(const sql_call *call, rt_builder *result)
{
    return rt_to_json(call->context, call->args[0], result);
}

static rt_status split_body(const sql_call *call, rt_builder *result)
{
    rt_string separator = {"", 0};
    rt_type type = RT_TEXT;
    if (call->args[1])
        RT_TRY(rt_need_string(call->context, call->args[1], "separator", &separator));
    RT_TRY(read_type_argument(call, 2, &type));
    return rt_split_text(call->context, call->args[0], separator, type, result);
}

static rt_status from_bytes_body(const sql_call *call, rt_builder *result)
{
    rt_dtype dtype;
    RT_TRY(rt_find_dtype(call->context, call->values[1].string, &dtype));
    return rt_from_bytes(call->context, call->values[0].string, dtype, call->args[2], result);
}

static rt_status to_bytes_body(const sql_call *call, rt_builder *result)
{
    rt_dtype dtype;
    RT_TRY(rt_find_dtype(call->context, call->values[1].string, &dtype));
    return rt_to_bytes(call->context, call->args[0], dtype, result);
}

static const sql_function reading_functions[] = {
    {.name = "ragged",
     .parameters = {{"x", SQL_ANY}, {"type", SQL_WORD | SQL_OPTIONAL}},
     .options = "nulls=, ndim=",
     .summary = "Reads a list as JSON, JSONB, Python, NumPy or PostgreSQL write it, or converts a "
                "tensor, sparse ones too. `type` is int, float32, float64 or text. Floats become "
                "ints only when whole, and bare words are read only as text. A null value is NaN "
                "among floats and otherwise an error, unless `nulls=skip` drops it or "
                "`nulls=<number>` fills it. `ndim=` insists on a rank.",
     .example = "SELECT ragged_json(ragged('{{1,NULL},{3}}', 'float32', 'nulls=0'))",
     .body = ragged_body},
    {.name = "ragged_json",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_JSON,
     .summary = "Compact JSON. Floats have the fewest digits that read back the same; NaN is null "
                "and infinity 9e999. A sparse tensor gives an object with indices, values and "
                "shape.",
     .example = "SELECT ragged_json('[array([0.1, 2.]) array([inf])]')",
     .body = json_body},
    {.name = "ragged_split",
     .parameters = {{"text", SQL_VALUE},
                    {"separator", SQL_VALUE | SQL_OPTIONAL},
                    {"type", SQL_WORD | SQL_OPTIONAL}},
     .summary = "Splits a string, or each string of a tensor, at a separator; without one, or with "
                "'', at runs of ASCII white space. An empty string gives an empty list. Empty "
                "fields are kept as text, and are an error if `type` names a number.",
     .example = "SELECT ragged_json(ragged_split('Action|Comedy', '|'))",
     .body = split_body},
    {.name = "ragged_from_bytes",
     .parameters = {{"blob", SQL_BYTES}, {"dtype", SQL_WORD}, {"shape", SQL_TENSOR | SQL_OPTIONAL}},
     .summary = "Reads raw little-endian numbers. `dtype` is NumPy's name: bool, int8 to int64, "
                "uint8 to uint64, or float16 to float64. One size in `shape` may be -1; without a "
                "shape the list is flat.",
     .example = "SELECT ragged_json(ragged_from_bytes(x'01FF0304', 'uint8', '[-1,2]'))",
     .body = from_bytes_body},
    {.name = "ragged_to_bytes",
     .parameters = {{"x", SQL_TENSOR}, {"dtype", SQL_WORD}},
     .returns = SQL_RETURNS_BYTES,
     .summary = "All the numbers of `x` in order, raw and little-endian, in one of the dtypes of "
                "`ragged_from_bytes`. Float dtypes round; for the others a value that does not fit "
                "is an error.",
     .example = "SELECT hex(ragged_to_bytes('[[1],[2,-1]]', 'int16'))",
     .body = to_bytes_body},
};

SQL_DEFINE_FAMILY(reading, "Text and raw bytes");
