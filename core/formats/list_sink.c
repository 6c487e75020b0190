#include "core/formats/list_sink.h"

#include "core/formats/escapes.h"
#include "core/formats/number.h"
#include "core/simd/dispatch.h"
#include "core/simd/scan.h"
#include "core/tensor/layout.h"
#include "core/tensor/types.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void rt_sink_explain(rt_sink *sink, const char *format, ...)
{
    char reason[sizeof sink->context->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    rt_explain(sink->context, "%s, at byte %lld: %s", sink->name, (rt_int)(sink->at - sink->start),
               reason);
}

rt_status rt_sink_start(rt_sink *sink, rt_context *context, rt_string input, const char *name,
                        const rt_read_options *options)
{
    sink->context = context;
    sink->name = name;
    sink->options = options;
    sink->start = sink->at = input.data;
    sink->end = input.data + input.size;
    sink->depth = sink->rank = sink->staged = 0;
    sink->settled = sink->has_float = false;
    sink->waiting = sink->items[0] = 0;
    sink->first_null = NULL;
    sink->type = options->type != RT_EMPTY && rt_is_int(options->type) ? RT_INT8 : options->type;
    rt_buffer empty = {.arena = &context->arena};
    sink->values = empty;
    sink->offsets = empty;
    sink->unescaped = empty;
    sink->stage_size = (int)rt_min(RT_BLOCK, input.size / 2 + 1);
    RT_ALLOC(context, sink->ints, sink->stage_size);
    return RT_OK;
}

static inline rt_status append_sink_position(rt_buffer *buffer, rt_int position)
{
    int32_t narrow = (int32_t)position;
    return rt_buffer_append(buffer, &narrow, sizeof narrow);
}

static rt_status widen_stored_numbers(rt_sink *sink, rt_type type)
{
    rt_buffer *values = &sink->values;
    rt_type narrow = sink->type;
    sink->type = type;
    if (!values->size)
        return RT_OK;
    rt_int count = values->size / rt_width(narrow);
    RT_TRY(rt_buffer_reserve(values, count * rt_width(type) - values->size));
    values->size = count * rt_width(type);
    return rt_convert_in_place(sink->context, type, narrow, values->data, count);
}

static rt_status store_staged_numbers(rt_sink *sink)
{
    bool ints = rt_is_int(sink->type);
    rt_type needed = ints ? rt_narrowest(RT_INT64, sink->ints, sink->staged) : sink->type;
    if (needed > sink->type)
        RT_TRY(widen_stored_numbers(sink, needed));
    rt_int count = sink->staged, bytes = count * rt_width(sink->type);
    RT_TRY(rt_buffer_reserve(&sink->values, bytes));
    rt_convert(sink->type, sink->values.data + sink->values.size, ints ? RT_INT64 : RT_FLOAT64,
               sink->ints, count);
    sink->values.size += bytes;
    sink->staged = 0;
    return rt_poll(sink->context, 4 * count);
}

static rt_status need_exact_float(rt_sink *sink, rt_int value)
{
    if ((value < 1LL << 53 && value > -(1LL << 53)) || !rt_compare_int_real(value, (double)value))
        return RT_OK;
    return rt_sink_fail(sink, "%lld would be rounded to stand among floats; name a type", value);
}

static rt_status turn_ints_into_floats(rt_sink *sink)
{
    if (sink->staged)
        RT_TRY(store_staged_numbers(sink));
    for (rt_int i = 0; sink->type == RT_INT64 && i < sink->values.size / 8; i++) {
        RT_TRY(need_exact_float(sink, ((const rt_int *)sink->values.data)[i]));
        RT_TRY(rt_poll(sink->context, 1));
    }
    return widen_stored_numbers(sink, RT_FLOAT64);
}

static rt_status refuse_text_with_numbers(rt_sink *sink)
{
    return rt_sink_fail(sink, "text and numbers are mixed; name a type to convert them");
}

/* Brings a number and the tensor to one type. */
static rt_status reconcile_number(rt_sink *sink, rt_value *number, rt_string spelling)
{
    int quoted = rt_quoted_size(spelling);
    if (number->kind == RT_NULL)
        return rt_sink_fail(sink, "%.*s does not fit in 64 bits", quoted, spelling.data);
    if (sink->type == RT_TEXT)
        return refuse_text_with_numbers(sink);
    if (number->kind == RT_REAL) {
        if (sink->options->type != RT_EMPTY)
            return rt_sink_fail(sink, "%.*s is not an int, nor a whole float up to 2^53", quoted,
                                spelling.data);
        return turn_ints_into_floats(sink);
    }
    if (sink->options->type == RT_EMPTY)
        RT_TRY(need_exact_float(sink, number->integer));
    *number = (rt_value){RT_REAL, .real = (double)number->integer};
    return RT_OK;
}

static inline rt_status stage_number(rt_sink *sink, const rt_value *given, rt_string spelling)
{
    rt_value converted;
    if (given->kind == RT_INTEGER ? !rt_is_int(sink->type)
                                  : given->kind == RT_NULL || !rt_is_float(sink->type)) {
        converted = *given;
        RT_TRY(reconcile_number(sink, &converted, spelling));
        given = &converted;
    }
    if (sink->type == RT_EMPTY)
        sink->type = RT_INT8;
    if (sink->staged == sink->stage_size)
        RT_TRY(store_staged_numbers(sink));
    memcpy(&sink->ints[sink->staged++], &given->integer, sizeof(rt_int)); /* or the real */
    sink->items[sink->rank]++;
    return RT_OK;
}

static rt_status refuse_null_value(rt_sink *sink)
{
    sink->at = sink->first_null;
    return rt_sink_fail(sink, "only a float can be null; give ragged() the option nulls=skip or "
                              "nulls=<number>");
}

static rt_status put_null_value(rt_sink *sink)
{
    const rt_read_options *options = sink->options;
    rt_value fill = options->null_fill;
    if (options->skip_nulls)
        return RT_OK;
    if (fill.kind == RT_NULL) {
        /* Whether an untyped list is of floats may show only later. */
        if (sink->type == RT_TEXT || (options->type != RT_EMPTY && !rt_is_float(options->type)))
            return refuse_null_value(sink);
        return stage_number(sink, &(rt_value){RT_REAL, .real = NAN}, rt_string_of("null"));
    }
    char digits[RT_NUMBER_ROOM];
    rt_string spelling = {digits, fill.kind == RT_REAL
                                      ? rt_print_json_float(fill.real, RT_FLOAT64, digits)
                                      : rt_print_int(fill.integer, digits)};
    if (options->type == RT_TEXT)
        return rt_sink_string(sink, spelling, digits);
    rt_scan_number(digits, digits + spelling.size, options->type, &fill);
    return rt_sink_number(sink, &fill, spelling);
}

/* The nulls that waited are values. */
static rt_status settle_rank(rt_sink *sink)
{
    sink->settled = true;
    sink->items[sink->rank] = 0;
    if (sink->waiting && sink->options->skip_nulls && sink->rank > 1) {
        rt_buffer *splits = &sink->splits[sink->rank - 1];
        return rt_zero(sink->context, splits->data, splits->size);
    }
    for (rt_int i = 0; i < sink->waiting; i++)
        RT_TRY(put_null_value(sink));
    return RT_OK;
}

static inline rt_status expect_sink_value(rt_sink *sink)
{
    if (sink->depth < sink->rank)
        return rt_sink_fail(sink, "a value stands where the other items are lists");
    return sink->settled ? RT_OK : settle_rank(sink);
}

/* The nulls that waited are empty lists. */
static rt_status add_sink_dimension(rt_sink *sink)
{
    if (sink->settled)
        return rt_sink_fail(sink, "a list stands where the other items are values");
    if (sink->rank == RT_MAX_RANK)
        return rt_sink_fail(sink, "lists nest more than %d deep", RT_MAX_RANK);
    rt_buffer *splits = &sink->splits[sink->rank++];
    rt_int bytes = (sink->waiting + 1) * (rt_int)sizeof(int32_t);
    sink->items[sink->rank] = sink->waiting = 0;
    sink->first_null = NULL;
    if (sink->rank == 1)
        return RT_OK;
    *splits = (rt_buffer){.arena = &sink->context->arena};
    RT_TRY(rt_buffer_reserve(splits, bytes));
    splits->size = bytes;
    return rt_zero(sink->context, splits->data, bytes);
}

rt_status rt_sink_open(rt_sink *sink)
{
    if (sink->depth == sink->rank)
        RT_TRY(add_sink_dimension(sink));
    sink->items[sink->depth++]++;
    return RT_OK;
}

rt_status rt_sink_close(rt_sink *sink)
{
    int dimension = --sink->depth;
    if (dimension > 0)
        RT_TRY(append_sink_position(&sink->splits[dimension], sink->items[dimension + 1]));
    return rt_poll(sink->context, 4);
}

rt_status rt_sink_null(rt_sink *sink)
{
    if (sink->depth < sink->rank || sink->depth == 0) {
        RT_TRY(rt_sink_open(sink));
        return rt_sink_close(sink);
    }
    if (!sink->first_null)
        sink->first_null = sink->at;
    RT_TRY(rt_poll(sink->context, 4));
    if (sink->settled)
        return put_null_value(sink);
    sink->waiting++;
    sink->items[sink->depth]++;
    return RT_OK;
}

rt_status rt_sink_number(rt_sink *sink, const rt_value *number, rt_string spelling)
{
    if (!sink->settled || sink->depth < sink->rank)
        RT_TRY(expect_sink_value(sink));
    sink->has_float |= number->kind == RT_REAL;
    return stage_number(sink, number, spelling);
}

static bool has_unfilled_null(const rt_sink *sink)
{
    return sink->options->type == RT_EMPTY && sink->type == RT_FLOAT64 && !sink->has_float;
}

static rt_status begin_sink_text(rt_sink *sink)
{
    if (sink->type != RT_EMPTY && sink->type != RT_TEXT)
        return has_unfilled_null(sink) ? refuse_null_value(sink) : refuse_text_with_numbers(sink);
    sink->type = RT_TEXT;
    /* Short input then needs no second allocation. */
    rt_int expected = rt_min(sink->end - sink->start, 1024);
    RT_TRY(rt_buffer_reserve(&sink->values, expected));
    RT_TRY(rt_buffer_reserve(&sink->offsets, expected));
    return append_sink_position(&sink->offsets, 0);
}

static rt_status sink_string_as_number(rt_sink *sink, rt_string text)
{
    rt_value number;
    if (!rt_parse_as(text, sink->type, &number))
        return rt_sink_fail(sink, "\"%.*s\" cannot be read as %s", rt_quoted_size(text), text.data,
                            rt_type_name(sink->type));
    return rt_sink_number(sink, &number, text);
}

rt_status rt_sink_string(rt_sink *sink, rt_string text, const char *limit)
{
    if (!sink->offsets.size || sink->depth < sink->rank) {
        if (sink->options->type != RT_EMPTY && sink->options->type != RT_TEXT)
            return sink_string_as_number(sink, text);
        RT_TRY(expect_sink_value(sink));
        if (!sink->offsets.size)
            RT_TRY(begin_sink_text(sink));
    }
    rt_buffer *bytes = &sink->values;
    if (bytes->size + text.size > RT_MAX_ITEMS)
        return rt_check_items(sink->context, bytes->size + text.size);
    RT_TRY(rt_buffer_reserve(bytes, text.size));
    if (text.size <= 32 && limit - text.data >= 32)
        *(rt_chunk *)(bytes->data + bytes->size) = *(const rt_chunk *)text.data;
    else
        RT_TRY(rt_move(sink->context, bytes->data + bytes->size, text.data, text.size));
    bytes->size += text.size;
    sink->items[sink->rank]++;
    RT_TRY(append_sink_position(&sink->offsets, bytes->size));
    return rt_poll(sink->context, 4 + text.size);
}

rt_status rt_sink_escaped(rt_sink *sink, rt_string text, bool raw_bytes)
{
    RT_TRY(rt_buffer_reserve(&sink->unescaped, text.size));
    char *first = sink->unescaped.data, *to = first;
    for (const char *at = text.data, *end = at + text.size; at < end;) {
        RT_TRY(rt_poll(sink->context, 1));
        if (*at != '\\') {
            *to++ = *at++;
            continue;
        }
        const char *next = rt_unescape(at, end, raw_bytes, &to);
        if (!next) {
            sink->at = at;
            return rt_sink_fail(sink, "the escape is not one of JSON's or Python's");
        }
        at = next;
    }
    return rt_sink_string(sink, (rt_string){first, to - first}, to + RT_SLACK);
}

static rt_status view_sink_values(rt_sink *sink, rt_tensor *view)
{
    rt_type type = sink->type;
    const rt_buffer *stored = &sink->values;
    if (type == RT_TEXT && !sink->offsets.size)
        RT_TRY(begin_sink_text(sink));
    if (type != RT_TEXT && (stored->size || type == RT_FLOAT32))
        RT_TRY(store_staged_numbers(sink));
    if (stored->data)
        rt_view_numbers(view, sink->type, stored->data, stored->size / rt_width(sink->type));
    else
        rt_view_numbers(view, sink->staged && rt_is_int(type) ? RT_INT64 : type, sink->ints,
                        sink->staged);
    view->offsets = (const int32_t *)sink->offsets.data;
    view->limit += RT_SLACK;
    return RT_OK;
}

/* Makes the stored values the start of the result's blob, which spares rt_finish a copy. */
static rt_status grow_values_into_blob(rt_sink *sink, rt_builder *out)
{
    rt_layout layout;
    rt_int bytes = sink->values.size;
    rt_plan_layout(&out->tensor, rt_ragged_dims(&out->tensor), bytes, &layout);
    out->blob = rt_resize(&sink->context->arena, sink->values.data, bytes, layout.bytes);
    if (!out->blob)
        return RT_NOMEM;
    out->tensor.values = out->values = out->blob + layout.values_start;
    out->tensor.limit = out->blob + layout.bytes + RT_SLACK;
    return rt_move(sink->context, out->values, out->blob, bytes);
}

rt_status rt_sink_finish(rt_sink *sink, rt_builder *out)
{
    while (!sink->settled && sink->rank < rt_min(sink->options->ndim, RT_MAX_RANK))
        RT_TRY(add_sink_dimension(sink));
    sink->depth = sink->rank;
    RT_TRY(expect_sink_value(sink));
    if (has_unfilled_null(sink))
        return refuse_null_value(sink);

    rt_tensor values;
    RT_TRY(view_sink_values(sink, &values));
    rt_start(out, values.type);
    if (sink->rank)
        rt_add_uniform(out, sink->items[1]);
    for (int d = 1; d < sink->rank; d++)
        rt_add_splits(out, (const int32_t *)sink->splits[d].data);
    rt_borrow_values(out, &values);
    out->verbatim = false;
    out->tensor.plain = sink->rank == 0 && sink->options->type == RT_EMPTY;
    return sink->values.size > 1 << 16 ? grow_values_into_blob(sink, out) : RT_OK;
}
