#include "core/ops/bucketize.h"
#include "core/ops/embedding_bag.h"
#include "core/ops/hashing.h"
#include "core/ops/join.h"
#include "core/ops/tokenize.h"
#include "core/tensor/types.h"
#include "ext/families.h"

static rt_status hash_body(const sql_call *call, rt_builder *result)
{
    rt_int buckets;
    RT_TRY(rt_need_int(call->context, call->args[1], "buckets", &buckets));
    return rt_hash_values(call->context, call->args[0], buckets, result);
}

static rt_status fingerprint_body(const sql_call *call, rt_builder *result)
{
    return rt_fingerprint_values(call->context, call->args[0], result);
}

static rt_status bucketize_body(const sql_call *call, rt_builder *result)
{
    return rt_bucketize(call->context, call->args[0], call->args[1], call->memos[1], result);
}

static rt_status tokenize_body(const sql_call *call, rt_builder *result)
{
    return rt_tokenize(call->context, call->args[0], result);
}

static rt_status ngrams_body(const sql_call *call, rt_builder *result)
{
    rt_int n, max_n;
    rt_string separator = rt_string_of(" ");
    RT_TRY(rt_need_int(call->context, call->args[1], "n", &n));
    max_n = n;
    if (call->args[2])
        RT_TRY(rt_need_int(call->context, call->args[2], "max_n", &max_n));
    if (call->args[3])
        RT_TRY(rt_need_string(call->context, call->args[3], "separator", &separator));
    return rt_ngrams(call->context, call->args[0], n, max_n, separator, result);
}

static rt_status join_body(const sql_call *call, rt_builder *result)
{
    rt_string separator;
    RT_TRY(rt_need_string(call->context, call->args[1], "separator", &separator));
    return rt_join(call->context, call->args[0], separator, result);
}

static rt_status embedding_bag_body(const sql_call *call, rt_builder *result)
{
    return rt_embedding_bag(call->context, call->args[0], call->args[1], call->args[2],
                            (rt_combiner)call->options->combiner, result);
}

static const sql_function features_functions[] = {
    {.name = "ragged_hash",
     .parameters = {{"x", SQL_FEATURE}, {"buckets", SQL_TENSOR}},
     .summary = "Each string or int as an id from 0 to `buckets` - 1, as Keras's `Hashing` gives "
                "it. An int is hashed as its digits, so 7 and '7' agree.",
     .example = "SELECT ragged_json(ragged_hash(ragged_array('a', '1'), 1000))",
     .body = hash_body},
    {.name = "ragged_fingerprint",
     .parameters = {{"x", SQL_VALUE}},
     .summary = "FarmHash's Fingerprint64 of each string as a signed int, which is BigQuery's "
                "`FARM_FINGERPRINT`. An int is hashed as its digits.",
     .example = "SELECT ragged_fingerprint('1footrue')",
     .body = fingerprint_body},
    {.name = "ragged_bucketize",
     .parameters = {{"x", SQL_TENSOR}, {"boundaries", SQL_TENSOR | SQL_INDEXED}},
     .summary = "For each number, how many of the ascending `boundaries` are at or below it, as "
                "Keras's `Discretization`. NaN falls in the last bucket. Comparisons are exact, "
                "except that boundaries round to float32 beside float32 values.",
     .example = "SELECT ragged_json(ragged_bucketize('[17,18,40]', '[18,25,30]'))",
     .body = bucketize_body},
    {.name = "ragged_tokenize",
     .parameters = {{"text", SQL_VALUE}},
     .summary = "The words of a string, or of each string in a tensor, as Keras's "
                "`TextVectorization` finds them: ASCII letters in lower case, ASCII punctuation "
                "removed, and split at ASCII white space.",
     .example = "SELECT ragged_json(ragged_tokenize('It''s a  RAGGED world!'))",
     .body = tokenize_body},
    {.name = "ragged_ngrams",
     .parameters = {{"x", SQL_TENSOR},
                    {"n", SQL_TENSOR},
                    {"max_n", SQL_TENSOR | SQL_OPTIONAL},
                    {"separator", SQL_VALUE | SQL_OPTIONAL}},
     .summary = "Every run of `n` strings in each list, joined by `separator` (a space), then the "
                "runs of the next size, up to `max_n` (`n`). Keras's `ngrams=2` is sizes 1 to 2.",
     .example = "SELECT ragged_json(ragged_ngrams('[\"to\",\"be\",\"or\"]', 1, 2))",
     .body = ngrams_body},
    {.name = "ragged_join",
     .parameters = {{"x", SQL_TENSOR}, {"separator", SQL_VALUE}},
     .summary = "Each list of strings as one string, with `separator` between them. An empty list "
                "gives ''. For numbers, use `ragged(x, 'text')` first.",
     .example = "SELECT ragged_join('[\"a\",\"b\"]', ', ')",
     .body = join_body},
    {.name = "ragged_embedding_bag",
     .parameters = {{"table", SQL_TENSOR},
                    {"ids", SQL_TENSOR},
                    {"weights", SQL_TENSOR | SQL_OPTIONAL}},
     .options = "combiner=mean",
     .summary = "Pools the rows of a dense [n, d] `table` that each list of `ids` names into d "
                "floats, as `tf.nn.embedding_lookup_sparse`. `weights` is shaped like `ids`. The "
                "weighted `sum` is divided by the sum of the weights for `mean`, and by the root "
                "of the sum of their squares for `sqrtn`. An empty list, or a divisor of 0, gives "
                "zeros. The result is float32 if the table is, and otherwise float64. Bind a "
                "large table, or pass it through `ragged_pin`.",
     .example = "SELECT ragged_json(ragged_embedding_bag('[[1,2],[3,4],[5,6]]', '[[0,1],[],[2]]'))",
     .body = embedding_bag_body},
};

SQL_DEFINE_FAMILY(features, "Features");
