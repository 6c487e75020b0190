/* A program with the extension linked in. After `make amalgamation`:
 *
 *     cc -O2 -DSQLITE_CORE -Ibuild examples/static.c build/ragged.c -o static -lsqlite3 -lm
 */
#include <stdio.h>

#include "ragged.h"

/* Two baskets arrive as C arrays, and leave as one padded array for a model. */
static int print_padded(sqlite3 *db)
{
    static const int items[] = {4, 7, 1, 9}, lengths[] = {3, 1};
    sqlite3_stmt *query;
    if (sqlite3_prepare_v2(db,
                           "SELECT ragged_to_bytes(ragged_to_tensor(ragged_from_row_lengths("
                           "ragged_from_bytes(?, 'int32'), ragged_from_bytes(?, 'int32')"
                           ")), 'uint8')",
                           -1, &query, NULL) != SQLITE_OK)
        return sqlite3_errcode(db);
    sqlite3_bind_blob(query, 1, items, sizeof items, SQLITE_STATIC);
    sqlite3_bind_blob(query, 2, lengths, sizeof lengths, SQLITE_STATIC);
    if (sqlite3_step(query) == SQLITE_ROW) {
        const unsigned char *padded = sqlite3_column_blob(query, 0);
        int count = sqlite3_column_bytes(query, 0);
        for (int i = 0; i < count; i++)
            printf("%d%c", padded[i], i + 1 < count ? ' ' : '\n');
    }
    return sqlite3_finalize(query);
}

int main(void)
{
    /* From here on, every new connection has the functions. */
    sqlite3_auto_extension((void (*)(void))sqlite3_ragged_init);

    sqlite3 *db;
    int failed = sqlite3_open(":memory:", &db) != SQLITE_OK || print_padded(db) != SQLITE_OK;
    if (failed)
        (void)fprintf(stderr, "%s\n", sqlite3_errmsg(db));
    sqlite3_close(db);
    return failed;
}
