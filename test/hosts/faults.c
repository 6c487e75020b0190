/* usage: faults CASE_TABLE...
 * Fails each allocation and interrupts at each poll: in loading, in every function through every
 * interface, and in the case tables. Then runs every function into the heap and length limits. */
#include "test/hosts/large.h"
#include "test/hosts/sweep.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEDIUM 1100 /* values: past the first few blocks and steps of a checking build */

static sqlite3 *db;
static long queries, heap_refusals, length_refusals;

/* A table connects while its first statement is prepared, which `run` does not count. */
static int load_and_connect(sqlite3 *fresh)
{
    static const char sql[] = "SELECT * FROM ragged_functions, ragged_each(1), ragged_rows(1)";
    sqlite3_stmt *prepared = NULL;
    watch.allocations = 0;
    watch.counting = true;
    int code = load_extension(fresh);
    if (code == SQLITE_OK && sqlite3_prepare_v2(fresh, sql, -1, &prepared, NULL) != SQLITE_OK)
        code = SQLITE_NOMEM; /* SQLite rewords a constructor's failure */
    watch.counting = false;
    sqlite3_finalize(prepared);
    return code;
}

static void sweep_loading(void)
{
    long long heap = watch.heap_bytes;
    for (bool more = true; more; swept_allocations++) {
        sqlite3 *fresh = open_database();
        long turn = ++watch.failing_allocation;
        int code = load_and_connect(fresh);
        more = watch.allocations >= turn;
        watch.failing_allocation = 0;
        bool usable = load_and_connect(fresh) == SQLITE_OK;
        watch.failing_allocation = more ? turn : 0;
        if ((code != SQLITE_OK && code != SQLITE_NOMEM) || !usable ||
            sqlite3_close(fresh) != SQLITE_OK || watch.heap_bytes != heap)
            fail((query){".load"}, "with allocation %ld failing: code %d, %lld bytes leaked", turn,
                 code, watch.heap_bytes - heap);
    }
}

static void refuse_old_host(void)
{
    char *error = NULL;
    if (load_into_old_host(db, &error) != SQLITE_ERROR || !error || !strstr(error, "3.40 or later"))
        fail((query){".load"}, "an old host was not refused");
    sqlite3_free(error);
}

static void sweep_case(query statement)
{
    size_t mark = mark_kept();
    watch.interrupting_poll = 2000; /* a few cases are long */
    sweep(db, statement, 100);
    watch.interrupting_poll = 0;
    release_kept(mark);
    queries++;
}

static void run_into_heap_limit(query statement, const outcome *clean, long long needed)
{
    sqlite3_hard_heap_limit64(sqlite3_memory_used() + needed * 3 / 4);
    outcome limited = run(db, statement);
    sqlite3_hard_heap_limit64(0);
    if (limited.code != SQLITE_NOMEM && !same_outcome(&limited, clean))
        fail(statement, "under a heap limit: code %d %s", limited.code, limited.message);
    heap_refusals += limited.code == SQLITE_NOMEM;
}

static void run_into_length_limit(query statement, int result_size)
{
    for (int i = 0; i < statement.count; i++)
        if (statement.arguments[i].size >= result_size)
            return;
    int usual = sqlite3_limit(db, SQLITE_LIMIT_LENGTH, result_size - 1);
    outcome limited = run(db, statement);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, usual);
    if (limited.code != SQLITE_TOOBIG || !strstr(limited.message, "the limit is"))
        fail(statement, "under a length limit: code %d %s", limited.code, limited.message);
    length_refusals++;
}

static void sweep_medium(query statement, const char *label)
{
    (void)label;
    outcome clean = run(db, statement);
    long long needed = watch.heap_peak - watch.heap_bytes;
    run_into_heap_limit(statement, &clean, needed);
    if (clean.first.size > 1000)
        run_into_length_limit(statement, clean.first.size);
    sweep(db, statement, 3);
    queries++;
}

int main(int count, char **words)
{
    start_host(true);
    sweep_loading();
    db = connect_host();
    refuse_old_host();
    read_catalog(db);
    sweep_case((query){"SELECT *, family, options, returns, parameters FROM ragged_functions "
                       "LIMIT 2"});
    for_each_case(words + 1, count - 1, sweep_case);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 1 << 18);
    for_each_large_call(db, MEDIUM, "*", sweep_medium);
    printf("faults: %ld queries, %ld failed allocations, %ld interrupts, %ld refusals by the heap "
           "limit and %ld by the length limit\n",
           queries, swept_allocations, swept_polls, heap_refusals, length_refusals);
    return sqlite3_close(db) != SQLITE_OK || !swept_polls || !heap_refusals || !length_refusals;
}
