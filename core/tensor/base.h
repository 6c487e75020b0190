/* The vocabulary of the whole library: integers, strings, status codes and limits. */
#ifndef RT_BASE_H
#define RT_BASE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "blobs are read in place, which needs a little-endian target"
#endif

#if defined(__i386__) && !defined(__SSE2_MATH__)
#error "x87 arithmetic rounds twice and would change results: build with -msse2 -mfpmath=sse"
#endif

#if defined(__GNUC__)
#define RT_INLINE static inline __attribute__((always_inline))
#define RT_PRINTF(text, first) __attribute__((cold, format(printf, text, first)))
#define RT_PREFETCH(address) __builtin_prefetch(address)
/* Hides what a variable holds from the optimiser. A loop that uses it is not vectorised and gets no
 * count of its turns, where those would cost more than they save; a load through it is made anew.
 */
#define RT_OPAQUE(variable) __asm__("" : "+r"(variable))
#else
#error "the library needs the overflow built-ins and vector types of gcc or clang"
#endif

/* Every count, position and int value. Being `long long`, it prints with %lld everywhere. */
typedef long long rt_int;

#define RT_MAX_RANK 16
#define RT_MAX_ITEMS 0x7fffffffLL /* at any one level of a tensor */
#define RT_UNSET LLONG_MIN        /* an integer option that was not given */
#define RT_BLOCK 256              /* values that a kernel widens at a time */

typedef enum { RT_OK, RT_ERROR, RT_NOMEM, RT_TOOBIG, RT_INTERRUPTED } rt_status;

#define RT_TRY(call)                                                                               \
    do {                                                                                           \
        rt_status try_status = (call);                                                             \
        if (try_status != RT_OK)                                                                   \
            return try_status;                                                                     \
    } while (0)

#define RT_COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Any bytes, with no terminator. `data` is never NULL. */
typedef struct rt_string {
    const char *data;
    rt_int size;
} rt_string;

/* One value as SQL has it. The kinds stand in SQL's sort order. */
typedef enum { RT_NULL, RT_INTEGER, RT_REAL, RT_STRING, RT_BYTES } rt_value_kind;

typedef struct rt_value {
    rt_value_kind kind;
    union {
        rt_int integer;
        double real;
        rt_string string; /* RT_STRING and RT_BYTES */
    };
} rt_value;

static inline rt_int rt_min(rt_int a, rt_int b)
{
    return a < b ? a : b;
}

static inline rt_int rt_max(rt_int a, rt_int b)
{
    return a > b ? a : b;
}

/* Arithmetic on sizes, which are never negative. It sticks at LLONG_MAX, which no limit admits. */
static inline rt_int rt_size_product(rt_int a, rt_int b)
{
    rt_int product;
    return __builtin_mul_overflow(a, b, &product) ? LLONG_MAX : product;
}

static inline rt_int rt_size_sum(rt_int a, rt_int b)
{
    rt_int sum;
    return __builtin_add_overflow(a, b, &sum) ? LLONG_MAX : sum;
}

static inline rt_string rt_string_of(const char *text)
{
    return (rt_string){text, (rt_int)strlen(text)};
}

static inline bool rt_same_string(rt_string a, rt_string b)
{
    return a.size == b.size && memcmp(a.data, b.data, (size_t)a.size) == 0;
}

/* Orders by unsigned bytes, as SQLite's BINARY collation does. */
static inline int rt_compare_strings(rt_string a, rt_string b)
{
    int order = memcmp(a.data, b.data, (size_t)rt_min(a.size, b.size));
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* ASCII only, whatever the locale. */
static inline bool rt_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char rt_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* Whether `text` is the lower-case `word`, in any case. */
static inline bool rt_is_word(rt_string text, const char *word)
{
    for (rt_int i = 0; i < text.size; i++)
        if (!word[i] || rt_lower(text.data[i]) != word[i])
            return false;
    return !word[text.size];
}

static inline rt_string rt_trim(rt_string text)
{
    while (text.size && rt_is_space(text.data[text.size - 1]))
        text.size--;
    while (text.size && rt_is_space(*text.data))
        text = (rt_string){text.data + 1, text.size - 1};
    return text;
}

#endif
