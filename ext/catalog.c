/* The table ragged_functions: the descriptors, as rows. Its hidden columns say enough about each
 * function for the reference, the benchmarks and the fuzzers to find it without being told. */
#include "ext/connection.h"

enum {
    CATALOG_NAME,
    CATALOG_KIND,
    CATALOG_SIGNATURE,
    CATALOG_SUMMARY,
    CATALOG_EXAMPLE,
    CATALOG_FAMILY,
    CATALOG_OPTIONS,
    CATALOG_RETURNS,
    CATALOG_PARAMETERS
};

typedef struct catalog_table {
    sqlite3_vtab base;
    const sql_connection *connection;
} catalog_table;

typedef struct catalog_cursor {
    sqlite3_vtab_cursor base;
    int position;
} catalog_cursor;

void sql_write_signature(const sql_entry *entry, char *to, int size)
{
    const sql_parameter *parameters = entry->function->parameters;
    sqlite3_snprintf(size, to, "%s(", entry->function->name);
    int open = 0;
    for (int i = 0; i < entry->declared; i++) {
        int used = (int)strlen(to);
        bool optional = parameters[i].flags & SQL_OPTIONAL;
        bool repeats = i == entry->declared - 1 && entry->repeat_from <= i;
        open += optional;
        sqlite3_snprintf(size - used, to + used, "%s%s%s",
                         optional ? (i ? " [, " : "[") : (i ? ", " : ""), parameters[i].name,
                         repeats ? ", ..." : "");
    }
    int used = (int)strlen(to);
    sqlite3_snprintf(size - used, to + used, "%.*s%s)", open, "]]]]]",
                     entry->options_last ? " [, options]" : "");
}

/* As JSON: [{"name":"x","kind":"tensor","sparse":true}, ...]. */
static void return_parameters(sqlite3_context *to, const sql_entry *entry)
{
    static const char *const kinds[] = {"tensor", "value", "feature", "word",
                                        "bytes",  "any",   "options"};
    static const char *const flags[] = {"sparse",   "optional",  "repeated",
                                        "nullable", "skip_null", "indexed"};
    sqlite3_str *json = sqlite3_str_new(NULL);
    sqlite3_str_appendall(json, "[");
    for (int i = 0; i < entry->declared; i++) {
        const sql_parameter *parameter = &entry->function->parameters[i];
        sqlite3_str_appendf(json, "%s{\"name\":\"%s\",\"kind\":\"%s\"", i ? "," : "",
                            parameter->name, kinds[parameter->flags & SQL_KIND]);
        for (int flag = 0; flag < RT_COUNT_OF(flags); flag++)
            if (parameter->flags & (unsigned)SQL_SPARSE << flag)
                sqlite3_str_appendf(json, ",\"%s\":true", flags[flag]);
        sqlite3_str_appendall(json, "}");
    }
    sqlite3_str_appendall(json, "]");
    char *text = sqlite3_str_finish(json);
    if (text)
        sqlite3_result_text(to, text, -1, sqlite3_free);
    else
        sqlite3_result_error_nomem(to);
}

static const char *describe_result(const sql_function *function)
{
    switch (function->returns) {
    case SQL_RETURNS_SCALAR:
        return "scalar";
    case SQL_RETURNS_JSON:
        return "json";
    case SQL_RETURNS_BYTES:
        return "blob";
    default:
        return sql_is_table(function) ? "rows" : "tensor";
    }
}

static int read_catalog(sqlite3_vtab_cursor *cursor, sqlite3_context *to, int column)
{
    const sql_connection *connection = ((catalog_table *)cursor->pVtab)->connection;
    const sql_entry *entry = &connection->entries[((catalog_cursor *)cursor)->position];
    const sql_function *function = entry->function;
    char signature[128];
    if (column == CATALOG_SIGNATURE)
        sql_write_signature(entry, signature, sizeof signature);
    const char *texts[] = {
        [CATALOG_NAME] = function->name,
        [CATALOG_KIND] = function->aggregate      ? "aggregate"
                         : sql_is_table(function) ? "table"
                                                  : "scalar",
        [CATALOG_SIGNATURE] = signature,
        [CATALOG_SUMMARY] = function->summary,
        [CATALOG_EXAMPLE] = function->example,
        [CATALOG_FAMILY] = entry->family->title,
        [CATALOG_OPTIONS] = function->options,
        [CATALOG_RETURNS] = describe_result(function),
    };
    if (column == CATALOG_PARAMETERS)
        return_parameters(to, entry);
    else
        sqlite3_result_text(to, texts[column], -1, SQLITE_TRANSIENT);
    return SQLITE_OK;
}

static int connect_catalog(sqlite3 *db, void *entry, int count, const char *const *words,
                           sqlite3_vtab **connected, char **error)
{
    (void)count, (void)words, (void)error;
    int code =
        sqlite3_declare_vtab(db, "CREATE TABLE x(name TEXT, kind TEXT, signature TEXT, "
                                 "summary TEXT, example TEXT, family HIDDEN, options HIDDEN, "
                                 "returns HIDDEN, parameters HIDDEN)");
    if (code != SQLITE_OK)
        return code;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    catalog_table *table = sqlite3_malloc(sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    *table = (catalog_table){.connection = ((sql_entry *)entry)->connection};
    *connected = &table->base;
    return SQLITE_OK;
}

static int disconnect_catalog(sqlite3_vtab *table)
{
    sqlite3_free(table);
    return SQLITE_OK;
}

static int plan_catalog(sqlite3_vtab *table, sqlite3_index_info *info)
{
    info->estimatedRows = ((catalog_table *)table)->connection->entry_count;
    info->estimatedCost = (double)info->estimatedRows;
    return SQLITE_OK;
}

static int open_catalog(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    (void)table;
    *opened = sqlite3_malloc(sizeof(catalog_cursor));
    return *opened ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_catalog(sqlite3_vtab_cursor *cursor)
{
    sqlite3_free(cursor);
    return SQLITE_OK;
}

static int rewind_catalog(sqlite3_vtab_cursor *cursor, int plan, const char *unused, int count,
                          sqlite3_value **raw)
{
    (void)plan, (void)unused, (void)count, (void)raw;
    ((catalog_cursor *)cursor)->position = 0;
    return SQLITE_OK;
}

static int advance_catalog(sqlite3_vtab_cursor *cursor)
{
    ((catalog_cursor *)cursor)->position++;
    return SQLITE_OK;
}

static int catalog_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((catalog_cursor *)cursor)->position >=
           ((catalog_table *)cursor->pVtab)->connection->entry_count;
}

static int catalog_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = ((catalog_cursor *)cursor)->position;
    return SQLITE_OK;
}

int sql_register_catalog(sql_entry *any_entry)
{
    static const sqlite3_module module = {.xConnect = connect_catalog,
                                          .xBestIndex = plan_catalog,
                                          .xDisconnect = disconnect_catalog,
                                          .xOpen = open_catalog,
                                          .xClose = close_catalog,
                                          .xFilter = rewind_catalog,
                                          .xNext = advance_catalog,
                                          .xEof = catalog_at_end,
                                          .xColumn = read_catalog,
                                          .xRowid = catalog_rowid};
    return sqlite3_create_module_v2(any_entry->connection->db, "ragged_functions", &module,
                                    any_entry, sql_release_entry);
}
