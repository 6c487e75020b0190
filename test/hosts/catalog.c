#define _POSIX_C_SOURCE 200809L /* NOLINT */

#include "test/hosts/catalog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

function functions[256];
int function_count;

const char *const keyword_options[] = {"axis=all",      "batched=true",    "binary_output=true",
                                       "combiner=sum",  "combiner=sqrtn",  "dtype=bool",
                                       "dtype=float16", "dtype=float32",   "dtype=float64",
                                       "dtype=int8",    "dtype=int16",     "dtype=int32",
                                       "dtype=int64",   "dtype=string",    "dtype=uint8",
                                       "dtype=uint64",  "keep=first",      "keep=last",
                                       "nulls=skip",    "order=desc",      "pad=left",
                                       "pad=right",     "splits=int32",    "stacked=params",
                                       "stacked=both",  "stacked=indices", NULL};

static const char *column_text(sqlite3_stmt *row, int column)
{
    return keep_format("%s", (const char *)sqlite3_column_text(row, column));
}

static void read_parameters(sqlite3 *db, function *described, const char *json)
{
    static const char *const kinds[] = {"tensor", "value", "feature", "word",
                                        "bytes",  "any",   "options"};
    sqlite3_stmt *row;
    sqlite3_prepare_v2(db,
                       "SELECT value ->> 'kind', value ->> 'sparse', value ->> 'optional', "
                       "value ->> 'repeated', value ->> 'indexed' FROM json_each(?1)",
                       -1, &row, NULL);
    sqlite3_bind_text(row, 1, json, -1, SQLITE_STATIC);
    for (int i = 0; sqlite3_step(row) == SQLITE_ROW; described->declared = ++i) {
        parameter *read = &described->parameters[i];
        while (strcmp(kinds[read->kind], column_text(row, 0)) != 0)
            read->kind++;
        read->sparse = sqlite3_column_int(row, 1);
        described->required += described->required == i && !sqlite3_column_int(row, 2);
        described->repeat_from += described->repeat_from == i && !sqlite3_column_int(row, 3);
        described->keeps_index |= sqlite3_column_int(row, 4);
        described->options_last &= read->kind != OPTIONS;
    }
    sqlite3_finalize(row);
}

static void read_options(function *described, const char *declared)
{
    for (; *declared; declared += strspn(declared, ", ")) {
        described->options[described->option_count++] =
            keep_format("%.*s", (int)strcspn(declared, "="), declared);
        declared += strcspn(declared, ",");
    }
    described->options_last = described->option_count > 0;
}

/* The length of the SQL expression that ends at the next bare comma or closing parenthesis. */
static int expression_length(const char *sql)
{
    int length = 0, depth = 0;
    for (bool quoted = false; quoted || depth || !strchr(",)", sql[length]); length++) {
        quoted ^= sql[length] == '\'';
        if (!quoted)
            depth += (sql[length] == '(') - (sql[length] == ')');
    }
    return length;
}

/* Evaluates each argument in the example's call, in the first row of its VALUES if it has any. */
static void read_example(sqlite3 *db, function *described)
{
    const char *call = keep_format("%s(", described->name);
    const char *at = strstr(described->example, call);
    if (!at)
        fail((query){described->example}, "the example does not call %s", described->name);
    const char *rows = strstr(described->example, " FROM (VALUES");
    const char *from = rows ? keep_format("%.*s", expression_length(rows), rows) : "";
    at += strlen(call);
    for (int i = 0; i < described->declared && at[-1] != ')' && *at != ')'; i++) {
        int length = expression_length(at);
        described->parameters[i].example =
            evaluate(db, (query){keep_format("SELECT %.*s%s", length, at, from)});
        at += length + 1;
    }
}

void read_catalog(sqlite3 *db)
{
    sqlite3_stmt *row;
    sqlite3_prepare_v2(db,
                       "SELECT name, summary, example, kind = 'aggregate', kind = 'table', "
                       "returns = 'tensor', returns = 'blob', ifnull(options, ''), parameters "
                       "FROM ragged_functions",
                       -1, &row, NULL);
    while (sqlite3_step(row) == SQLITE_ROW) {
        function *described = &functions[function_count++];
        *described = (function){column_text(row, 0),        column_text(row, 1),
                                column_text(row, 2),        sqlite3_column_int(row, 3),
                                sqlite3_column_int(row, 4), sqlite3_column_int(row, 5),
                                sqlite3_column_int(row, 6)};
        read_options(described, column_text(row, 7));
        read_parameters(db, described, column_text(row, 8));
        read_example(db, described);
    }
    if (sqlite3_finalize(row) != SQLITE_OK || !function_count)
        abort();
}

const parameter *parameter_at(const function *called, int position)
{
    int repeated = called->declared - called->repeat_from;
    if (position >= called->declared && repeated)
        position = called->repeat_from + (position - called->repeat_from) % repeated;
    return &called->parameters[position < called->declared ? position : 0];
}

/* `form` is given each number from `first` on. */
static const char *write_list(const char *form, int first, int count)
{
    const char *list = "";
    for (int i = 0; i < count; i++)
        list = keep_format("%s%s%s%d", list, i ? ", " : "", form, first + i);
    return list;
}

static const char *write_aggregate(const function *called, interface way, int count, int rows)
{
    static const char *const windows[INTERFACE_COUNT] = {
        [EVERY_ROW] = "ROWS UNBOUNDED PRECEDING",
        [PINNED] = "ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING",
        [LISTED] = "ROWS 1 PRECEDING"};
    const char *table = "";
    for (int row = 0; row < rows; row++)
        table = keep_format("%s%s(%s%s%d)", table, row ? ", " : "",
                            write_list("?", 1 + row * count, count), count ? ", " : "", row);
    const char *call = keep_format("%s(%s)", called->name, write_list("column", 1, count));
    if (windows[way])
        return keep_format("SELECT %s OVER (%s) FROM (VALUES %s)", call, windows[way], table);
    if (way == JOINED)
        return keep_format("SELECT %s FROM (VALUES %s) GROUP BY column%d %% 2", call, table,
                           count + 1);
    return keep_format("SELECT %s FROM (VALUES %s)", call, table);
}

bool is_pinnable(const function *called, const value *arguments, int position)
{
    return arguments[position].type == SQLITE_BLOB && arguments[position].size >= 8 &&
           arguments[position].bytes[3] && parameter_at(called, position)->kind <= FEATURE;
}

/* The last argument, or every one, looks to SQLite as if it changed from row to row. */
static const char *write_varying(const function *called, interface way, const value *arguments,
                                 int count)
{
    const char *list = "";
    for (int i = 0; i < count; i++) {
        const char *item = keep_format("?%d", i + 1);
        if (way == PINNED && is_pinnable(called, arguments, i))
            item = keep_format("(SELECT ragged_pin(%s))", item);
        else if (way == PINNED || i == (way == JOINED ? 0 : count - 1))
            item = keep_format("iif(column1, %s, NULL)", item);
        list = keep_format("%s%s%s", list, i ? ", " : "", item);
    }
    return keep_format("%s(%s)", called->name, list);
}

const char *write_call(const function *called, interface way, const value *arguments, int count,
                       int rows)
{
    if (called->aggregate)
        return write_aggregate(called, way, count, rows);
    bool listed = called->table || way >= LISTED;
    if (listed && !called->table && (!called->gives_tensor || !count))
        return NULL;
    if (way == PLAIN || way == LISTED)
        return keep_format(listed ? "SELECT * FROM %s(%s)" : "SELECT %s(%s)", called->name,
                           write_list("?", 1, count));
    return keep_format(listed ? "SELECT listed.* FROM (VALUES (1), (2), (3)), %s AS listed"
                              : "SELECT %s FROM (VALUES (1), (2), (3))",
                       write_varying(called, way, arguments, count));
}

static void visit_interfaces(const function *called, void (*visit)(query statement))
{
    enum { ROWS = 3 };
    int count = 0;
    while (count < called->declared && called->parameters[count].example.type)
        count++;
    int total = count * (called->aggregate ? ROWS : 1);
    value *arguments = keep(sizeof *arguments * (size_t)total);
    for (int i = 0; i < total; i++)
        arguments[i] = called->parameters[i % count].example;
    for (interface way = PLAIN; way < INTERFACE_COUNT; way++) {
        const char *sql = write_call(called, way, arguments, count, ROWS);
        if (sql)
            visit((query){sql, arguments, total});
    }
}

static void visit_table(const char *path, void (*visit)(query statement))
{
    FILE *table = fopen(path, "r");
    if (!table)
        fail((query){path}, "cannot open this file");
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, table) > 0;) {
        const char *sql = strchr(line, '\t');
        if (sql && *line != '#')
            visit((query){keep_format("%.*s", (int)strcspn(sql + 1, "\t"), sql + 1)});
    }
    free(line);
    (void)fclose(table);
}

void for_each_case(char **tables, int count, void (*visit)(query statement))
{
    for (int i = 0; i < function_count; i++) {
        visit((query){functions[i].example});
        visit_interfaces(&functions[i], visit);
    }
    for (int i = 0; i < count; i++)
        visit_table(tables[i], visit);
}
