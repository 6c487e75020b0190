/* Draws tensors from a fuzzer's bytes, and encodes them without any of the extension's code. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include "test/hosts/host.h"

#define MAX_RANK 16

/* Gives its bytes and then zeros or, once seeded, random numbers. */
typedef struct source {
    const uint8_t *data;
    size_t size;
    uint64_t seed;
} source;

/* From 0 to below `bound`, which is at most 256. */
int draw(source *from, int bound);
#define DRAW_FROM(from, array) ((array)[draw(from, COUNT_OF(array))])

sqlite3_int64 draw_integer(source *from);
double draw_real(source *from);
value draw_string(source *from);

typedef enum { INTS, FLOAT32S, FLOAT64S, STRINGS, UNTYPED } element;

typedef struct sample {
    element type;
    int rank;
    int items[MAX_RANK + 1]; /* at each depth, from the 1 at depth 0 to the scalars */
    int sizes[MAX_RANK];     /* of the dimensions that have no splits */
    const int32_t *splits[MAX_RANK];
    value *scalars;
} sample;

/* It often shares its outer dimensions or its type with `like`, or partitions it, if not NULL. */
sample draw_sample(source *from, const sample *like);

/* `looseness` 0 gives the canonical blob. Its bits widen the ints, spell out the splits of uniform
 * dimensions, and misalign the bytes. */
value encode_sample(const sample *tensor, int looseness);

#endif
