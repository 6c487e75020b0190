/* A bitonic network, in the form whose comparators all put the lower key first. A list is padded
 * with the highest key to 1, 2, 4 or a multiple of 8 vectors, and 8 at a time stay in registers.
 * Those are sorted in column order, where most comparators need no shuffle, and then transposed. */
#include "core/simd/network.h"

#include "core/simd/keys.h"

#ifdef RT_AVX2
#include <immintrin.h>
#endif

#ifdef __clang__
#define SHUFFLE_KEYS(a, b, f, mask) __builtin_shufflevector(a, b, RT_EACH_KEY_LANE(f, mask))
#define NETWORK_UNROLL
#else
#define SHUFFLE_KEYS(a, b, f, mask)                                                                \
    __builtin_shuffle(a, b, (rt_key_vector){RT_EACH_KEY_LANE(f, mask)})
#define NETWORK_UNROLL _Pragma("GCC unroll 8")
#endif

#define NETWORK_STEP RT_KEY_TARGET RT_INLINE
#define PARTNER_LANE(lane, mask) ((lane) ^ (mask))
#define WINNING_LANE(lane, mask)                                                                   \
    ((lane) < PARTNER_LANE(lane, mask) ? (lane) : (lane) + RT_KEY_LANES)
#define ZIPPED_LANE(lane, first) ((first) + (lane) / 2 + (lane) % 2 * RT_KEY_LANES)
#define MIRRORED_KEYS(keys) SHUFFLE_KEYS(keys, keys, PARTNER_LANE, RT_KEY_LANES - 1)

/* Compares each lane of `keys` with the lane whose number differs by the bits of `mask`. */
#define ORDER_LANES(keys, mask)                                                                    \
    do {                                                                                           \
        rt_key_vector partners = SHUFFLE_KEYS(keys, keys, PARTNER_LANE, mask);                     \
        order_vectors(&(keys), &partners);                                                         \
        (keys) = SHUFFLE_KEYS(keys, partners, WINNING_LANE, mask);                                 \
    } while (0)

NETWORK_STEP void order_vectors(rt_key_vector *low, rt_key_vector *high)
{
    rt_key_vector a = *low, b = *high;
#ifdef RT_AVX2
    *low = (rt_key_vector)_mm256_min_epi32((__m256i)a, (__m256i)b);
    *high = (rt_key_vector)_mm256_max_epi32((__m256i)a, (__m256i)b);
#else
    rt_key_vector change = (a ^ b) & (a > b);
    *low = a ^ change;
    *high = b ^ change;
#endif
}

/* Compares whole vectors that are `gap` apart, and then those at each half of that. */
NETWORK_STEP void order_across(rt_key_vector *keys, int count, int gap)
{
    NETWORK_UNROLL
    for (int level = 2; level >= 0; level--) {
        NETWORK_UNROLL
        for (int v = 0; v < count; v++)
            if (1 << level <= gap && !(v >> level & 1))
                order_vectors(&keys[v], &keys[v + (1 << level)]);
    }
}

/* Sorts 8 vectors whose keys rise and then fall, or are a rotation of such keys. */
NETWORK_STEP void sort_bitonic(rt_key_vector *keys)
{
    order_across(keys, 8, 4);
    NETWORK_UNROLL
    for (int v = 0; v < 8; v++) {
#if RT_KEY_LANES == 8
        ORDER_LANES(keys[v], 4);
#endif
        ORDER_LANES(keys[v], 2);
        ORDER_LANES(keys[v], 1);
    }
}

NETWORK_STEP void sort_columns(rt_key_vector *keys, int count)
{
    NETWORK_UNROLL
    for (int level = 0; level < 3; level++) {
        int run = 1 << level;
        NETWORK_UNROLL
        for (int v = 0; v < count; v++)
            if (run < count && !(v & run))
                order_vectors(&keys[v], &keys[v ^ (2 * run - 1)]);
        order_across(keys, count, run < count ? run / 2 : 0);
    }
}

/* Merges each two neighbouring runs of `run` columns. */
#define MERGE_COLUMNS(keys, count, run)                                                            \
    do {                                                                                           \
        NETWORK_UNROLL                                                                             \
        for (int v = 0, mirror = (count)-1; v <= mirror; v++, mirror--) {                          \
            rt_key_vector low = (keys)[v], high = (keys)[mirror];                                  \
            high = SHUFFLE_KEYS(high, high, PARTNER_LANE, 2 * (run)-1);                            \
            order_vectors(&low, &high);                                                            \
            rt_key_vector losers = SHUFFLE_KEYS(high, low, WINNING_LANE, run);                     \
            (keys)[mirror] = SHUFFLE_KEYS(losers, losers, PARTNER_LANE, 2 * (run)-1);              \
            (keys)[v] = SHUFFLE_KEYS(low, high, WINNING_LANE, run);                                \
        }                                                                                          \
        NETWORK_UNROLL                                                                             \
        for (int v = 0; v < (count); v++) {                                                        \
            if ((run) > 2)                                                                         \
                ORDER_LANES((keys)[v], 2);                                                         \
            if ((run) > 1)                                                                         \
                ORDER_LANES((keys)[v], 1);                                                         \
        }                                                                                          \
        order_across(keys, count, (count) / 2);                                                    \
    } while (0)

NETWORK_STEP void transpose_keys(rt_key_vector *keys, int count)
{
    NETWORK_UNROLL
    for (int round = 1; round < count; round *= 2) {
        rt_key_vector zipped[8];
        NETWORK_UNROLL
        for (int v = 0; v < count; v += 2) {
            rt_key_vector a = keys[v / 2], b = keys[(v + count) / 2];
            zipped[v] = SHUFFLE_KEYS(a, b, ZIPPED_LANE, 0);
            zipped[v + 1] = SHUFFLE_KEYS(a, b, ZIPPED_LANE, RT_KEY_LANES / 2);
        }
        NETWORK_UNROLL
        for (int v = 0; v < count; v++)
            keys[v] = zipped[v];
    }
}

/* Sorts `count` vectors, of which all but the first `length` keys count as padding. */
NETWORK_STEP void sort_vectors(const int32_t *from, int length, int32_t *to, int count)
{
    rt_key_vector keys[8];
    NETWORK_UNROLL
    for (int v = 0; v < count; v++) {
        rt_key_vector inside = RT_LANE_NUMBERS + v * RT_KEY_LANES < length;
        keys[v] = (((const rt_key_vector *)from)[v] & inside) | (~inside & INT32_MAX);
    }
    sort_columns(keys, count);
    MERGE_COLUMNS(keys, count, 1);
    MERGE_COLUMNS(keys, count, 2);
#if RT_KEY_LANES == 8
    MERGE_COLUMNS(keys, count, 4);
#endif
    transpose_keys(keys, count);
    NETWORK_UNROLL
    for (int v = 0; v < count; v++)
        ((rt_key_vector *)to)[v] = keys[v];
}

/* Merges sorted runs of 8 vectors. A comparator that reaches past the end would move nothing. */
NETWORK_STEP void merge_in_memory(rt_key_vector *keys, int count)
{
    for (int run = 8; run < count; run *= 2) {
        for (int middle = run; middle < count; middle += 2 * run)
            for (int v = 0; v < run && middle + v < count; v++) {
                rt_key_vector high = MIRRORED_KEYS(keys[middle + v]);
                order_vectors(&keys[middle - 1 - v], &high);
                keys[middle + v] = MIRRORED_KEYS(high);
            }
        for (int gap = run / 2; gap >= 8; gap /= 2)
            for (int first = 0; first + gap < count; first += 2 * gap)
                for (int v = first; v < first + gap && v + gap < count; v++)
                    order_vectors(&keys[v], &keys[v + gap]);
        for (int first = 0; first < count; first += 8)
            sort_bitonic(keys + first);
    }
}

RT_KEY_TARGET static void sort_by_network(const int32_t *from, const int32_t *splits, int lists,
                                          int32_t *to)
{
    for (int list = 0; list < lists; list++) {
        int start = splits[list], length = splits[list + 1] - start;
        if (length <= RT_KEY_LANES) {
            sort_vectors(from + start, length, to + start, 1);
        } else if (length <= 2 * RT_KEY_LANES) {
            sort_vectors(from + start, length, to + start, 2);
        } else if (length <= 4 * RT_KEY_LANES) {
            sort_vectors(from + start, length, to + start, 4);
        } else {
            int done = 0;
            for (; done < length; done += 8 * RT_KEY_LANES)
                sort_vectors(from + start + done, length - done, to + start + done, 8);
            merge_in_memory((rt_key_vector *)(to + start), done / RT_KEY_LANES);
        }
    }
}

#ifdef RT_AVX2
/* For an x86-64 without AVX2. */
static void shell_sort_keys(const int32_t *from, int length, int32_t *to)
{
    memcpy(to, from, (size_t)length * sizeof *to);
    for (int gap = 364; gap > 0; gap /= 3)
        for (int i = gap; i < length; i++) {
            int32_t key = to[i];
            int hole = i;
            for (; hole >= gap && to[hole - gap] > key; hole -= gap)
                to[hole] = to[hole - gap];
            to[hole] = key;
        }
}
#endif

void rt_sort_short_lists(const int32_t *from, const int32_t *splits, int lists, int32_t *to)
{
#ifdef RT_AVX2
    if (!rt_has_avx2()) {
        for (int i = 0; i < lists; i++)
            shell_sort_keys(from + splits[i], splits[i + 1] - splits[i], to + splits[i]);
        return;
    }
#endif
    sort_by_network(from, splits, lists, to);
}
