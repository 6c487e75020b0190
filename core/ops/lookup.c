#include "core/ops/lookup.h"

#include "core/ops/index.h"
#include "core/simd/dispatch.h"
#include "core/tensor/blocks.h"
#include "core/tensor/checks.h"
#include "core/tensor/comparable.h"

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
    RT_TRY(rt_need_flat_list(context, vocab, "vocab"));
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

    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        int count = (int)rt_min(x->count - first, RT_BLOCK);
        int32_t found[RT_BLOCK];
        rt_int ids[RT_BLOCK];
        RT_TRY(rt_index_find(context, index, vocab, x, first, count, found));
        number_found(found, count, offset, unknown, ids);
        rt_store(out, first, count, RT_INT64, ids);
    }
    return RT_OK;
}
