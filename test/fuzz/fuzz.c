#include "test/fuzz/fuzz.h"

#include "test/hosts/sweep.h"

#define LONGEST_RESULT 250000
#define MOST_MEMORY (100LL * LONGEST_RESULT) /* scratch stays in proportion to input and result */
#define MOST_POLLS 30000

sqlite3 *fuzz_db;
bool fuzz_with_faults;

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count, (void)words;
    start_host(true);
    fuzz_db = connect_host();
    read_catalog(fuzz_db);
    sqlite3_limit(fuzz_db, SQLITE_LIMIT_LENGTH, LONGEST_RESULT);
    sqlite3_hard_heap_limit64(MOST_MEMORY);
    watch.interrupting_poll = MOST_POLLS;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t mark = mark_kept();
    fuzz(data, size);
    release_kept(mark);
    return 0;
}

outcome attempt(query statement)
{
    outcome result = run(fuzz_db, statement);
    bool explained = result.code == SQLITE_ERROR && strncmp(result.message, "ragged", 6) == 0;
    if (result.code != SQLITE_OK && !explained && !was_cut_short(&result))
        fail(statement, "code %d: %s", result.code, result.message);
    if (fuzz_with_faults && result.code != SQLITE_INTERRUPT)
        sweep(fuzz_db, statement, 12);
    return result;
}

bool was_cut_short(const outcome *result)
{
    return result->code == SQLITE_TOOBIG || result->code == SQLITE_INTERRUPT;
}

void require(query statement)
{
    outcome result = run(fuzz_db, statement);
    if (!was_cut_short(&result) && result.first.integer != 1)
        fail(statement, "this should give 1. %s", result.message);
}

/* Without values, JSON cannot show the type or the deeper sizes. A sparse tensor is an object. */
void check_tensor(query source, value result)
{
    if (result.type != SQLITE_BLOB)
        return;
    outcome valid = run(fuzz_db, QUERY("SELECT ragged_valid(?1)", result));
    if (!was_cut_short(&valid) && !valid.first.integer)
        fail(source, "the result is not a valid tensor");
    require(QUERY("SELECT CASE WHEN ragged_ndim(?1) = 0 THEN 1 "
                  "WHEN ragged_info(?1) GLOB 'sparse*' THEN ?1 = "
                  "ragged_sparse(ragged_indices(?1), ragged_values(?1), ragged_shape(?1)) "
                  "WHEN ragged_size(?1) = 0 THEN ragged_equal(?1, ragged_json(?1)) "
                  "ELSE ?1 = ragged(ragged_json(?1), ragged_type(?1)) END",
                  result));
}

void check_exchange(value tensor)
{
    static const char *const round_trips[] = {
        "SELECT ragged_from_variant(ragged_to_variant(?1)) = ?1",
        "SELECT ragged_from_variant(ragged_to_variant(?1, 'batched=true, splits=int32')) = ?1",
        "SELECT ragged_from_npy(ragged_to_npy(?1)) = ?1 WHERE ragged_type(?1) <> 'text'",
        ("SELECT ragged_from_example(ragged_to_example('a', ?1), 'a') = ?1 "
         "WHERE ragged_type(?1) <> 'float64'")};
    if (!evaluate(fuzz_db, QUERY("SELECT ragged_ndim(?1) AND ragged_size(?1)", tensor)).integer)
        return;
    for (int i = 0; i < COUNT_OF(round_trips); i++) {
        outcome result = run(fuzz_db, QUERY(round_trips[i], tensor));
        if (result.rows && result.first.integer != 1)
            fail(QUERY(round_trips[i], tensor), "the round trip changed the tensor");
    }
}

outcome check_reader(query statement)
{
    outcome result = attempt(statement);
    check_tensor(statement, result.first);
    if (result.first.type == SQLITE_BLOB)
        check_exchange(result.first);
    return result;
}
