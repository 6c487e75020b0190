#include "core/ops/spread.h"

#include "core/simd/dispatch.h"

/* Scalar i of x as `type`, repeated to fill eight bytes. */
RT_INLINE uint64_t spread_pattern(const rt_tensor *x, rt_int i, rt_type type)
{
    uint64_t bits = 0;
    if (type == RT_FLOAT64) {
        double real = rt_float_at(x, i);
        memcpy(&bits, &real, sizeof real);
        return bits;
    }
    if (type == RT_FLOAT32) {
        float single = rt_is_int(x->type) ? (float)rt_int_at(x, i) : (float)rt_float_at(x, i);
        memcpy(&bits, &single, sizeof single);
    } else {
        bits = (uint64_t)rt_int_at(x, i);
    }
    return rt_repeat_lanes(type == RT_FLOAT32 ? RT_INT32 : type, bits);
}

RT_INLINE rt_status spread_repeat(rt_type type, rt_context *context, rt_spread *spread,
                                  rt_int first, rt_int count)
{
    typedef uint64_t words __attribute__((vector_size(32), aligned(1), may_alias));
    const rt_tensor *operand = spread->operand, *frame = spread->frame;
    rt_int width = rt_width(type), at = rt_max(spread->at, 0), done = 0;
    int from = operand->rank, to = spread->depth;
    for (;; at++) {
        rt_int end = rt_min(rt_descend(frame, from, to, at + 1) - first, count);
        words pattern = (words){0} + spread_pattern(operand, at, type);
        do {
            for (rt_int i = 0; i < RT_SPREAD_STEP * width; i += (rt_int)sizeof pattern)
                *(words *)((char *)spread->block + done * width + i) = pattern;
            done += RT_SPREAD_STEP;
        } while (done < end);
        done = end;
        if (done == count)
            break;
        RT_TRY(rt_poll(context, 1));
    }
    spread->at = at;
    return RT_OK;
}

RT_INLINE rt_status spread_numbers_loop(rt_context *context, rt_spread *spread, rt_int first,
                                        rt_int count)
{
    if (spread->type == RT_FLOAT64)
        return spread_repeat(RT_FLOAT64, context, spread, first, count);
    if (spread->type == RT_FLOAT32)
        return spread_repeat(RT_FLOAT32, context, spread, first, count);
    return RT_FOR_INT_TYPE(spread->type, spread_repeat, context, spread, first, count);
}
RT_VECTORISED(rt_status, spread_numbers,
              (rt_context * context, rt_spread *spread, rt_int first, rt_int count),
              (context, spread, first, count))

rt_status rt_repeat_numbers(rt_context *context, rt_spread *spread, rt_int first, rt_int count)
{
    return spread_numbers(context, spread, first, count);
}
