#include "core/tensor/comparable.h"

rt_status rt_need_comparable(rt_context *context, const rt_tensor *x, const char *x_name,
                             const rt_tensor **value, const char *value_name)
{
    rt_type type = (*value)->type;
    if (type != RT_EMPTY && x->type != RT_EMPTY && (type == RT_TEXT) != (x->type == RT_TEXT))
        return rt_fail(context,
                       "%s is %s and %s is %s, but text is never compared with numbers; "
                       "convert one with ragged(x, type)",
                       x_name, rt_type_name(x->type), value_name, rt_type_name(type));
    if (x->type == RT_FLOAT32 && rt_rounds_to_float32(*value)) {
        rt_tensor *rounded;
        RT_ALLOC(context, rounded, 1);
        RT_TRY(rt_cast(context, *value, RT_FLOAT32, rounded));
        *value = rounded;
    }
    return RT_OK;
}
