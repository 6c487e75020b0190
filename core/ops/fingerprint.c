#include "core/ops/fingerprint.h"

#define FARM_K0 0xc3a5c85c97cb3127ULL
#define FARM_K1 0xb492b66fbe98f273ULL
#define FARM_ROUND_BYTES 64

typedef struct farm_pair {
    uint64_t a, b;
} farm_pair;

typedef struct farm_state {
    uint64_t x, y, z;
    farm_pair front, back; /* digests of the two halves of the latest round's bytes */
} farm_state;

static uint64_t farm_word(const char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static uint64_t farm_under_4(const unsigned char *bytes, uint64_t size)
{
    if (!size)
        return RT_FARM_K2;
    uint64_t front = bytes[0] + ((uint64_t)bytes[size / 2] << 8);
    uint64_t back = size + ((uint64_t)bytes[size - 1] << 2);
    return rt_fold_high_bits(front * RT_FARM_K2 ^ back * FARM_K0) * RT_FARM_K2;
}

/* Stirs two words from the front of a string and two from its back into a pair. */
static farm_pair farm_stir(farm_pair front, farm_pair back, uint64_t salt)
{
    return (farm_pair){rt_farm_rotate(front.a + front.b, 43) + rt_farm_rotate(back.a, 30) + back.b,
                       front.a + rt_farm_rotate(front.b + salt, 18) + back.a};
}

/* The outer 16 bytes at each end, and past 32 bytes the next 16 as well. */
static uint64_t farm_17_to_64(const char *bytes, uint64_t size)
{
    const char *end = bytes + size;
    uint64_t factor = RT_FARM_K2 + 2 * size;
    uint64_t lead = farm_word(bytes) * (size <= 32 ? FARM_K1 : RT_FARM_K2);
    farm_pair front = {lead, farm_word(bytes + 8)};
    farm_pair back = {farm_word(end - 8) * factor, farm_word(end - 16) * RT_FARM_K2};
    farm_pair outer = farm_stir(front, back, RT_FARM_K2);
    uint64_t hash = rt_farm_merge(outer.a, outer.b, factor);
    if (size <= 32)
        return hash;

    front = (farm_pair){farm_word(bytes + 16) * factor, farm_word(bytes + 24)};
    back = (farm_pair){(outer.a + farm_word(end - 32)) * factor,
                       (hash + farm_word(end - 24)) * factor};
    farm_pair inner = farm_stir(front, back, lead);
    return rt_farm_merge(inner.a, inner.b, factor);
}

RT_INLINE farm_pair farm_digest_32(const char *bytes, uint64_t seed_a, uint64_t seed_b)
{
    uint64_t first = seed_a + farm_word(bytes), last = farm_word(bytes + 24);
    uint64_t three = first + farm_word(bytes + 8) + farm_word(bytes + 16);
    return (farm_pair){three + last, rt_farm_rotate(seed_b + first + last, 21) +
                                         rt_farm_rotate(three, 44) + first};
}

RT_INLINE farm_state farm_round(farm_state old, const char *bytes, uint64_t factor, uint64_t weight)
{
    uint64_t x = rt_farm_rotate(old.x + old.y + old.front.a + farm_word(bytes + 8), 37) * factor;
    uint64_t y = rt_farm_rotate(old.y + old.front.b + farm_word(bytes + 48), 42) * factor;
    uint64_t z = rt_farm_rotate(old.z + old.back.a, 33) * factor;
    x ^= old.back.b * weight;
    y += old.front.a * weight + farm_word(bytes + 40);
    return (farm_state){.x = z,
                        .y = y,
                        .z = x,
                        .front = farm_digest_32(bytes, old.front.b * factor, x + old.back.a),
                        .back =
                            farm_digest_32(bytes + 32, z + old.back.b, y + farm_word(bytes + 16))};
}

/* Whole rounds while more bytes follow, then a stronger one over the last 64, which may overlap. */
static rt_status farm_over_64(rt_context *context, rt_string text, uint64_t *fingerprint)
{
    const uint64_t seed = 81;
    farm_state state = {.x = seed * RT_FARM_K2 + farm_word(text.data), .y = seed * FARM_K1 + 113};
    state.z = rt_fold_high_bits(state.y * RT_FARM_K2 + 113) * RT_FARM_K2;

    const char *last = text.data + text.size - FARM_ROUND_BYTES;
    for (const char *bytes = text.data; bytes < last; bytes += FARM_ROUND_BYTES) {
        state = farm_round(state, bytes, FARM_K1, 1);
        RT_TRY(rt_poll(context, FARM_ROUND_BYTES / 8));
    }

    uint64_t factor = FARM_K1 + 2 * (state.z & 0xff);
    state.back.a += (uint64_t)(text.size - 1) % FARM_ROUND_BYTES;
    state.front.a += state.back.a;
    state.back.a += state.front.a;
    state = farm_round(state, last, factor, 9);

    uint64_t u = rt_farm_merge(state.front.a, state.back.a, factor) + state.z;
    uint64_t v = rt_farm_merge(state.front.b, state.back.b, factor) + state.x;
    *fingerprint = rt_farm_merge(u + rt_fold_high_bits(state.y) * FARM_K0, v, factor);
    return RT_OK;
}

rt_status rt_farm_other_sizes(rt_context *context, rt_string text, uint64_t *fingerprint)
{
    if (text.size > FARM_ROUND_BYTES)
        return farm_over_64(context, text, fingerprint);
    uint64_t size = (uint64_t)text.size;
    *fingerprint = size < 4 ? farm_under_4((const unsigned char *)text.data, size)
                            : farm_17_to_64(text.data, size);
    return RT_OK;
}
