#include "core/ops/tokenize.h"

#include "core/tensor/types.h"

/* What a byte does. Punctuation is neither kept nor ends a token: "it's" is one. */
enum { BYTE_KEPT = 1, BYTE_CONTINUES = 2, BYTE_CAPITAL = 'a' - 'A' };

#define BYTE_IN(c, low, high) ((c) >= (low) && (c) <= (high))
#define BYTE_ROLE(c)                                                                               \
    ((c) == ' ' || BYTE_IN(c, '\t', '\r') ? 0                                                      \
     : BYTE_IN(c, 'A', 'Z')               ? BYTE_KEPT | BYTE_CAPITAL                               \
     : BYTE_IN(c, 'a', 'z') || BYTE_IN(c, '0', '9') || !BYTE_IN(c, '!', '~') ? BYTE_KEPT           \
                                                                             : BYTE_CONTINUES)
#define BYTE_ROLES_4(c) BYTE_ROLE(c), BYTE_ROLE((c) + 1), BYTE_ROLE((c) + 2), BYTE_ROLE((c) + 3)
#define BYTE_ROLES_16(c)                                                                           \
    BYTE_ROLES_4(c), BYTE_ROLES_4((c) + 4), BYTE_ROLES_4((c) + 8), BYTE_ROLES_4((c) + 12)
#define BYTE_ROLES_64(c)                                                                           \
    BYTE_ROLES_16(c), BYTE_ROLES_16((c) + 16), BYTE_ROLES_16((c) + 32), BYTE_ROLES_16((c) + 48)

static const unsigned char byte_roles[256] = {BYTE_ROLES_64(0), BYTE_ROLES_64(64),
                                              BYTE_ROLES_64(128), BYTE_ROLES_64(192)};

typedef struct token_totals {
    rt_int tokens, bytes;
} token_totals;

/* Counts, and with `out` writes too. No branch depends on the text: each byte and offset is
 * written where the next would go, and stays only if the count then moves past it. */
RT_INLINE rt_status scan_tokens(rt_context *context, const rt_tensor *text, const rt_builder *out,
                                token_totals *totals)
{
    const unsigned char *from = text->values;
    unsigned char *to = out ? out->values : NULL;
    int32_t *offsets = out ? out->offsets : NULL;
    rt_int tokens = 0, bytes = 0, at = 0;
    for (rt_int i = 0; i < text->count; i++) {
        unsigned in_token = 0;
        do {
            rt_int stop = rt_min(text->offsets[i + 1], at + RT_POLL_INTERVAL);
            RT_TRY(rt_poll(context, stop - at + 1));
            for (; at < stop; at++) {
                unsigned byte = from[at], role = byte_roles[byte], kept = role & BYTE_KEPT;
                if (out) {
                    to[bytes] = (unsigned char)(byte | (role & BYTE_CAPITAL));
                    offsets[tokens] = (int32_t)bytes;
                }
                tokens += kept & ~in_token;
                bytes += kept;
                in_token = kept | (in_token & (role / BYTE_CONTINUES));
            }
        } while (at < text->offsets[i + 1]);
        if (out)
            out->splits[text->rank][i + 1] = (int32_t)tokens;
    }
    *totals = (token_totals){tokens, bytes};
    return RT_OK;
}

rt_status rt_tokenize(rt_context *context, const rt_tensor *text, rt_builder *out)
{
    token_totals totals;
    RT_TRY(rt_need_text(context, text, "text"));
    RT_TRY(scan_tokens(context, text, NULL, &totals));
    rt_start(out, RT_TEXT);
    rt_add_dims(out, text, 0, text->rank);
    rt_add_ragged(out, totals.tokens);
    RT_TRY(rt_reserve(context, out, totals.bytes));
    RT_TRY(scan_tokens(context, text, out, &totals));
    out->offsets[0] = 0; /* a dropped byte after the last token may have landed here */
    out->offsets[totals.tokens] = (int32_t)totals.bytes;
    return RT_OK;
}
