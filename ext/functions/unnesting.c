#include "ext/families.h"

static const sql_function unnesting_functions[] = {
    {.name = "ragged_each",
     .parameters = {{"x", SQL_TENSOR | SQL_SPARSE}},
     .returns = SQL_LISTS_SCALARS,
     .summary =
         "One row for each stored scalar, in order: `row` is its first index, `col` its last, "
         "`path` all of them as JSON, and `value` the scalar. A condition on `row` narrows "
         "the scan. Use LEFT JOIN to keep table rows whose list is empty.",
     .example = "SELECT * FROM ragged_each('[[7,8],[],[9]]')"},
    {.name = "ragged_rows",
     .parameters = {{"x", SQL_TENSOR}},
     .returns = SQL_LISTS_ROWS,
     .summary = "One row, with `row` and `value`, for each item of the first dimension, empty ones "
                "too. `ragged_stack` undoes it.",
     .example = "SELECT row, ragged_json(value) FROM ragged_rows('[[7,8],[],[9]]')"},
};

SQL_DEFINE_FAMILY(unnesting, "From a tensor to table rows");
