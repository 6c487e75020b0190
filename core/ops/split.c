#include "core/ops/split.h"

#include "core/formats/escapes.h"
#include "core/formats/words.h"
#include "core/ops/cut_bytes.h"
#include "core/ops/retype.h"
#include "core/simd/dispatch.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define LONGEST_SEPARATOR 256 /* each near match costs its length */

typedef struct field_cutter {
    rt_context *context;
    const rt_tensor *x;
    rt_string separator;
    rt_builder *out; /* NULL while measuring */
    rt_int fields, bytes, room;
    rt_numeral_writer numerals;
} field_cutter;

/* Moves *at to the next separator, or to `end`. */
RT_INLINE rt_status find_separator(field_cutter *cutter, bool spaces, const char **at,
                                   const char *end)
{
    rt_string separator = cutter->separator;
    for (const char *next = *at;;) {
        uint64_t word = rt_peek_word(next, cutter->x->limit);
        int plain = rt_unmarked(spaces ? rt_mark_below(word, ' ' + 1)
                                       : rt_mark_equal(word, *separator.data));
        if (end - next < plain + (spaces ? 1 : separator.size)) {
            *at = end;
            return RT_OK;
        }
        next += plain;
        if (plain < 8 && (spaces ? rt_is_space(*next)
                                 : separator.size == 1 ||
                                       !memcmp(next, separator.data, (size_t)separator.size))) {
            *at = next;
            return RT_OK;
        }
        next += plain < 8;
        RT_TRY(rt_poll(cutter->context, 2 + separator.size / 16));
    }
}

static rt_status put_numeric_field(field_cutter *cutter, rt_int string, rt_string field)
{
    const rt_tensor *x = cutter->x;
    rt_status status = rt_write_numeral(&cutter->numerals, field);
    if (status != RT_ERROR)
        return status;
    return rt_fail(cutter->context, "text%s, at byte %lld: \"%.*s\" cannot be read as %s",
                   rt_path_of(x, x->rank, string).text,
                   (rt_int)(field.data - rt_text_at(x, string).data), rt_quoted_size(field),
                   field.data, rt_type_name(cutter->out->tensor.type));
}

RT_INLINE rt_status cut_fields(field_cutter *cutter, rt_int string)
{
    const bool spaces = cutter->separator.size == 0;
    rt_string text = rt_without_bom(rt_text_at(cutter->x, string));
    const char *at = text.data, *end = at + text.size;
    rt_builder *out = cutter->out;
    for (bool more = text.size > 0; more;) {
        rt_string field = {at};
        RT_TRY(find_separator(cutter, spaces, &at, end));
        field.size = at - field.data;
        more = at < end;
        at += !more ? 0 : spaces ? 1 : cutter->separator.size;
        RT_TRY(rt_poll(cutter->context, 4));
        if (spaces && !field.size)
            continue;
        if (out && out->tensor.type == RT_TEXT) {
            rt_copy_over((char *)out->values + cutter->bytes, field.data, field.size,
                         rt_min(cutter->room - cutter->bytes, cutter->x->limit - field.data), 32);
            out->offsets[cutter->fields + 1] = (int32_t)(cutter->bytes + field.size);
        } else if (out) {
            RT_TRY(put_numeric_field(cutter, string, field));
        }
        cutter->fields++;
        cutter->bytes += field.size;
    }
    return RT_OK;
}

static rt_status cut_all_fields(field_cutter *cutter, rt_builder *out)
{
    const rt_tensor *x = cutter->x;
    cutter->out = out;
    cutter->fields = cutter->bytes = 0;
    for (rt_int i = 0; i < x->count; i++) {
        RT_TRY(cut_fields(cutter, i));
        RT_TRY(rt_poll(cutter->context, 1));
        if (out)
            out->splits[x->rank][i + 1] = (int32_t)cutter->fields;
    }
    return RT_OK;
}

rt_status rt_split_text(rt_context *context, const rt_tensor *x, rt_string separator, rt_type type,
                        rt_builder *out)
{
    RT_TRY(rt_need_text(context, x, "text"));
    if (separator.size > LONGEST_SEPARATOR)
        return rt_fail(context, "separator has %lld bytes, and the limit is %d", separator.size,
                       LONGEST_SEPARATOR);
    bool bytewise = separator.size <= 1;
    int rule = separator.size ? (unsigned char)*separator.data : RT_CUT_AT_SPACES;
    if (bytewise && type == RT_TEXT)
        return rt_cut_bytes(context, x, rule, out);
    field_cutter cutter;
    cutter.context = context;
    cutter.x = x;
    cutter.separator = separator;
    RT_TRY(bytewise ? rt_count_cut_fields(context, x, rule, &cutter.fields)
                    : cut_all_fields(&cutter, NULL));
    cutter.room = type == RT_TEXT ? cutter.bytes : 0;

    rt_start(out, type);
    rt_add_dims(out, x, 0, x->rank);
    rt_add_ragged(out, cutter.fields);
    RT_TRY(rt_reserve(context, out, cutter.room));
    rt_start_numerals(&cutter.numerals, context, out);
    RT_TRY(cut_all_fields(&cutter, out));
    return rt_finish_numerals(&cutter.numerals);
}
