#include "test/hosts/large.h"

#include <string.h>

#define TINY 12
#define FEW_EXTRAS 2 /* calls with the rarer companions, where the usual ones are accepted too */

typedef struct recipe {
    const char *name, *sql;
} recipe;

/* ?1 holds random int32 values below their count, and ?2 lengths from 0 to 2 that add up to it. */
#define INTS "ragged_from_bytes(?1, 'int32')"
#define FLOATS "ragged_div(" INTS ", 7)"
#define STRINGS "ragged(" INTS ", 'text')"
#define IN_TINY_LISTS(x) "ragged_from_row_lengths(" x ", ragged_from_bytes(?2, 'int8'))"
#define IN_PAIRS "ragged_from_bytes(?1, 'int32', '[-1,2]')"

static const recipe full_subjects[] = {
    {"one list of ints", INTS},
    {"one list of floats", FLOATS},
    {"one list of strings", STRINGS},
    {"one list of bytes", "ragged_hash(" INTS ", 100)"},
    {"tiny lists of ints", IN_TINY_LISTS(INTS)},
    {"tiny lists of floats", IN_TINY_LISTS("ragged(" FLOATS ", 'float32')")},
    {"tiny lists of strings", IN_TINY_LISTS(STRINGS)},
    {"one list of tiny lists", "ragged_array(" IN_TINY_LISTS(INTS) ")"},
    {"a huge list and a tiny one", "ragged_array(" INTS ", ragged('[1]'))"},
    {"pairs of floats", "ragged_div(" IN_PAIRS ", 1)"},
    {"one string", "ragged_join(" STRINGS ", ' ')"},
    {NULL}};

/* ?3 is a size. */
static const recipe hollow_subjects[] = {
    {"[n, 0]", "ragged_from_bytes(x'', 'int8', ragged_array(?3, 0))"},
    {"[2, n / 2, 0]", "ragged_from_bytes(x'', 'float32', ragged_array(2, ?3 / 2, 0))"},
    {"[n, 0] strings", "ragged(ragged_from_bytes(x'', 'int8', ragged_array(?3, 0)), 'text')"},
    {"[0, n, n]", "ragged_from_bytes(x'', 'int8', ragged_array(0, ?3, ?3))"},
    {"sparse [n, n]", "ragged_sparse(ragged_array(ragged_array(?3 - 1, 0)), '[1]', "
                      "ragged_array(?3, ?3))"},
    {"the list [n]", "ragged_array(?3)"},
    {"the number n", "?3"},
    {NULL}};

/* What may stand beside a subject ?1, or in its place. */
enum { SUBJECT, SPARSE, ZEROS, JSON, FIRST_BYTES, SMALL = FIRST_BYTES + 5, EXTRA = SMALL + 3 };
static const recipe companions[] = {{"x", "?1"},
                                    {"sparse", "ragged_to_sparse(?1)"},
                                    {"zeros", "ragged_compare(?1, '<', ?1)"},
                                    {"json", "ragged_json(?1)"},
                                    {"variant", "ragged_to_variant(?1)"},
                                    {"npy", "ragged_to_npy(?1)"},
                                    {"example", "ragged_to_example('a', ?1)"},
                                    {"tfrecord", "ragged_to_tfrecord(?1)"},
                                    {"batched variant", "ragged_to_variant(?1, 'batched=true')"},
                                    {"as in the example", NULL},
                                    {"one value", "ragged_at(ragged_values(?1), 0)"},
                                    {"2", "2"},
                                    {"values", "ragged_values(?1)"},
                                    {"lengths", "ragged_row_lengths(?1)"},
                                    {"splits", "ragged_row_splits(?1)"},
                                    {"row ids", "ragged_value_rowids(?1)"},
                                    {"indices", "ragged_indices(ragged_to_sparse(?1))"},
                                    {"shape", "ragged_shape(?1)"}};
enum { COMPANIONS = COUNT_OF(companions) };

typedef struct search {
    sqlite3 *db;
    large_visitor *visit;
    const char *subject;
    value tiny[COMPANIONS], large[COMPANIONS]; /* of type 0 where there is none */

    const function *called;
    int count, chosen[MAX_PARAMETERS];
    const char *option;
    bool used[MAX_PARAMETERS][COMPANIONS];
    int allowed; /* how many of the companions */
    int wanted, found;
} search;

static bool suits(const search *state, int position, int companion)
{
    const parameter *wanted = parameter_at(state->called, position);
    if (companion == SMALL)
        return wanted->example.type != 0;
    if (!state->tiny[companion].type || !state->large[companion].type)
        return false;
    if (companion >= FIRST_BYTES && companion < SMALL)
        return wanted->kind == BYTES;
    if (companion == JSON)
        return wanted->kind == ANY && position == 0;
    if (companion == SPARSE)
        return wanted->sparse;
    if (companion == ZEROS && position == 0)
        return false;
    return wanted->kind != WORD && wanted->kind != OPTIONS && wanted->kind != BYTES;
}

/* An aggregate gets the same arguments in two rows, straight from the parameters. */
static query chosen_query(const search *state, const value *from)
{
    int count = state->count;
    value *arguments = keep(sizeof *arguments * (size_t)(count + 1));
    for (int i = 0; i < count; i++)
        arguments[i] = state->chosen[i] == SMALL ? parameter_at(state->called, i)->example
                                                 : from[state->chosen[i]];
    if (state->option)
        arguments[count++] = text_value(state->option);
    function as_scalar = *state->called;
    as_scalar.aggregate = false;
    return (query){keep_format("%s%s", write_call(&as_scalar, PLAIN, arguments, count, 1),
                               state->called->aggregate ? " FROM (VALUES (1), (2))" : ""),
                   arguments, count};
}

/* A call is worth making if it has a large argument, and an argument that is new in its place. */
static void try_chosen(search *state)
{
    bool large = false, fresh = state->option != NULL;
    for (int i = 0; i < state->count; i++) {
        large |= state->chosen[i] < SMALL || state->chosen[i] >= EXTRA;
        fresh |= !state->used[i][state->chosen[i]];
    }
    size_t mark = mark_kept();
    if (large && fresh && run(state->db, chosen_query(state, state->tiny)).code == SQLITE_OK) {
        const char *label = "";
        for (int i = 0; i < state->count; i++) {
            state->used[i][state->chosen[i]] = true;
            label = keep_format("%s%s%s", label, i ? ", " : "", companions[state->chosen[i]].name);
        }
        state->found++;
        state->visit(chosen_query(state, state->large),
                     keep_format("%s(%s%s%s) for %s", state->called->name, label,
                                 state->option ? ", " : "", state->option ? state->option : "",
                                 state->subject));
    }
    release_kept(mark);
}

static void choose_from(search *state, int position)
{
    if (position == state->count) {
        try_chosen(state);
        return;
    }
    for (int i = 0; i < state->allowed && state->found < state->wanted; i++) {
        state->chosen[position] = i;
        if (suits(state, position, i))
            choose_from(state, position + 1);
    }
}

static int find_calls(search *state, const char *option, int allowed, int wanted)
{
    const function *called = state->called;
    int most = called->declared + (called->repeat_from < called->required);
    state->option = option;
    state->allowed = allowed;
    state->wanted = wanted;
    state->found = 0;
    for (state->count = called->required; state->count <= most; state->count++)
        choose_from(state, 0);
    return state->found;
}

static void search_function(search *state)
{
    const function *called = state->called;
    memset(state->used, 0, sizeof state->used);
    int usual = find_calls(state, NULL, EXTRA, 1000);
    if (called->declared > 1)
        find_calls(state, NULL, COMPANIONS, usual ? FEW_EXTRAS : 2 * FEW_EXTRAS);
    for (int i = 0; usual && called->options_last && i < called->option_count; i++) {
        const char *name = called->options[i];
        find_calls(state, keep_format("%s=%d", name, strcmp(name, "axis") != 0), EXTRA, 1);
        for (const char *const *option = keyword_options; *option; option++)
            if (strncmp(*option, name, strlen(name)) == 0)
                find_calls(state, *option, EXTRA, 1);
    }
}

/* An aggregate's other large input is a table with very many rows. */
static void aggregate_many_rows(const search *state)
{
    const function *called = state->called;
    value arguments[MAX_PARAMETERS] = {state->large[SUBJECT]};
    const char *list = called->parameters[0].kind == BYTES    ? "CAST(value AS BLOB)"
                       : called->parameters[0].kind == TENSOR ? "ragged_array(value)"
                                                              : "value";
    for (int i = 1; i < called->declared; i++) {
        arguments[i] = called->parameters[i].example;
        if (called->parameters[i].kind == ANY)
            list = keep_format("%s, %s", list, i < called->required ? "0" : "value");
        else if (i < called->required)
            list = keep_format("%s, ?%d", list, i + 1);
    }
    state->visit((query){keep_format("SELECT %s(%s) FROM ragged_each(?1)", called->name, list),
                         arguments, called->declared},
                 keep_format("%s over a row for each of %s", called->name, state->subject));
}

static void make_companions(sqlite3 *db, const char *subject, int size, bool hollow, value *made)
{
    size_t count = hollow ? 0 : (size_t)size, lists = 0;
    int32_t *ints = keep(4 * count);
    char *lengths = keep(2 * count + 64);
    uint64_t random = 1;
    for (size_t i = 0, covered = 0; i < count || covered < count; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        if (i < count)
            ints[i] = (int32_t)((random >> 33) % count);
        if (covered < count)
            covered +=
                (size_t)(lengths[lists++] = (char)((random >> 60) % 3 % (count - covered + 1)));
    }
    value x = evaluate(db, QUERY(keep_format("SELECT %s", subject),
                                 {SQLITE_BLOB, .bytes = (char *)ints, .size = 4 * (int)count},
                                 {SQLITE_BLOB, .bytes = lengths, .size = (int)lists},
                                 integer_value(size)));
    for (int i = 0; i < COMPANIONS; i++)
        if (i != SMALL)
            made[i] = run(db, QUERY(keep_format("SELECT %s", companions[i].sql), x)).first;
}

static void for_each_subject(sqlite3 *db, const recipe *subjects, int size, const char *pattern,
                             large_visitor *visit)
{
    bool hollow = subjects == hollow_subjects;
    for (const recipe *subject = subjects; subject->name; subject++) {
        size_t mark = mark_kept();
        search state = {db, visit, subject->name};
        make_companions(db, subject->sql, hollow ? 2 : TINY, hollow, state.tiny);
        make_companions(db, subject->sql, size, hollow, state.large);
        for (int i = 0; i < function_count; i++) {
            state.called = &functions[i];
            if (sqlite3_strglob(pattern, state.called->name) != 0)
                continue;
            search_function(&state);
            if (state.called->aggregate && !hollow && subject < subjects + 3)
                aggregate_many_rows(&state);
        }
        release_kept(mark);
    }
}

void for_each_large_call(sqlite3 *db, int size, const char *pattern, large_visitor *visit)
{
    for_each_subject(db, full_subjects, size, pattern, visit);
}

void for_each_hollow_call(sqlite3 *db, int size, const char *pattern, large_visitor *visit)
{
    for_each_subject(db, hollow_subjects, size, pattern, visit);
}
