/* Exact conversion between binary floats and decimal digits, in integer arithmetic. */
#ifndef RT_DECIMAL_H
#define RT_DECIMAL_H

#include "core/tensor/tensor.h"

/* digits * 10^exponent */
typedef struct rt_decimal {
    uint64_t digits;
    int exponent;
} rt_decimal;

extern const uint64_t rt_powers_of_ten[20];

/* The fewest digits that read back as `value` in `type`. It is finite and above 0.
 * There are at most 17, and zeros may follow those that count. */
rt_decimal rt_shortest_decimal(double value, rt_type type);

/* Rounds a number above 0 to `type`. False in the rare cases that need more precision: next to a
 * tie, or outside the normal range. */
bool rt_nearest_float(rt_decimal number, rt_type type, double *value);

#endif
