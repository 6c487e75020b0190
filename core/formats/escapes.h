/* Backslash escapes and UTF-8. */
#ifndef RT_ESCAPES_H
#define RT_ESCAPES_H

#include "core/tensor/base.h"

/* -1 if `c` is no hexadecimal digit. */
static inline int rt_hex_digit(char c)
{
    c = rt_lower(c);
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

static inline bool rt_starts_with(rt_string text, const char *prefix)
{
    return (size_t)text.size >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

static inline rt_string rt_without_bom(rt_string text)
{
    return rt_starts_with(text, "\xef\xbb\xbf") ? (rt_string){text.data + 3, text.size - 3} : text;
}

/* Reads a character of several bytes. Returns its end, or NULL if it is not UTF-8. */
const char *rt_take_utf8(const char *at, const char *end, uint32_t *code_point);

/* Writes up to 4 bytes, and returns their end. A lone surrogate is written as SQLite does. */
char *rt_put_utf8(uint32_t code_point, char *to);

/* Decodes the JSON, JSON5 or Python escape whose backslash is at `at`, and advances *to by no more
 * bytes than it had. Returns its end, or NULL if it is none. */
const char *rt_unescape(const char *at, const char *end, bool raw_bytes, char **to);

/* Writes a control character, quote or backslash as json_quote does, in up to 6 bytes. */
char *rt_put_json_escape(char c, char *to);

#endif
