/* The start of a string as one number, which sorting and searching compare first. */
#ifndef RT_TEXT_HEAD_H
#define RT_TEXT_HEAD_H

#include "core/formats/words.h"
#include "core/tensor/tensor.h"

#define RT_HEAD_BYTES 7 /* which leaves a byte for the string's size */

/* The first bytes of `text`, which lies in x, from the lowest up and filled with zeros. */
RT_INLINE uint64_t rt_text_head(const rt_tensor *x, rt_string text)
{
    uint64_t word = rt_peek_word(text.data, x->limit);
    return word & ((1ULL << 8 * rt_min(text.size, RT_HEAD_BYTES)) - 1);
}

#endif
