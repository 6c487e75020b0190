#include "core/ops/fingerprint.h"

#include "core/simd/lanes.h"

#define FARM_K0 0xc3a5c85c97cb3127ULL
#define FARM_K1 0xb492b66fbe98f273ULL
#define FARM_K2 0x9ae16a3b2f90404fULL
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

static uint64_t farm_half_word(const char *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static uint64_t farm_rotate(uint64_t value, int bits)
{
    return value >> bits | value << (64 - bits);
}

static uint64_t farm_merge(uint64_t u, uint64_t v, uint64_t factor)
{
    uint64_t mixed = rt_fold_high_bits((u ^ v) * factor);
    return rt_fold_high_bits((v ^ mixed) * factor) * factor;
}

static uint64_t farm_under_4(const unsigned char *bytes, uint64_t size)
{
    if (!size)
        return FARM_K2;
    uint64_t front = bytes[0] + ((uint64_t)bytes[size / 2] << 8);
    uint64_t back = size + ((uint64_t)bytes[size - 1] << 2);
    return rt_fold_high_bits(front * FARM_K2 ^ back * FARM_K0) * FARM_K2;
}

static uint64_t farm_4_to_16(const char *bytes, uint64_t size)
{
    uint64_t factor = FARM_K2 + 2 * size;
    if (size < 8)
        return farm_merge(size + (farm_half_word(bytes) << 3), farm_half_word(bytes + size - 4),
                          factor);
    uint64_t head = farm_word(bytes) + FARM_K2, tail = farm_word(bytes + size - 8);
    return farm_merge(farm_rotate(tail, 37) * factor + head,
                      (farm_rotate(head, 25) + tail) * factor, factor);
}

/* Stirs two words from the front of a string and two from its back into a pair. */
static farm_pair farm_stir(farm_pair front, farm_pair back, uint64_t salt)
{
    return (farm_pair){farm_rotate(front.a + front.b, 43) + farm_rotate(back.a, 30) + back.b,
                       front.a + farm_rotate(front.b + salt, 18) + back.a};
}

/* The outer 16 bytes at each end, and past 32 bytes the next 16 as well. */
static uint64_t farm_17_to_64(const char *bytes, uint64_t size)
{
    const char *end = bytes + size;
    uint64_t factor = FARM_K2 + 2 * size;
    uint64_t lead = farm_word(bytes) * (size <= 32 ? FARM_K1 : FARM_K2);
    farm_pair front = {lead, farm_word(bytes + 8)};
    farm_pair back = {farm_word(end - 8) * factor, farm_word(end - 16) * FARM_K2};
    farm_pair outer = farm_stir(front, back, FARM_K2);
    uint64_t hash = farm_merge(outer.a, outer.b, factor);
    if (size <= 32)
        return hash;

    front = (farm_pair){farm_word(bytes + 16) * factor, farm_word(bytes + 24)};
    back = (farm_pair){(outer.a + farm_word(end - 32)) * factor,
                       (hash + farm_word(end - 24)) * factor};
    farm_pair inner = farm_stir(front, back, lead);
    return farm_merge(inner.a, inner.b, factor);
}

RT_INLINE farm_pair farm_digest_32(const char *bytes, uint64_t seed_a, uint64_t seed_b)
{
    uint64_t first = seed_a + farm_word(bytes), last = farm_word(bytes + 24);
    uint64_t three = first + farm_word(bytes + 8) + farm_word(bytes + 16);
    return (farm_pair){three + last,
                       farm_rotate(seed_b + first + last, 21) + farm_rotate(three, 44) + first};
}

RT_INLINE farm_state farm_round(farm_state old, const char *bytes, uint64_t factor, uint64_t weight)
{
    uint64_t x = farm_rotate(old.x + old.y + old.front.a + farm_word(bytes + 8), 37) * factor;
    uint64_t y = farm_rotate(old.y + old.front.b + farm_word(bytes + 48), 42) * factor;
    uint64_t z = farm_rotate(old.z + old.back.a, 33) * factor;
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
    farm_state state = {.x = seed * FARM_K2 + farm_word(text.data), .y = seed * FARM_K1 + 113};
    state.z = rt_fold_high_bits(state.y * FARM_K2 + 113) * FARM_K2;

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

    uint64_t u = farm_merge(state.front.a, state.back.a, factor) + state.z;
    uint64_t v = farm_merge(state.front.b, state.back.b, factor) + state.x;
    *fingerprint = farm_merge(u + rt_fold_high_bits(state.y) * FARM_K0, v, factor);
    return RT_OK;
}

rt_status rt_fingerprint(rt_context *context, rt_string text, uint64_t *fingerprint)
{
    if (text.size > FARM_ROUND_BYTES)
        return farm_over_64(context, text, fingerprint);
    uint64_t size = (uint64_t)text.size;
    *fingerprint = size > 16   ? farm_17_to_64(text.data, size)
                   : size >= 4 ? farm_4_to_16(text.data, size)
                               : farm_under_4((const unsigned char *)text.data, size);
    return RT_OK;
}

#ifdef RT_AVX2
/* A tail is read only where it is used, which is from 8 bytes on. */
static uint64_t farm_tail(const char *bytes, int32_t end)
{
    return farm_word(bytes + rt_max(end, 8) - 8);
}

/* farm_4_to_16 for the four strings between five offsets, in both its forms, so that no branch
 * depends on their sizes. Returns a bit for each string of another size. */
RT_AVX2 RT_INLINE uint64_t farm_four_strings(const char *bytes, const int32_t *at, uint64_t *hashes)
{
    __m128i sizes =
        _mm_sub_epi32(_mm_loadu_si128((const void *)(at + 1)), _mm_loadu_si128((const void *)at));
    __m128i others = _mm_or_si128(_mm_sub_epi32(sizes, _mm_set1_epi32(4)),
                                  _mm_sub_epi32(_mm_set1_epi32(16), sizes));
    int left_out = _mm_movemask_ps(_mm_castsi128_ps(others));
    if (left_out == 15)
        return 15;

    rt_lanes size = (rt_lanes)_mm256_cvtepu32_epi64(sizes), factor = FARM_K2 + 2 * size;
    rt_lanes front = {farm_word(bytes + at[0]), farm_word(bytes + at[1]), farm_word(bytes + at[2]),
                      farm_word(bytes + at[3])};
    rt_lanes tail = {farm_tail(bytes, at[1]), farm_tail(bytes, at[2]), farm_tail(bytes, at[3]),
                     farm_tail(bytes, at[4])};
    rt_lanes head = front + FARM_K2;
    rt_lanes back = (rt_lanes)_mm256_srlv_epi64((__m256i)front, (__m256i)(8 * size - 32));
    __m256i wide = _mm256_cmpgt_epi64((__m256i)size, _mm256_set1_epi64x(7));
    rt_lanes u =
        (rt_lanes)_mm256_blendv_epi8((__m256i)(size + ((front & UINT32_MAX) << 3)),
                                     (__m256i)((tail >> 37 | tail << 27) * factor + head), wide);
    rt_lanes v = (rt_lanes)_mm256_blendv_epi8(
        (__m256i)(back & UINT32_MAX), (__m256i)(((head >> 25 | head << 39) + tail) * factor), wide);
    u = (u ^ v) * factor;
    v = (v ^ u ^ u >> 47) * factor;
    *(rt_lanes *)hashes = (v ^ v >> 47) * factor;
    return (uint64_t)left_out;
}

/* Up to 64 strings. A last group that is not full is filled up with empty ones. */
RT_AVX2 static rt_status farm_strings_avx2(rt_context *context, const rt_tensor *x, rt_int first,
                                           rt_int count, uint64_t *hashes)
{
    const char *bytes = x->values;
    const int32_t *offsets = x->offsets + first;
    int32_t last_group[RT_HASH_LANES + 1];
    rt_int full = count & -RT_HASH_LANES;
    for (int i = 0; i <= RT_HASH_LANES; i++)
        last_group[i] = offsets[rt_min(full + i, count)];

    uint64_t left_out = 0;
    for (rt_int i = 0; i < count; i += RT_HASH_LANES)
        left_out |= farm_four_strings(bytes, i < full ? offsets + i : last_group, hashes + i) << i;
    for (left_out &= UINT64_MAX >> (64 - count); left_out; left_out &= left_out - 1) {
        int i = __builtin_ctzll(left_out);
        RT_TRY(rt_fingerprint(context, rt_text_at(x, first + i), &hashes[i]));
    }
    return RT_OK;
}
#endif

rt_status rt_fingerprint_strings(rt_context *context, const rt_tensor *x, rt_int first,
                                 rt_int count, uint64_t *fingerprints)
{
#ifdef RT_AVX2
    if (x->limit - (const char *)x->values >= x->offsets[first + count] + 8LL && rt_has_avx2()) {
        for (rt_int i = 0; i < count; i += 64)
            RT_TRY(
                farm_strings_avx2(context, x, first + i, rt_min(count - i, 64), fingerprints + i));
        return RT_OK;
    }
#endif
    for (rt_int i = 0; i < count; i++)
        RT_TRY(rt_fingerprint(context, rt_text_at(x, first + i), &fingerprints[i]));
    return RT_OK;
}
