/* Whole-array scans that the door, the builder and many ops share. */
#ifndef RT_SCAN_H
#define RT_SCAN_H

#include "core/tensor/tensor.h"

#define RT_SCAN_STEP (1 << 16) /* values that a plain scan takes between two polls */

typedef struct rt_bounds {
    rt_int lowest, highest; /* of no values: LLONG_MAX and LLONG_MIN */
} rt_bounds;

rt_bounds rt_int_bounds(rt_type type, const void *values, rt_int count);

/* The same for a whole int tensor: it can be interrupted. */
rt_status rt_bounds_of(rt_context *context, const rt_tensor *x, rt_bounds *bounds);

/* The narrowest type that holds these ints. */
rt_type rt_narrowest(rt_type type, const void *values, rt_int count);

/* Whether none of `lists` lists ends before it starts. */
bool rt_never_falls(const int32_t *splits, rt_int lists);

/* The shortest and longest of `lists` lists. */
rt_bounds rt_length_bounds(const int32_t *splits, rt_int lists);

/* Where order[i] is 0, sets it to the sign of values[i + 1] - values[i]. */
void rt_break_ties(rt_type type, const void *values, rt_int pairs, int8_t *order);

/* The one NaN is quiet and positive, with no payload. These find, and replace, every other. */
bool rt_has_other_nan(rt_type type, const void *values, rt_int count);
void rt_mend_nans(rt_type type, void *values, rt_int count);

#endif
