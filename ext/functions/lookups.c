#include "core/ops/lookup.h"
#include "core/ops/vocab.h"
#include "ext/families.h"

static rt_status tally_row(const sql_call *call, int sign)
{
    rt_tally *tally = call->state;
    tally->index.arena = call->memory;
    return rt_tally_values(call->context, tally, call->args[0], NULL, sign);
}

static rt_status vocab_step(const sql_call *call)
{
    return tally_row(call, 1);
}

static rt_status vocab_inverse(const sql_call *call)
{
    return tally_row(call, -1);
}

static rt_status vocab_body(const sql_call *call, rt_builder *result)
{
    return rt_vocab(call->context, call->state, call->options->max_tokens, call->options->min_count,
                    result);
}

static rt_status lookup_body(const sql_call *call, rt_builder *result)
{
    return rt_lookup(call->context, call->args[0], call->memos[0], call->args[1],
                     call->options->offset, call->options->unknown, result);
}

static const sql_function lookups_functions[] = {
    {.name = "ragged_vocab",
     .parameters = {{"x", SQL_FEATURE | SQL_SKIP_NULL}},
     .options = "max_tokens=, min_count=1",
     .summary = "The distinct values of all the table rows, by falling count and ties by falling "
                "value, as Keras orders them. Keeps those seen `min_count` times or more, up to "
                "`max_tokens`, and adds no tokens of its own. Skips NULL.",
     .example = "SELECT ragged_json(ragged_vocab(ragged_split(column1))) "
                "FROM (VALUES ('to be or'), ('not to be'))",
     .body = vocab_body,
     .aggregate = &(const sql_aggregate){sizeof(rt_tally), vocab_step, vocab_inverse}},
    {.name = "ragged_lookup",
     .parameters = {{"vocab", SQL_TENSOR | SQL_INDEXED}, {"x", SQL_FEATURE}},
     .options = "offset=0, unknown=-1",
     .summary = "For each value of `x`, its first position in the flat list `vocab` plus `offset`, "
                "or `unknown` if it is not there. A vocabulary that is constant, bound or pinned "
                "is indexed once a statement.",
     .example = "SELECT ragged_json(ragged_lookup('[\"to\",\"be\"]', ragged_split('be or to'), "
                "'offset=2, unknown=1'))",
     .body = lookup_body},
};

SQL_DEFINE_FAMILY(lookups, "Vocabularies");
