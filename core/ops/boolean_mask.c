#include "core/ops/boolean_mask.h"

#include "core/simd/dispatch.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

/* The mask is packed to a bit an item. Counting is then a popcount, and a walk over the kept items
 * misses one branch in 64 items, not one in two. */
typedef struct boolean_mask_job {
    const rt_tensor *x;
    uint64_t *bits;
    rt_int words; /* one more than are full, so that the end of the last list has a word too */
} boolean_mask_job;

RT_INLINE uint64_t boolean_mask_word(rt_type type, const void *values, int count)
{
    uint8_t flags[64] = {0};
    for (int i = 0; i < count; i++)
        flags[i] = rt_read_int(type, values, i) != 0;
    uint64_t word = 0;
    for (int i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, 8);
        word |= (eight * 0x0102040810204080ULL) >> 56 << i; /* gathers a bit from each byte */
    }
    return word;
}

/* Packs words [first, last), and returns how many bits they have set. */
RT_INLINE rt_int boolean_mask_pack_loop(const rt_tensor *mask, rt_int first, rt_int last,
                                        uint64_t *bits)
{
    rt_int kept = 0;
    for (rt_int w = first; w < last; w++) {
        int count = (int)rt_min(mask->count - w * 64, 64);
        const void *values = rt_values_from(mask, w * 64);
        bits[w] = count == 64 && mask->type == RT_INT8
                      ? boolean_mask_word(RT_INT8, values, 64)
                      : RT_FOR_INT_TYPE(mask->type, boolean_mask_word, values, count);
        kept += __builtin_popcountll(bits[w]);
    }
    return kept;
}
RT_VECTORISED(rt_int, boolean_mask_pack,
              (const rt_tensor *mask, rt_int first, rt_int last, uint64_t *bits),
              (mask, first, last, bits))

static rt_status boolean_mask_select(rt_copier *copier, const void *erased)
{
    const boolean_mask_job *job = erased;
    int32_t positions[RT_BLOCK * 2];
    int count = 0;
    for (rt_int w = 0; w < job->words; w++) {
        for (uint64_t word = job->bits[w]; word; word &= word - 1)
            positions[count++] = (int32_t)(w * 64 + __builtin_ctzll(word));
        if (count > RT_COUNT_OF(positions) - 64 || w + 1 == job->words) {
            RT_TRY(rt_pick_each(copier, job->x, positions, count));
            count = 0;
        }
    }
    return RT_OK;
}

/* A list now ends after as many items as there are bits set before its old end. */
RT_INLINE void boolean_mask_ends_loop(const rt_dim *dim, rt_int first, rt_int last,
                                      const uint64_t *bits, const int32_t *before, int32_t *splits)
{
    for (rt_int i = first + 1; i <= last; i++) {
        rt_int end = rt_split(dim, i);
        splits[i] =
            before[end >> 6] + __builtin_popcountll(bits[end >> 6] & ((1ULL << (end & 63)) - 1));
    }
}
RT_VECTORISED_VOID(boolean_mask_ends,
                   (const rt_dim *dim, rt_int first, rt_int last, const uint64_t *bits,
                    const int32_t *before, int32_t *splits),
                   (dim, first, last, bits, before, splits))

static rt_status boolean_mask_splits(rt_context *context, const boolean_mask_job *job, int d,
                                     int32_t *splits)
{
    int32_t *before, kept = 0;
    RT_ALLOC(context, before, job->words);
    for (rt_int w = 0; w < job->words; w++) {
        before[w] = kept;
        kept += __builtin_popcountll(job->bits[w]);
    }
    rt_int lists = rt_items(job->x, d);
    for (rt_int first = 0; first < lists; first += RT_POLL_INTERVAL) {
        rt_int last = rt_min(lists, first + RT_POLL_INTERVAL);
        boolean_mask_ends(&job->x->dims[d], first, last, job->bits, before, splits);
        RT_TRY(rt_poll(context, last - first));
    }
    return RT_OK;
}

rt_status rt_boolean_mask(rt_context *context, const rt_tensor *x, const rt_tensor *mask,
                          rt_builder *out)
{
    rt_tensor deeper;
    RT_TRY(rt_need_list(context, mask, "mask"));
    RT_TRY(rt_need_ints(context, &mask, "mask"));
    x = rt_deepen(x, mask->rank, &deeper);
    if (mask->rank > x->rank)
        return rt_fail(context, "mask has rank %d, but x has only rank %d", mask->rank, x->rank);
    RT_TRY(rt_need_same_nesting(context, mask, "mask", x, "x", mask->rank));

    boolean_mask_job job = {x, NULL, mask->count / 64 + 1};
    rt_int kept = 0;
    RT_ALLOC(context, job.bits, job.words);
    for (rt_int first = 0; first < job.words; first += RT_BLOCK) {
        rt_int last = rt_min(job.words, first + RT_BLOCK);
        kept += boolean_mask_pack(mask, first, last, job.bits);
        RT_TRY(rt_poll(context, (last - first) * 64));
    }
    if (kept == mask->count) {
        rt_borrow(out, x);
        return RT_OK;
    }

    int d = mask->rank - 1;
    rt_start(out, x->type);
    rt_add_dims(out, x, 0, d);
    if (d && kept)
        rt_add_ragged(out, kept);
    else
        rt_add_uniform(out, kept);
    rt_copy_plan plan = {&x, 1, x->rank - mask->rank, boolean_mask_select, &job};
    RT_TRY(rt_copy_items(context, &plan, out));
    return d && kept ? boolean_mask_splits(context, &job, d, out->splits[d]) : RT_OK;
}
