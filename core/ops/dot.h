/* The sum of products of matching innermost lists, added in the order of rt_reduce. */
#ifndef RT_DOT_H
#define RT_DOT_H

#include "core/tensor/builder.h"

/* The operands nest alike, or one is a flat list that meets every list of the other. */
rt_status rt_dot(rt_context *context, const rt_tensor *a, const rt_tensor *b, rt_builder *out);

#endif
