/* Lists as sets. */
#ifndef RT_SETS_H
#define RT_SETS_H

#include "core/tensor/builder.h"

typedef enum { RT_ISIN, RT_HAS_ANY, RT_HAS_ALL, RT_JACCARD, RT_INTERSECT, RT_EXCEPT } rt_set_op;

/* `set` is one flat list, whose index `memo` keeps unless it is NULL, or has a list for each list
 * of x. */
rt_status rt_compare_sets(rt_context *context, rt_set_op op, const rt_tensor *x,
                          const rt_tensor *set, rt_memo *memo, rt_builder *out);

rt_status rt_unique(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
