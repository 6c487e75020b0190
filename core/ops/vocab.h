/* Vocabularies: making one from a tally, and finding values in one. */
#ifndef RT_VOCAB_H
#define RT_VOCAB_H

#include "core/ops/tally.h"
#include "core/tensor/builder.h"

/* By falling count, and ties by falling value. `max_tokens` may be RT_UNSET. */
rt_status rt_vocab(rt_context *context, const rt_tally *tally, rt_int max_tokens, rt_int min_count,
                   rt_builder *out);

/* `memo` keeps the index of `vocab`, unless it is NULL. */
rt_status rt_lookup(rt_context *context, const rt_tensor *vocab, rt_memo *memo, const rt_tensor *x,
                    rt_int offset, rt_int unknown, rt_builder *out);

#endif
