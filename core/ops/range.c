#include "core/ops/range.h"

#include "core/ops/progression.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

enum { RANGE_START, RANGE_LIMIT, RANGE_DELTA, RANGE_PARTS };

typedef struct range_job {
    const rt_tensor *parts[RANGE_PARTS];
    const rt_tensor *nesting; /* the part that gives the result its outer dimensions */
    rt_type type;
    rt_int total;     /* values so far */
    rt_int magnitude; /* ints: the bits of every start and limit, complemented if negative */
    rt_int (*blocks)[RT_BLOCK]; /* one for each part */
} range_job;

/* The place of a range, for messages. */
static rt_path range_path(const rt_tensor *part, rt_int row)
{
    return rt_path_of(part, part->rank, part->rank ? row : 0);
}

static rt_status range_zero_delta(rt_context *context, const range_job *job, rt_int row)
{
    return rt_fail(context, "delta%s must not be 0", range_path(job->parts[RANGE_DELTA], row).text);
}

/* A number is spread over its block once, and stays there. */
static const rt_int *range_load(range_job *job, int which, rt_int first, rt_int count)
{
    const rt_tensor *part = job->parts[which];
    rt_int *block = job->blocks[which];
    if (part->rank)
        return rt_load(part, first, count, RT_INT64, block);
    for (rt_int i = 0, value = rt_int_at(part, 0); !first && i < count; i++)
        block[i] = value;
    return block;
}

/* Unsigned, since the distance between two ints can need all 64 bits. */
static rt_int range_length(rt_int start, rt_int limit, rt_int delta)
{
    uint64_t span = (uint64_t)rt_max(start, limit) - (uint64_t)start;
    if (__builtin_expect(delta != 1, 0)) {
        uint64_t step = delta > 0 ? (uint64_t)delta : -(uint64_t)delta;
        span = delta > 0 ? span : (uint64_t)start - (uint64_t)rt_min(start, limit);
        span = span / step + (span % step != 0);
    }
    return (rt_int)(span < LLONG_MAX ? span : LLONG_MAX);
}

/* Measures up to a block of ranges, or writes them if given `out`. */
static rt_status range_ints(rt_context *context, range_job *job, rt_int first, rt_int count,
                            rt_builder *out)
{
    const rt_int *starts = range_load(job, RANGE_START, first, count);
    const rt_int *limits = range_load(job, RANGE_LIMIT, first, count);
    const rt_int *deltas = range_load(job, RANGE_DELTA, first, count);
    rt_int total = job->total, magnitude = 0;
    if (out) {
        rt_progression runs[RT_BLOCK];
        int32_t *splits = out->splits[job->nesting->rank] + first;
        for (rt_int i = 0; i < count; i++) {
            rt_int length = range_length(starts[i], limits[i], deltas[i]);
            runs[i] = (rt_progression){starts[i], deltas[i], length};
            splits[i + 1] = (int32_t)(total += length);
        }
        return rt_write_progressions(context, runs, count, out, &job->total);
    }
    for (rt_int i = 0; i < count; i++) {
        if (!deltas[i])
            return range_zero_delta(context, job, first + i);
        total = rt_size_sum(total, range_length(starts[i], limits[i], deltas[i]));
        magnitude |= (starts[i] ^ -(starts[i] < 0)) | (limits[i] ^ -(limits[i] < 0));
    }
    job->total = total;
    job->magnitude |= magnitude;
    return RT_OK;
}

/* As TensorFlow: every step rounds in the result's type, and each value is the last plus delta. */
#define RANGE_FLOATS(TYPE, T)                                                                      \
    static rt_status range_row_of_##T(rt_context *context, range_job *job, rt_int row,             \
                                      rt_builder *out)                                             \
    {                                                                                              \
        T part[RANGE_PARTS];                                                                       \
        for (int i = 0; i < RANGE_PARTS; i++)                                                      \
            part[i] = (T)rt_float_at(job->parts[i], job->parts[i]->rank ? row : 0);                \
        T value = part[RANGE_START], limit = part[RANGE_LIMIT], delta = part[RANGE_DELTA];         \
        if (delta == 0)                                                                            \
            return range_zero_delta(context, job, row);                                            \
        T span = limit - value, steps = span / delta;                                              \
        if (delta > 0 ? limit < value : delta < 0 && limit > value)                                \
            steps = 0;                                                                             \
        if (!isfinite(steps))                                                                      \
            return rt_fail(context, "range%s has no finite length: (limit - start) / delta is %s", \
                           range_path(job->nesting, row).text, isnan(steps) ? "NaN" : "infinite"); \
        rt_int at = job->total, length = steps < 0x1p62 ? (rt_int)ceil((double)steps) : LLONG_MAX; \
        job->total = rt_size_sum(at, length);                                                      \
        if (out)                                                                                   \
            out->splits[job->nesting->rank][row + 1] = (int32_t)job->total;                        \
        while (out && at < job->total) {                                                           \
            rt_int end = rt_min(job->total, at + RT_POLL_INTERVAL);                                \
            RT_TRY(rt_poll(context, end - at));                                                    \
            for (; at < end; at++) {                                                               \
                ((T *)out->values)[at] = value;                                                    \
                value += delta;                                                                    \
            }                                                                                      \
        }                                                                                          \
        return RT_OK;                                                                              \
    }
RT_EACH_FLOAT_TYPE(RANGE_FLOATS)

static rt_status range_pass(rt_context *context, range_job *job, rt_builder *out)
{
    job->total = 0;
    for (rt_int first = 0; first < job->nesting->count; first += RT_BLOCK) {
        rt_int count = rt_min(job->nesting->count - first, RT_BLOCK);
        if (rt_is_int(job->type))
            RT_TRY(range_ints(context, job, first, count, out));
        for (rt_int row = first; rt_is_float(job->type) && row < first + count; row++)
            RT_TRY(job->type == RT_FLOAT32 ? range_row_of_float(context, job, row, out)
                                           : range_row_of_double(context, job, row, out));
        RT_TRY(rt_poll(context, count * 4));
    }
    return RT_OK;
}

/* Finds the type and the nesting that the parts share. */
static rt_status range_agree(rt_context *context, range_job *job)
{
    static const char *const names[] = {"start", "limit", "delta"};
    for (int i = 0; i < RANGE_PARTS; i++)
        RT_TRY(rt_need_numbers(context, job->parts[i], names[i]));
    int deepest = rt_deepest(job->parts, RANGE_PARTS);
    job->nesting = job->parts[deepest];
    RT_TRY(rt_common_type(context, job->parts, RANGE_PARTS, &job->type));
    for (int i = 0; i < RANGE_PARTS; i++) {
        rt_tensor deeper;
        const rt_tensor *part = job->parts[i];
        if (!part->rank || i == deepest)
            continue;
        RT_TRY(rt_need_same_rank(context, &part, names[i], &job->nesting, names[deepest], &deeper));
        RT_TRY(rt_need_same_nesting(context, part, names[i], job->nesting, names[deepest],
                                    part->rank));
    }
    return RT_OK;
}

rt_status rt_range(rt_context *context, const rt_tensor *start, const rt_tensor *limit,
                   const rt_tensor *delta, rt_builder *out)
{
    rt_tensor zero, one;
    rt_scalar room[2];
    rt_view_value(&zero, &room[0], &(rt_value){RT_INTEGER, .integer = 0});
    rt_view_value(&one, &room[1], &(rt_value){RT_INTEGER, .integer = 1});
    rt_int blocks[RANGE_PARTS][RT_BLOCK];
    range_job job = {{start ? start : &zero, limit, delta ? delta : &one}, .blocks = blocks};
    RT_TRY(range_agree(context, &job));
    RT_TRY(range_pass(context, &job, NULL));

    rt_start(out, rt_is_int(job.type) ? rt_int_type(job.magnitude) : job.type);
    rt_add_dims(out, job.nesting, 0, job.nesting->rank);
    rt_add_ragged(out, job.total);
    RT_TRY(rt_reserve(context, out, 0));
    return range_pass(context, &job, out);
}
