/* usage: latency VALUES MILLISECONDS [GLOB]
 * Measures the longest stretch of CPU time in which a call would not hear an interrupt. That bounds
 * the delay for an interrupt at any moment. A call that runs long is really interrupted. */
#include "test/hosts/large.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_CALL 3.0 /* seconds */

static sqlite3 *db;
static double allowed, worst;
static char worst_label[200];
static int calls, interrupted, slow;

static double longest_gap(query statement)
{
    watch.timed = true;
    watch.deadline = LONGEST_CALL;
    interrupted += run(db, statement).code == SQLITE_INTERRUPT;
    watch.timed = false;
    watch.deadline = 0;
    return watch.longest_gap * 1000;
}

/* The system's own pauses count as CPU time too, so a slow call has two more tries. */
static void measure(query statement, const char *label)
{
    /* SQLite would copy a large result to its output, and hears no interrupt while it does. */
    const char *selected = statement.sql + strlen("SELECT ");
    if (*selected != '*')
        statement.sql = keep_format("SELECT 0 IS %s", selected);
    double gap = longest_gap(statement);
    for (int tries = 0; tries < 2 && gap > allowed && gap < 1000; tries++) {
        double again = longest_gap(statement);
        gap = again < gap ? again : gap;
    }
    calls++;
    if (gap > worst) {
        worst = gap;
        (void)snprintf(worst_label, sizeof worst_label, "%s", label);
    }
    if (gap > allowed) {
        printf("FAILED: %6.1f ms in %s\n", gap, label);
        (void)fflush(stdout);
        slow++;
    }
}

int main(int count, char **words)
{
    if (count < 3) {
        (void)fprintf(stderr, "usage: %s VALUES MILLISECONDS [GLOB]\n", words[0]);
        return 2;
    }
    start_host(false);
    db = connect_host();
    read_catalog(db);
    allowed = strtod(words[2], NULL);
    int values = (int)strtol(words[1], NULL, 10);
    const char *pattern = count > 3 ? words[3] : "*";
    for_each_large_call(db, values, pattern, measure);
    for_each_hollow_call(db, values, pattern, measure);
    printf("latency on SQLite %s: %d calls, %d interrupts, %d too slow. Longest: %.1f ms in %s\n",
           sqlite3_libversion(), calls, interrupted, slow, worst, worst_label);
    return sqlite3_close(db) != SQLITE_OK || slow || !calls;
}
