/* Element by element. The result nests as the operand of highest rank does, and any other operand
 * matches its outer dimensions. */
#ifndef RT_ELEMENTWISE_H
#define RT_ELEMENTWISE_H

#include "core/tensor/builder.h"

typedef enum { RT_ADD, RT_SUB, RT_MUL, RT_DIV } rt_operator;

rt_status rt_arithmetic(rt_context *context, rt_operator op, const rt_tensor *a, const rt_tensor *b,
                        rt_builder *out);

/* `op` is an SQL comparison, such as `<=`. */
rt_status rt_compare(rt_context *context, const rt_tensor *a, rt_string op, const rt_tensor *b,
                     rt_builder *out);

rt_status rt_where(rt_context *context, const rt_tensor *mask, const rt_tensor *a,
                   const rt_tensor *b, rt_builder *out);

/* `name` is that of a function of one number, such as `sqrt`. */
rt_status rt_map(rt_context *context, const rt_tensor *x, rt_string name, rt_builder *out);

#endif
