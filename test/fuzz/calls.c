/* Any function, through any interface, with arguments drawn from the input. */
#include "test/fuzz/fuzz.h"
#include "test/fuzz/sample.h"

#define MOST_ROWS 5 /* of an aggregate */

/* `loose` holds the same arguments as `exact`, stored in other ways. */
typedef struct drawn_call {
    const function *called;
    int count, rows;
    value exact[MOST_ROWS * MAX_ARGUMENTS], loose[MOST_ROWS * MAX_ARGUMENTS];
    int looseness;
    bool has_sample;
    sample last_sample;
} drawn_call;

/* The highest hash of the key and a name wins, so a new function takes few inputs from others. */
static const function *draw_function(source *from)
{
    uint32_t key = (uint32_t)draw(from, 256), best = 0;
    key = key << 8 | (uint32_t)draw(from, 256);
    const function *winner = functions;
    for (int i = 0; i < function_count; i++) {
        uint32_t hash = key;
        for (const char *letter = functions[i].name; *letter; letter++)
            hash = (hash ^ hash >> 15 ^ (uint32_t)*letter) * 0x9E3779B1U;
        if (hash > best) {
            best = hash;
            winner = &functions[i];
        }
    }
    return winner;
}

static value draw_word(source *from)
{
    static const char *const words[] = {"int",    "float32", "float64",
                                        "text",   "bool",    "int8",
                                        "int16",  "int32",   "int64",
                                        "uint8",  "uint16",  "uint32",
                                        "uint64", "float16", "str",
                                        "bytes",  "=",       "<",
                                        ">",      "<=",      ">=",
                                        "<>",     "abs",     "sqrt",
                                        "log",    "log1p",   "exp",
                                        "round",  "floor",   "ceil",
                                        "a",      "b",       "a$row_lengths_1",
                                        ""};
    return text_value(DRAW_FROM(from, words));
}

static const char *draw_option(source *from, const char *name)
{
    const char *keywords[16];
    int count = 0;
    for (const char *const *option = keyword_options; *option; option++)
        if (strncmp(*option, name, strlen(name)) == 0)
            keywords[count++] = *option;
    int choice = draw(from, 16), share = strcmp(name, "axis") == 0 ? 3 : 14;
    if (count && choice < share)
        return keywords[draw(from, count)];
    if (choice == 15)
        return keep_format("%s=%.17g", name, draw_real(from));
    return keep_format("%s=%lld", name, choice < 10 ? choice % 3 : draw_integer(from));
}

static value draw_options(source *from, const function *called)
{
    const char *text = "";
    int chosen = draw(from, 256);
    for (int i = 0; i < called->option_count; i++)
        if (chosen >> i & 1)
            text = keep_format("%s%s%s", text, *text ? "," : "",
                               draw_option(from, called->options[i]));
    return text_value(text);
}

/* Other forms of a tensor, and tensors whose shape is out of all proportion to their size. */
static value transform(source *from, const parameter *wanted, value tensor)
{
    static const char *const to_bytes[] = {"SELECT ragged_to_variant(?1)",
                                           "SELECT ragged_to_variant(?1, 'batched=true')",
                                           "SELECT ragged_to_npy(?1)",
                                           "SELECT ragged_to_example('a', ?1)",
                                           "SELECT ragged_to_tfrecord(?1)",
                                           "SELECT ragged_to_bytes(?1, 'int64')",
                                           "SELECT ?1"};
    static const char *const to_tensors[] = {
        "SELECT ragged_json(?1)",
        "SELECT ragged_json(?1)",
        "SELECT ragged_to_sparse(?1)",
        "SELECT ragged_values(?1)",
        "SELECT ragged_indices(ragged_to_sparse(?1))",
        "SELECT ragged_shape(?1)",
        "SELECT ragged_bincount(?1)",
        "SELECT ragged_sparse('[[0,1],[4e15,7]]', '[1,2]', '[5e15,40000]')",
        "SELECT ragged_sparse('[[1,2000000000]]', '[1]', '[2,2147483647]')",
        "SELECT ragged_from_bytes(x'', 'int8', '[2147483647,0]')",
        "SELECT ragged_from_bytes(x'', 'float32', '[2,1000000000,0]')",
        "SELECT ragged_from_bytes(x'', 'int8', '[0,2147483647,2147483647]')"};
    const char *sql = wanted->kind == BYTES             ? DRAW_FROM(from, to_bytes)
                      : wanted->sparse && draw(from, 2) ? to_tensors[2]
                                                        : DRAW_FROM(from, to_tensors);
    outcome made = run(fuzz_db, QUERY(sql, tensor));
    return made.rows ? made.first : tensor;
}

static value draw_plain_value(source *from)
{
    switch (draw(from, 8)) {
    case 0:
        return (value){SQLITE_NULL};
    case 1:
        return (value){SQLITE_FLOAT, .real = draw_real(from)};
    case 2:
    case 3:
        return draw_string(from);
    default:
        return integer_value(draw_integer(from));
    }
}

static void draw_argument(source *from, drawn_call *call, int at)
{
    int position = at % call->count, choice = draw(from, 16);
    const parameter *wanted = parameter_at(call->called, position);
    bool rarely_a_tensor = wanted->example.type < SQLITE_TEXT || wanted->kind == VALUE;
    value *exact = &call->exact[at];
    if (choice == 15) {
        *exact = wanted->example;
    } else if (choice == 14 && at) {
        *exact = call->exact[at - (at < call->count ? 1 : call->count)];
    } else if (choice == 13 || (choice < 7 && rarely_a_tensor)) {
        *exact = draw_plain_value(from);
    } else if (wanted->kind == WORD) {
        *exact = choice < 3 ? wanted->example : draw_word(from);
    } else if (wanted->kind == OPTIONS) {
        *exact = draw_options(from, call->called);
    } else {
        call->last_sample = draw_sample(from, call->has_sample ? &call->last_sample : NULL);
        call->has_sample = true;
        *exact = encode_sample(&call->last_sample, 0);
        if (choice >= (wanted->sparse ? 10 : 12) || wanted->kind == BYTES) {
            *exact = transform(from, wanted, *exact);
        } else if (wanted->kind != ANY || (position == 0 && call->called->gives_tensor)) {
            call->loose[at] = encode_sample(&call->last_sample, (call->looseness + 13 * at) % 32);
            return;
        }
    }
    call->loose[at] = *exact;
}

static void draw_arguments(source *from, drawn_call *call)
{
    const function *called = call->called;
    int spare = called->declared - called->required + 7 * (called->repeat_from < called->declared);
    int choice = draw(from, 256), extra = choice < 250 ? draw(from, spare + 1) : spare + 1;
    if (extra > 2 && choice < 200)
        extra %= 3;
    bool options = called->options_last && choice % 3;
    call->count = choice == 255 ? 0 : called->required + extra + options;
    call->rows = called->aggregate ? 1 + draw(from, MOST_ROWS) : 1;
    call->looseness = draw(from, 32);
    value given = options ? draw_options(from, called) : (value){0};
    for (int at = 0; at < call->count * call->rows; at++) {
        if (options && at % call->count == call->count - 1)
            call->exact[at] = call->loose[at] = given;
        else
            draw_argument(from, call, at);
    }
}

static query query_of(const drawn_call *call, interface way, const value *arguments)
{
    return (query){write_call(call->called, way, arguments, call->count, call->rows), arguments,
                   call->count * call->rows};
}

static void expect_alike(query first, const outcome *a, query second, const outcome *b)
{
    if (was_cut_short(a) || was_cut_short(b))
        return;
    if (a->code == b->code && (a->code != SQLITE_OK || a->digest == b->digest))
        return;
    complain(first, "two queries differ. The first: code %d %s", a->code, a->message);
    fail(second, "the second: code %d %s", b->code, b->message);
}

/* A scalar function gives the same in every row, and in FROM the rows of its result. */
static void check_interface(const drawn_call *call, interface way, const outcome *plain)
{
    query other = query_of(call, way, call->exact);
    if (!other.sql)
        return;
    outcome result = attempt(other);
    if (call->called->aggregate) {
        query loose = query_of(call, way, call->loose);
        outcome loosely = run(fuzz_db, loose);
        expect_alike(other, &result, loose, &loosely);
        if (call->called->gives_tensor)
            check_tensor(other, result.first);
        return;
    }
    if (call->called->table || plain->code != SQLITE_OK ||
        (way >= LISTED && (plain->first.type == SQLITE_TEXT || plain->first.type == SQLITE_NULL)))
        return;
    static const char *const expected[INTERFACE_COUNT] = {
        [EVERY_ROW] = "SELECT ?1 FROM (VALUES (1), (2), (3))",
        [PINNED] = "SELECT ?1 FROM (VALUES (1), (2), (3))",
        [LISTED] = "SELECT * FROM ragged_each(?1)",
        [JOINED] = "SELECT listed.* FROM (VALUES (1), (2), (3)) CROSS JOIN ragged_each(?1) listed"};
    query reference = QUERY(expected[way], plain->first);
    outcome referred = run(fuzz_db, reference);
    expect_alike(other, &result, reference, &referred);
}

/* Often one that also keeps an index of an argument, since the two could share it. */
static const function *draw_partner(source *from, const function *called)
{
    int at = (int)(draw_function(from) - functions);
    bool indexing = called->keeps_index && draw(from, 4);
    while (functions[at].aggregate || functions[at].table ||
           (indexing && !functions[at].keeps_index))
        at = (at + 1) % function_count;
    return &functions[at];
}

/* Two functions share arguments in one statement. Each argument is constant, pinned, or alternates
 * from row to row with one more. The rows must be those of separate calls. */
static void check_sharing(source *from, drawn_call *call)
{
    static const char rows[] = "FROM (VALUES (1), (0), (1), (1), (0))";
    int count = call->count;
    const char *forms[MAX_ARGUMENTS];
    for (int i = 0; i < count; i++) {
        int form = draw(from, 4);
        call->exact[count + i] = call->exact[i];
        if (form & 1)
            draw_argument(from, call, count + i);
        forms[i] = form & 1 ? keep_format("iif(column1, ?%d, ?%d)", i + 1, count + i + 1)
                            : keep_format("?%d", i + 1);
        if (form & 2 && is_pinnable(call->called, call->exact, i) &&
            is_pinnable(call->called, call->exact + count, i))
            forms[i] = keep_format("(SELECT ragged_pin(%s))", forms[i]);
    }

    const function *pair[] = {call->called, draw_partner(from, call->called)};
    const char *calls[2];
    value separate[4];
    for (int k = 0; k < 2; k++) {
        int given = k ? pair[k]->required : count, shift = k ? draw(from, count) : 0;
        calls[k] = "";
        for (int i = 0; i < given; i++)
            calls[k] = keep_format("%s%s%s", calls[k], i ? ", " : "", forms[(i + shift) % count]);
        for (int set = 0; set < 2; set++) {
            value arguments[MAX_ARGUMENTS];
            for (int i = 0; i < given; i++)
                arguments[i] = call->exact[set * count + (i + shift) % count];
            outcome alone =
                attempt((query){write_call(pair[k], PLAIN, arguments, given, 1), arguments, given});
            if (alone.code != SQLITE_OK)
                return;
            separate[2 * k + set] = alone.first;
        }
    }
    query shared = {keep_format("SELECT %s(%s), %s(%s) %s", pair[0]->name, calls[0], pair[1]->name,
                                calls[1], rows),
                    call->exact, 2 * count};
    query reference = {keep_format("SELECT iif(column1, ?1, ?2), iif(column1, ?3, ?4) %s", rows),
                       separate, 4};
    outcome together = attempt(shared), referred = run(fuzz_db, reference);
    expect_alike(shared, &together, reference, &referred);
}

void fuzz(const uint8_t *data, size_t size)
{
    source from = {data, size};
    drawn_call call = {draw_function(&from)};
    int choice = draw(&from, 256);
    draw_arguments(&from, &call);

    query exact = query_of(&call, PLAIN, call.exact), loose = query_of(&call, PLAIN, call.loose);
    outcome plain = attempt(exact);
    if (call.called->gives_tensor)
        check_tensor(exact, plain.first);

    sqlite3_limit(fuzz_db, SQLITE_LIMIT_WORKER_THREADS, choice >= 240 ? 2 : 0);
    outcome loosely = run(fuzz_db, loose);
    sqlite3_limit(fuzz_db, SQLITE_LIMIT_WORKER_THREADS, 0);
    expect_alike(exact, &plain, loose, &loosely);

    if (choice % 8 > PLAIN && choice % 8 < INTERFACE_COUNT)
        check_interface(&call, (interface)(choice % 8), &plain);
    else if (choice % 8 && plain.code == SQLITE_OK && call.count && !call.called->aggregate &&
             !call.called->table)
        check_sharing(&from, &call);
}
