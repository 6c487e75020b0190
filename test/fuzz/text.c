/* Any bytes as list text, JSONB, fields to split, or options. The first byte says which. */
#include "test/fuzz/fuzz.h"

static void read_list(unsigned choice, value list)
{
    static const char *const types[] = {"", ", 'int'", ", 'float32'", ", 'float64'", ", 'text'"};
    static const char *const options[] = {"", ", 'nulls=skip'", ", 'nulls=-7'", ", 'ndim=2'",
                                          ", 'nulls=0.5, ndim=1'"};
    check_reader(QUERY(
        keep_format("SELECT ragged(?1%s%s)", types[choice % 5], options[choice / 5 % 5]), list));
}

static void split_fields(unsigned choice, value text)
{
    static const char *const types[] = {"text", "int", "float32", "float64"};
    static const char *const separators[] = {"", ",", "::"};
    check_reader(QUERY("SELECT ragged_split(?1, ?2, ?3)", text,
                       text_value(separators[choice / 4 % 3]), text_value(types[choice % 4])));
    check_reader(QUERY("SELECT ragged_tokenize(?1)", text));
    attempt(QUERY("SELECT ragged_hash(?1, 10)", text));
}

static void read_options(unsigned choice, value options)
{
    const function *called = &functions[0];
    for (int i = 0, left = (int)choice; left >= 0; left -= called->option_count > 0)
        called = &functions[i++ % function_count];
    value arguments[MAX_ARGUMENTS];
    int count = 0;
    for (; count < called->required; count++) {
        const parameter *given = &called->parameters[count];
        arguments[count] = given->kind == OPTIONS ? options : given->example;
    }
    if (called->options_last)
        arguments[count++] = options;
    query call = {write_call(called, PLAIN, arguments, count, 1), arguments, count};
    outcome result = attempt(call);
    if (called->gives_tensor)
        check_tensor(call, result.first);
}

void fuzz(const uint8_t *data, size_t size)
{
    if (!size)
        return;
    unsigned reader = data[0] >> 6, choice = data[0] & 63;
    value input = keep_bytes(reader == 1 ? SQLITE_BLOB : SQLITE_TEXT, data + 1, size - 1);
    if (reader == 0 || (reader == 1 && size > 1 && data[1] != 0x9E))
        read_list(choice, input);
    else if (reader == 2)
        split_fields(choice, input);
    else if (reader == 3)
        read_options(choice, input);
}
