/* usage: limits [GLOB]
 * Under a cap on memory and CPU time, a call past a limit is refused with its size, and a tiny blob
 * with a huge shape costs no more than its result. A tensor just under SQLite's limit works. */
#include "test/hosts/large.h"

#include <stdio.h>
#include <string.h>

#define MOST_BYTES (1LL << 30)
#define MOST_SECONDS 2.0

static sqlite3 *db;
static int calls, refusals, failures;

static outcome run_capped(query statement)
{
    watch.timed = true;
    watch.deadline = MOST_SECONDS;
    outcome result = run(db, statement);
    watch.timed = false;
    watch.deadline = 0;
    calls++;
    refusals += result.code == SQLITE_TOOBIG;
    return result;
}

static void report(const char *label, const outcome *result)
{
    printf("FAILED: %s: %.2f s, %lld MB, code %d %s\n", label, watch.seconds, watch.heap_peak >> 20,
           result->code, result->message);
    (void)fflush(stdout);
    failures++;
}

static void check_hollow(query statement, const char *label)
{
    outcome result = run_capped(statement);
    bool explained = result.code == SQLITE_OK || strncmp(result.message, "ragged", 6) == 0;
    if (!explained || watch.seconds > MOST_SECONDS)
        report(label, &result);
}

static void check_refusals(void)
{
    static const char *const too_large[] = {
        "ragged_cross(?1, ?1, ?1, ?1)",
        "ragged_cross_hashed(100, ?1, ?1, ?1, ?1)",
        "ragged_cross(?1, ragged_range(20000))",
        "ragged_to_tensor('[[1]]', '[100000, 100000]')",
        "ragged_to_tensor('[[[1]]]', '[4e9, 4e9, 4e9]')",
        "ragged_to_tensor(ragged_bincount(4e9))",
        "ragged_to_mask('[[1]]', 2e9)",
        "ragged_range(4e9)",
        "ragged_range(?1)",
        "ragged_combinations(?1, 3)",
        "ragged_ngrams(ragged(?1, 'text'), 1, 50000)",
        "ragged_gather(ragged_array(?1), ragged_mul(?1, 0))",
        "ragged_join(ragged(?1, 'text'), printf('%100000s', ''))",
        "ragged(printf('%.*c', 1e6, '['))"};
    value list = evaluate(db, (query){"SELECT ragged_range(100000)"});
    for (int i = 0; i < COUNT_OF(too_large); i++) {
        outcome result = run_capped(QUERY(keep_format("SELECT %s", too_large[i]), list));
        if (strncmp(result.message, "ragged", 6) != 0 || watch.heap_peak > MOST_BYTES / 50)
            report(too_large[i], &result);
    }
}

static void check_largest_tensor(void)
{
    static const char sql[] =
        "SELECT ragged_valid(x) AND length(x) > 9e8 AND ragged_size(x) = 9e8 "
        "AND ragged_sum(x, 'axis=all') = 9e8 + 3 AND ragged_at(x, 1, 0) = 3 FROM big";
    sqlite3_hard_heap_limit64(0);
    evaluate(db,
             (query){"CREATE TABLE big AS "
                     "SELECT ragged_to_tensor(ragged('[[1,2],[3]]'), '[9000, 100000]', 1) AS x"});
    outcome result = run(db, (query){sql});
    if (result.first.integer != 1)
        report("a tensor of 900 MB", &result);
}

int main(int count, char **words)
{
    start_host(true);
    db = connect_host();
    read_catalog(db);
    sqlite3_hard_heap_limit64(MOST_BYTES);
    check_refusals();
    for_each_hollow_call(db, INT32_MAX, count > 1 ? words[1] : "*", check_hollow);
    if (count == 1)
        check_largest_tensor();
    printf("limits: %d calls, %d refused as too large, %d failed\n", calls, refusals, failures);
    return sqlite3_close(db) != SQLITE_OK || failures;
}
