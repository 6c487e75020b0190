/* What each fold does with one value. fold_along.c and fold_across.c stamp it into their loops. */
#ifndef RT_FOLD_STEP_H
#define RT_FOLD_STEP_H

#include "core/ops/fold.h"

#include <math.h>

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
    case RT_FOLD_FIND: /* the earlier the larger, and no match below all */
        return (int32_t)(~(int32_t)position & -(int32_t)fold_finds(type, value, origin)) |
               INT32_MIN;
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

/* The same arrays, from element `skip` on. */
static inline fold_cells fold_cells_from(const fold_cells *cells, rt_type total_type, rt_int skip)
{
    return (fold_cells){(char *)cells->totals + skip * rt_width(total_type),
                        (const rt_int *)cells->origins + skip, cells->centres + skip};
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

/* These carry the tile's totals on from the values that they have. */
rt_status rt_fold_along(rt_context *context, const rt_groups *groups, rt_fold_kind kind,
                        const rt_tile *tile, const fold_cells *cells);
rt_status rt_fold_across(rt_context *context, rt_groups *groups, rt_fold_kind kind,
                         const rt_tile *tile, const fold_cells *cells);

#endif
