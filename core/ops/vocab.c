#include "core/ops/vocab.h"

#include "core/ops/sort.h"
#include "core/simd/dispatch.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

rt_status rt_vocab(rt_context *context, const rt_tally *tally, rt_int max_tokens, rt_int min_count,
                   rt_builder *out)
{
    if (max_tokens < 0 && max_tokens != RT_UNSET)
        return rt_fail(context, "max_tokens must not be negative, but is %lld", max_tokens);
    if (min_count < 0)
        return rt_fail(context, "min_count must not be negative, but is %lld", min_count);
    rt_totals totals;
    RT_TRY(rt_tally_totals(context, tally, min_count, &totals));
    rt_int count = totals.values.count, size = max_tokens < 0 ? count : rt_min(count, max_tokens);
    int32_t *by_value, *by_count;
    RT_ALLOC(context, by_value, count);
    RT_ALLOC(context, by_count, count);
    RT_TRY(rt_order_values(context, &totals.values, true, by_value));

    rt_builder counts;
    rt_start(&counts, RT_INT64);
    rt_add_uniform(&counts, count);
    RT_TRY(rt_take(context, &totals.counts, 1, by_value, &counts));
    RT_TRY(rt_order_values(context, &counts.tensor, true, by_count));
    for (rt_int i = 0; i < size; i++) {
        by_count[i] = by_value[by_count[i]];
        RT_TRY(rt_poll(context, 4));
    }
    rt_start(out, tally->type);
    rt_add_uniform(out, size);
    return rt_take(context, &totals.values, 1, by_count, out);
}

RT_INLINE void number_found_loop(const int32_t *found, int count, rt_int offset, rt_int unknown,
                                 rt_int *ids)
{
    for (int i = 0; i < count; i++) {
        uint64_t missing = (uint64_t)(rt_int)(found[i] >> 31);
        ids[i] = (rt_int)(((uint64_t)unknown & missing) |
                          (((uint64_t)offset + (uint64_t)found[i]) & ~missing));
    }
}

RT_VECTORISED_VOID(number_found,
                   (const int32_t *found, int count, rt_int offset, rt_int unknown, rt_int *ids),
                   (found, count, offset, unknown, ids))

rt_status rt_lookup(rt_context *context, const rt_tensor *vocab, rt_memo *memo, const rt_tensor *x,
                    rt_int offset, rt_int unknown, rt_builder *out)
{
    if (vocab->rank != 1)
        return rt_fail(context, "vocab must be a flat list, but has rank %d", vocab->rank);
    RT_TRY(rt_need_comparable(context, vocab, "vocab", &x, "x"));
    rt_int last_id;
    if (__builtin_add_overflow(offset, rt_max(vocab->count - 1, 0), &last_id))
        return rt_fail(context, "offset %lld plus position %lld does not fit in 64 bits", offset,
                       vocab->count - 1);
    rt_start(out, (rt_type)rt_max(rt_max(rt_int_type(offset), rt_int_type(last_id)),
                                  rt_int_type(unknown)));
    rt_add_dims(out, x, 0, x->rank);
    RT_TRY(rt_reserve(context, out, 0));
    rt_index room;
    const rt_index *index;
    RT_TRY(rt_index_all(context, vocab, memo, x->count, &room, &index));
    rt_type type = out->tensor.type;
    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        int count = (int)rt_min(x->count - first, RT_BLOCK);
        int32_t found[RT_BLOCK];
        rt_int ids[RT_BLOCK];
        RT_TRY(rt_index_find(context, index, vocab, x, first, count, found));
        number_found(found, count, offset, unknown, ids);
        rt_convert(type, (char *)out->values + first * rt_width(type), RT_INT64, ids, count);
    }
    return RT_OK;
}
