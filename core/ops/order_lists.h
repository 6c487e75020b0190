/* Sorts each innermost list. */
#ifndef RT_ORDER_LISTS_H
#define RT_ORDER_LISTS_H

#include "core/tensor/builder.h"

typedef enum { RT_SORT, RT_ARGSORT } rt_order_op;

/* Keeps the first `limit` places of each list, or all if that is RT_UNSET. */
rt_status rt_order_lists(rt_context *context, rt_order_op op, const rt_tensor *x, bool descending,
                         rt_int limit, rt_builder *out);

#endif
