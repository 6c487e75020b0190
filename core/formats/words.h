/* Eight bytes of text at a time, in one register. The first byte is the lowest. */
#ifndef RT_WORDS_H
#define RT_WORDS_H

#include "core/tensor/base.h"

#define RT_EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

/* The bytes at `at`, with zeros in place of those from `end` on. */
RT_INLINE uint64_t rt_peek_word(const char *at, const char *end)
{
    uint64_t word = 0;
    ptrdiff_t size = end - at;
    if (__builtin_expect(size >= 8, 1)) {
        memcpy(&word, at, 8);
    } else if (size >= 4) {
        uint32_t head, tail;
        memcpy(&head, at, 4);
        memcpy(&tail, end - 4, 4);
        word = head | (uint64_t)tail << 8 * (size - 4);
    } else if (size > 0) {
        const unsigned char *bytes = (const unsigned char *)at;
        word = bytes[0] | (uint64_t)bytes[size / 2] << 8 * (size / 2) |
               (uint64_t)bytes[size - 1] << 8 * (size - 1);
    }
    return word;
}

/* These mark bytes by their top bit. Only the first mark can be trusted. */
RT_INLINE uint64_t rt_mark_below(uint64_t word, unsigned char bound)
{
    return (word - RT_EACH_BYTE(bound)) & ~word & RT_EACH_BYTE(0x80);
}

RT_INLINE uint64_t rt_mark_equal(uint64_t word, char byte)
{
    return rt_mark_below(word ^ RT_EACH_BYTE((unsigned char)byte), 1);
}

RT_INLINE uint64_t rt_mark_nondigits(uint64_t word)
{
    return ((word + RT_EACH_BYTE(0x7f - '9')) | (word - RT_EACH_BYTE('0'))) & RT_EACH_BYTE(0x80);
}

/* How many bytes precede the first mark: 8 if there is none. */
RT_INLINE int rt_unmarked(uint64_t marks)
{
    return marks ? __builtin_ctzll(marks) >> 3 : 8;
}

/* The number that the first 1 to 8 bytes spell. Each step joins neighbouring groups of digits. */
RT_INLINE uint32_t rt_digits_value(uint64_t word, int count)
{
    word = (word & RT_EACH_BYTE(0x0f)) << (64 - 8 * count);
    word = (word * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ffULL;
    word = (word * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffffULL;
    return (uint32_t)(word * (1 + (10000ULL << 32)) >> 32);
}

#endif
