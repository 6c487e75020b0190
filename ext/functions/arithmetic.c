#include "core/ops/elementwise.h"
#include "ext/families.h"

static rt_status arithmetic_body(const sql_call *call, rt_builder *result)
{
    return rt_arithmetic(call->context, (rt_operator)call->function->variant, call->args[0],
                         call->args[1], result);
}

static rt_status compare_body(const sql_call *call, rt_builder *result)
{
    return rt_compare(call->context, call->args[0], call->values[1].string, call->args[2], result);
}

static rt_status where_body(const sql_call *call, rt_builder *result)
{
    return rt_where(call->context, call->args[0], call->args[1], call->args[2], result);
}

static rt_status map_body(const sql_call *call, rt_builder *result)
{
    return rt_map(call->context, call->args[0], call->values[1].string, result);
}

#define ARITHMETIC_OF(op)                                                                          \
    .parameters = {{"a", SQL_TENSOR}, {"b", SQL_TENSOR}}, .body = arithmetic_body, .variant = (op)

static const sql_function arithmetic_functions[] = {
    {.name = "ragged_add",
     ARITHMETIC_OF(RT_ADD),
     .summary = "`a + b`, element by element. An operand of lower rank matches the outer "
                "dimensions of the other, so it may be one number, or a number for each row; a "
                "size of 1 does not stretch. An int that does not fit in 64 bits is an error.",
     .example = "SELECT ragged_json(ragged_add('[[1,2],[3]]', '[10,20]'))"},
    {.name = "ragged_sub",
     ARITHMETIC_OF(RT_SUB),
     .summary = "`a - b`, matched as in `ragged_add`.",
     .example = "SELECT ragged_json(ragged_sub('[[1,2],[3]]', 1))"},
    {.name = "ragged_mul",
     ARITHMETIC_OF(RT_MUL),
     .summary = "`a * b`, matched as in `ragged_add`.",
     .example = "SELECT ragged_json(ragged_mul('[[1,2],[3]]', 0.5))"},
    {.name = "ragged_div",
     ARITHMETIC_OF(RT_DIV),
     .summary = "`a / b`, matched as in `ragged_add`. Ints give float64, and dividing by 0 gives "
                "an infinity or NaN.",
     .example = "SELECT ragged_json(ragged_div('[[1,3],[2]]', '[4,2]'))"},
    {.name = "ragged_compare",
     .parameters = {{"a", SQL_TENSOR}, {"op", SQL_WORD}, {"b", SQL_FEATURE}},
     .summary = "1 where `a op b` holds, else 0, matched as in `ragged_add`. `op` is `=`, `==`, "
                "`!=`, `<>`, `<`, `<=`, `>` or `>=`. Numbers are compared exactly and text by its "
                "bytes; NaN differs from everything, itself included.",
     .example = "SELECT ragged_json(ragged_compare('[[1,5],[7]]', '>=', 5))",
     .body = compare_body},
    {.name = "ragged_where",
     .parameters = {{"mask", SQL_TENSOR}, {"a", SQL_FEATURE}, {"b", SQL_FEATURE}},
     .summary = "`a` where `mask` is not 0, and `b` elsewhere, matched as in `ragged_add`. They "
                "are both numbers or both text.",
     .example = "SELECT ragged_json(ragged_where('[[1,0],[0]]', ragged('[[4,5],[6]]'), -1))",
     .body = where_body},
    {.name = "ragged_map",
     .parameters = {{"x", SQL_TENSOR}, {"name", SQL_WORD}},
     .summary = "A function of each number: `abs`, `round` (as SQLite's), `floor` or `ceil`, which "
                "keep the type, or `sqrt`, `log` (natural), `log1p` or `exp`, which give float64 "
                "for ints and NaN outside their domain. The last three are within one unit in the "
                "last place, and the same on every platform.",
     .example = "SELECT ragged_json(ragged_map('[[1,4],[9]]', 'sqrt'))",
     .body = map_body},
};

SQL_DEFINE_FAMILY(arithmetic, "Arithmetic");
