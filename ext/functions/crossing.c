#include "core/ops/cross.h"
#include "ext/families.h"

static rt_status cross_body(const sql_call *call, rt_builder *result)
{
    return rt_cross_text(call->context, call->args, call->count, result);
}

static rt_status cross_hashed_body(const sql_call *call, rt_builder *result)
{
    return rt_cross_hashed(call->context, call->args + 1, call->count - 1,
                           call->options->num_buckets, (uint64_t)call->options->hash_key, result);
}

static const sql_function crossing_functions[] = {
    {.name = "ragged_cross",
     .parameters = {{"input", SQL_FEATURE | SQL_SPARSE | SQL_REPEATED}},
     .summary = "Every way to take one value from each input's innermost list, joined by `_X_`, "
                "the last input varying fastest (`tf.ragged.cross`). Inputs hold ints or text. "
                "They have one rank and the same outer dimensions, or are scalars, which join "
                "every list; scalars alone give a scalar. A sparse input gives its stored values.",
     .example = "SELECT ragged_json(ragged_cross(ragged('[[\"a\",\"b\"],[\"c\"]]'), "
                "ragged('[[1,2],[3]]'), 'US'))",
     .body = cross_body},
    {.name = "ragged_cross_hashed",
     .parameters = {{"buckets", SQL_OPTIONS}, {"input", SQL_FEATURE | SQL_SPARSE | SQL_REPEATED}},
     .options = "num_buckets=0, hash_key=0xDECAFCAFFE",
     .summary = "The same combinations as `ragged_cross`, as the ids of `tf.ragged.cross_hashed` "
                "and Keras's `HashedCrossing`. `buckets` is the number of ids, 0 for 63-bit "
                "hashes, or the options. The int 7 and the text '7' hash differently.",
     .example = "SELECT ragged_json(ragged_cross_hashed(1000, ragged_array('a', 'b'), 'b'))",
     .body = cross_hashed_body},
};

SQL_DEFINE_FAMILY(crossing, "Feature crosses");
