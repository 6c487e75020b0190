/* The public face of sqlite-ragged, for programs that link it statically. */
#ifndef RAGGED_H
#define RAGGED_H

#include <sqlite3.h>

#define RAGGED_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

/* Adds the functions to one connection. Pass it to sqlite3_auto_extension for all of them. */
int sqlite3_ragged_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

#ifdef __cplusplus
}
#endif

#endif
