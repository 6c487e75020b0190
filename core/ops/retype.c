#include "core/ops/retype.h"

#include "core/formats/number.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

rt_status rt_find_type(rt_context *context, rt_string name, rt_type *type)
{
    for (int code = RT_INT64; code <= RT_TEXT; code++) {
        *type = code == RT_INT64 ? RT_INT8 : (rt_type)code;
        if (rt_is_word(name, rt_type_name(*type)))
            return RT_OK;
    }
    return rt_fail(context, "type must be int, float32, float64 or text, not '%.*s'",
                   rt_quoted_size(name), name.data);
}

rt_status rt_write_numeral(rt_numeral_writer *writer, rt_string text)
{
    rt_builder *out = writer->out;
    rt_value number;
    if (!rt_parse_as(text, out->tensor.type, &number))
        return RT_ERROR;
    rt_int i = writer->count++;
    if (out->tensor.type == RT_FLOAT32) {
        ((float *)out->values)[i] = (float)number.real;
    } else if (out->tensor.type == RT_FLOAT64) {
        ((double *)out->values)[i] = number.real;
    } else {
        writer->ints[i % RT_BLOCK] = number.integer;
        if (writer->count % RT_BLOCK == 0)
            RT_TRY(rt_put_ints(writer->context, out, i + 1 - RT_BLOCK, writer->ints, RT_BLOCK));
    }
    return rt_poll(writer->context, 4 + text.size);
}

rt_status rt_finish_numerals(rt_numeral_writer *writer)
{
    rt_int rest = writer->count % RT_BLOCK;
    if (!rt_is_int(writer->out->tensor.type))
        return RT_OK;
    return rt_put_ints(writer->context, writer->out, writer->count - rest, writer->ints, rest);
}

static rt_status reserve_retyped(rt_context *context, const rt_tensor *x, rt_type type,
                                 rt_int text_bytes, rt_builder *out)
{
    if (!x->sparse) {
        rt_start(out, type);
        rt_add_dims(out, x, 0, x->rank);
        return rt_reserve(context, out, text_bytes);
    }
    rt_int shape[RT_MAX_RANK];
    for (int d = 0; d < x->rank; d++)
        shape[d] = x->dims[d].size;
    rt_start_sparse(out, type, x->rank, shape, x->count);
    RT_TRY(rt_reserve(context, out, text_bytes));
    for (int d = 0; d < x->rank; d++)
        RT_TRY(rt_move(context, out->coords[d], x->dims[d].coords,
                       x->count * rt_width(rt_coord_type(shape[d]))));
    return RT_OK;
}

static rt_status retype_strings(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    rt_numeral_writer writer;
    rt_start_numerals(&writer, context, out);
    for (rt_int i = 0; i < x->count; i++) {
        rt_string text = rt_text_at(x, i);
        rt_status status = rt_write_numeral(&writer, text);
        if (status == RT_ERROR)
            return rt_fail(context, "x%s = \"%.*s\" cannot be read as %s",
                           rt_path_of(x, x->rank, i).text, rt_quoted_size(text), text.data,
                           rt_type_name(out->tensor.type));
        RT_TRY(status);
    }
    return rt_finish_numerals(&writer);
}

static inline int print_retyped(const rt_tensor *x, rt_int i, char *to)
{
    return rt_is_int(x->type) ? rt_print_int(rt_int_at(x, i), to)
                              : rt_print_json_float(rt_float_at(x, i), x->type, to);
}

/* Printing twice costs time, where printing once would cost a second copy of the result. */
static rt_status retype_as_text(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    char digits[RT_NUMBER_ROOM];
    rt_int bytes = 0;
    for (rt_int i = 0; i < x->count; i++) {
        bytes += print_retyped(x, i, digits);
        RT_TRY(rt_poll(context, 8));
    }
    RT_TRY(reserve_retyped(context, x, RT_TEXT, bytes, out));
    for (rt_int i = 0; i < x->count; i++) {
        char *to = (char *)out->values + out->offsets[i];
        bool roomy = bytes - out->offsets[i] >= RT_NUMBER_ROOM;
        int size = print_retyped(x, i, roomy ? to : digits);
        if (!roomy)
            memcpy(to, digits, (size_t)size);
        out->offsets[i + 1] = out->offsets[i] + size;
        RT_TRY(rt_poll(context, 8));
    }
    return RT_OK;
}

rt_status rt_retype(rt_context *context, rt_type type, rt_builder *out)
{
    rt_type old_type = out->tensor.type;
    if (type == old_type || (rt_is_int(type) && rt_is_int(old_type) && old_type != RT_EMPTY))
        return RT_OK;
    /* Starting the result again leaves its old values where they are. */
    rt_tensor source;
    const rt_tensor *x = &source;
    rt_copy_view(&source, &out->tensor);
    if (rt_is_int(type) && rt_is_float(old_type)) {
        RT_TRY(rt_need_ints(context, &x, "x"));
        rt_borrow(out, x);
        return RT_OK;
    }
    if (type == RT_TEXT)
        return retype_as_text(context, x, out);
    RT_TRY(reserve_retyped(context, x, type, 0, out));
    if (x->type == RT_TEXT)
        return retype_strings(context, x, out);
    return rt_convert_long(context, type, out->values, x->type, x->values, x->count);
}
