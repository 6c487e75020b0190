#include "core/ops/dot.h"

#include "core/ops/turns.h"
#include "core/ops/zip.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"
#include "core/tensor/types.h"

#define DOT_LANES 8 /* float lists of one length that are added side by side */

typedef struct dot_job {
    rt_context *context;
    const rt_tensor *lists, *other;
    const rt_dim *dim;
    bool shared; /* `other` is one list for all */
    rt_type type;
} dot_job;

typedef struct dot_piece {
    const void *a, *b;
    rt_int count;
    rt_int blocks[2][RT_BLOCK];
} dot_piece;

/* Loads up to a block of both operands, from position `at` of a list. */
RT_INLINE rt_status dot_load(const dot_job *job, rt_int list, rt_int at, rt_type type,
                             dot_piece *piece)
{
    rt_int first = rt_split(job->dim, list) + at;
    piece->count = rt_min(RT_BLOCK, rt_length(job->dim, list) - at);
    piece->a = rt_load(job->lists, first, piece->count, type, piece->blocks[0]);
    piece->b = rt_load(job->other, job->shared ? at : first, piece->count, type, piece->blocks[1]);
    return rt_poll(job->context, piece->count);
}

/* Adds a * b to a number whose digits are in base 2^32, with room in each for a block's carries. */
static void dot_add_exactly(rt_int *digits, rt_int a, rt_int b)
{
    rt_int a_high = a >> 32, b_high = b >> 32, a_low = a & UINT32_MAX, b_low = b & UINT32_MAX;
    uint64_t low = (uint64_t)a_low * (uint64_t)b_low;
    rt_int left = a_high * b_low, right = a_low * b_high, high = a_high * b_high;
    digits[0] += (rt_int)(low & UINT32_MAX);
    digits[1] += (rt_int)(low >> 32) + (left & UINT32_MAX) + (right & UINT32_MAX);
    digits[2] += (left >> 32) + (right >> 32) + (high & UINT32_MAX);
    digits[3] += high >> 32;
}

/* For a list where a product or a partial sum overflows, though the whole may not. */
static rt_status dot_exactly(const dot_job *job, rt_int list, rt_int *total)
{
    rt_int digits[4] = {0};
    dot_piece piece;
    for (rt_int at = 0; at < rt_length(job->dim, list); at += RT_BLOCK) {
        RT_TRY(dot_load(job, list, at, RT_INT64, &piece));
        for (rt_int i = 0; i < piece.count; i++)
            dot_add_exactly(digits, ((const rt_int *)piece.a)[i], ((const rt_int *)piece.b)[i]);
        for (int d = 0; d < 3; d++) {
            digits[d + 1] += digits[d] >> 32;
            digits[d] &= UINT32_MAX;
        }
    }
    *total = (rt_int)((uint64_t)digits[1] << 32 | (uint64_t)digits[0]);
    rt_int sign = *total < 0 ? -1 : 0;
    if (digits[3] != sign || digits[2] != (sign & UINT32_MAX))
        return rt_fail_overflow(job->context, job->lists, job->lists->rank - 1, list);
    return RT_OK;
}

RT_INLINE rt_status dot_ints(rt_type type, const dot_job *job, rt_int first, rt_int count,
                             rt_int *totals)
{
    dot_piece piece;
    for (rt_int list = first; list < first + count; list++) {
        rt_int total = 0, product;
        bool overflowed = false;
        for (rt_int at = 0; at < rt_length(job->dim, list); at += RT_BLOCK) {
            RT_TRY(dot_load(job, list, at, type, &piece));
            for (rt_int i = 0; i < piece.count; i++) {
                rt_int a = rt_read_int(type, piece.a, i), b = rt_read_int(type, piece.b, i);
                if (type <= RT_INT16)
                    total += (int32_t)(a * b);
                else if (__builtin_mul_overflow(a, b, &product) ||
                         __builtin_add_overflow(total, product, &total))
                    overflowed = true;
            }
        }
        totals[list - first] = total;
        if (overflowed)
            RT_TRY(dot_exactly(job, list, &totals[list - first]));
    }
    return RT_OK;
}

typedef struct dot_arrays {
    const void *a, *b;
    void *totals;
} dot_arrays;

#define DOT_DEFINE_STEPS(TYPE, T)                                                                  \
    RT_INLINE void dot_rest_of_##T(const void *job, rt_int list, rt_int at, rt_int count)          \
    {                                                                                              \
        const dot_arrays *arrays = job;                                                            \
        T total = ((T *)arrays->totals)[list];                                                     \
        for (rt_int i = at; i < at + count; i++)                                                   \
            total += ((const T *)arrays->a)[i] * ((const T *)arrays->b)[i];                        \
        ((T *)arrays->totals)[list] = total;                                                       \
    }                                                                                              \
    RT_INLINE void dot_turn_of_##T(const void *job, rt_int list, rt_int at, rt_int count)          \
    {                                                                                              \
        const dot_arrays *arrays = job;                                                            \
        const T *a = (const T *)arrays->a + at, *b = (const T *)arrays->b + at;                    \
        T running[RT_TURN + 1];                                                                    \
        running[0] = ((T *)arrays->totals)[list];                                                  \
        RT_PREFETCH((const char *)a + 64);                                                         \
        RT_PREFETCH((const char *)b + 64);                                                         \
        for (int i = 0; i < RT_TURN; i++)                                                          \
            running[i + 1] = running[i] + a[i] * b[i];                                             \
        ((T *)arrays->totals)[list] = running[count];                                              \
    }                                                                                              \
    static void dot_lanes_of_##T(const T *a, const T *b, rt_int length, rt_int b_stride,           \
                                 T *totals)                                                        \
    {                                                                                              \
        T sums[DOT_LANES] = {0};                                                                   \
        for (rt_int i = 0; i < length; i++)                                                        \
            for (int lane = 0; lane < DOT_LANES; lane++)                                           \
                sums[lane] += a[lane * length + i] * b[lane * b_stride + i];                       \
        memcpy(totals, sums, sizeof sums);                                                         \
    }
RT_EACH_FLOAT_TYPE(DOT_DEFINE_STEPS)

/* One sum waits for each of its additions, so lists go several at a time if they can: ragged ones
 * in turns, and uniform ones in lanes. */
#define DOT_DEFINE_FLOATS(TYPE, T)                                                                 \
    static rt_status dot_of_##T(const dot_job *job, rt_int list, rt_int end, T *totals)            \
    {                                                                                              \
        const T *a = job->lists->values, *b = job->other->values;                                  \
        const int32_t *splits = job->dim->splits;                                                  \
        rt_int length = job->dim->size, b_stride = job->shared ? 0 : length;                       \
        rt_int work = rt_split(job->dim, end) - rt_split(job->dim, list);                          \
        bool together = job->lists->type == job->other->type && work < 32LL * RT_POLL_INTERVAL;    \
        memset(totals + list, 0, (size_t)(end - list) * sizeof(T));                                \
        if (together && splits && !job->shared) {                                                  \
            rt_take_turns(splits + list, end - list, job->lists->count, dot_turn_of_##T,           \
                          dot_rest_of_##T, &(dot_arrays){a, b, totals + list});                    \
            return rt_poll(job->context, work);                                                    \
        }                                                                                          \
        for (; together && !splits && list + DOT_LANES <= end; list += DOT_LANES) {                \
            dot_lanes_of_##T(a + list * length, b + list * b_stride, length, b_stride,             \
                             totals + list);                                                       \
            RT_TRY(rt_poll(job->context, length *DOT_LANES));                                      \
        }                                                                                          \
        for (dot_piece piece; list < end; list++)                                                  \
            for (rt_int at = 0; at < rt_length(job->dim, list); at += RT_BLOCK) {                  \
                RT_TRY(dot_load(job, list, at, TYPE, &piece));                                     \
                dot_rest_of_##T(&(dot_arrays){piece.a, piece.b, totals}, list, 0, piece.count);    \
            }                                                                                      \
        return RT_OK;                                                                              \
    }
RT_EACH_FLOAT_TYPE(DOT_DEFINE_FLOATS)

static rt_status dot_check_shared(const dot_job *job, const char *lists_name,
                                  const char *other_name)
{
    int depth = job->lists->rank - 1;
    rt_int list;
    RT_TRY(rt_find_other_length(job->context, job->lists, depth, job->other->count, &list));
    if (list < 0)
        return RT_OK;
    return rt_fail(job->context, "%s%s has length %lld, but %s has length %lld", lists_name,
                   rt_path_of(job->lists, depth, list).text, rt_length(job->dim, list), other_name,
                   job->other->count);
}

static rt_status dot_align(dot_job *job, const rt_tensor *a, const rt_tensor *b)
{
    bool swap = b->rank > a->rank;
    job->lists = swap ? b : a;
    job->other = swap ? a : b;
    job->dim = &job->lists->dims[job->lists->rank - 1];
    job->shared = a->rank != b->rank && job->other->rank == 1;
    if (job->shared)
        return dot_check_shared(job, swap ? "b" : "a", swap ? "a" : "b");
    if (a->rank != b->rank && job->other->type != RT_EMPTY)
        return rt_fail(job->context,
                       "a has rank %d and b has rank %d; they must match, or one be a flat list",
                       a->rank, b->rank);
    return rt_need_same_nesting(job->context, a, "a", b, "b", job->other->rank);
}

rt_status rt_dot(rt_context *context, const rt_tensor *a, const rt_tensor *b, rt_builder *out)
{
    RT_TRY(rt_need_list(context, a, "a"));
    RT_TRY(rt_need_list(context, b, "b"));
    RT_TRY(rt_need_numbers(context, a, "a"));
    RT_TRY(rt_need_numbers(context, b, "b"));
    dot_job job = {context, .type = rt_zip_mix(a, b)};
    RT_TRY(dot_align(&job, a, b));
    rt_tensor converted;
    if (job.shared && job.other->type != job.type && job.other->count < job.lists->count / 64) {
        RT_TRY(rt_cast(context, job.other, job.type, &converted));
        job.other = &converted;
    }

    rt_start(out, rt_is_int(job.type) ? RT_INT8 : job.type);
    rt_add_dims(out, job.lists, 0, job.lists->rank - 1);
    RT_TRY(rt_reserve(context, out, 0));
    for (rt_int first = 0; first < out->tensor.count; first += RT_BLOCK) {
        rt_int count = rt_min(RT_BLOCK, out->tensor.count - first), totals[RT_BLOCK];
        if (job.type == RT_FLOAT64) {
            RT_TRY(dot_of_double(&job, first, first + count, out->values));
        } else if (job.type == RT_FLOAT32) {
            RT_TRY(dot_of_float(&job, first, first + count, out->values));
        } else {
            RT_TRY(RT_FOR_INT_TYPE(job.type, dot_ints, &job, first, count, totals));
            RT_TRY(rt_put_ints(context, out, first, totals, count));
        }
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}
