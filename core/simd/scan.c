#include "core/simd/scan.h"

#include "core/simd/dispatch.h"

RT_INLINE rt_bounds int_bounds_loop(rt_type type, const void *values, rt_int count)
{
    switch (type) {
#define BOUNDS_OF(code, T)                                                                         \
    case code: {                                                                                   \
        const T *typed = values;                                                                   \
        T lowest = typed[0], highest = typed[0];                                                   \
        for (rt_int i = 0; i < count; i++) {                                                       \
            lowest = typed[i] < lowest ? typed[i] : lowest;                                        \
            highest = typed[i] > highest ? typed[i] : highest;                                     \
        }                                                                                          \
        return (rt_bounds){lowest, highest};                                                       \
    }
    default:
        RT_EACH_INT_TYPE(BOUNDS_OF)
    }
}
RT_VECTORISED(rt_bounds, int_bounds, (rt_type type, const void *values, rt_int count),
              (type, values, count))

rt_bounds rt_int_bounds(rt_type type, const void *values, rt_int count)
{
    return count ? int_bounds(type, values, count) : (rt_bounds){LLONG_MAX, LLONG_MIN};
}

rt_status rt_bounds_of(rt_context *context, const rt_tensor *x, rt_bounds *bounds)
{
    *bounds = (rt_bounds){LLONG_MAX, LLONG_MIN};
    for (rt_int first = 0; first < x->count; first += RT_SCAN_STEP) {
        rt_int count = rt_min(RT_SCAN_STEP, x->count - first);
        rt_bounds part = int_bounds(x->type, rt_values_from(x, first), count);
        bounds->lowest = rt_min(bounds->lowest, part.lowest);
        bounds->highest = rt_max(bounds->highest, part.highest);
        RT_TRY(rt_poll(context, count / 4));
    }
    return RT_OK;
}

/* The bits that any of the values needs, not counting its sign. */
RT_INLINE rt_int magnitude_bits_loop(rt_type type, const void *values, rt_int count)
{
    switch (type) {
#define BITS_OF(code, T)                                                                           \
    case code: {                                                                                   \
        const T *typed = values;                                                                   \
        T bits = 0;                                                                                \
        for (rt_int i = 0; i < count; i++)                                                         \
            bits |= typed[i] < 0 ? ~typed[i] : typed[i];                                           \
        return bits;                                                                               \
    }
    default:
        RT_EACH_INT_TYPE(BITS_OF)
    }
}
RT_VECTORISED(rt_int, magnitude_bits, (rt_type type, const void *values, rt_int count),
              (type, values, count))

rt_type rt_narrowest(rt_type type, const void *values, rt_int count)
{
    return rt_int_type(magnitude_bits(type, values, count));
}

RT_INLINE bool never_falls_loop(const int32_t *splits, rt_int lists)
{
    int falls = 0;
    for (rt_int i = 0; i < lists; i++)
        falls |= splits[i + 1] < splits[i];
    return !falls;
}
RT_VECTORISED(bool, never_falls, (const int32_t *splits, rt_int lists), (splits, lists))

bool rt_never_falls(const int32_t *splits, rt_int lists)
{
    if (lists > 8)
        return never_falls(splits, lists);
    /* Always eight tests, so that a short list of strings takes no branch on its length. */
    bool falls = false;
    for (rt_int i = 0; i < 8; i++)
        falls |= splits[rt_min(i + 1, lists)] < splits[rt_min(i, lists)];
    return !falls;
}

RT_INLINE rt_bounds length_bounds_loop(const int32_t *splits, rt_int lists)
{
    int32_t lowest = INT32_MAX, highest = 0;
    for (rt_int i = 0; i < lists; i++) {
        int32_t length = splits[i + 1] - splits[i];
        lowest = length < lowest ? length : lowest;
        highest = length > highest ? length : highest;
    }
    return (rt_bounds){lowest, highest};
}
RT_VECTORISED(rt_bounds, length_bounds, (const int32_t *splits, rt_int lists), (splits, lists))

rt_bounds rt_length_bounds(const int32_t *splits, rt_int lists)
{
    return length_bounds(splits, lists);
}

RT_INLINE void break_ties_loop(rt_type type, const void *restrict values, rt_int pairs,
                               int8_t *restrict order)
{
    switch (type) {
#define BREAK_TIES_OF(code, T)                                                                     \
    case code: {                                                                                   \
        const T *typed = values;                                                                   \
        for (rt_int i = 0; i < pairs; i++) {                                                       \
            T sign = typed[i + 1] > typed[i] ? 1 : typed[i + 1] < typed[i] ? -1 : 0;               \
            order[i] = (int8_t)(order[i] | (sign & -(order[i] == 0)));                             \
        }                                                                                          \
        return;                                                                                    \
    }
    default:
        RT_EACH_INT_TYPE(BREAK_TIES_OF)
    }
}
RT_VECTORISED_VOID(break_ties, (rt_type type, const void *values, rt_int pairs, int8_t *order),
                   (type, values, pairs, order))

void rt_break_ties(rt_type type, const void *values, rt_int pairs, int8_t *order)
{
    break_ties(type, values, pairs, order);
}

/* Floats as their bits: the type, infinity, the one NaN, and all but the sign. */
#define EACH_FLOAT_AS_BITS(X)                                                                      \
    X(RT_FLOAT32, int32_t, 0x7F800000, 0x7FC00000, INT32_MAX)                                      \
    X(RT_FLOAT64, int64_t, 0x7FF0000000000000, 0x7FF8000000000000, INT64_MAX)

RT_INLINE bool has_other_nan_loop(rt_type type, const void *values, rt_int count)
{
    switch (type) {
#define OTHER_NAN_IN(code, T, infinity, nan, magnitude)                                            \
    case code: {                                                                                   \
        typedef T aliased __attribute__((may_alias));                                              \
        const aliased *bits = values;                                                              \
        T found = 0;                                                                               \
        for (rt_int i = 0; i < count; i++)                                                         \
            found |= (bits[i] & (magnitude)) > (infinity) ? bits[i] ^ (nan) : 0;                   \
        return found;                                                                              \
    }
    default:
        EACH_FLOAT_AS_BITS(OTHER_NAN_IN)
    }
}
RT_VECTORISED(bool, has_other_nan, (rt_type type, const void *values, rt_int count),
              (type, values, count))

bool rt_has_other_nan(rt_type type, const void *values, rt_int count)
{
    return has_other_nan(type, values, count);
}

RT_INLINE void replace_nans_loop(rt_type type, void *values, rt_int count)
{
    switch (type) {
#define REPLACE_NANS(code, T, infinity, nan, magnitude)                                            \
    case code: {                                                                                   \
        typedef T aliased __attribute__((may_alias));                                              \
        aliased *bits = values;                                                                    \
        for (rt_int i = 0; i < count; i++)                                                         \
            bits[i] = (bits[i] & (magnitude)) > (infinity) ? (nan) : bits[i];                      \
        return;                                                                                    \
    }
    default:
        EACH_FLOAT_AS_BITS(REPLACE_NANS)
    }
}
RT_VECTORISED_VOID(replace_nans, (rt_type type, void *values, rt_int count), (type, values, count))

void rt_mend_nans(rt_type type, void *values, rt_int count)
{
    replace_nans(type, values, count);
}
