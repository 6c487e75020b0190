/* Text is taken 64 bytes at a time, as masks with a bit for each byte. Counting is then a few word
 * operations, and writing takes a step for each byte that is dropped, not for each that is kept. */
#include "core/ops/cut_bytes.h"

#include "core/formats/escapes.h"
#include "core/simd/dispatch.h"

#define MASK_BYTES 64

typedef struct byte_masks {
    uint64_t cuts, dropped; /* cuts are dropped too */
} byte_masks;

typedef struct cut_totals {
    rt_int fields, bytes;
} cut_totals;

RT_INLINE unsigned char byte_is_in(unsigned char byte, unsigned char low, unsigned char high)
{
    return (unsigned char)(byte - low) <= high - low;
}

/* Of 64 bytes that are 0 or 1. The product gathers eight of them in its top byte. */
RT_INLINE uint64_t mask_of_flags(const unsigned char *flags)
{
    uint64_t mask = 0, word;
#pragma GCC unroll 8
    for (int i = 0; i < MASK_BYTES; i += 8) {
        memcpy(&word, flags + i, sizeof word);
        RT_OPAQUE(word);
        mask |= word * 0x0102040810204080ULL >> 56 << i;
    }
    return mask;
}

RT_INLINE byte_masks classify_bytes(const char *text, int rule)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned char flags[MASK_BYTES];
    if (rule >= 0)
        for (int i = 0; i < MASK_BYTES; i++)
            flags[i] = bytes[i] == (unsigned char)rule;
    else
        for (int i = 0; i < MASK_BYTES; i++)
            flags[i] = (bytes[i] == ' ') | byte_is_in(bytes[i], '\t', '\r');
    uint64_t cuts = mask_of_flags(flags);
    if (rule != RT_CUT_INTO_WORDS)
        return (byte_masks){cuts, cuts};
    for (int i = 0; i < MASK_BYTES; i++)
        flags[i] = byte_is_in(bytes[i], '!', '~') ^ byte_is_in(bytes[i], '0', '9') ^
                   byte_is_in(bytes[i] | ('a' - 'A'), 'a', 'z');
    return (byte_masks){cuts, cuts | mask_of_flags(flags)};
}

/* The cuts that end a field with something in it. Adding a kept byte to a stretch without cuts
 * carries into the cut after it, or into `open` if the stretch goes on. */
RT_INLINE uint64_t ends_of_filled_fields(byte_masks masks, bool *open)
{
    uint64_t sum;
    bool carry = __builtin_add_overflow(~masks.cuts, ~masks.dropped, &sum);
    *open = carry | __builtin_add_overflow(sum, *open, &sum);
    return sum & masks.cuts;
}

/* Writes the first `size` bytes but the dropped, and the offsets. It spoils the offset after the
 * last. `room` may be read from `text` and written to the result. */
RT_INLINE void write_fields(const char *text, int size, uint64_t dropped, uint64_t ends,
                            rt_int room, const rt_builder *out, cut_totals at)
{
    char *values = out->values;
    int32_t *offsets = out->offsets;
    rt_int start = 0;
    for (; dropped; dropped &= dropped - 1) {
        rt_int stop = __builtin_ctzll(dropped);
        rt_copy_over(values + at.bytes, text + start, stop - start, room - start, 32);
        at.bytes += stop - start;
        offsets[at.fields + 1] = (int32_t)at.bytes;
        at.fields += (rt_int)(ends >> stop & 1);
        start = stop + 1;
    }
    if (size == MASK_BYTES)
        rt_copy_over(values + at.bytes, text + start, size - start, room - start, 32);
}

/* With no `out`, it only finds the totals. A string's end counts as one more cut. */
RT_INLINE rt_status cut_strings_loop(rt_context *context, const rt_tensor *x, int rule,
                                     const rt_builder *out, cut_totals *totals)
{
    cut_totals at = {0, 0};
    char padded[2 * MASK_BYTES];
    for (rt_int string = 0; string < x->count; string++) {
        rt_string text = rt_text_at(x, string);
        text = rule == RT_CUT_INTO_WORDS ? text : rt_without_bom(text);
        bool open = false;
        for (rt_int done = 0; text.size && done <= text.size; done += MASK_BYTES) {
            const char *bytes = text.data + done;
            int size = (int)rt_min(text.size - done, MASK_BYTES);
            if (x->limit - bytes < (rt_int)sizeof padded) {
                memset(padded, 0, MASK_BYTES);
                bytes = memcpy(padded, bytes, (size_t)size);
            }
            uint64_t past = (uint64_t)(size < MASK_BYTES) << size % MASK_BYTES, inside = past - 1;
            byte_masks masks = classify_bytes(bytes, rule);
            masks.cuts = (masks.cuts & inside) | past;
            masks.dropped |= ~inside;
            uint64_t ends = rule >= 0 ? masks.cuts : ends_of_filled_fields(masks, &open);
            if (out)
                write_fields(bytes, size, masks.dropped & (inside | past), ends,
                             rt_min(totals->bytes - at.bytes, sizeof padded), out, at);
            at.fields += __builtin_popcountll(ends);
            at.bytes += __builtin_popcountll(~masks.dropped);
            RT_TRY(rt_poll(context, MASK_BYTES / 4));
        }
        if (out)
            out->splits[x->rank][string + 1] = (int32_t)at.fields;
        RT_TRY(rt_poll(context, 1));
    }
    *totals = at;
    return RT_OK;
}
RT_VECTORISED(rt_status, cut_strings,
              (rt_context * context, const rt_tensor *x, int rule, const rt_builder *out,
               cut_totals *totals),
              (context, x, rule, out, totals))

rt_status rt_count_cut_fields(rt_context *context, const rt_tensor *x, int rule, rt_int *fields)
{
    cut_totals totals = {0, 0};
    RT_TRY(cut_strings(context, x, rule, NULL, &totals));
    *fields = totals.fields;
    return RT_OK;
}

rt_status rt_cut_bytes(rt_context *context, const rt_tensor *x, int rule, rt_builder *out)
{
    cut_totals totals = {0, 0};
    RT_TRY(cut_strings(context, x, rule, NULL, &totals));
    rt_start(out, RT_TEXT);
    rt_add_dims(out, x, 0, x->rank);
    rt_add_ragged(out, totals.fields);
    RT_TRY(rt_reserve(context, out, totals.bytes));
    RT_TRY(cut_strings(context, x, rule, out, &totals));
    out->splits[x->rank][0] = 0; /* it may be what follows the last offset */
    return RT_OK;
}
