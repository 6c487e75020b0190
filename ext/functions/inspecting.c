#include "core/ops/equal.h"
#include "core/tensor/blob.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"
#include "ext/families.h"
#include "ext/ragged.h"

#include <stdio.h>

static rt_status length_body(const sql_call *call, rt_builder *result)
{
    RT_TRY(rt_need_list(call->context, call->args[0], "x"));
    rt_set_int(result, call->args[0]->dims[0].size);
    return RT_OK;
}

static rt_status size_body(const sql_call *call, rt_builder *result)
{
    rt_set_int(result, call->args[0]->count);
    return RT_OK;
}

static rt_status ndim_body(const sql_call *call, rt_builder *result)
{
    rt_set_int(result, call->args[0]->rank);
    return RT_OK;
}

static rt_status type_body(const sql_call *call, rt_builder *result)
{
    rt_set_text(result, rt_string_of(rt_type_name(call->args[0]->type)));
    return RT_OK;
}

static rt_status shape_body(const sql_call *call, rt_builder *result)
{
    const rt_tensor *x = call->args[0];
    rt_start(result, RT_INT64);
    rt_add_uniform(result, x->rank);
    RT_TRY(rt_reserve(call->context, result, 0));
    for (int d = 0; d < x->rank; d++)
        rt_write_int(RT_INT64, result->values, d, rt_longest(x, d));
    return RT_OK;
}

static rt_status info_body(const sql_call *call, rt_builder *result)
{
    const rt_tensor *x = call->args[0];
    const size_t room = 64 + RT_MAX_RANK * 24;
    char *text;
    RT_ALLOC(call->context, text, (rt_int)room);
    int size = snprintf(text, room, "%s%s[", x->sparse ? "sparse " : "", rt_type_name(x->type));
    for (int d = 0; d < x->rank; d++) {
        rt_int length = rt_common_length(x, d);
        size += snprintf(text + size, room - (size_t)size, length < 0 ? "%s?" : "%s%lld",
                         d ? ", " : "", length);
    }
    size += snprintf(text + size, room - (size_t)size, "] %lld value%s", x->count,
                     x->count == 1 ? "" : "s");
    rt_set_text(result, (rt_string){text, size});
    return RT_OK;
}

static rt_status equal_body(const sql_call *call, rt_builder *result)
{
    bool equal;
    RT_TRY(rt_equal(call->context, call->args[0], call->args[1], &equal));
    rt_set_int(result, equal);
    return RT_OK;
}

static rt_status valid_body(const sql_call *call, rt_builder *result)
{
    const rt_value *value = &call->values[0];
    rt_tensor x;
    bool valid = false;
    rt_status status =
        value->kind == RT_BYTES ? rt_open_blob(call->context, value->string, "x", &x) : RT_ERROR;
    if (status == RT_OK)
        status = rt_is_canonical(call->context, &x, &valid);
    rt_set_int(result, valid);
    return status == RT_ERROR ? RT_OK : status;
}

static rt_status version_body(const sql_call *call, rt_builder *result)
{
    (void)call;
    rt_set_text(result, rt_string_of(RAGGED_VERSION));
    return RT_OK;
}

static const sql_function inspecting_functions[] = {
    {.name = "ragged_length",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_SCALAR,
     .summary = "The size of the first dimension.",
     .example = "SELECT ragged_length('[[1,2],[],[3,4]]')",
     .body = length_body},
    {.name = "ragged_size",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_SCALAR,
     .summary = "The number of stored scalars.",
     .example = "SELECT ragged_size('[[1,2],[],[3,4]]')",
     .body = size_body},
    {.name = "ragged_ndim",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_SCALAR,
     .summary = "The rank: how deep the lists nest.",
     .example = "SELECT ragged_ndim('[[1,2],[],[3,4]]')",
     .body = ndim_body},
    {.name = "ragged_type",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_SCALAR,
     .summary = "The element type: int, float32, float64, text, or empty where there is none yet.",
     .example = "SELECT ragged_type('[1,2.5]')",
     .body = type_body},
    {.name = "ragged_shape",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .summary = "The bounding shape: the longest list of each dimension.",
     .example = "SELECT ragged_json(ragged_shape('[[1,2],[],[3,4]]'))",
     .body = shape_body},
    {.name = "ragged_info",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_SCALAR,
     .summary = "A short line for people. A ragged dimension is shown as `?`.",
     .example = "SELECT ragged_info('[[1,2],[],[3,4]]')",
     .body = info_body},
    {.name = "ragged_equal",
     .parameters = {{"a", SQL_TENSOR | SQL_SPARSE}, {"b", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_RETURNS_SCALAR,
     .summary =
         "1 if the nesting and the values are the same, whatever the numeric type. NaN equals "
         "NaN here, and a sparse tensor equals only a sparse one.",
     .example = "SELECT ragged_equal('[[1],[]]', '[[1.0],[]]')",
     .body = equal_body},
    {.name = "ragged_valid",
     .parameters = {{"x", SQL_ANY}},
     .returns = SQL_RETURNS_SCALAR,
     .summary =
         "1 if `x` is a tensor blob in canonical form, and otherwise 0. It is never an error, "
         "so it suits CHECK.",
     .example = "SELECT ragged_valid(ragged('[1]')), ragged_valid('[1]')",
     .body = valid_body},
    {.name = "ragged_version",
     .returns = SQL_RETURNS_SCALAR,
     .summary = "The version of the extension, as major.minor.patch.",
     .example = "SELECT ragged_version() GLOB '*.*.*'",
     .body = version_body},
};

SQL_DEFINE_FAMILY(inspecting, "Looking at a tensor");
