#include "core/formats/escapes.h"

/* JSON's own come first. */
static const char escape_letters[] = "\"\\bfnrt/'av0";
static const char escaped_bytes[] = "\"\\\b\f\n\r\t/'\a\v\0";
enum { JSON_ESCAPES = 7 };

static int utf8_continuations(uint32_t code_point)
{
    return (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
}

const char *rt_take_utf8(const char *at, const char *end, uint32_t *code_point)
{
    unsigned first = (unsigned char)*at++;
    int more = (first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0);
    if (!more || end - at < more)
        return NULL;
    *code_point = first & 0x7fU >> more;
    for (int i = 0; i < more; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return NULL;
        *code_point = *code_point << 6 | (at[i] & 0x3f);
    }
    return utf8_continuations(*code_point) == more && *code_point <= 0x10ffff ? at + more : NULL;
}

char *rt_put_utf8(uint32_t code_point, char *to)
{
    int more = utf8_continuations(code_point);
    *to++ = (char)((more ? 0xff80U >> more : 0) | code_point >> 6 * more);
    while (more--)
        *to++ = (char)(0x80 | (code_point >> 6 * more & 0x3f));
    return to;
}

/* The code point of the escape at `at`, which has `digits` after its letter, or -1. */
static rt_int escaped_code_point(const char *at, const char *end, int digits)
{
    rt_int value = 0;
    for (int i = 2; i < 2 + digits; i++) {
        if (end - at <= i || rt_hex_digit(at[i]) < 0)
            return -1;
        value = value * 16 + rt_hex_digit(at[i]);
    }
    return value <= 0x10ffff ? value : -1;
}

/* JSON5 lets a string go on after a backslash and a line end. */
static const char *skip_escaped_line_end(const char *at, const char *end)
{
    static const char *const line_ends[] = {"\r\n", "\r", "\n", "\xe2\x80\xa8", "\xe2\x80\xa9"};
    for (int i = 0; i < RT_COUNT_OF(line_ends); i++)
        if (rt_starts_with((rt_string){at, end - at}, line_ends[i]))
            return at + strlen(line_ends[i]);
    return NULL;
}

const char *rt_unescape(const char *at, const char *end, bool raw_bytes, char **to)
{
    if (end - at < 2)
        return NULL;
    int digits = at[1] == 'u' ? 4 : at[1] == 'x' ? 2 : at[1] == 'U' ? 8 : 0;
    if (!digits) {
        const char *letter = memchr(escape_letters, at[1], sizeof escape_letters - 1);
        if (!letter)
            return skip_escaped_line_end(at + 1, end);
        *(*to)++ = escaped_bytes[letter - escape_letters];
        bool octal = at[1] == '0' && end - at > 2 && at[2] >= '0' && at[2] <= '7';
        return octal ? NULL : at + 2;
    }
    rt_int code_point = escaped_code_point(at, end, digits);
    if (code_point < 0)
        return NULL;
    at += 2 + digits;
    if (code_point >> 10 == 0xd800 >> 10 && end - at >= 6 && at[0] == '\\' && at[1] == 'u') {
        rt_int low = escaped_code_point(at, end, 4);
        if (low >= 0xdc00 && low <= 0xdfff) {
            code_point = 0x10000 + ((code_point & 0x3ff) << 10) + (low & 0x3ff);
            at += 6;
        }
    }
    if (raw_bytes && digits == 2)
        *(*to)++ = (char)code_point;
    else
        *to = rt_put_utf8((uint32_t)code_point, *to);
    return at;
}

char *rt_put_json_escape(char c, char *to)
{
    const char *known = memchr(escaped_bytes, c, JSON_ESCAPES);
    *to++ = '\\';
    if (known) {
        *to++ = escape_letters[known - escaped_bytes];
        return to;
    }
    *to++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4)
        *to++ = "0123456789abcdef"[c >> shift & 15];
    return to;
}
