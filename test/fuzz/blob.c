/* Any bytes as a tensor blob. */
#include "test/fuzz/fuzz.h"

/* Whatever the door lets in must be safe for every kernel. The input's sum picks one. */
static void pass_to_a_function(value blob, bool canonical)
{
    unsigned sum = 0;
    for (int i = 0; i < blob.size; i++)
        sum += (unsigned char)blob.bytes[i];
    const function *called = &functions[sum % (unsigned)function_count];
    value arguments[MAX_PARAMETERS] = {blob};
    for (int i = 1; i < called->required; i++)
        arguments[i] = called->parameters[i].kind == TENSOR ? blob : called->parameters[i].example;
    query call = {write_call(called, PLAIN, arguments, called->required, 1), arguments,
                  called->required};
    outcome result = attempt(call);
    if (canonical && called->gives_tensor)
        check_tensor(call, result.first);
}

void fuzz(const uint8_t *data, size_t size)
{
    value blob = keep_bytes(SQLITE_BLOB, data, size);
    outcome valid = attempt(QUERY("SELECT ragged_valid(?1)", blob));
    if (valid.code == SQLITE_ERROR)
        fail(QUERY("SELECT ragged_valid(?1)", blob), "%s", valid.message);
    if (!size || data[0] != 0x9E)
        return;

    outcome read = check_reader(QUERY("SELECT ragged(?1)", blob));
    if (read.code == SQLITE_ERROR && valid.first.integer)
        fail(QUERY("SELECT ragged(?1)", blob), "a valid tensor is refused: %s", read.message);
    if (read.first.type == SQLITE_BLOB) {
        require(QUERY("SELECT ragged_equal(?1, ?2) AND ragged_valid(?1) = (?1 = ?2)", blob,
                      read.first));
        attempt(QUERY("SELECT * FROM ragged_each(?1) LIMIT 50", blob));
    }
    if (read.code == SQLITE_OK)
        pass_to_a_function(blob, valid.first.integer);
}
