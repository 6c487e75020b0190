/* The rows of ragged_functions, from which the checks learn what there is to call, and how. */
#ifndef CATALOG_H
#define CATALOG_H

#include "test/hosts/host.h"

#define MAX_PARAMETERS 8

typedef enum { TENSOR, VALUE, FEATURE, WORD, BYTES, ANY, OPTIONS } parameter_kind;

typedef struct parameter {
    parameter_kind kind;
    bool sparse;
    value example; /* what the function's example passes; of type 0 if nothing */
} parameter;

typedef struct function {
    const char *name, *summary, *example;
    bool aggregate, table;
    bool gives_tensor, gives_blob;
    bool options_last, keeps_index;
    int declared, required;
    int repeat_from; /* or `declared` */
    int option_count;
    parameter parameters[MAX_PARAMETERS];
    const char *options[MAX_PARAMETERS]; /* their names */
} function;

extern function functions[];
extern int function_count;

void read_catalog(sqlite3 *db);
const parameter *parameter_at(const function *called, int position);

/* Every keyword of any option, as `name=keyword`, and then NULL. */
extern const char *const keyword_options[];

/* Calls `visit` with each function's example, and the example's call through every interface; then
 * with each query of these case tables. */
void for_each_case(char **tables, int count, void (*visit)(query statement));

/* The ways in which a query reaches a function. */
typedef enum {
    PLAIN,     /* one call, one group or one scan, with bound arguments */
    EVERY_ROW, /* arguments that SQLite keeps between calls, or a growing window */
    PINNED,    /* large arguments through ragged_pin */
    LISTED,    /* in FROM, or a sliding window */
    JOINED,    /* in FROM once for each row of a table, or in groups */
    INTERFACE_COUNT
} interface;

/* Whether ragged_pin would give the argument back as it is. */
bool is_pinnable(const function *called, const value *arguments, int position);

/* The text of a query that passes the parameters ?1 to ?count, or NULL where there is no such way.
 * An aggregate sees `rows` table rows, each with the next `count` parameters. */
const char *write_call(const function *called, interface way, const value *arguments, int count,
                       int rows);

#endif
