#include "test/hosts/sweep.h"

#include <stdlib.h>
#include <string.h>

long swept_allocations, swept_polls;

/* The connection keeps its last error message, so make that the same before measuring. */
static long long settled_heap(sqlite3 *db)
{
    run(db, (query){"!"});
    return watch.heap_bytes;
}

/* SQLite can do without some allocations, its copy of an error message among them. And a query
 * may end before it sees an interrupt. */
static void expect_fault(sqlite3 *db, query statement, const outcome *clean, int code)
{
    size_t mark = mark_kept();
    outcome hit = run(db, statement);
    bool stopped = hit.code == code && (!hit.rows || same_value(hit.first, clean->first));
    bool lost_message = hit.code == clean->code && !strcmp(hit.message, sqlite3_errstr(hit.code));
    if (!stopped && !lost_message && !same_outcome(&hit, clean))
        fail(statement, "with allocation %ld failing and poll %ld interrupted: code %d, %d rows %s",
             watch.failing_allocation, watch.interrupting_poll, hit.code, hit.rows, hit.message);
    release_kept(mark);
}

static long next_turn(long turn, long dense)
{
    return turn + (turn < dense ? 1 : 1 + turn / 4);
}

void sweep(sqlite3 *db, query statement, long dense)
{
    outcome clean = run(db, statement);
    long allocations = watch.allocations, polls = watch.polls, budget = watch.interrupting_poll;
    long long heap = settled_heap(db);

    for (long turn = 1; turn <= allocations; turn = next_turn(turn, dense)) {
        watch.failing_allocation = turn;
        for (int lasting = 0; lasting < 2; lasting++, swept_allocations++) {
            watch.keep_failing = lasting;
            expect_fault(db, statement, &clean, SQLITE_NOMEM);
        }
    }
    watch.failing_allocation = 0;

    /* The last polls belong to other loops than the first, so come from both ends. */
    for (long turn = 1; 2 * turn <= polls + 1; turn = next_turn(turn, dense)) {
        for (int from_end = 0; from_end < 2; from_end++, swept_polls++) {
            watch.interrupting_poll = from_end ? polls + 1 - turn : turn;
            expect_fault(db, statement, &clean, SQLITE_INTERRUPT);
        }
    }
    watch.interrupting_poll = budget;

    outcome again = run(db, statement);
    if (!same_outcome(&again, &clean))
        fail(statement, "the faults changed the outcome: code %d %s", again.code, again.message);
    if (settled_heap(db) != heap)
        fail(statement, "the faults leaked %lld bytes", watch.heap_bytes - heap);
}
