#include "core/formats/number.h"

#include "core/formats/decimal.h"
#include "core/formats/words.h"

#include <math.h>
#include <stdlib.h>

/* No float needs more characters, even written out in full. */
#define LONGEST_NUMERAL 1200

/* The digits of a number below 10^8, one a byte. Each step halves the groups. */
RT_INLINE uint64_t spread_digits(uint32_t value)
{
    uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fULL;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fULL;
    return tens | (twos - 10 * tens) << 8;
}

RT_INLINE int print_digit_group(uint64_t value, bool leading, char *to)
{
    uint64_t digits = spread_digits((uint32_t)value);
    int zeros = leading ? __builtin_ctzll(digits | 1ULL << 56) >> 3 : 0;
    digits = (digits | RT_EACH_BYTE('0')) >> 8 * zeros;
    memcpy(to, &digits, 8);
    return 8 - zeros;
}

RT_INLINE int print_magnitude(uint64_t value, char *to)
{
    const uint64_t group = 100000000;
    if (value < group)
        return print_digit_group(value, true, to);
    uint64_t head = value / group;
    int size = print_digit_group(head < group ? head : head / group, true, to);
    if (head >= group)
        size += print_digit_group(head % group, false, to + size);
    return size + print_digit_group(value % group, false, to + size);
}

int rt_print_int(rt_int value, char *to)
{
    int sign = value < 0;
    *to = '-';
    return sign + print_magnitude(sign ? 0 - (uint64_t)value : (uint64_t)value, to + sign);
}

static int print_literal(const char *word, char *to)
{
    size_t size = strlen(word);
    memcpy(to, word, size + 1);
    return (int)size;
}

RT_INLINE void put_digit_word(uint64_t digits, char *to)
{
    digits |= RT_EACH_BYTE('0');
    memcpy(to, &digits, sizeof digits);
}

/* Pads the digits to 17, one and two words of them, so that no step depends on their count. */
static int print_decimal(rt_decimal number, char *to)
{
    int length = (64 - __builtin_clzll(number.digits)) * 1233 >> 12;
    length += number.digits >= rt_powers_of_ten[length];
    uint64_t padded = number.digits * rt_powers_of_ten[17 - length];
    uint32_t head = (uint32_t)(padded / 100000000);
    uint64_t middle = spread_digits(head % 100000000), tail = spread_digits(padded % 100000000);
    int count = tail     ? 17 - __builtin_clzll(tail) / 8
                : middle ? 9 - __builtin_clzll(middle) / 8
                         : 1;
    int point = length + number.exponent;
    bool scientific = point > 16 || point < -3;

    int lead = point > 0 || scientific ? 0 : 2 - point;
    put_digit_word(0, to);
    to[1] = '.';
    to[lead] = (char)('0' + head / 100000000);
    put_digit_word(middle, to + lead + 1);
    put_digit_word(tail, to + lead + 9);
    if (lead)
        return lead + count;

    int whole = scientific ? 1 : point;
    to[whole] = '.';
    put_digit_word((whole > 8 ? tail : middle) >> 8 * ((whole - 1) % 8), to + whole + 1);
    if (whole <= 8)
        put_digit_word(tail, to + 10);
    if (!scientific)
        return 1 + (count > whole ? count : whole + 1);
    int size = count + (count > 1), exponent = abs(point - 1);
    size += print_literal(point > 0 ? "e+0" : "e-0", to + size) - (exponent >= 10);
    return size + print_digit_group((uint64_t)exponent, true, to + size);
}

int rt_print_float(double value, rt_type type, char *to)
{
    if (isnan(value))
        return print_literal("nan", to);
    int sign = signbit(value) != 0;
    *to = '-';
    if (value == 0 || isinf(value))
        return sign + print_literal(value == 0 ? "0.0" : "inf", to + sign);
    return sign + print_decimal(rt_shortest_decimal(fabs(value), type), to + sign);
}

int rt_print_json_float(double value, rt_type type, char *to)
{
    if (isfinite(value))
        return rt_print_float(value, type, to);
    return print_literal(isnan(value) ? "null" : value > 0 ? "9e999" : "-9e999", to);
}

rt_number_text rt_number_of(const rt_tensor *x, rt_int i)
{
    rt_number_text number;
    int size = rt_is_float(x->type) ? rt_print_float(rt_float_at(x, i), x->type, number.text)
                                    : rt_print_int(rt_int_at(x, i), number.text);
    number.text[size] = 0;
    return number;
}

/* A number as it is written, less its sign. */
typedef struct scanned_numeral {
    const char *first, *last; /* the digits, with any point among them */
    int exponent;             /* of the last of them */
    rt_decimal leading;       /* the first 19 that count */
    bool truncated;           /* those are not all */
} scanned_numeral;

/* Appends a run of digits to *value, which may wrap. */
RT_INLINE const char *scan_digit_run(const char *at, const char *end, uint64_t *value)
{
    for (;;) {
        uint64_t word = rt_peek_word(at, end);
        int count = rt_unmarked(rt_mark_nondigits(word));
        if (count)
            *value = *value * rt_powers_of_ten[count] + rt_digits_value(word, count);
        at += count;
        if (count < 8)
            return at;
    }
}

/* Returns `at` if no whole exponent stands there. */
static const char *scan_exponent(const char *at, const char *end, int *exponent)
{
    const char *next = at + 1;
    bool negative = next < end && *next == '-';
    next += negative || (next < end && *next == '+');
    const char *first = next;
    int value = 0;
    for (; next < end && *next >= '0' && *next <= '9'; next++)
        value = (int)rt_min(value * 10 + (*next - '0'), 99999);
    *exponent += negative ? -value : value;
    return next > first ? next : at;
}

static void keep_leading_digits(scanned_numeral *numeral)
{
    numeral->leading.digits = 0;
    for (const char *at = numeral->first; at < numeral->last; at++) {
        if (*at == '.')
            continue;
        if (numeral->leading.digits < rt_powers_of_ten[18]) {
            numeral->leading.digits = numeral->leading.digits * 10 + (uint64_t)(*at - '0');
        } else {
            numeral->leading.exponent++;
            numeral->truncated |= *at != '0';
        }
    }
}

/* Digits and an exponent, with no decimal point, mean the same in every locale. */
__attribute__((noinline)) static double round_with_libc(const scanned_numeral *numeral,
                                                        rt_type type)
{
    char text[LONGEST_NUMERAL + RT_NUMBER_ROOM], *to = text;
    for (const char *at = numeral->first; at < numeral->last; at++)
        if (*at != '.')
            *to++ = *at;
    *to++ = 'e';
    to[rt_print_int(numeral->exponent, to)] = 0;
    return type == RT_FLOAT32 ? strtof(text, NULL) : strtod(text, NULL);
}

/* Going by the digits, since 9007199254740993.0 rounds to a whole float that it is not. */
static bool is_whole_numeral(const scanned_numeral *numeral, uint64_t *whole)
{
    rt_decimal number = numeral->leading;
    if (number.digits && (numeral->truncated || abs(number.exponent) > 19))
        return false;
    uint64_t power = rt_powers_of_ten[number.digits ? abs(number.exponent) : 0];
    if (number.exponent >= 0)
        return !__builtin_mul_overflow(number.digits, power, whole) && *whole <= 1ULL << 53;
    *whole = number.digits / power;
    return number.digits % power == 0 && *whole <= 1ULL << 53;
}

static const char *scan_not_finite(const char *at, const char *end, bool negative, rt_value *number)
{
    static const char *const words[] = {"nan", "infinity", "inf"};
    for (int i = 0; i < RT_COUNT_OF(words); i++) {
        rt_int size = (rt_int)strlen(words[i]);
        if (end - at >= size && rt_is_word((rt_string){at, size}, words[i])) {
            *number = (rt_value){RT_REAL, .real = i == 0 ? NAN : negative ? -INFINITY : INFINITY};
            return at + size;
        }
    }
    return NULL;
}

const char *rt_scan_number(const char *at, const char *end, rt_type type, rt_value *number)
{
    if (at == end)
        return NULL;
    if (end - at > LONGEST_NUMERAL)
        end = at + LONGEST_NUMERAL;
    bool negative = *at == '-';
    at += negative | (*at == '+');

    scanned_numeral numeral = {at};
    const char *point = at = scan_digit_run(at, end, &numeral.leading.digits);
    if (at < end && *at == '.') {
        at = scan_digit_run(at + 1, end, &numeral.leading.digits);
        numeral.exponent = (int)(point + 1 - at);
    }
    ptrdiff_t digit_count = point - numeral.first - numeral.exponent;
    if (digit_count == 0)
        return scan_not_finite(numeral.first, end, negative, number);
    numeral.last = at;
    if (at < end && (*at == 'e' || *at == 'E'))
        at = scan_exponent(at, end, &numeral.exponent);
    numeral.leading.exponent = numeral.exponent;
    if (digit_count > 19)
        keep_leading_digits(&numeral);

    uint64_t whole = numeral.leading.digits;
    if (!rt_is_float(type) &&
        (at == point || (type != RT_EMPTY && is_whole_numeral(&numeral, &whole)))) {
        bool fits =
            at != point || (!numeral.leading.exponent && whole <= (uint64_t)LLONG_MAX + negative);
        number->kind = fits ? RT_INTEGER : RT_NULL;
        number->integer = (rt_int)(negative ? 0 - whole : whole);
        return at;
    }
    double real = 0;
    if (numeral.leading.digits &&
        (numeral.truncated || !rt_nearest_float(numeral.leading, type, &real)))
        real = round_with_libc(&numeral, type);
    number->kind = RT_REAL;
    number->real = negative ? -real : real;
    return at;
}

bool rt_parse_number(rt_string text, rt_value *number)
{
    const char *end = text.data + text.size;
    return rt_scan_number(text.data, end, RT_EMPTY, number) == end && number->kind != RT_NULL;
}

bool rt_parse_as(rt_string text, rt_type type, rt_value *number)
{
    text = rt_trim(text);
    const char *end = text.data + text.size;
    if (rt_scan_number(text.data, end, type, number) == end)
        return number->kind == (rt_is_float(type) ? RT_REAL : RT_INTEGER);
    *number = (rt_value){RT_REAL, .real = NAN};
    return rt_is_float(type) && rt_same_string(text, rt_string_of("null"));
}
