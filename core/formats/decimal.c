#include "core/formats/decimal.h"

#include <float.h>

typedef struct decimal_wide {
    uint64_t high, low;
} decimal_wide;

const uint64_t rt_powers_of_ten[20] = {1ULL,
                                       10ULL,
                                       100ULL,
                                       1000ULL,
                                       10000ULL,
                                       100000ULL,
                                       1000000ULL,
                                       10000000ULL,
                                       100000000ULL,
                                       1000000000ULL,
                                       10000000000ULL,
                                       100000000000ULL,
                                       1000000000000ULL,
                                       10000000000000ULL,
                                       100000000000000ULL,
                                       1000000000000000ULL,
                                       10000000000000000ULL,
                                       100000000000000000ULL,
                                       1000000000000000000ULL,
                                       10000000000000000000ULL};

/* The leading 128 bits, rounded up, of 10^-320, 10^-300, ... 10^320. */
static const decimal_wide coarse_powers_of_ten[] = {
    {0xfd00b897478238d0, 0x8920b098955522b5}, {0xab70fe17c79ac6ca, 0x6dbd630a48aaf407},
    {0xe858ad248f5c22c9, 0xd1b3400f8f9cff69}, {0x9d71ac8fada6c9b5, 0x6f773fc3603db4aa},
    {0xd5605fcdcf32e1d6, 0xfb1e4a9a90880a65}, {0x9096ea6f3848984f, 0x3ff0d2c85def7622},
    {0xc3f490aa77bd60fc, 0xbedbfc4411068a9d}, {0x84c8d4dfd2c63f3b, 0x29ecd9f40041e074},
    {0xb3f4e093db73a093, 0x59ed216765690f57}, {0xf3e2f893dec3f126, 0x5a89dba3c3efccfb},
    {0xa54394fe1eedb8fe, 0xc2974eb4ee658829}, {0xdff9772470297ebd, 0x59787e2b93bc56f8},
    {0x97c560ba6b0919a5, 0xdccd879fc967d41b}, {0xcdb02555653131b6, 0x3792f412cb06794e},
    {0x8b61313bbabce2c6, 0x2323ac4b3b3da016}, {0xbce5086492111aea, 0x88f4bb1ca6bcf585},
    {0x8000000000000000, 0x0000000000000000}, {0xad78ebc5ac620000, 0x0000000000000000},
    {0xeb194f8e1ae525fd, 0x5dcfab0800000000}, {0x9f4f2726179a2245, 0x01d762422c946591},
    {0xd7e77a8f87daf7fb, 0xdc33745ec97be907}, {0x924d692ca61be758, 0x593c2626705f9c57},
    {0xc646d63501a1511d, 0xb281e1fd541501b9}, {0x865b86925b9bc5c2, 0x0b8a2392ba45a9b3},
    {0xb616a12b7fe617aa, 0x577b986b314d600a}, {0xf6c69a72a3989f5b, 0x8aad549e57273d46},
    {0xa738c6bebb12d16c, 0xb428f8ac016561dc}, {0xe2a0b5dc971f303a, 0x2e44ae64840fd61e},
    {0x9991a6f3d6bf1765, 0xacca6da1e0a8ef2a}, {0xd01fef10a657842c, 0x2d2b7569b0432d86},
    {0x8d07e33455637eb2, 0xdb0b487b6423e1e9}, {0xbf21e44003acdd2c, 0xe0470a63e6bd56c4},
    {0x81842f29f2cce375, 0xe6a1158300d46641},
};

RT_INLINE decimal_wide decimal_product(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)a * b;
    return (decimal_wide){(uint64_t)(product >> 64), (uint64_t)product};
#else
    uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b;
    uint64_t first = (a >> 32) * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * (b >> 32) + (uint32_t)first;
    return (decimal_wide){(a >> 32) * (b >> 32) + (first >> 32) + (second >> 32), a * b};
#endif
}

/* The top 128 of the product's 192 bits. */
RT_INLINE decimal_wide decimal_scale(decimal_wide a, uint64_t b)
{
    decimal_wide product = decimal_product(a.high, b);
    product.high +=
        __builtin_add_overflow(product.low, decimal_product(a.low, b).high, &product.low);
    return product;
}

/* The leading 128 bits of 10^exponent, too high by at most 4 in the last place. */
RT_INLINE decimal_wide leading_bits_of_power(int exponent)
{
    unsigned index = (unsigned)(exponent + 320);
    uint64_t fine = rt_powers_of_ten[index % 20];
    decimal_wide power =
        decimal_scale(coarse_powers_of_ten[index / 20], fine << __builtin_clzll(fine));
    power.high += ++power.low == 0;
    int shift = (int)(~power.high >> 63);
    return (decimal_wide){power.high << shift | (power.low >> 63 & (uint64_t)shift),
                          power.low << shift};
}

RT_INLINE int floor_log2_of_power(int exponent)
{
    return exponent * 1741647 >> 19;
}

/* The product's whole part, made odd if there is a fraction beyond the power's own excess. */
RT_INLINE uint64_t scale_to_odd(decimal_wide power, uint64_t factor)
{
    decimal_wide product = decimal_scale(power, factor);
    return product.high | (product.low > 1);
}

/* Giulietti's Schubfach method: scale the interval that rounds to the float so that it holds at
 * least one integer and at most one multiple of ten. All three points count in quarters. */
RT_INLINE rt_decimal shortest_in_interval(uint64_t significand, int exponent, bool narrow_below,
                                          int scale, decimal_wide power)
{
    int shift = exponent + floor_log2_of_power(-scale) + 1;
    uint64_t open = significand & 1; /* ties round to the even neighbour */
    uint64_t lower = scale_to_odd(power, (4 * significand - 2 + narrow_below) << shift) + open;
    uint64_t upper = scale_to_odd(power, (4 * significand + 2) << shift) - open;
    uint64_t exact = scale_to_odd(power, 4 * significand << shift);

    uint64_t units = exact / 4, tens = upper / 40;
    bool nearer_above = exact % 4 + units % 2 > 2;
    bool up = (4 * units < lower) | (nearer_above & (4 * units + 4 <= upper));
    /* A mask, since which of the two it is cannot be predicted. */
    uint64_t shorter = 0 - (uint64_t)((units >= 10) & (40 * tens >= lower));
    return (rt_decimal){(10 * tens & shorter) | ((units + up) & ~shorter), scale};
}

rt_decimal rt_shortest_decimal(double value, rt_type type)
{
    uint64_t bits = 0;
    float single = (float)value;
    int fraction_bits = type == RT_FLOAT32 ? 23 : 52, lowest = type == RT_FLOAT32 ? -149 : -1074;
    if (type == RT_FLOAT32)
        memcpy(&bits, &single, sizeof single);
    else
        memcpy(&bits, &value, sizeof value);
    uint64_t unit = 1ULL << fraction_bits, fraction = bits & (unit - 1);
    int biased = (int)(bits >> fraction_bits), normal = biased > 0;
    uint64_t significand = normal ? unit | fraction : fraction;
    int exponent = lowest + biased - normal;
    bool narrow_below = fraction == 0 && biased > 1;                      /* at a power of two */
    int scale = (exponent * 1262611 - (narrow_below ? 524031 : 0)) >> 22; /* log10 of the gap */
    if (scale > 0 || scale <= -20)
        return shortest_in_interval(significand, exponent, narrow_below, scale,
                                    leading_bits_of_power(-scale));
    /* For everyday sizes the power is exact in 64 bits, which saves most of the products. */
    uint64_t power = rt_powers_of_ten[-scale];
    return shortest_in_interval(significand, exponent, narrow_below, scale,
                                (decimal_wide){power << __builtin_clzll(power), 0});
}

/* Eisel and Lemire's method, to 64 bits: the product is within 2 of the truth. */
bool rt_nearest_float(rt_decimal number, rt_type type, double *value)
{
    if (number.exponent < -320 || number.exponent > 320)
        return false;
    if (FLT_EVAL_METHOD == 0 && number.exponent <= 0 &&
        number.exponent >= (type == RT_FLOAT32 ? -10 : -18) &&
        number.digits < rt_powers_of_ten[type == RT_FLOAT32 ? 7 : 15]) {
        /* Both are exact as floats, so only the division rounds. */
        rt_int digits = (rt_int)number.digits, power = (rt_int)rt_powers_of_ten[-number.exponent];
        *value = type == RT_FLOAT32 ? (float)digits / (float)power : (double)digits / (double)power;
        return true;
    }
    int precision = type == RT_FLOAT32 ? 24 : 53, bias = type == RT_FLOAT32 ? 127 : 1023;
    int zeros = __builtin_clzll(number.digits);
    uint64_t product =
        decimal_product(number.digits << zeros, leading_bits_of_power(number.exponent).high).high;
    int spare = 63 + (int)(product >> 63) - precision;
    uint64_t half = 1ULL << (spare - 1), rest = product & (2 * half - 1);
    int biased = spare - zeros + floor_log2_of_power(number.exponent) + precision + bias;
    if (rest - (half - 2) <= 3 || biased < 1 || biased > 2 * bias)
        return false;

    uint64_t bits =
        ((uint64_t)(biased - 1) << (precision - 1)) + (product >> spare) + (rest > half);
    if (type == RT_FLOAT32) {
        float single;
        memcpy(&single, &bits, sizeof single);
        *value = single;
    } else {
        memcpy(value, &bits, sizeof bits);
    }
    return true;
}
