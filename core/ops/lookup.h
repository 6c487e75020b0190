/* The id of each value: its first position in a vocabulary. */
#ifndef RT_LOOKUP_H
#define RT_LOOKUP_H

#include "core/tensor/builder.h"

/* `memo` keeps the index of `vocab`, unless it is NULL. */
rt_status rt_lookup(rt_context *context, const rt_tensor *vocab, rt_memo *memo, const rt_tensor *x,
                    rt_int offset, rt_int unknown, rt_builder *out);

#endif
