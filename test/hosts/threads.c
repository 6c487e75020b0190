/* usage: threads CASE_TABLE...
 * Runs the cases on eight connections at once, and every function with PRAGMA threads. */
#include "test/hosts/large.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CONNECTIONS 8
#define VALUES 1100 /* enough to be split over threads in a checking build */

static sqlite3 *db;
static int case_count, call_count;
static struct {
    query statement;
    outcome alone;
} cases[20000];

static void note_case(query statement)
{
    if (case_count == COUNT_OF(cases))
        abort();
    cases[case_count].statement = statement;
    cases[case_count].alone = run(db, statement);
    case_count += watch.polls < 2; /* the long ones would add only time */
}

static void *run_cases(void *unused)
{
    sqlite3 *own = connect_host();
    for (int i = 0; i < case_count; i++) {
        outcome together = run(own, cases[i].statement);
        if (!same_outcome(&together, &cases[i].alone))
            fail(cases[i].statement, "beside other connections: %s", together.message);
        release_kept(0);
    }
    sqlite3_close(own);
    return unused;
}

static void compare_with_helpers(query statement, const char *label)
{
    outcome alone = run(db, statement);
    evaluate(db, (query){"PRAGMA threads = 3"});
    outcome helped = run(db, statement);
    watch.interrupting_poll = 1;
    outcome stopped = run(db, statement);
    watch.interrupting_poll = 0;
    evaluate(db, (query){"PRAGMA threads = 0"});
    if (!same_outcome(&helped, &alone) ||
        (stopped.code != SQLITE_INTERRUPT && !same_outcome(&stopped, &alone)))
        fail(statement, "%s differs with helper threads: %s", label, helped.message);
    call_count++;
}

int main(int count, char **words)
{
    start_host(false);
    db = connect_host();
    read_catalog(db);
    for_each_case(words + 1, count - 1, note_case);
    pthread_t threads[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++)
        if (pthread_create(&threads[i], NULL, run_cases, NULL))
            abort();
    for (int i = 0; i < CONNECTIONS; i++)
        pthread_join(threads[i], NULL);

    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, 1 << 18);
    for_each_large_call(db, VALUES, "*", compare_with_helpers);
    printf("threads: %d queries on each of %d connections, %d calls with helper threads\n",
           case_count, CONNECTIONS, call_count);
    return sqlite3_close(db) != SQLITE_OK || !call_count;
}
