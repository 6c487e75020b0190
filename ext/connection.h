/* What the extension keeps for one connection. Connections share nothing. */
#ifndef SQL_CONNECTION_H
#define SQL_CONNECTION_H

#include "ext/function.h"

#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3

#define SQL_CACHED_OPTIONS 16

/* A function as one connection has it: the user data of every callback. */
typedef struct sql_entry {
    struct sql_connection *connection;
    const sql_function *function;
    const sql_family *family;
    int declared, required; /* parameters */
    int repeat_from;        /* the first repeated parameter, or `declared` */
    bool options_last;
    sql_options *defaults; /* in the connection's block; NULL until first used */
    int options_slot;      /* where its options were last found */
    unsigned unheld_reads; /* paces the attempts to hold small arguments */
} sql_entry;

typedef struct sql_cached_options {
    const sql_function *function;
    rt_int size;
    char text[96];
    sql_options options;
} sql_cached_options;

typedef struct sql_connection {
    rt_host host; /* first, so that its callbacks can find the rest */
    sqlite3 *db;
    int references; /* one for each function and table that SQLite has */
    struct sql_held *pins;
    int next_options;
    sql_cached_options options[SQL_CACHED_OPTIONS];
    sql_options *spare_defaults; /* room for each function that has options */
    int entry_count;
    sql_entry entries[];
} sql_connection;

extern const rt_allocator sql_allocator;

/* Gives NULL when out of memory, and otherwise one reference. */
sql_connection *sql_open_connection(sqlite3 *db);

/* Drops a reference to the connection of a sql_entry. */
void sql_release_entry(void *entry);

/* Parses options unless this function has lately had the same text. `room` takes long ones. */
rt_status sql_find_options(rt_context *context, sql_entry *entry, rt_string text, sql_options *room,
                           const sql_options **options);

rt_status sql_parse_defaults(rt_context *context, sql_entry *entry);

static inline rt_status sql_find_defaults(rt_context *context, sql_entry *entry,
                                          const sql_options **options)
{
    rt_status status = entry->defaults ? RT_OK : sql_parse_defaults(context, entry);
    *options = entry->defaults;
    return status;
}

/* The adapters. Each gives a SQLite result code, and takes over one reference. */
int sql_register_scalar(sql_entry *entry);
int sql_register_aggregate(sql_entry *entry);
int sql_register_table(sql_entry *entry);
int sql_register_catalog(sql_entry *any_entry);

#define SQL_FUNCTION_FLAGS (SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS)

/* Writes `name(a, b [, options])`. */
void sql_write_signature(const sql_entry *entry, char *to, int size);

#endif
