/* Each fold is one `fold_step`, which is stamped for two walks: along lists, and across them. */
#include "core/ops/fold.h"

#include "core/simd/dispatch.h"
#include "core/tensor/types.h"

#include <math.h>

#define FOLD_WINDOW 32 /* values that an order-free fold takes at once, masking those too many */

/* A kernel uses the one field that its constant kind and type select. */
typedef struct fold_number {
    rt_int whole;
    float single;
    double real;
} fold_number;

typedef struct fold_cells {
    void *totals;
    const void *origins;
    const double *centres;
} fold_cells;

RT_INLINE bool fold_takes_largest(rt_fold_kind kind)
{
    return kind == RT_FOLD_FIND || kind == RT_FOLD_LOWEST || kind == RT_FOLD_HIGHEST;
}

/* These add up, or take the largest of, one integer term for each value. */
RT_INLINE bool fold_is_order_free(rt_fold_kind kind, rt_type type)
{
    return kind <= RT_FOLD_HIGHEST || (kind == RT_FOLD_SUM && rt_is_int(type));
}

RT_INLINE rt_type fold_origin_type(rt_type type)
{
    return rt_is_int(type) ? RT_INT64 : RT_FLOAT64;
}

RT_INLINE rt_type fold_total_type(rt_fold_kind kind, rt_type type)
{
    if (kind >= RT_FOLD_POWERS)
        return RT_FLOAT64;
    if (kind == RT_FOLD_LAST)
        return fold_origin_type(type);
    return fold_is_order_free(kind, type) || rt_is_int(type) ? RT_INT64 : type;
}

RT_INLINE fold_number fold_read(rt_type type, const void *values, rt_int i)
{
    fold_number number = {0};
    if (type == RT_FLOAT32)
        number.real = number.single = ((const float *)values)[i];
    else if (type == RT_FLOAT64)
        number.real = ((const double *)values)[i];
    else
        number.whole = rt_read_int(type, values, i);
    return number;
}

RT_INLINE void fold_write(rt_type type, void *values, rt_int i, fold_number number)
{
    if (type == RT_FLOAT32)
        ((float *)values)[i] = number.single;
    else if (type == RT_FLOAT64)
        ((double *)values)[i] = number.real;
    else
        ((rt_int *)values)[i] = number.whole;
}

/* An integer that orders as the value does, or the other way with `flip` -1. NaN is largest. */
RT_INLINE rt_int fold_key(rt_type type, fold_number value, int32_t flip)
{
    if (type == RT_FLOAT32) {
        int32_t bits;
        memcpy(&bits, &value.single, sizeof bits);
        int32_t key = bits ^ (bits >> 31 & INT32_MAX) ^ flip;
        return (bits & INT32_MAX) > 0x7f800000 ? INT32_MAX : key;
    }
    if (type == RT_FLOAT64) {
        rt_int bits;
        memcpy(&bits, &value.real, sizeof bits);
        rt_int key = bits ^ (bits < 0 ? LLONG_MAX : 0) ^ flip;
        return (bits & LLONG_MAX) > 0x7ff0000000000000 ? LLONG_MAX : key;
    }
    return value.whole ^ flip;
}

static double fold_float_of_key(rt_type type, rt_int key)
{
    if (type == RT_FLOAT32) {
        int32_t bits = (int32_t)key ^ (key < 0 ? INT32_MAX : 0);
        float single;
        memcpy(&single, &bits, sizeof single);
        return single;
    }
    rt_int bits = key ^ (key < 0 ? LLONG_MAX : 0);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

RT_INLINE bool fold_finds(rt_type type, fold_number value, fold_number origin)
{
    if (type == RT_FLOAT32)
        return (value.single == (float)origin.real) | (value.single != value.single);
    if (type == RT_FLOAT64)
        return (value.real == origin.real) | (value.real != value.real);
    return type == RT_INT64 ? value.whole == origin.whole
                            : (int32_t)value.whole == (int32_t)origin.whole;
}

RT_INLINE rt_int fold_term(rt_fold_kind kind, rt_type type, fold_number value, fold_number origin,
                           rt_int position)
{
    switch (kind) {
    case RT_FOLD_COUNT:
        return 1;
    case RT_FOLD_NONZERO:
        return type == RT_FLOAT32   ? value.single != 0
               : type == RT_FLOAT64 ? value.real != 0
                                    : value.whole != 0;
    case RT_FOLD_HIGH_SUM:
        return value.whole >> 32;
    case RT_FOLD_FIND:
        return fold_finds(type, value, origin) ? ~position : INT32_MIN;
    case RT_FOLD_LOWEST:
    case RT_FOLD_HIGHEST:
        return fold_key(type, value, kind == RT_FOLD_LOWEST ? -1 : 0);
    default:
        return value.whole;
    }
}

RT_INLINE rt_int fold_combine(rt_fold_kind kind, rt_int total, rt_int term)
{
    return fold_takes_largest(kind) ? rt_max(total, term)
                                    : (rt_int)((uint64_t)total + (uint64_t)term);
}

/* Ints are subtracted before they are rounded, so that large close ones stay apart. */
RT_INLINE double fold_distance(rt_type type, fold_number value, fold_number origin)
{
    if (rt_is_float(type))
        return value.real * RT_DISTANCE_SCALE - origin.real * RT_DISTANCE_SCALE;
    rt_int distance;
    if (type != RT_INT64)
        return (double)(value.whole - origin.whole);
    if (__builtin_sub_overflow(value.whole, origin.whole, &distance))
        return (double)value.whole - (double)origin.whole;
    return (double)distance;
}

RT_INLINE fold_number fold_step(rt_fold_kind kind, rt_type type, fold_number total,
                                fold_number value, fold_number origin, double centre,
                                rt_int position)
{
    if (fold_is_order_free(kind, type)) {
        total.whole =
            fold_combine(kind, total.whole, fold_term(kind, type, value, origin, position));
    } else if (kind == RT_FOLD_LAST) {
        total = value;
    } else if (kind == RT_FOLD_SUM) {
        total.single += value.single;
        total.real += value.real;
    } else if (kind == RT_FOLD_PRODUCT) {
        rt_int product;
        total.whole =
            __builtin_mul_overflow(total.whole, value.whole, &product) ? LLONG_MIN : product;
        total.single *= value.single;
        total.real *= value.real;
    } else if (kind == RT_FOLD_POWERS) {
        uint64_t size = value.whole < 0 ? -(uint64_t)value.whole : (uint64_t)value.whole;
        total.real *= size & (size - 1) ? NAN : (double)value.whole;
    } else if (kind == RT_FOLD_DISTANCE) {
        total.real += fold_distance(type, value, origin);
    } else {
        double deviation = fold_distance(type, value, origin) - centre;
        if (rt_is_float(type))
            deviation /= RT_DISTANCE_SCALE;
        total.real += deviation * deviation;
    }
    return total;
}

RT_INLINE fold_number fold_origin(rt_fold_kind kind, rt_type type, const fold_cells *cells,
                                  rt_int i)
{
    if (kind == RT_FOLD_FIND || kind >= RT_FOLD_DISTANCE)
        return fold_read(fold_origin_type(type), cells->origins, i);
    return (fold_number){0};
}

RT_INLINE double fold_centre(rt_fold_kind kind, const fold_cells *cells, rt_int i)
{
    return kind == RT_FOLD_SQUARES ? cells->centres[i] : 0;
}

/* The terms of the first `count` values of a window, combined without a branch. */
#define FOLD_DEFINE_WINDOW(name, Lane, Bits, LOWEST)                                               \
    RT_INLINE Lane name(rt_fold_kind kind, rt_type type, const void *values, Lane count,           \
                        fold_number origin, Lane position)                                         \
    {                                                                                              \
        Lane largest = LOWEST;                                                                     \
        Bits sum = 0;                                                                              \
        for (Lane i = 0; i < FOLD_WINDOW; i++) {                                                   \
            Lane place = (Lane)((Bits)position + (Bits)i), mask = -(Lane)(i < count);              \
            Lane term = (Lane)fold_term(kind, type, fold_read(type, values, i), origin, place);    \
            Lane rival = (term & mask) | (LOWEST & ~mask);                                         \
            largest = rival > largest ? rival : largest;                                           \
            sum += (Bits)(term & mask);                                                            \
        }                                                                                          \
        return fold_takes_largest(kind) ? largest : (Lane)sum;                                     \
    }
FOLD_DEFINE_WINDOW(fold_narrow_window, int32_t, uint32_t, INT32_MIN)
FOLD_DEFINE_WINDOW(fold_wide_window, rt_int, uint64_t, LLONG_MIN)

RT_INLINE rt_int fold_in_windows(rt_fold_kind kind, rt_type type, const rt_tensor *x, rt_int first,
                                 rt_int end, rt_int total, fold_number origin, rt_int *spare)
{
    rt_int width = rt_width(type);
    bool wide = width == 8 || (kind == RT_FOLD_SUM && type == RT_INT32);
    do {
        const char *values = (const char *)x->values + first * width;
        int32_t count = (int32_t)(end - first);
        if (__builtin_expect(x->limit - values < FOLD_WINDOW * width, 0)) {
            memset(spare, 0, (size_t)(FOLD_WINDOW * width));
            values = memcpy(spare, values, (size_t)(count * width));
        }
        rt_int terms = wide ? fold_wide_window(kind, type, values, count, origin, first)
                            : fold_narrow_window(kind, type, values, count, origin, (int32_t)first);
        total = fold_combine(kind, total, terms);
        first += FOLD_WINDOW;
    } while (first < end);
    return total;
}

RT_INLINE void fold_along(rt_fold_kind kind, rt_type type, const rt_tensor *x,
                          const int32_t *splits, rt_int lists, fold_cells cells)
{
    rt_type total_type = fold_total_type(kind, type);
    const void *values = x->values;
    rt_int spare[FOLD_WINDOW];
    for (rt_int list = 0; list < lists; list++) {
        rt_int first = splits[list], end = splits[list + 1];
        fold_number total = fold_read(total_type, cells.totals, list);
        fold_number origin = fold_origin(kind, type, &cells, list);
        double centre = fold_centre(kind, &cells, list);
        if (kind == RT_FOLD_COUNT)
            total.whole += end - first;
        else if (fold_is_order_free(kind, type))
            total.whole = fold_in_windows(kind, type, x, first, end, total.whole, origin, spare);
        else
            for (rt_int i = kind == RT_FOLD_LAST ? rt_max(first, end - 1) : first; i < end; i++)
                total = fold_step(kind, type, total, fold_read(type, values, i), origin, centre, i);
        fold_write(total_type, cells.totals, list, total);
    }
}

RT_INLINE void fold_across(rt_fold_kind kind, rt_type type, const void *restrict values,
                           rt_int count, rt_int position, void *restrict totals, fold_cells cells)
{
    rt_type total_type = fold_total_type(kind, type);
    for (rt_int i = 0; i < count; i++)
        fold_write(total_type, totals, i,
                   fold_step(kind, type, fold_read(total_type, totals, i),
                             fold_read(type, values, i), fold_origin(kind, type, &cells, i),
                             fold_centre(kind, &cells, i), position));
}

/* Calls `walk(kind, type, ...)` with a constant kind, among those that the type has. */
#define FOLD_CASE(kind, walk, ...)                                                                 \
    case kind:                                                                                     \
        walk(kind, __VA_ARGS__);                                                                   \
        break;
#define FOLD_FOR_KIND(kind, walk, type, ...)                                                       \
    switch (kind) {                                                                                \
        FOLD_CASE(RT_FOLD_COUNT, walk, type, __VA_ARGS__)                                          \
        FOLD_CASE(RT_FOLD_NONZERO, walk, type, __VA_ARGS__)                                        \
        FOLD_CASE(RT_FOLD_FIND, walk, type, __VA_ARGS__)                                           \
        FOLD_CASE(RT_FOLD_LOWEST, walk, type, __VA_ARGS__)                                         \
        FOLD_CASE(RT_FOLD_HIGHEST, walk, type, __VA_ARGS__)                                        \
        FOLD_CASE(RT_FOLD_LAST, walk, type, __VA_ARGS__)                                           \
        FOLD_CASE(RT_FOLD_SUM, walk, type, __VA_ARGS__)                                            \
        FOLD_CASE(RT_FOLD_PRODUCT, walk, type, __VA_ARGS__)                                        \
        FOLD_CASE(RT_FOLD_DISTANCE, walk, type, __VA_ARGS__)                                       \
        FOLD_CASE(RT_FOLD_SQUARES, walk, type, __VA_ARGS__)                                        \
    case RT_FOLD_HIGH_SUM:                                                                         \
        if ((type) == RT_INT64)                                                                    \
            walk(RT_FOLD_HIGH_SUM, type, __VA_ARGS__);                                             \
        break;                                                                                     \
    case RT_FOLD_POWERS:                                                                           \
        if (rt_is_int(type))                                                                       \
            walk(RT_FOLD_POWERS, type, __VA_ARGS__);                                               \
        break;                                                                                     \
    }

RT_INLINE void fold_lists_loop(rt_fold_kind kind, const rt_tensor *x, const int32_t *splits,
                               rt_int lists, const fold_cells *cells)
{
#define FOLD_LISTS_OF(TYPE, T)                                                                     \
    if (rt_max(x->type, RT_INT8) == (TYPE))                                                        \
    FOLD_FOR_KIND(kind, fold_along, TYPE, x, splits, lists, *cells)
    RT_EACH_NUMBER_TYPE(FOLD_LISTS_OF)
}
RT_VECTORISED_VOID(fold_lists,
                   (rt_fold_kind kind, const rt_tensor *x, const int32_t *splits, rt_int lists,
                    const fold_cells *cells),
                   (kind, x, splits, lists, cells))

RT_INLINE void fold_run_loop(rt_fold_kind kind, rt_type type, const void *values, rt_int count,
                             rt_int position, const fold_cells *cells)
{
#define FOLD_RUN_OF(TYPE, T)                                                                       \
    if (type == (TYPE))                                                                            \
    FOLD_FOR_KIND(kind, fold_across, TYPE, values, count, position, cells->totals, *cells)
    FOLD_RUN_OF(RT_INT64, rt_int)
    RT_EACH_FLOAT_TYPE(FOLD_RUN_OF)
}
RT_VECTORISED_VOID(fold_run,
                   (rt_fold_kind kind, rt_type type, const void *values, rt_int count,
                    rt_int position, const fold_cells *cells),
                   (kind, type, values, count, position, cells))

/* The same arrays, from element `skip` on. */
static fold_cells fold_cells_from(const fold_cells *cells, rt_type total_type, rt_int skip)
{
    return (fold_cells){(char *)cells->totals + skip * rt_width(total_type),
                        (const rt_int *)cells->origins + skip, cells->centres + skip};
}

static rt_status fold_tile_along(rt_context *context, const rt_groups *groups, rt_fold_kind kind,
                                 const rt_tile *tile, const fold_cells *cells)
{
    const rt_tensor *x = groups->x;
    const rt_dim *dim = &x->dims[groups->axis];
    int32_t spaced[RT_BLOCK + 1];
    const int32_t *splits = dim->splits ? dim->splits + tile->first : spaced;
    if (!dim->splits)
        for (rt_int i = 0; i <= tile->count; i++)
            spaced[i] = (int32_t)((tile->first + i) * dim->size);

    rt_int work = splits[tile->count] - splits[0];
    if (work <= RT_POLL_INTERVAL) {
        fold_lists(kind, x, splits, tile->count, cells);
        return rt_poll(context, work + tile->count);
    }
    for (rt_int list = 0; list < tile->count; list++) {
        fold_cells cell = fold_cells_from(cells, fold_total_type(kind, x->type), list);
        for (rt_int at = splits[list]; at < splits[list + 1]; at += RT_POLL_INTERVAL) {
            int32_t piece[] = {(int32_t)at,
                               (int32_t)rt_min(at + RT_POLL_INTERVAL, splits[list + 1])};
            fold_lists(kind, x, piece, 1, &cell);
            RT_TRY(rt_poll(context, piece[1] - piece[0]));
        }
    }
    return RT_OK;
}

/* Folds the runs inside one item of the axis, as far as they fall on the tile. */
static rt_status fold_item(rt_context *context, const rt_groups *groups, rt_fold_kind kind,
                           const rt_tile *tile, const fold_cells *cells, rt_int list, rt_int item)
{
    const rt_tensor *x = groups->x;
    int dimension = groups->run_dimension;
    const rt_dim *dim = &x->dims[dimension], *merged = &groups->result->dims[dimension - 1];
    rt_type type = rt_is_int(x->type) ? RT_INT64 : x->type;
    rt_int position = item - rt_split(&x->dims[groups->axis], list);
    rt_int end = rt_descend(x, groups->axis + 1, dimension, item + 1);
    rt_int block[RT_BLOCK];
    for (rt_int run = rt_descend(x, groups->axis + 1, dimension, item); run < end; run++) {
        rt_int owner = groups->owners ? groups->owners[run] : list;
        rt_int cell = rt_split(merged, owner) * groups->item_size - tile->first;
        rt_int stop = rt_min(cell + rt_length(dim, run) * groups->item_size, tile->count);
        rt_int shift = rt_split(dim, run) * groups->item_size - cell;
        for (rt_int at = rt_max(cell, 0); at < stop; at += RT_BLOCK) {
            rt_int count = rt_min(stop - at, RT_BLOCK);
            fold_cells from = fold_cells_from(cells, fold_total_type(kind, type), at);
            fold_run(kind, type, rt_load(x, at + shift, count, type, block), count, position,
                     &from);
            RT_TRY(rt_poll(context, count));
        }
        RT_TRY(rt_poll(context, 1));
    }
    return rt_poll(context, 1);
}

static rt_status fold_tile_across(rt_context *context, rt_groups *groups, rt_fold_kind kind,
                                  const rt_tile *tile, const fold_cells *cells)
{
    const rt_tensor *result = groups->result;
    const rt_dim *axis = &groups->x->dims[groups->axis];
    while (rt_descend(result, groups->axis, result->rank, groups->list + 1) <= tile->first) {
        groups->list++;
        RT_TRY(rt_poll(context, 1));
    }
    rt_int end = tile->first + tile->count;
    for (rt_int list = groups->list; rt_descend(result, groups->axis, result->rank, list) < end;
         list++) {
        for (rt_int item = rt_split(axis, list); item < rt_split(axis, list + 1); item++)
            RT_TRY(fold_item(context, groups, kind, tile, cells, list, item));
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

/* Turns the largest terms back into positions or values. */
static void fold_decode(const rt_groups *groups, rt_fold_kind kind, const rt_tile *tile,
                        rt_int *totals)
{
    const rt_tensor *x = groups->x;
    if (kind != RT_FOLD_HIGHEST)
        for (rt_int i = 0; i < tile->count; i++)
            totals[i] = ~totals[i];
    if (kind == RT_FOLD_FIND && !groups->across)
        for (rt_int i = 0; i < tile->count; i++)
            totals[i] -= rt_split(&x->dims[groups->axis], tile->first + i);
    if (kind != RT_FOLD_FIND && rt_is_float(x->type))
        for (rt_int i = 0; i < tile->count; i++) {
            double value = fold_float_of_key(x->type, totals[i]);
            memcpy(&totals[i], &value, sizeof value);
        }
}

rt_status rt_fold(rt_context *context, rt_groups *groups, rt_fold_kind kind, const rt_tile *tile,
                  void *totals)
{
    fold_number start = {0};
    if (kind == RT_FOLD_PRODUCT || kind == RT_FOLD_POWERS)
        start = (fold_number){1, 1, 1};
    else if (fold_takes_largest(kind))
        start.whole = LLONG_MIN;
    rt_type total_type = fold_total_type(kind, groups->x->type);
    for (rt_int i = 0; i < tile->count; i++)
        fold_write(total_type, totals, i, start);

    fold_cells cells = {totals, tile->origins, tile->centres};
    RT_TRY(groups->across ? fold_tile_across(context, groups, kind, tile, &cells)
                          : fold_tile_along(context, groups, kind, tile, &cells));
    if (fold_takes_largest(kind))
        fold_decode(groups, kind, tile, totals);
    return RT_OK;
}
