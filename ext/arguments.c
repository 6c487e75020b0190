#include "ext/arguments.h"

#include "core/tensor/blob.h"

rt_status sql_read_tensor(rt_context *context, const rt_value *value, const char *name,
                          const rt_read_options *options, rt_builder *out)
{
    if (value->kind == RT_STRING)
        return rt_read_list_text(context, value->string, name, options, out);
    if (value->kind != RT_BYTES) {
        rt_set_value(out, *value);
        return RT_OK;
    }
    if (!rt_has_magic(value->string) && rt_is_jsonb_array(value->string))
        return rt_read_jsonb(context, value->string, name, options, out);
    rt_start(out, RT_EMPTY);
    return rt_open_blob(context, value->string, name, &out->tensor);
}

rt_status sql_view_tensor(rt_context *context, const rt_value *value, const char *name,
                          rt_tensor *view)
{
    if (value->kind == RT_BYTES && rt_has_magic(value->string))
        return rt_open_blob(context, value->string, name, view);

    /* In the arena, since the view of a scalar points into its builder. */
    rt_builder *read;
    RT_ALLOC(context, read, 1);
    RT_TRY(sql_read_tensor(context, value, name, &(rt_read_options){RT_EMPTY}, read));
    /* As it would be stored, so that text behaves just as its blob does. */
    rt_string blob;
    if (read->tensor.rank)
        RT_TRY(rt_finish(context, read, &blob));
    rt_copy_view(view, &read->tensor);
    view->plain = view->rank == 0 && view->type != RT_TEXT;
    return RT_OK;
}
