/* The Cartesian product of several inputs' innermost lists, the last input varying fastest. Both
 * crosses walk it in tiles: whole rows, or a part of one long row, small enough to stay in cache.
 * Within a tile they work in flat loops, so that short rows cost no mispredicted branches. */
#ifndef RT_CARTESIAN_H
#define RT_CARTESIAN_H

#include "core/tensor/builder.h"

#define RT_TILE_SIZE 2048 /* the most tuples in a tile, and the most values of one input */
#define RT_TILE_SPARE 3   /* places after a tile's values or pairings that a kernel may use */
#define RT_STRIPES 64
#define RT_FEW_TUPLES 64

/* A table row's cross is done sooner than tiles are set up. If the inputs are scalars and flat
 * lists of ints or text that make only a few tuples, describes the result and returns true. */
RT_INLINE bool rt_plan_few_tuples(const rt_tensor *const *inputs, int count, rt_type type,
                                  rt_builder *out)
{
    rt_int tuples = 1;
    int rank = 0;
    for (int k = 0; k < count; k++) {
        const rt_tensor *x = inputs[k];
        tuples *= x->count;
        rank |= x->rank;
        if (rank > 1 || x->sparse || rt_is_float(x->type) || tuples > RT_FEW_TUPLES)
            return false;
    }
    rt_start(out, type);
    if (rank)
        rt_add_uniform(out, tuples);
    return true;
}

/* One input, as a list of ints or strings for every row. */
typedef struct rt_factor {
    const rt_tensor *x;
    const int32_t *splits;
    rt_int length, step; /* without splits. A scalar's step is 0: it is every row's list */
} rt_factor;

static inline rt_int rt_factor_start(const rt_factor *factor, rt_int row)
{
    return factor->splits ? factor->splits[row] : row * factor->step;
}

static inline rt_int rt_factor_end(const rt_factor *factor, rt_int row)
{
    return factor->splits ? factor->splits[row + 1] : row * factor->step + factor->length;
}

/* Threads share the rows out in stripes, since each must know where its part of the result is. */
typedef struct rt_cartesian {
    rt_factor *factors;
    int count;
    bool ragged;
    rt_int rows, tuples;
    rt_int stripes, stripe_rows;
    rt_int first_tuple[RT_STRIPES];
    rt_int tile_size;   /* no tile has more tuples, */
    rt_int tile_values; /* nor more values of all inputs together */
    rt_builder *out;
} rt_cartesian;

/* Checks the inputs, and describes in `out` a result with one scalar of `type` for each tuple. */
rt_status rt_plan_cartesian(rt_context *context, const rt_tensor *const *inputs, int count,
                            rt_type type, rt_cartesian *product, rt_builder *out);

/* The values of one input that a tile uses. */
typedef struct rt_tile_span {
    rt_int first, count;
    rt_int slot; /* where they go in an array of tile_values */
    bool fresh;  /* the tile before used others */
} rt_tile_span;

/* A row of a tile that has tuples, and its prefixes so far. */
typedef struct rt_tile_row {
    int32_t row, first_prefix, prefixes;
} rt_tile_row;

typedef struct rt_cross_tile {
    const rt_cartesian *product;
    rt_tile_span *spans;
    rt_int first_tuple, tuples;

    rt_int row, rows, end_row;
    rt_int done_in_row;
    rt_tile_row *live, *live_end;
} rt_cross_tile;

/* What rt_start_tiles allocates, in two pieces. */
static inline rt_int rt_tile_bytes(const rt_cartesian *product)
{
    return product->count * (rt_int)sizeof(rt_tile_span) +
           RT_TILE_SIZE * (rt_int)sizeof(rt_tile_row);
}

rt_status rt_start_tiles(rt_context *context, const rt_cartesian *product, rt_int first_stripe,
                         rt_int last_stripe, rt_cross_tile *tile);

/* Moves to the next tile, if there is one, and writes the result's splits for its rows. */
bool rt_next_tile(rt_cross_tile *tile);

/* A tuple of inputs 0 to k: a prefix, which is a tuple of those before k, and a value of k. Both
 * count from the tile's first. The prefixes of input 1 are the values of input 0. */
typedef int32_t rt_pairing;

static inline size_t rt_prefix_of(rt_pairing pairing)
{
    return (uint32_t)pairing >> 16;
}

static inline size_t rt_suffix_of(rt_pairing pairing)
{
    return pairing & 0xffff;
}

/* Lists the tile's tuples of inputs 0 to k, and returns how many there are. Call it for k = 1, 2
 * and so on. `pairings` has room for tile_size, and RT_SLACK bytes more. */
rt_int rt_pair_tile(rt_cross_tile *tile, int k, rt_pairing *pairings);

#endif
