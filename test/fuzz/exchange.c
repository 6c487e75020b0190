/* Any bytes as a variant, an Example, an npy file or a TFRecord file. The first byte says which. */
#include "test/fuzz/fuzz.h"

static void read_records(value file)
{
    if (attempt(QUERY("SELECT * FROM ragged_from_tfrecord(?1)", file)).code == SQLITE_OK)
        require(QUERY("SELECT ragged_to_tfrecord(value) = ?1 FROM ragged_from_tfrecord(?1)", file));
}

/* No fuzzer guesses a checksum, so this frames the input, and then damages one byte. */
static void frame_records(value input)
{
    value file = evaluate(fuzz_db, QUERY("SELECT ragged_to_tfrecord(column1) "
                                         "FROM (VALUES (?1), (x''), (?1))",
                                         input));
    read_records(file);
    ((char *)file.bytes)[(input.size ? input.bytes[0] & 0xFF : 0) % file.size] ^= 1;
    query damaged = QUERY("SELECT * FROM ragged_from_tfrecord(?1)", file);
    if (attempt(damaged).code == SQLITE_OK)
        fail(damaged, "the damage went unnoticed");
}

void fuzz(const uint8_t *data, size_t size)
{
    static const char *const readers[] = {"SELECT ragged_from_variant(?1)",
                                          "SELECT ragged_from_example(?1, 'a')",
                                          "SELECT ragged_from_npy(?1)"};
    if (!size)
        return;
    value input = keep_bytes(SQLITE_BLOB, data + 1, size - 1);
    if (data[0] < COUNT_OF(readers))
        check_reader(QUERY(readers[data[0]], input));
    else if (data[0] == COUNT_OF(readers))
        read_records(input);
    else if (data[0] == COUNT_OF(readers) + 1)
        frame_records(input);
}
