/* A tuple's hash starts as the key, and takes in each value's fingerprint by TensorFlow's
 * FingerprintCat64. That falls into two halves: one that depends on the value alone, done once for
 * each value, and one that is done once for each distinct prefix. */
#include "core/ops/cartesian.h"
#include "core/ops/cross.h"
#include "core/ops/fingerprint.h"
#include "core/ops/hash_buckets.h"
#include "core/simd/dispatch.h"
#include "core/tensor/checks.h"
#include "core/tensor/parallel.h"
#include "core/tensor/types.h"

#define CHAIN_FACTOR 0xc6a4a7935bd1e995ULL

typedef struct hashed_cross {
    rt_cartesian product;
    rt_buckets buckets;
    uint64_t key;
    uint64_t factor; /* as a constant, gcc would multiply vectors by it in 30 shifts and adds */
} hashed_cross;

typedef struct chain_scratch {
    rt_pairing *pairings;
    uint64_t *links, *paired, *hashes;
} chain_scratch;

RT_INLINE uint64_t chain_link(uint64_t fingerprint, uint64_t factor)
{
    return factor ^ (rt_fold_high_bits(fingerprint * factor) * factor);
}

/* Given the xor of a prefix's hash and a value's link. */
RT_INLINE uint64_t chain_hash(uint64_t paired, uint64_t factor)
{
    return rt_fold_high_bits(rt_fold_high_bits(paired * factor) * factor);
}

/* The values of input 0 are prefixes at once, so they are chained to the key too. */
RT_INLINE rt_status link_values(rt_context *context, const hashed_cross *cross, int k,
                                const rt_tile_span *span, uint64_t *links)
{
    const rt_tensor *x = cross->product.factors[k].x;
    if (x->type == RT_TEXT)
        RT_TRY(rt_fingerprint_strings(context, x, span->first, span->count, links));
    else /* an int is its own fingerprint */
        rt_convert(RT_INT64, links, x->type, rt_values_from(x, span->first), span->count);

    uint64_t factor = cross->factor, key = cross->key;
    for (rt_int i = 0, count = rt_whole_lanes(span->count); i < count; i++)
        links[i] = k ? chain_link(links[i], factor)
                     : chain_hash(key ^ chain_link(links[i], factor), factor);
    return RT_OK;
}

/* Picking is scalar work and hashing is vector work, so each has its own loop. */
RT_INLINE void extend_prefixes(const chain_scratch *scratch, const uint64_t *prefixes,
                               const uint64_t *links, rt_int count, uint64_t factor)
{
    const rt_pairing *pairings = scratch->pairings;
    uint64_t *paired = scratch->paired;
    for (rt_int i = 0; i < count; i += RT_HASH_LANES)
        for (rt_int j = i; j < i + RT_HASH_LANES; j++)
            paired[j] = prefixes[rt_prefix_of(pairings[j])] ^ links[rt_suffix_of(pairings[j])];
    for (rt_int i = 0, lanes = rt_whole_lanes(count); i < lanes; i++)
        scratch->hashes[i] = chain_hash(paired[i], factor);
}

RT_INLINE rt_status hash_tile_loop(rt_context *context, const hashed_cross *cross,
                                   rt_cross_tile *tile, const chain_scratch *scratch)
{
    const uint64_t *hashes = scratch->links;
    for (int k = 0; k < cross->product.count; k++) {
        uint64_t *links = scratch->links + tile->spans[k].slot;
        if (tile->spans[k].fresh)
            RT_TRY(link_values(context, cross, k, &tile->spans[k], links));
        if (k) {
            rt_int count = rt_pair_tile(tile, k, scratch->pairings);
            extend_prefixes(scratch, hashes, links, count, cross->factor);
            hashes = scratch->hashes;
        }
    }
    rt_write_buckets(cross->buckets, hashes, tile->tuples, cross->product.out, tile->first_tuple);
    return RT_OK;
}

RT_VECTORISED(rt_status, hash_tile,
              (rt_context * context, const hashed_cross *cross, rt_cross_tile *tile,
               const chain_scratch *scratch),
              (context, cross, tile, scratch))

static rt_status hash_cross_stripes(rt_context *context, const void *job, rt_int first, rt_int last)
{
    const hashed_cross *cross = job;
    const rt_cartesian *product = &cross->product;
    rt_cross_tile tile;
    chain_scratch scratch;
    RT_TRY(rt_start_tiles(context, product, first, last, &tile));
    RT_ALLOC(context, scratch.pairings, product->tile_size);
    RT_ALLOC(context, scratch.links, product->tile_values);
    RT_ALLOC(context, scratch.paired, product->tile_size);
    scratch.hashes = scratch.paired;
    if (product->count > 2)
        RT_ALLOC(context, scratch.hashes, product->tile_size);
    while (rt_next_tile(&tile)) {
        RT_TRY(hash_tile(context, cross, &tile, &scratch));
        RT_TRY(rt_poll(context, product->count * (product->tile_size + tile.rows)));
    }
    return RT_OK;
}

static rt_status hash_few_tuples(rt_context *context, const rt_tensor *const *inputs, int count,
                                 const hashed_cross *cross, const rt_builder *out)
{
    uint64_t links[RT_FEW_TUPLES], hashes[RT_FEW_TUPLES];
    rt_int prefixes = 1;
    hashes[0] = cross->key;
    for (int k = 0; k < count; k++) {
        const rt_tensor *x = inputs[k];
        rt_int length = x->count;
        for (rt_int j = 0; j < length; j++) {
            if (x->type == RT_TEXT)
                RT_TRY(rt_fingerprint(context, rt_text_at(x, j), &links[j]));
            else
                links[j] = (uint64_t)rt_int_at(x, j);
            links[j] = chain_link(links[j], CHAIN_FACTOR);
        }
        /* Backwards, so that each prefix is used up before its place is taken. */
        for (rt_int tuple = prefixes * length, i = prefixes - 1, j = length - 1; tuple--;) {
            hashes[tuple] = chain_hash(hashes[i] ^ links[j], CHAIN_FACTOR);
            i -= j == 0;
            j += (length & -(rt_int)(j == 0)) - 1;
        }
        prefixes *= length;
    }
    rt_write_buckets(cross->buckets, hashes, prefixes, out, 0);
    return RT_OK;
}

rt_status rt_cross_hashed(rt_context *context, const rt_tensor *const *inputs, int count,
                          rt_int buckets, uint64_t key, rt_builder *out)
{
    RT_TRY(rt_need_at_least(context, buckets, "num_buckets", 0));
    if (!buckets)
        buckets = LLONG_MAX;

    hashed_cross cross;
    const rt_cartesian *product = &cross.product;
    cross.buckets = rt_buckets_of(buckets);
    cross.key = key;
    cross.factor = CHAIN_FACTOR;
    if (rt_plan_few_tuples(inputs, count, rt_int_type(buckets - 1), out)) {
        RT_TRY(rt_reserve(context, out, 0));
        return out->tensor.count ? hash_few_tuples(context, inputs, count, &cross, out) : RT_OK;
    }
    RT_TRY(
        rt_plan_cartesian(context, inputs, count, rt_int_type(buckets - 1), &cross.product, out));
    RT_TRY(rt_reserve(context, out, 0));
    if (!product->tuples)
        return RT_OK;
    rt_int scratch = rt_tile_bytes(product) + 8 * product->tile_values + 20 * product->tile_size;
    return rt_parallel(context, hash_cross_stripes, &cross, product->stripes,
                       product->tuples * count, scratch);
}
