#include "core/formats/list_text.h"

#include "core/formats/escapes.h"
#include "core/formats/list_sink.h"
#include "core/formats/number.h"
#include "core/formats/words.h"

/* The sink's `at` is the cursor. `closer` is the bracket that ends the list being read, or 0. */
static rt_status read_text_item(rt_sink *sink, char closer, bool spaced);

static inline char next_text_byte(const rt_sink *sink)
{
    return (char)(sink->at < sink->end ? *sink->at : 0);
}

/* Text that has been through a web page or a spreadsheet has no-break spaces for some spaces. */
static inline bool is_no_break_space(const char *at, const char *end)
{
    return rt_starts_with((rt_string){at, end - at}, "\xc2\xa0");
}

static inline rt_status skip_text_spaces(rt_sink *sink)
{
    for (;; sink->at++) {
        char next = next_text_byte(sink);
        if (next == '\xc2' && is_no_break_space(sink->at, sink->end))
            sink->at++;
        else if (!rt_is_space(next))
            return RT_OK;
        RT_TRY(rt_poll(sink->context, 1));
    }
}

static inline rt_status drop_trailing_spaces(rt_sink *sink, const char **end)
{
    for (; *end > sink->at; --*end) {
        if (*end - sink->at > 1 && is_no_break_space(*end - 2, *end))
            --*end;
        else if (!rt_is_space((*end)[-1]))
            break;
        RT_TRY(rt_poll(sink->context, 1));
    }
    return RT_OK;
}

static inline bool is_name_byte(char c)
{
    return (rt_lower(c) >= 'a' && rt_lower(c) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.';
}

/* The name at `at`, cut short if it is longer than any that means something. */
static rt_string name_in_text(const char *at, const char *end)
{
    rt_string name = {at, 0};
    while (name.size < rt_min(end - at, 24) && is_name_byte(at[name.size]))
        name.size++;
    return name;
}

/* `names` has a space after each. */
static bool is_name_among(rt_string name, const char *names)
{
    for (const char *space; (space = strchr(names, ' ')); names = space + 1)
        if (rt_same_string(name, (rt_string){names, space - names}))
            return true;
    return false;
}

static rt_status refuse_text_item(rt_sink *sink, const char *expected, const char *advice)
{
    rt_string rest = {sink->at, sink->end - sink->at};
    if (!rest.size)
        return rt_sink_fail(sink, "expected %s, but the text ends", expected);
    return rt_sink_fail(sink, "expected %s, but found \"%.*s\"%s", expected, rt_quoted_size(rest),
                        rest.data, advice);
}

static rt_status refuse_elision(rt_sink *sink)
{
    return rt_sink_fail(sink, "\"...\" shows that the writer dropped values; save the whole list");
}

/* Returns the end of 1 to 7 digits, or NULL. */
RT_INLINE const char *scan_short_int(const rt_sink *sink, const char *at, rt_int *value)
{
    /* Reading back from the end, where possible, spares the last number a branch on its size. */
    rt_int left = sink->end - at;
    uint64_t word = left < 8 && left > 0 && sink->end - sink->start >= 8
                        ? rt_peek_word(sink->end - 8, sink->end) >> 8 * (8 - left)
                        : rt_peek_word(at, sink->end);
    uint64_t marks = rt_mark_nondigits(word);
    if (!marks || marks & 0x80)
        return NULL;
    unsigned count = (unsigned)__builtin_ctzll(marks) / 8;
    *value = rt_digits_value(word, (int)count);
    return at + count;
}

/* Returns the end of a number that may be staged as it is, or NULL. */
RT_INLINE const char *scan_stageable(rt_sink *sink, bool ints, const char *at, rt_int *to)
{
    const char *after = ints ? scan_short_int(sink, at, to) : NULL;
    if (after)
        return after;
    rt_value number;
    at = rt_scan_number(at, sink->end, sink->options->type, &number);
    if (!at || number.kind != (ints ? RT_INTEGER : RT_REAL))
        return NULL;
    memcpy(to, &number.integer, sizeof *to); /* or the real */
    return at;
}

/* The bulk of most input: ",123" or ", 123" again and again. Anything else is left unread. */
RT_INLINE bool read_run_of_numbers(rt_sink *sink, bool ints, int gap, char closer)
{
    const char *at = sink->at, *end = sink->end;
    rt_int *first = sink->ints + sink->staged, *to = first, *full = sink->ints + sink->stage_size;
    for (; *at == ',' && to < full && end - at > gap && (gap == 1 || at[1] == ' '); to++) {
        const char *after = scan_stageable(sink, ints, at + gap, to);
        if (!after || after == end || (*after != ',' && *after != closer))
            break;
        at = after;
    }
    sink->at = at;
    sink->staged += (int)(to - first);
    sink->items[sink->rank] += to - first;
    return to > first;
}

static inline bool read_more_numbers(rt_sink *sink, char closer)
{
    if (sink->end - sink->at < 2 || *sink->at != ',' || !rt_sink_takes_numbers(sink))
        return false;
    int gap = sink->at[1] == ' ' ? 2 : 1;
    return !rt_is_int(sink->type) ? read_run_of_numbers(sink, false, gap, closer)
           : gap == 1             ? read_run_of_numbers(sink, true, 1, closer)
                                  : read_run_of_numbers(sink, true, 2, closer);
}

/* After an item, moves to the next or to the closing bracket. *separator is the list's so far. */
static inline rt_status read_text_separator(rt_sink *sink, char closer, char *separator)
{
    const char *item_end = sink->at;
    RT_TRY(skip_text_spaces(sink));
    char next = next_text_byte(sink), found = next == ',' ? ',' : ' ';
    if (next == closer)
        return RT_OK;
    if (next != ',' && (sink->at == item_end || sink->at == sink->end))
        return refuse_text_item(sink,
                                closer == ']'   ? "a comma or ]"
                                : closer == ')' ? "a comma or )"
                                                : "a comma or }",
                                next == ':' && closer == '}' ? "; an object is not a list" : "");
    if (next != ',' && is_no_break_space(item_end, sink->end))
        return rt_sink_fail(sink,
                            "a no-break space may group digits, so it does not separate items");
    if (*separator && *separator != found)
        return rt_sink_fail(sink, "the list is separated by both commas and spaces");
    *separator = found;
    if (next != ',')
        return RT_OK;
    sink->at++;
    RT_TRY(skip_text_spaces(sink));
    /* Python writes a tuple of one as (1,). */
    return closer != ')' && next_text_byte(sink) == closer ? refuse_text_item(sink, "a value", "")
                                                           : RT_OK;
}

static rt_status read_text_list(rt_sink *sink)
{
    char closer = (char)(*sink->at == '[' ? ']' : *sink->at == '(' ? ')' : '}'), separator = 0;
    RT_TRY(rt_sink_open(sink));
    sink->at++;
    RT_TRY(skip_text_spaces(sink));
    while (next_text_byte(sink) != closer) {
        RT_TRY(read_text_item(sink, closer, separator == ' '));
        if (separator != ' ' && read_more_numbers(sink, closer))
            separator = ',';
        RT_TRY(read_text_separator(sink, closer, &separator));
    }
    sink->at++;
    return rt_sink_close(sink);
}

/* Gives the body of the string that opens at `quote`. It reaches the end if it does not close. */
static inline rt_status find_string_body(rt_sink *sink, const char *quote, rt_string *body,
                                         bool *escaped)
{
    const char *at = quote + 1, *end = sink->end;
    *escaped = false;
    while (at < end) {
        uint64_t word = rt_peek_word(at, end);
        int plain = rt_unmarked(rt_mark_equal(word, *quote) | rt_mark_equal(word, '\\'));
        at += rt_min(plain, end - at);
        if (plain < 8 && *at == *quote)
            break;
        if (plain < 8) {
            *escaped = true;
            at += rt_min(2, end - at);
        }
        RT_TRY(rt_poll(sink->context, 2));
    }
    *body = (rt_string){quote + 1, at - quote - 1};
    return RT_OK;
}

/* NumPy prints text as [1 2 ... 9] too, which would otherwise pass for one bare word. */
static bool is_elided_word(rt_string word)
{
    bool numeric = strchr("0123456789-", word.data[0]) != NULL, dots = false;
    for (rt_int i = 0; i < rt_min(word.size, 256) && numeric; i++) {
        numeric = rt_is_space(word.data[i]) || strchr("0123456789+-.e", word.data[i]);
        dots |= word.size - i > 4 && memcmp(word.data + i, " ...", 4) == 0;
    }
    return (numeric && dots) || rt_same_string(word, rt_string_of("..."));
}

static bool is_null_name(rt_string name, char closer)
{
    /* PostgreSQL leaves the string None unquoted. */
    return name.size == 4 && is_name_among(name, closer == '}' ? "null NULL " : "null NULL None ");
}

static rt_status read_bare_word(rt_sink *sink, char closer)
{
    const char *at = sink->at;
    for (; at < sink->end && *at != ',' && *at != closer; at++)
        RT_TRY(rt_poll(sink->context, 1));
    RT_TRY(drop_trailing_spaces(sink, &at));
    rt_string word = {sink->at, at - sink->at};
    if (!word.size)
        return refuse_text_item(sink, "a value", "");
    if (closer != '}' && is_elided_word(word))
        return refuse_elision(sink);
    RT_TRY(is_null_name(word, closer) ? rt_sink_null(sink) : rt_sink_string(sink, word, sink->end));
    sink->at = at;
    return RT_OK;
}

static inline rt_status read_quoted_string(rt_sink *sink, const char *quote, char closer)
{
    rt_string body;
    bool escaped;
    RT_TRY(find_string_body(sink, quote, &body, &escaped));
    const char *last = body.data + body.size;
    bool closed = last < sink->end;
    /* To PostgreSQL an apostrophe is a letter, as in {'90s,rock}. */
    if (closer == '}' && *quote == '\'' && sink->options->type == RT_TEXT &&
        !(sink->end - last > 1 && strchr(",}:", last[1])))
        return read_bare_word(sink, closer);
    if (!closed)
        return rt_sink_fail(sink, "the string has no closing quote");
    RT_TRY(escaped ? rt_sink_escaped(sink, body, *sink->at == 'b')
                   : rt_sink_string(sink, body, sink->end));
    sink->at = last + 1;
    return RT_OK;
}

/* Passes over NumPy's ", shape=(0, 3), dtype=int64", and the bracket that ends the call. */
static rt_status finish_text_wrapper(rt_sink *sink)
{
    RT_TRY(skip_text_spaces(sink));
    if (next_text_byte(sink) == ',') {
        sink->at++;
        RT_TRY(skip_text_spaces(sink));
        if (!is_name_among(name_in_text(sink->at, sink->end), "dtype shape "))
            return refuse_text_item(sink, "dtype= or shape=", "");
        for (rt_int open = 0; sink->at < sink->end && (open || *sink->at != ')'); sink->at++) {
            open += (*sink->at == '(') - (*sink->at == ')');
            RT_TRY(rt_poll(sink->context, 1));
        }
    }
    if (next_text_byte(sink) != ')')
        return refuse_text_item(sink, ")", "");
    sink->at++;
    return RT_OK;
}

/* Whether a call such as array([1]) or np.int64(1) starts here. Neither kind holds itself. */
static bool is_text_wrapper(rt_string name, const char *end)
{
    const char *after = name.data + name.size;
    if (end - after < 2 || *after != '(')
        return false;
    if (is_name_among(name, "array np.array list "))
        return after[1] == '[';
    return (end - after < 4 || memcmp(after, "(np.", 4) != 0) && !strchr("[({", after[1]) &&
           is_name_among(name, "np.int8 np.int16 np.int32 np.int64 np.uint8 np.uint16 np.uint32 "
                               "np.uint64 np.float16 np.float32 np.float64 np.str_ np.bytes_ ");
}

/* Among strings, NumPy's None is followed by a space and the next item. */
static bool starts_spaced_item(const char *at, const char *end)
{
    const char *next = at;
    while (next < end && next - at < 256 && rt_is_space(*next))
        next++;
    rt_string name = name_in_text(next, end);
    return next > at && next < end &&
           (*next == '\'' || *next == '"' || is_name_among(name, "None ") ||
            is_text_wrapper(name, end));
}

/* Any item that starts with neither a bracket nor a quote, and is no number. */
static rt_status read_named_item(rt_sink *sink, char closer, bool spaced)
{
    rt_string name = name_in_text(sink->at, sink->end);
    const char *after = name.data + name.size;
    bool text = sink->options->type == RT_TEXT;
    if (after < sink->end && (*after == '\'' || *after == '"') && closer && closer != '}' &&
        is_name_among(name, "u b "))
        return read_quoted_string(sink, after, closer);
    if (is_text_wrapper(name, sink->end)) {
        sink->at = after + 1;
        RT_TRY(read_text_item(sink, ')', false));
        return finish_text_wrapper(sink);
    }
    bool null = is_null_name(name, closer);
    if (text && closer && !spaced && !(null && starts_spaced_item(after, sink->end)))
        return read_bare_word(sink, closer);

    rt_value truth = {RT_INTEGER, .integer = is_name_among(name, "true True np.True_ ")};
    if (null)
        RT_TRY(rt_sink_null(sink));
    else if (truth.integer || is_name_among(name, "false False np.False_ "))
        RT_TRY(text ? rt_sink_string(sink, name, after) : rt_sink_number(sink, &truth, name));
    else if (closer && is_name_among(name, "... "))
        return refuse_elision(sink);
    else if (closer)
        return refuse_text_item(sink, "a value",
                                text || (!name.size && next_text_byte(sink) >> 7 == 0)
                                    ? ""
                                    : "; for bare words, use ragged(x, 'text')");
    else
        return refuse_text_item(
            sink, "a list or a number",
            "; ragged_split cuts a string up, and ragged_array makes a list of it");
    sink->at = after;
    return RT_OK;
}

static rt_status read_text_item(rt_sink *sink, char closer, bool spaced)
{
    char first = next_text_byte(sink);
    rt_type type = sink->options->type;
    if (first == '"' || first == '\'') {
        if (closer || type == RT_TEXT)
            return read_quoted_string(sink, sink->at, closer);
    } else if (first == '[' || first == '(' || first == '{') {
        /* Other brackets are letters to PostgreSQL. */
        if (closer != '}' || first == '{' || type != RT_TEXT)
            return read_text_list(sink);
    } else if (type != RT_TEXT || !closer) {
        rt_value number = {RT_INTEGER};
        const char *after =
            rt_is_int(type) ? scan_short_int(sink, sink->at, &number.integer) : NULL;
        if (!after || (after < sink->end && is_name_byte(*after)))
            after = rt_scan_number(sink->at, sink->end, type, &number);
        if (after && (after == sink->end || (closer && !is_name_byte(*after)))) {
            rt_string spelling = {sink->at, after - sink->at};
            RT_TRY(type == RT_TEXT ? rt_sink_string(sink, spelling, after)
                                   : rt_sink_number(sink, &number, spelling));
            sink->at = after;
            return RT_OK;
        }
    }
    return read_named_item(sink, closer, spaced);
}

rt_status rt_read_list_text(rt_context *context, rt_string text, const char *name,
                            const rt_read_options *options, rt_builder *out)
{
    rt_sink sink;
    RT_TRY(rt_sink_start(&sink, context, text, name, options));
    sink.at = rt_without_bom(text).data;
    RT_TRY(skip_text_spaces(&sink));
    RT_TRY(drop_trailing_spaces(&sink, &sink.end));
    RT_TRY(sink.at == sink.end ? rt_sink_null(&sink) : read_text_item(&sink, 0, false));
    RT_TRY(skip_text_spaces(&sink));
    if (sink.at < sink.end)
        return refuse_text_item(&sink, "the end of the text", "");
    return rt_sink_finish(&sink, out);
}

rt_status rt_reads_as_list(rt_context *context, rt_string text, bool *is_list)
{
    text = rt_trim(rt_without_bom(text));
    *is_list = text.size >= 2 && text.data[0] == '[' && text.data[text.size - 1] == ']';
    if (!*is_list)
        return RT_OK;
    rt_builder list;
    rt_status status =
        rt_read_list_text(context, text, "", &(rt_read_options){.skip_nulls = true}, &list);
    *is_list = status == RT_OK;
    return status == RT_ERROR ? RT_OK : status;
}
