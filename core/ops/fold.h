/* A fold runs the values of each group, in order, into one total. Reductions are made of folds. */
#ifndef RT_FOLD_H
#define RT_FOLD_H

#include "core/ops/groups.h"

/* Distances between floats are scaled by this, so that no sum of them overflows. */
#define RT_DISTANCE_SCALE 0x1p-33

/* An origin is an rt_int for ints and a double for floats. */
typedef enum {
    /* These give rt_int. */
    RT_FOLD_COUNT,
    RT_FOLD_NONZERO,  /* how many are not 0 */
    RT_FOLD_HIGH_SUM, /* of the upper halves of int64 values */
    RT_FOLD_FIND,     /* the first position along the axis of the origin, or of a NaN */

    /* These give origins. */
    RT_FOLD_LOWEST, /* NaN if there is one; -0.0 is below 0.0 */
    RT_FOLD_HIGHEST,
    RT_FOLD_LAST,

    /* These give rt_int, float or double, as the values are. */
    RT_FOLD_SUM,     /* ints wrap */
    RT_FOLD_PRODUCT, /* ints stick at LLONG_MIN, until a 0 comes */

    /* These give double. */
    RT_FOLD_POWERS,   /* the exact product of ints that are all powers of two, or else NaN */
    RT_FOLD_DISTANCE, /* the sum of the distances from the origin */
    RT_FOLD_SQUARES   /* the sum of the squares of what those differ from the centre by */
} rt_fold_kind;

/* Groups [first, first + count), with an element for each in every array. */
typedef struct rt_tile {
    rt_int first, count;
    const void *origins;
    const double *centres;
} rt_tile;

/* Tiles come in rising order, and hold at most rt_tile_size groups. */
rt_status rt_fold(rt_context *context, rt_groups *groups, rt_fold_kind kind, const rt_tile *tile,
                  void *totals);

/* RT_FOLD_SUM of all the values of x, which are few, with none of the set-up. */
rt_value rt_fold_sum_of_few(const rt_tensor *x);

/* Small enough to keep scratch a fraction of the input, as each tile is one walk over lists. */
static inline rt_int rt_tile_size(const rt_groups *groups)
{
    return groups->across ? rt_max(4096, rt_value_bytes(groups->x) / 256) : RT_BLOCK;
}

#endif
