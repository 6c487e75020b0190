#include "core/ops/from_tensor.h"

#include "core/ops/alike.h"
#include "core/tensor/comparable.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

typedef struct unpad_job {
    const rt_tensor *x, *padding;
    int dimension;
    int32_t *splits; /* of the result */
} unpad_job;

/* Exact, as all comparisons are: -0.0 equals 0, and NaN equals nothing. */
static bool unpad_same_value(rt_value a, rt_value b)
{
    if ((a.kind == RT_REAL && isnan(a.real)) || (b.kind == RT_REAL && isnan(b.real)))
        return false;
    return rt_compare_values(&a, &b) == 0;
}

static rt_status unpad_matches(rt_context *context, const unpad_job *job, rt_int item, bool *same)
{
    rt_item_run a = {job->x, job->dimension + 1, item}, b = {job->padding, 0, 0};
    RT_TRY(rt_descend_alike(context, &a, &b, 1));
    *same = a.depth == job->x->rank;
    for (rt_int i = 0; *same && i < job->padding->count; i++) {
        rt_value value = rt_value_at(job->x, a.first + i);
        *same = unpad_same_value(value, rt_value_at(job->padding, i));
        RT_TRY(rt_poll(context, value.kind == RT_STRING ? 4 + value.string.size / 8 : 4));
    }
    return RT_OK;
}

/* How many bytes before `end`, back to `start`, repeat `pattern`. It reads a word at a time, and
 * ignores the bits outside `mask`. */
static rt_int unpad_repeats(const char *start, const char *end, uint64_t pattern, uint64_t mask)
{
    const char *at = end;
    for (; at - start >= 8; at -= 8) {
        uint64_t word;
        memcpy(&word, at - 8, 8);
        if ((word = (word ^ pattern) & mask))
            return end - at + __builtin_clzll(word) / 8;
    }
    for (int shift = 56; at > start; at--, shift -= 8)
        if (((unsigned char)at[-1] ^ pattern >> shift) & mask >> shift & 0xff)
            break;
    return end - at;
}

/* One number that x's type can hold is found by its bits, less the sign of a float zero. */
static bool unpad_pattern(const unpad_job *job, uint64_t *pattern, uint64_t *mask)
{
    const rt_tensor *padding = job->padding;
    rt_type type = job->x->type;
    if (padding->rank || type == RT_TEXT || (rt_is_int(type) && !rt_is_int(padding->type)))
        return false;
    rt_scalar room = {0};
    rt_tensor held;
    rt_convert(type, &room, padding->type, padding->values, 1);
    rt_view_numbers(&held, type, &room, 1);
    uint64_t bits, each_lane = UINT64_MAX / (UINT64_MAX >> (64 - 8 * rt_width(type)));
    memcpy(&bits, &room, 8);
    *pattern = bits * each_lane;
    *mask = UINT64_MAX;
    if (rt_is_float(type) && rt_float_at(&held, 0) == 0)
        *mask = ~(each_lane << (8 * rt_width(type) - 1));
    return unpad_same_value(rt_value_at(&held, 0), rt_value_at(padding, 0));
}

static rt_status unpad_measure(rt_context *context, const unpad_job *job)
{
    const rt_dim *dim = &job->x->dims[job->dimension];
    const char *values = job->x->values;
    uint64_t pattern = 0, mask = 0;
    bool by_bits = unpad_pattern(job, &pattern, &mask);
    int shift = __builtin_ctzll((uint64_t)rt_width(job->x->type));
    job->splits[0] = 0;
    for (rt_int list = 0; list < rt_items(job->x, job->dimension); list++) {
        rt_int start = rt_split(dim, list), end = rt_split(dim, list + 1);
        for (bool same = true; same && end > start;) {
            if (by_bits) {
                rt_int from = rt_max(start, end - RT_POLL_INTERVAL), before = end;
                end -= unpad_repeats(values + (from << shift), values + (end << shift), pattern,
                                     mask) >>
                       shift;
                same = end == from;
                RT_TRY(rt_poll(context, before - end));
            } else {
                RT_TRY(unpad_matches(context, job, end - 1, &same));
                end -= same;
            }
        }
        job->splits[list + 1] = job->splits[list] + (int32_t)(end - start);
        RT_TRY(rt_poll(context, 4));
    }
    return RT_OK;
}

static rt_status unpad_select(rt_copier *copier, const void *erased)
{
    const unpad_job *job = erased;
    const rt_dim *dim = &job->x->dims[job->dimension];
    rt_int lists = rt_items(job->x, job->dimension);
    for (rt_int i = 0; i < lists; i++)
        RT_TRY(rt_pick(copier, job->x, rt_split(dim, i), job->splits[i + 1] - job->splits[i]));
    return RT_OK;
}

rt_status rt_from_tensor(rt_context *context, const rt_tensor *x, const rt_tensor *padding,
                         rt_builder *out)
{
    rt_tensor deeper;
    RT_TRY(rt_need_list(context, x, "x"));
    x = rt_deepen(x, padding->rank + 1, &deeper);
    if (padding->rank >= x->rank)
        return rt_fail(context, "padding has rank %d, but the items of x have rank %d at most",
                       padding->rank, x->rank - 1);
    if (!padding->count)
        return rt_fail(context, "padding has no values");
    RT_TRY(rt_need_comparable(context, x, "x", &padding, "padding"));
    if (!x->count) {
        rt_borrow(out, x);
        return RT_OK;
    }

    unpad_job job = {x, padding, x->rank - 1 - padding->rank};
    RT_ALLOC(context, job.splits, rt_items(x, job.dimension) + 1);
    RT_TRY(unpad_measure(context, &job));
    rt_start(out, x->type);
    rt_add_dims(out, x, 0, job.dimension);
    rt_add_splits(out, job.splits);
    return rt_copy_items(context, &(rt_copy_plan){&x, 1, padding->rank, unpad_select, &job}, out);
}
