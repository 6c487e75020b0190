/* tf.nn.embedding_lookup_sparse: pools the rows of a table that each list of ids names. */
#ifndef RT_EMBEDDING_BAG_H
#define RT_EMBEDDING_BAG_H

#include "core/tensor/builder.h"

typedef enum { RT_COMBINE_MEAN, RT_COMBINE_SUM, RT_COMBINE_SQRTN } rt_combiner;

/* The result has the table's float type, or float64 for a table of ints. `weights` may be NULL.
 * Only the rows named are read, so the cost does not depend on the table's size. */
rt_status rt_embedding_bag(rt_context *context, const rt_tensor *table, const rt_tensor *ids,
                           const rt_tensor *weights, rt_combiner combiner, rt_builder *out);

#endif
