/* Makes a vocabulary from a tally. */
#ifndef RT_VOCAB_H
#define RT_VOCAB_H

#include "core/ops/tally.h"
#include "core/tensor/builder.h"

/* By falling count, and ties by falling value. `max_tokens` may be RT_UNSET. */
rt_status rt_vocab(rt_context *context, const rt_tally *tally, rt_int max_tokens, rt_int min_count,
                   rt_builder *out);

#endif
