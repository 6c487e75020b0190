#include "core/ops/cumsum.h"

#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

/* Sets keep[i] to 0 where a list starts at first + i, and to -1 elsewhere, so that no branch
 * depends on where a list ends. */
static rt_status cumsum_mark(rt_context *context, const rt_dim *dim, rt_int *next_list,
                             rt_int first, rt_int count, int8_t *keep)
{
    rt_int list = *next_list;
    memset(keep, -1, RT_BLOCK);
    for (; rt_split(dim, list) < first + count; list++) {
        keep[rt_split(dim, list) - first] = 0;
        RT_TRY(rt_poll(context, 1));
    }
    *next_list = list;
    return rt_poll(context, count);
}

/* Gives how many totals fit. */
RT_INLINE rt_int cumsum_ints(rt_type type, const rt_tensor *x, rt_int first, rt_int count,
                             const int8_t *keep, rt_int total, rt_int *totals)
{
    const void *values = x->values;
    for (rt_int i = 0; i < count; i++) {
        if (__builtin_add_overflow(total & keep[i], rt_read_int(type, values, first + i), &total) &&
            type == RT_INT64)
            return i;
        totals[i] = total;
    }
    return count;
}

static rt_status cumsum_of_ints(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    int8_t keep[RT_BLOCK];
    rt_int totals[RT_BLOCK];
    for (rt_int first = 0, list = 0; first < x->count; first += RT_BLOCK) {
        rt_int count = rt_min(RT_BLOCK, x->count - first), total = first ? totals[RT_BLOCK - 1] : 0;
        RT_TRY(cumsum_mark(context, &x->dims[x->rank - 1], &list, first, count, keep));
        rt_int done = RT_FOR_INT_TYPE(x->type, cumsum_ints, x, first, count, keep, total, totals);
        if (done < count)
            return rt_fail_overflow(context, x, x->rank, first + done);
        RT_TRY(rt_put_ints(context, out, first, totals, count));
    }
    return RT_OK;
}

/* Floats wait longer for each addition than a missed branch costs, so they go list by list. */
#define CUMSUM_DEFINE_FLOATS(TYPE, T)                                                              \
    static rt_status cumsum_of_##T(rt_context *context, const rt_tensor *x, T *totals)             \
    {                                                                                              \
        const T *values = x->values;                                                               \
        for (rt_int list = 0, i = 0; i < x->count; list++) {                                       \
            rt_int end = rt_split(&x->dims[x->rank - 1], list + 1);                                \
            T total = 0;                                                                           \
            do {                                                                                   \
                rt_int stop = rt_min(end, i + RT_POLL_INTERVAL);                                   \
                RT_TRY(rt_poll(context, stop - i + 1));                                            \
                for (; i < stop; i++)                                                              \
                    totals[i] = total += values[i];                                                \
            } while (i < end);                                                                     \
        }                                                                                          \
        return RT_OK;                                                                              \
    }
RT_EACH_FLOAT_TYPE(CUMSUM_DEFINE_FLOATS)

rt_status rt_cumsum(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    RT_TRY(rt_need_numbers(context, x, "x"));
    rt_start(out, x->type);
    rt_add_dims(out, x, 0, x->rank);
    RT_TRY(rt_reserve(context, out, 0));
    return x->type == RT_FLOAT64   ? cumsum_of_double(context, x, out->values)
           : x->type == RT_FLOAT32 ? cumsum_of_float(context, x, out->values)
                                   : cumsum_of_ints(context, x, out);
}
