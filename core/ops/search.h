/* Looks for one value in each list. */
#ifndef RT_SEARCH_H
#define RT_SEARCH_H

#include "core/tensor/builder.h"

typedef enum { RT_CONTAINS, RT_POSITION } rt_search_op;

/* `v` is one value for all the lists, or has a value for each. */
rt_status rt_search(rt_context *context, rt_search_op op, const rt_tensor *x, const rt_tensor *v,
                    rt_builder *out);

#endif
