#include "core/formats/json.h"

#include "core/formats/escapes.h"
#include "core/formats/number.h"
#include "core/formats/words.h"

/* Every item is written with a comma after it, which its list's closing bracket replaces. */
typedef struct json_writer {
    rt_context *context;
    const rt_tensor *x;
    rt_buffer text;
} json_writer;

/* Makes room for `more` bytes, and RT_SLACK after them. */
static inline rt_status make_json_room(json_writer *writer, rt_int more)
{
    if (writer->text.size > writer->context->max_bytes)
        RT_TRY(rt_check_bytes(writer->context, writer->text.size - 1));
    RT_TRY(rt_poll(writer->context, more));
    return rt_buffer_reserve(&writer->text, more);
}

static inline rt_status write_json_literal(json_writer *writer, const char *literal)
{
    rt_string text = rt_string_of(literal);
    RT_TRY(make_json_room(writer, text.size));
    return rt_buffer_append(&writer->text, text.data, text.size);
}

static inline rt_status close_json_list(json_writer *writer)
{
    writer->text.size -= writer->text.data[writer->text.size - 1] == ',';
    return write_json_literal(writer, "],");
}

RT_INLINE char *print_json_ints(rt_type type, const void *values, rt_int first, rt_int last,
                                char *to)
{
    for (rt_int i = first; i < last; i++) {
        to += rt_print_int(rt_read_int(type, values, i), to);
        *to++ = ',';
    }
    return to;
}

static rt_status write_json_numbers(json_writer *writer, rt_int first, rt_int end)
{
    const rt_tensor *x = writer->x;
    for (rt_int last; first < end; first = last) {
        last = rt_min(first + 32, end);
        RT_TRY(make_json_room(writer, (last - first) * 25));
        char *to = writer->text.data + writer->text.size;
        if (rt_is_int(x->type))
            to = RT_FOR_INT_TYPE(x->type, print_json_ints, x->values, first, last, to);
        for (rt_int i = first; i < last && rt_is_float(x->type); i++) {
            to += rt_print_json_float(rt_float_at(x, i), x->type, to);
            *to++ = ',';
        }
        writer->text.size = to - writer->text.data;
    }
    return RT_OK;
}

/* Copies a word at a time, and keeps the bytes before the first that needs an escape. */
RT_INLINE char *escape_json_bytes(const char *at, const char *end, const char *limit, char *to)
{
    do {
        uint64_t word = rt_peek_word(at, limit);
        int plain = rt_unmarked(rt_mark_below(word, ' ') | rt_mark_equal(word, '"') |
                                rt_mark_equal(word, '\\'));
        memcpy(to, &word, sizeof word);
        if (plain >= end - at)
            return to + (end - at);
        at += plain;
        to += plain;
        if (plain < 8)
            to = rt_put_json_escape(*at++, to);
    } while (at < end);
    return to;
}

static rt_status write_json_strings(json_writer *writer, rt_int first, rt_int end)
{
    const rt_tensor *x = writer->x;
    for (rt_int i = first; i < end; i++) {
        rt_string rest = rt_text_at(x, i);
        bool opening = true;
        do {
            rt_int size = rt_min(rest.size, 256);
            RT_TRY(make_json_room(writer, 6 * size + 3));
            char *to = writer->text.data + writer->text.size;
            *to = '"';
            to = escape_json_bytes(rest.data, rest.data + size, x->limit, to + opening);
            to[0] = '"';
            to[1] = ',';
            writer->text.size = to - writer->text.data;
            rest = (rt_string){rest.data + size, rest.size - size};
            opening = false;
        } while (rest.size);
        writer->text.size += 2;
    }
    return RT_OK;
}

static rt_status write_json_items(json_writer *writer, int depth, rt_int first, rt_int end)
{
    const rt_tensor *x = writer->x;
    if (depth == x->rank)
        return x->type == RT_TEXT ? write_json_strings(writer, first, end)
                                  : write_json_numbers(writer, first, end);
    const rt_dim *dim = &x->dims[depth];
    for (rt_int list = first; list < end; list++) {
        RT_TRY(write_json_literal(writer, "["));
        RT_TRY(write_json_items(writer, depth + 1, rt_split(dim, list), rt_split(dim, list + 1)));
        RT_TRY(close_json_list(writer));
    }
    return RT_OK;
}

static rt_status write_json_indices(json_writer *writer, const rt_int *indices, int count)
{
    RT_TRY(write_json_literal(writer, "["));
    RT_TRY(make_json_room(writer, count * (RT_LONGEST_INT + 1LL)));
    char *to = print_json_ints(RT_INT64, indices, 0, count, writer->text.data + writer->text.size);
    writer->text.size = to - writer->text.data;
    return close_json_list(writer);
}

static rt_status write_sparse_json(json_writer *writer)
{
    const rt_tensor *x = writer->x;
    rt_int indices[RT_MAX_RANK];
    RT_TRY(write_json_literal(writer, "{\"indices\":["));
    for (rt_int entry = 0; entry < x->count; entry++) {
        for (int d = 0; d < x->rank; d++)
            indices[d] = rt_coord_at(x, d, entry);
        RT_TRY(write_json_indices(writer, indices, x->rank));
    }
    RT_TRY(close_json_list(writer));
    RT_TRY(write_json_literal(writer, "\"values\":["));
    RT_TRY(write_json_items(writer, x->rank, 0, x->count));
    RT_TRY(close_json_list(writer));
    RT_TRY(write_json_literal(writer, "\"shape\":"));
    for (int d = 0; d < x->rank; d++)
        indices[d] = x->dims[d].size;
    RT_TRY(write_json_indices(writer, indices, x->rank));
    writer->text.size--;
    return write_json_literal(writer, "},");
}

/* No JSON of x is shorter. */
static rt_int shortest_json(const rt_tensor *x)
{
    rt_int bytes = x->type == RT_TEXT ? 3 * x->count + rt_value_bytes(x) : 2 * x->count;
    for (int d = 0; d < x->rank; d++)
        bytes += 2 * rt_items(x, d);
    return bytes - 1;
}

rt_status rt_to_json(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    json_writer writer = {context, x, {.arena = &context->arena}};
    rt_int shortest = shortest_json(x);
    RT_TRY(rt_check_bytes(context, shortest));
    RT_TRY(rt_buffer_reserve(&writer.text, rt_max(shortest, 1024)));
    RT_TRY(x->sparse ? write_sparse_json(&writer) : write_json_items(&writer, 0, 0, 1));
    RT_TRY(rt_check_bytes(context, writer.text.size - 1));
    rt_set_text(out, (rt_string){writer.text.data, writer.text.size - 1});
    return RT_OK;
}
