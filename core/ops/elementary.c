/* No branches and no tables, so that the loops vectorise; and several short loops rather than one
 * long chain of dependent steps, so that the processor overlaps many values. */
#include "core/ops/elementary.h"

#include "core/simd/dispatch.h"

#include <math.h>

/* ln 2 in two parts, the first so short that its product with an exponent is exact. */
#define RT_LN2_HIGH 0x1.62e42feep-1
#define RT_LN2_LOW 0x1.a39ef35793c76p-33
#define RT_LN2_INVERSE 0x1.71547652b82fep0
#define RT_ROOT_OF_HALF 0x1.6a09e667f3bcdp-1
#define RT_ROUNDER                                                                                 \
    0x1.8p52 /* adding it leaves a small number's nearest integer in the low bits                  \
              */

RT_INLINE uint64_t elementary_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

RT_INLINE double elementary_double(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Splits a positive finite x into 2^k (1 + f), with 1 + f between the roots of 1/2 and 2. */
RT_INLINE double elementary_split(double x, double *k)
{
    bool subnormal = x < 0x1p-1022;
    uint64_t bits = elementary_bits(x * (subnormal ? 0x1p54 : 1));
    uint64_t exponent = (bits + elementary_bits(1) - elementary_bits(RT_ROOT_OF_HALF)) >> 52;
    double bias = subnormal ? RT_ROUNDER + 1023 + 54 : RT_ROUNDER + 1023;
    *k = elementary_double(elementary_bits(RT_ROUNDER) + exponent) - bias;
    return elementary_double(bits - ((exponent - 1023) << 52)) - 1;
}

/* With s = f / (2 + f), ln(1 + f) is 2 (s + s^3/3 + s^5/5 ...). That is arranged as f less a small
 * correction, so that little of the rounding shows. */
RT_INLINE void elementary_log(bool plus_one, const double *restrict values, rt_int count,
                              double *restrict results)
{
    double k[RT_BLOCK], f[RT_BLOCK], s[RT_BLOCK], rest[RT_BLOCK];
    for (rt_int i = 0; i < count; i++) {
        double x = values[i], sum = plus_one ? 1 + x : x, fraction = elementary_split(sum, &k[i]);
        double special = sum > 0 ? sum : sum == 0 ? -INFINITY : NAN;
        double lost = plus_one && k[i] != 0 ? (x - (sum - 1)) / sum : 0;
        f[i] = plus_one && k[i] == 0 ? x : fraction;
        rest[i] = ((sum > 0) & (sum < INFINITY)) ? lost : special;
    }
    for (rt_int i = 0; i < count; i++)
        s[i] = f[i] / (2 + f[i]);
    for (rt_int i = 0; i < count; i++) {
        double z = s[i] * s[i], z2 = z * z, z4 = z2 * z2;
        results[i] = z * ((2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9)) +
                          z4 * ((2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17)) +
                                z4 * (2.0 / 19 + z * (2.0 / 21))));
    }
    for (rt_int i = 0; i < count; i++) {
        double whole = k[i] * RT_LN2_HIGH, high = whole + f[i], half_square = 0.5 * f[i] * f[i];
        double low = (whole - high) + f[i] + (k[i] * RT_LN2_LOW + rest[i]);
        double result = high + (low + s[i] * (half_square + results[i]) - half_square);
        result = plus_one ? copysign(result, values[i]) : result;
        results[i] = fabs(rest[i]) < 1 ? result : rest[i];
    }
}

/* 2^k, given k + RT_ROUNDER. */
RT_INLINE double elementary_power_of_two(double shifted)
{
    return elementary_double((elementary_bits(shifted) + 1023) << 52);
}

/* 2^k e^r with r within ln(2) / 2 of 0, where the Taylor series is short. */
RT_INLINE void elementary_exp(const double *restrict values, rt_int count, double *restrict results)
{
    double k[RT_BLOCK], high[RT_BLOCK], low[RT_BLOCK];
    for (rt_int i = 0; i < count; i++) {
        double x = values[i] < -746 ? -746 : values[i];
        x = x > 710 ? 710 : x;
        double shifted = x * RT_LN2_INVERSE + RT_ROUNDER;
        k[i] = shifted - RT_ROUNDER;
        high[i] = x - k[i] * RT_LN2_HIGH;
        low[i] = k[i] * RT_LN2_LOW;
    }
    for (rt_int i = 0; i < count; i++) {
        double r = high[i] - low[i], r2 = r * r, r4 = r2 * r2;
        double series =
            (1.0 / 6 + r * (1.0 / 24)) + r2 * (1.0 / 120 + r * (1.0 / 720)) +
            r4 * ((1.0 / 5040 + r * (1.0 / 40320)) + r2 * (1.0 / 362880 + r * (1.0 / 3628800)) +
                  r4 * (1.0 / 39916800 + r * (1.0 / 479001600) + r2 * (1.0 / 6227020800)));
        results[i] = r2 * (0.5 + r * series);
    }
    for (rt_int i = 0; i < count; i++) {
        double sum = 1 + high[i], power = sum + ((1 - sum) + high[i] - low[i] + results[i]);
        /* In two steps, since 2^k itself may be out of range. */
        double half = 0.5 * k[i] + RT_ROUNDER, other_half = k[i] - (half - RT_ROUNDER) + RT_ROUNDER;
        power = power * elementary_power_of_two(half) * elementary_power_of_two(other_half);
        results[i] = values[i] == values[i] ? power : NAN;
    }
}

RT_INLINE void elementary_block_loop(rt_elementary_function function, const double *values,
                                     rt_int count, double *results)
{
    if (function == RT_LOG)
        elementary_log(false, values, count, results);
    else if (function == RT_LOG1P)
        elementary_log(true, values, count, results);
    else
        elementary_exp(values, count, results);
}
RT_VECTORISED_VOID(elementary_block,
                   (rt_elementary_function function, const double *values, rt_int count,
                    double *results),
                   (function, values, count, results))

void rt_elementary(rt_elementary_function function, const double *values, rt_int count,
                   double *results)
{
    elementary_block(function, values, count, results);
}
