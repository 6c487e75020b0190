/* A tuple's hash starts as the key, and takes in each value's fingerprint by TensorFlow's
 * FingerprintCat64. That falls into two halves: one that depends on the value alone, done once for
 * each value, and one that is done once for each distinct prefix. */
#include "core/ops/cartesian.h"
#include "core/ops/cross.h"
#include "core/ops/fingerprint.h"
#include "core/simd/dispatch.h"
#include "core/tensor/parallel.h"

#define CHAIN_FACTOR 0xc6a4a7935bd1e995ULL

typedef struct hashed_cross {
    rt_cartesian product;
    rt_buckets buckets;
    uint64_t key;
} hashed_cross;

RT_INLINE uint64_t chain_link(uint64_t fingerprint)
{
    return CHAIN_FACTOR ^ (rt_fold_high_bits(fingerprint * CHAIN_FACTOR) * CHAIN_FACTOR);
}

RT_INLINE uint64_t chain_extend(uint64_t hash, uint64_t link)
{
    return rt_fold_high_bits(rt_fold_high_bits((hash ^ link) * CHAIN_FACTOR) * CHAIN_FACTOR);
}

/* The values of the first input are prefixes at once, so `leading` chains them to the key. */
RT_INLINE uint64_t chain_entry(uint64_t fingerprint, bool leading, uint64_t key)
{
    return leading ? chain_extend(key, chain_link(fingerprint)) : chain_link(fingerprint);
}

/* An int is its own fingerprint. */
RT_INLINE void link_ints(rt_type type, const void *values, const rt_tile_span *span, bool leading,
                         uint64_t key, uint64_t *links)
{
    for (rt_int i = 0, first = span->first, count = span->count; i < count; i++)
        links[i] = chain_entry((uint64_t)rt_read_int(type, values, first + i), leading, key);
}

RT_INLINE rt_status link_values(rt_context *context, const rt_tensor *x, const rt_tile_span *span,
                                bool leading, uint64_t key, uint64_t *links)
{
    if (x->type != RT_TEXT) {
        RT_FOR_INT_TYPE(x->type, link_ints, x->values, span, leading, key, links);
        return RT_OK;
    }
    for (rt_int i = 0, first = span->first, count = span->count; i < count; i++) {
        uint64_t fingerprint;
        RT_TRY(rt_fingerprint(context, rt_text_at(x, first + i), &fingerprint));
        links[i] = chain_entry(fingerprint, leading, key);
    }
    return RT_OK;
}

RT_INLINE uint64_t chain_pairing(rt_pairing pairing, const uint64_t *prefixes,
                                 const uint64_t *links)
{
    return chain_extend(prefixes[rt_prefix_of(pairing)], links[rt_suffix_of(pairing)]);
}

/* With one input there are no pairings, and the prefixes are the tuples. */
RT_INLINE void write_cross_ids(rt_type type, void *ids, const rt_tile *tile, rt_buckets buckets,
                               const rt_pairing *pairings, const uint64_t *prefixes,
                               const uint64_t *links)
{
    for (rt_int i = 0, first = tile->first_tuple, count = tile->tuples; i < count; i++) {
        uint64_t hash = links ? chain_pairing(pairings[i], prefixes, links) : prefixes[i];
        rt_write_int(type, ids, first + i, rt_bucket(buckets, hash));
    }
}

static rt_status hash_cross_stripes(rt_context *context, const void *job, rt_int first, rt_int last)
{
    const hashed_cross *cross = job;
    const rt_cartesian *product = &cross->product;
    rt_tile tile;
    rt_pairing *pairings;
    uint64_t *values, *longer;
    RT_TRY(rt_start_tiles(context, product, first, last, &tile));
    RT_ALLOC(context, pairings, product->tile_size);
    RT_ALLOC(context, values, product->tile_values + (product->count > 2) * product->tile_size);
    longer = values + product->tile_values;

    while (rt_next_tile(&tile)) {
        if (tile.spans[0].fresh)
            RT_TRY(link_values(context, product->factors->x, tile.spans, true, cross->key, values));
        const uint64_t *prefixes = values;
        uint64_t *links = NULL;
        for (int k = 1; k < product->count; k++) {
            links = values + tile.spans[k].slot;
            if (tile.spans[k].fresh)
                RT_TRY(
                    link_values(context, product->factors[k].x, &tile.spans[k], false, 0, links));
            rt_int count = rt_pair_tile(&tile, k, pairings);
            if (k == product->count - 1)
                break;
            /* Backwards, so that each prefix is used up before its place is taken. */
            while (count--)
                longer[count] = chain_pairing(pairings[count], prefixes, links);
            prefixes = longer;
        }
        RT_FOR_INT_TYPE(product->out->tensor.type, write_cross_ids, product->out->values, &tile,
                        cross->buckets, pairings, prefixes, links);
        RT_TRY(rt_poll(context, product->count * product->tile_size));
    }
    return RT_OK;
}

rt_status rt_cross_hashed(rt_context *context, const rt_tensor *const *inputs, int count,
                          rt_int buckets, uint64_t key, rt_builder *out)
{
    if (buckets < 0)
        return rt_fail(context, "num_buckets must be 0 or more, but is %lld", buckets);
    if (!buckets)
        buckets = LLONG_MAX;

    hashed_cross cross;
    const rt_cartesian *product = &cross.product;
    cross.buckets = rt_buckets_of(buckets);
    cross.key = key;
    RT_TRY(
        rt_plan_cartesian(context, inputs, count, rt_int_type(buckets - 1), &cross.product, out));
    RT_TRY(rt_reserve(context, out, 0));
    if (!product->tuples)
        return RT_OK;
    rt_int scratch = rt_tile_bytes(product) + 8 * product->tile_values + 12 * product->tile_size;
    return rt_parallel(context, hash_cross_stripes, &cross, product->stripes,
                       product->tuples * count, scratch);
}
