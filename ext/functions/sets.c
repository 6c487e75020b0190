#include "core/ops/sets.h"
#include "core/ops/search.h"
#include "ext/families.h"

static rt_status search_body(const sql_call *call, rt_builder *result)
{
    return rt_search(call->context, (rt_search_op)call->function->variant, call->args[0],
                     call->args[1], result);
}

static rt_status set_body(const sql_call *call, rt_builder *result)
{
    return rt_compare_sets(call->context, (rt_set_op)call->function->variant, call->args[0],
                           call->args[1], call->memos[1], result);
}

#define SEARCH_OF(op)                                                                              \
    .parameters = {{"x", SQL_TENSOR}, {"v", SQL_VALUE}}, .body = search_body, .variant = (op)

#define SET_OF(op)                                                                                 \
    .parameters = {{"x", SQL_TENSOR}, {"set", SQL_TENSOR | SQL_INDEXED}}, .body = set_body,        \
    .variant = (op)

static const sql_function sets_functions[] = {
    {.name = "ragged_contains",
     .summary = "1 for each innermost list that holds the value `v`, else 0. `v` may also be a "
                "tensor with a value for each list. Here and in the other set functions, numbers "
                "are compared exactly, -0.0 is 0, and NaN equals NaN.",
     .example = "SELECT ragged_contains('[\"Drama\",\"Musical\"]', 'Drama')",
     SEARCH_OF(RT_CONTAINS)},
    {.name = "ragged_position",
     .summary = "The first index of the value `v` in each innermost list, or -1. `v` may also be a "
                "tensor with a value for each list.",
     .example = "SELECT ragged_json(ragged_position('[[4,5],[6]]', 5))",
     SEARCH_OF(RT_POSITION)},
    {.name = "ragged_isin",
     .summary = "1 for each value of `x` that is in `set`, else 0. In all the set functions, `set` "
                "is one flat list for all, or has a list for each innermost list of `x`. A flat "
                "one that is constant, bound or pinned is indexed once a statement.",
     .example = "SELECT ragged_json(ragged_isin('[[1,2,3],[4]]', '[2,4]'))",
     SET_OF(RT_ISIN)},
    {.name = "ragged_has_any",
     .summary = "1 for each innermost list that holds some value of `set`, else 0.",
     .example = "SELECT ragged_json(ragged_has_any('[[1,2],[3],[]]', '[2,4]'))",
     SET_OF(RT_HAS_ANY)},
    {.name = "ragged_has_all",
     .summary = "1 for each innermost list that holds every value of `set`, else 0. Any list holds "
                "all of an empty set.",
     .example = "SELECT ragged_json(ragged_has_all('[[1,2,3],[2,2]]', '[2,1]'))",
     SET_OF(RT_HAS_ALL)},
    {.name = "ragged_intersect",
     .summary =
         "The distinct values of each innermost list that are in `set`, in the list's order.",
     .example = "SELECT ragged_json(ragged_intersect('[[3,1,3],[2]]', '[[1,3],[9]]'))",
     SET_OF(RT_INTERSECT)},
    {.name = "ragged_except",
     .summary = "The distinct values of each innermost list that are not in `set`, in the list's "
                "order.",
     .example = "SELECT ragged_json(ragged_except('[[3,1,3,4],[1]]', '[1]'))",
     SET_OF(RT_EXCEPT)},
    {.name = "ragged_jaccard",
     .summary =
         "For each innermost list, the distinct values that it shares with `set`, divided by "
         "those that either has. Two empty lists give 0.",
     .example = "SELECT ragged_jaccard('[1,2,3]', '[2,3,4]')",
     SET_OF(RT_JACCARD)},
};

SQL_DEFINE_FAMILY(sets, "Sets");
