/* SQLite's JSONB: each element is a header, with its kind and size, and then its text. */
#include "core/formats/escapes.h"
#include "core/formats/list_sink.h"
#include "core/formats/number.h"

typedef enum {
    RT_JSONB_NULL,
    RT_JSONB_TRUE,
    RT_JSONB_FALSE,
    RT_JSONB_INT,
    RT_JSONB_INT5,
    RT_JSONB_FLOAT,
    RT_JSONB_FLOAT5,
    RT_JSONB_TEXT,
    RT_JSONB_TEXTJ,
    RT_JSONB_TEXT5,
    RT_JSONB_TEXTRAW,
    RT_JSONB_ARRAY,
    RT_JSONB_OBJECT
} jsonb_kind;

/* False if the element at `at` runs past `end`. */
static inline bool find_jsonb_payload(const char *at, const char *end, rt_string *payload)
{
    uint64_t size = (unsigned char)*at++ >> 4;
    if (size > 11) {
        int bytes = 1 << (size - 12);
        if (end - at < bytes)
            return false;
        for (size = 0; bytes--; at++)
            size = size << 8 | (unsigned char)*at;
    }
    *payload = (rt_string){at, (rt_int)size};
    return size <= (uint64_t)(end - at);
}

bool rt_is_jsonb_array(rt_string bytes)
{
    rt_string payload;
    const char *end = bytes.data + bytes.size;
    return bytes.size > 0 && (*bytes.data & 15) == RT_JSONB_ARRAY &&
           find_jsonb_payload(bytes.data, end, &payload) && payload.data + payload.size == end;
}

static bool parse_jsonb_hex(rt_string text, rt_value *number)
{
    bool negative = text.size && *text.data == '-';
    rt_int first = negative + 2;
    if (text.size <= first || text.size > 64 ||
        !rt_is_word((rt_string){text.data + negative, 2}, "0x"))
        return false;
    *number = (rt_value){RT_INTEGER, .integer = 0};
    for (rt_int i = first; i < text.size; i++) {
        int digit = rt_hex_digit(text.data[i]);
        if (digit < 0)
            return false;
        if (__builtin_mul_overflow(number->integer, 16, &number->integer) ||
            __builtin_add_overflow(number->integer, negative ? -digit : digit, &number->integer))
            number->kind = RT_NULL;
    }
    return true;
}

static rt_status refuse_damaged_jsonb(rt_sink *sink)
{
    return rt_sink_fail(sink, "the JSONB is damaged");
}

static rt_status read_jsonb_number(rt_sink *sink, jsonb_kind kind, rt_string text)
{
    rt_value number = {RT_INTEGER, .integer = kind == RT_JSONB_TRUE};
    const char *end = text.data + text.size;
    if (kind <= RT_JSONB_FALSE)
        text = rt_string_of(kind == RT_JSONB_TRUE ? "true" : "false");
    else if (rt_scan_number(text.data, end, sink->options->type, &number) != end &&
             !parse_jsonb_hex(text, &number))
        return refuse_damaged_jsonb(sink);
    return sink->options->type == RT_TEXT ? rt_sink_string(sink, text, text.data)
                                          : rt_sink_number(sink, &number, text);
}

static rt_status read_jsonb_elements(rt_sink *sink, const char *at, const char *end)
{
    for (rt_string payload; at < end; at = payload.data + payload.size) {
        jsonb_kind kind = (jsonb_kind)(*at & 15);
        sink->at = at;
        if (!find_jsonb_payload(at, end, &payload) || kind > RT_JSONB_OBJECT ||
            (kind <= RT_JSONB_FALSE && payload.size))
            return refuse_damaged_jsonb(sink);
        if (kind == RT_JSONB_OBJECT)
            return rt_sink_fail(sink, "an object is not a list");
        if (kind == RT_JSONB_NULL) {
            RT_TRY(rt_sink_null(sink));
        } else if (kind < RT_JSONB_TEXT) {
            RT_TRY(read_jsonb_number(sink, kind, payload));
        } else if (kind == RT_JSONB_TEXTJ || kind == RT_JSONB_TEXT5) {
            RT_TRY(rt_sink_escaped(sink, payload, false));
        } else if (kind == RT_JSONB_ARRAY) {
            RT_TRY(rt_sink_open(sink));
            RT_TRY(read_jsonb_elements(sink, payload.data, payload.data + payload.size));
            RT_TRY(rt_sink_close(sink));
        } else {
            RT_TRY(rt_sink_string(sink, payload, sink->end));
        }
    }
    return RT_OK;
}

rt_status rt_read_jsonb(rt_context *context, rt_string bytes, const char *name,
                        const rt_read_options *options, rt_builder *out)
{
    rt_sink sink;
    RT_TRY(rt_sink_start(&sink, context, bytes, name, options));
    if (!rt_is_jsonb_array(bytes))
        return refuse_damaged_jsonb(&sink);
    RT_TRY(read_jsonb_elements(&sink, sink.start, sink.end));
    return rt_sink_finish(&sink, out);
}
