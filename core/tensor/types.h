/* How element types mix, and conversions between the numeric ones. */
#ifndef RT_TYPES_H
#define RT_TYPES_H

#include "core/tensor/tensor.h"

#define RT_MAX_WHOLE 9007199254740992.0 /* 2^53: beyond it, a float may be a rounded integer */

/* Converts as C casts do. The caller knows that the values fit; the arrays do not overlap. */
void rt_convert(rt_type to_type, void *to, rt_type from_type, const void *from, rt_int count);

/* The same for any count: it can be interrupted. */
rt_status rt_convert_long(rt_context *context, rt_type to_type, void *to, rt_type from_type,
                          const void *from, rt_int count);

/* The same where they lie, in memory that has room for the wider of the two. */
rt_status rt_convert_in_place(rt_context *context, rt_type to_type, rt_type from_type, void *values,
                              rt_int count);

/* `count` values of x from `first`, as `type`: in place if so stored, or else in `block`. */
static inline const void *rt_load(const rt_tensor *x, rt_int first, rt_int count, rt_type type,
                                  void *block)
{
    const void *values = rt_values_from(x, first);
    if (x->type == type)
        return values;
    rt_convert(type, block, x->type, values, count);
    return block;
}

/* The type that holds these tensors together. Text beside numbers is an error. */
rt_status rt_common_type(rt_context *context, const rt_tensor *const *tensors, int count,
                         rt_type *type);

/* Fails, naming the argument and the value, unless every number of x keeps its value as `type`.
 * Any int type stands for `int`, and a plain float may round to float32. */
rt_status rt_check_exact(rt_context *context, const rt_tensor *x, const char *name, rt_type type);

/* Views x with its numbers copied to scratch as `type`, unchecked. */
rt_status rt_cast(rt_context *context, const rt_tensor *x, rt_type type, rt_tensor *view);

/* Fail, naming the argument, on the other kind of element. An untyped empty passes both. */
rt_status rt_need_numbers(rt_context *context, const rt_tensor *x, const char *name);
rt_status rt_need_text(rt_context *context, const rt_tensor *x, const char *name);

rt_status rt_floats_to_ints(rt_context *context, const rt_tensor **x, const char *name);

/* Where integers are needed: repoints *x at a converted copy if it holds whole floats. */
static inline rt_status rt_need_ints(rt_context *context, const rt_tensor **x, const char *name)
{
    return rt_is_int((*x)->type) ? RT_OK : rt_floats_to_ints(context, x, name);
}

/* An argument that must be one integer, or one string. */
rt_status rt_need_int(rt_context *context, const rt_tensor *x, const char *name, rt_int *value);
rt_status rt_need_string(rt_context *context, const rt_tensor *x, const char *name,
                         rt_string *value);

/* The type of x once `*fill` stands among its values; checks that both are exact in it. Whole
 * floats beside ints become ints, which repoints *fill. */
rt_status rt_fit_default(rt_context *context, const rt_tensor *x, const rt_tensor **fill,
                         rt_type *type);

/* Exact, even beyond 2^53. `real` is not NaN. */
int rt_compare_int_real(rt_int integer, double real);

/* SQL's order: NULL, numbers, text, blobs. Neither is NaN. */
int rt_compare_values(const rt_value *a, const rt_value *b);

#endif
