/* What the C checks share: a host program that loads the extension named by RAGGED_EXTENSION, and
 * that can fail any allocation and interrupt at any poll. All its state is per thread. */
#ifndef HOST_H
#define HOST_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define MAX_ARGUMENTS 12
#define MAX_ROWS 2000 /* that `run` reads */

typedef struct value {
    int type; /* SQLITE_INTEGER and so on; 0 binds as NULL */
    int size;
    sqlite3_int64 integer;
    double real;
    const char *bytes;
} value;

typedef struct query {
    const char *sql;
    const value *arguments;
    int count;
} query;

#define QUERY(sql, ...) ((query){sql, (value[]){__VA_ARGS__}, COUNT_OF(((value[]){__VA_ARGS__}))})

typedef struct outcome {
    int code; /* SQLITE_OK if every row came */
    int rows;
    value first;     /* of the first row */
    uint64_t digest; /* of all rows */
    char message[400];
} outcome;

/* `run` counts while its statement steps. A trigger of 0 never fires. */
typedef struct probe {
    long allocations, failing_allocation;
    bool keep_failing;
    bool counting;
    long polls, interrupting_poll;
    bool timed;                      /* measure the two below, in seconds of CPU time */
    double seconds, longest_gap;     /* in all, and between two chances to be interrupted */
    double deadline;                 /* interrupt once `seconds` has passed this */
    long long heap_bytes, heap_peak; /* all that SQLite and the extension hold */
} probe;

extern _Thread_local probe watch;

/* SQLite's memory statistics enforce the heap limit, but their mutex would hide races. */
void start_host(bool statistics);
sqlite3 *open_database(void);
int load_extension(sqlite3 *db);

/* The same, in a host that claims to be SQLite 3.39. */
int load_into_old_host(sqlite3 *db, char **error);

/* Opens a database in memory, with the extension. */
sqlite3 *connect_host(void);

outcome run(sqlite3 *db, query statement);

/* The first value of a query that must succeed. */
value evaluate(sqlite3 *db, query statement);

bool same_value(value a, value b);
bool same_outcome(const outcome *a, const outcome *b);

/* Prints the complaint, and a form of the query that the sqlite3 shell can run. */
void complain(query statement, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define fail(...) (complain(__VA_ARGS__), abort())

/* Memory of exactly this size, which lasts until `release_kept` is given an earlier mark. */
void *keep(size_t bytes);
char *keep_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
value keep_bytes(int type, const void *bytes, size_t size);
size_t mark_kept(void);
void release_kept(size_t mark);

value integer_value(sqlite3_int64 integer);
value text_value(const char *text);

#endif
