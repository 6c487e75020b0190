/* The entry points: registers every function with a connection. */
#include "ext/connection.h"

SQLITE_EXTENSION_INIT1

#include "ext/ragged.h"

#define OLDEST_HOST 3040000

#if defined(SQLITE_CORE)
#define RAGGED_EXPORT
#elif defined(_WIN32)
#define RAGGED_EXPORT __declspec(dllexport)
#else
#define RAGGED_EXPORT __attribute__((visibility("default")))
#endif

static int register_as(int (*adapter)(sql_entry *), sql_entry *entry)
{
    entry->connection->references++;
    return adapter(entry);
}

static int register_entry(sql_entry *entry)
{
    const sql_function *function = entry->function;
    if (function->aggregate)
        return register_as(sql_register_aggregate, entry);
    int code = sql_is_table(function) ? SQLITE_OK : register_as(sql_register_scalar, entry);
    if (code == SQLITE_OK && sql_works_in_from(function))
        code = register_as(sql_register_table, entry);
    return code;
}

static int register_all(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
#ifdef SQLITE_CORE
    (void)api;
#else
    /* Other connections may be reading it on other threads. */
    if (sqlite3_api != api)
        sqlite3_api = api;
#endif
    if (sqlite3_libversion_number() < OLDEST_HOST) {
        if (error)
            *error = sqlite3_mprintf("sqlite-ragged needs SQLite 3.40 or later, and this is %s",
                                     sqlite3_libversion());
        return SQLITE_ERROR;
    }

    sql_connection *connection = sql_open_connection(db);
    if (!connection)
        return SQLITE_NOMEM;
    int code = register_as(sql_register_catalog, connection->entries);
    for (int i = 0; code == SQLITE_OK && i < connection->entry_count; i++)
        code = register_entry(&connection->entries[i]);
    sql_release_entry(connection->entries);
    return code;
}

RAGGED_EXPORT int sqlite3_ragged_init(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
    return register_all(db, error, api);
}

#ifndef SQLITE_CORE
/* SQLite tries this name first, so the file loads whatever it has been renamed to. It calls no
 * exported name, which would be that of the first copy that the process has loaded. */
RAGGED_EXPORT int sqlite3_extension_init(sqlite3 *db, char **error,
                                         const sqlite3_api_routines *api);

int sqlite3_extension_init(sqlite3 *db, char **error, const sqlite3_api_routines *api)
{
    return register_all(db, error, api);
}
#endif
