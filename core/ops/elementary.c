/* No branches and no tables, so that the loops vectorise; and several short loops rather than one
 * long chain of dependent steps, so that the processor overlaps many values. The two float types
 * differ only in their constants and in how far their series go. */
#include "core/ops/elementary.h"

#include "core/simd/dispatch.h"

#include <math.h>

#define RT_LN2_INVERSE 0x1.71547652b82fep0
#define RT_ROOT_OF_HALF 0x1.6a09e667f3bcdp-1

/* 2 (z/3 + z^2/5 + z^3/7 ...). For float32 the terms are fitted, so that three do for five. */
RT_INLINE double log_series_double(double z)
{
    double z2 = z * z, z4 = z2 * z2;
    return z * ((2.0 / 3 + z * (2.0 / 5)) + z2 * (2.0 / 7 + z * (2.0 / 9)) +
                z4 * ((2.0 / 11 + z * (2.0 / 13)) + z2 * (2.0 / 15 + z * (2.0 / 17)) +
                      z4 * (2.0 / 19 + z * (2.0 / 21))));
}

RT_INLINE float log_series_float(float z)
{
    return z * (0.66666776F + z * (0.3997754F + z * 0.29871857F));
}

/* 1/6 + r/24 + r^2/120 ... */
RT_INLINE double exp_series_double(double r)
{
    double r2 = r * r, r4 = r2 * r2;
    return (1.0 / 6 + r * (1.0 / 24)) + r2 * (1.0 / 120 + r * (1.0 / 720)) +
           r4 * ((1.0 / 5040 + r * (1.0 / 40320)) + r2 * (1.0 / 362880 + r * (1.0 / 3628800)) +
                 r4 * (1.0 / 39916800 + r * (1.0 / 479001600) + r2 * (1.0 / 6227020800)));
}

RT_INLINE float exp_series_float(float r)
{
    return (1.0F / 6 + r * (1.0F / 24)) +
           r * r * (1.0F / 120 + r * (1.0F / 720 + r * (1.0F / 5040)));
}

/* DIGITS is the bits of a fraction. Adding ROUNDER leaves a small number's nearest integer in the
 * low bits. ln 2 comes in two parts, the first so short that its product with an exponent is exact.
 * Beyond LEAST and MOST, e^x is 0 or infinite. */
#define DEFINE_ELEMENTARY(T, Bits, DIGITS, BIAS, ROUNDER, LN2_HIGH, LN2_LOW, LEAST, MOST)          \
    RT_INLINE Bits bits_of_##T(T value)                                                            \
    {                                                                                              \
        Bits bits;                                                                                 \
        memcpy(&bits, &value, sizeof bits);                                                        \
        return bits;                                                                               \
    }                                                                                              \
                                                                                                   \
    RT_INLINE T T##_of_bits(Bits bits)                                                             \
    {                                                                                              \
        T value;                                                                                   \
        memcpy(&value, &bits, sizeof value);                                                       \
        return value;                                                                              \
    }                                                                                              \
                                                                                                   \
    /* 2^k, given k + ROUNDER. */                                                                  \
    RT_INLINE T power_of_two_##T(T shifted)                                                        \
    {                                                                                              \
        return T##_of_bits((bits_of_##T(shifted) + (BIAS)) << (DIGITS));                           \
    }                                                                                              \
                                                                                                   \
    /* Splits a positive finite x into 2^k (1 + f), with 1 + f between the roots of 1/2 and 2. */  \
    RT_INLINE T split_exponent_##T(bool unusual, T x, T *k)                                        \
    {                                                                                              \
        bool subnormal = unusual && x < power_of_two_##T((ROUNDER) + 1 - (BIAS));                  \
        Bits bits = bits_of_##T(x * (subnormal ? (T)0x1p54 : 1));                                  \
        Bits exponent = (bits + bits_of_##T(1) - bits_of_##T((T)RT_ROOT_OF_HALF)) >> (DIGITS);     \
        T bias = subnormal ? (ROUNDER) + (BIAS) + 54 : (ROUNDER) + (BIAS);                         \
        *k = T##_of_bits(bits_of_##T(ROUNDER) + exponent) - bias;                                  \
        return T##_of_bits(bits - ((exponent - (BIAS)) << (DIGITS))) - 1;                          \
    }                                                                                              \
                                                                                                   \
    /* With s = f / (2 + f), ln(1 + f) is 2 (s + s^3/3 + s^5/5 ...). That is arranged as f less a  \
     * small correction, so that little of the rounding shows. Zeros, infinities, NaN and          \
     * subnormals come out right only if `unusual`. */                                             \
    RT_INLINE void log_block_##T(bool plus_one, bool unusual, const T *restrict values,            \
                                 rt_int count, T *restrict results)                                \
    {                                                                                              \
        T k[RT_BLOCK], f[RT_BLOCK], s[RT_BLOCK], rest[RT_BLOCK];                                   \
        for (rt_int i = 0; i < count; i++) {                                                       \
            T x = values[i], sum = plus_one ? 1 + x : x,                                           \
              fraction = split_exponent_##T(unusual, sum, &k[i]);                                  \
            T special = sum > 0 ? sum : sum == 0 ? -INFINITY : NAN;                                \
            T lost = plus_one && k[i] != 0 ? (x - (sum - 1)) / sum : 0;                            \
            f[i] = plus_one && k[i] == 0 ? x : fraction;                                           \
            rest[i] = !unusual || ((sum > 0) & (sum < INFINITY)) ? lost : special;                 \
            s[i] = f[i] / (2 + f[i]);                                                              \
        }                                                                                          \
        for (rt_int i = 0; i < count; i++)                                                         \
            results[i] = log_series_##T(s[i] * s[i]);                                              \
        for (rt_int i = 0; i < count; i++) {                                                       \
            T whole = k[i] * (LN2_HIGH), high = whole + f[i], half_square = (T)0.5 * f[i] * f[i];  \
            T low = (whole - high) + f[i] +                                                        \
                    (unusual || plus_one ? k[i] * (LN2_LOW) + rest[i] : k[i] * (LN2_LOW));         \
            T result = high + (low + s[i] * (half_square + results[i]) - half_square);             \
            result = plus_one && values[i] == 0 ? values[i] : result;                              \
            results[i] = !unusual || ((rest[i] > -1) & (rest[i] < 1)) ? result : rest[i];          \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    /* Whether any value is not positive, finite and normal. Most blocks need no care for those.   \
     */                                                                                            \
    RT_INLINE bool has_unusual_##T(bool plus_one, const T *values, rt_int count)                   \
    {                                                                                              \
        Bits signs = 0, least = (Bits)1 << (DIGITS);                                               \
        for (rt_int i = 0; i < count; i++) {                                                       \
            Bits bits = bits_of_##T(plus_one ? 1 + values[i] : values[i]);                         \
            signs |= (bits - least) | (bits + least);                                              \
        }                                                                                          \
        return signs >> (8 * sizeof signs - 1);                                                    \
    }                                                                                              \
                                                                                                   \
    /* 2^k e^r with r within ln(2) / 2 of 0, where the Taylor series is short. */                  \
    RT_INLINE void exp_block_##T(const T *restrict values, rt_int count, T *restrict results)      \
    {                                                                                              \
        T k[RT_BLOCK], high[RT_BLOCK], low[RT_BLOCK];                                              \
        for (rt_int i = 0; i < count; i++) {                                                       \
            T x = values[i] < (LEAST) ? (LEAST) : values[i];                                       \
            x = x > (MOST) ? (MOST) : x;                                                           \
            T shifted = x * (T)RT_LN2_INVERSE + (ROUNDER);                                         \
            k[i] = shifted - (ROUNDER);                                                            \
            high[i] = x - k[i] * (LN2_HIGH);                                                       \
            low[i] = k[i] * (LN2_LOW);                                                             \
        }                                                                                          \
        for (rt_int i = 0; i < count; i++) {                                                       \
            T r = high[i] - low[i];                                                                \
            results[i] = r * r * ((T)0.5 + r * exp_series_##T(r));                                 \
        }                                                                                          \
        for (rt_int i = 0; i < count; i++) {                                                       \
            T sum = 1 + high[i], power = sum + ((1 - sum) + high[i] - low[i] + results[i]);        \
            /* In two steps, since 2^k itself may be out of range. */                              \
            T half = (T)0.5 * k[i] + (ROUNDER),                                                    \
              other_half = k[i] - (half - (ROUNDER)) + (ROUNDER);                                  \
            power = power * power_of_two_##T(half) * power_of_two_##T(other_half);                 \
            results[i] = values[i] == values[i] ? power : NAN;                                     \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    RT_INLINE void elementary_##T(rt_elementary_function function, const T *values, rt_int count,  \
                                  T *results)                                                      \
    {                                                                                              \
        if (function == RT_EXP)                                                                    \
            exp_block_##T(values, count, results);                                                 \
        else if (function == RT_LOG1P)                                                             \
            has_unusual_##T(true, values, count)                                                   \
                ? log_block_##T(true, true, values, count, results)                                \
                : log_block_##T(true, false, values, count, results);                              \
        else                                                                                       \
            has_unusual_##T(false, values, count)                                                  \
                ? log_block_##T(false, true, values, count, results)                               \
                : log_block_##T(false, false, values, count, results);                             \
    }

DEFINE_ELEMENTARY(float, uint32_t, 23, 127, 0x1.8p23F, 0x1.62e4p-1F, 0x1.7f7d1cp-20F, -104, 89)
DEFINE_ELEMENTARY(double, uint64_t, 52, 1023, 0x1.8p52, 0x1.62e42feep-1, 0x1.a39ef35793c76p-33,
                  -746, 710)

RT_INLINE void elementary_block_loop(rt_elementary_function function, rt_type type,
                                     const void *values, rt_int count, void *results)
{
    if (type == RT_FLOAT32)
        elementary_float(function, values, count, results);
    else
        elementary_double(function, values, count, results);
}
RT_VECTORISED_VOID(elementary_block,
                   (rt_elementary_function function, rt_type type, const void *values, rt_int count,
                    void *results),
                   (function, type, values, count, results))

void rt_elementary(rt_elementary_function function, rt_type type, const void *values, rt_int count,
                   void *results)
{
    elementary_block(function, type, values, count, results);
}
