#include "core/ops/fill_grad.h"

#include "core/simd/dispatch.h"
#include "core/tensor/checks.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

typedef struct fill_grad_job {
    const rt_tensor *map, *grad;
} fill_grad_job;

static rt_status fill_check_map(rt_context *context, const fill_grad_job *job)
{
    return rt_need_below(context, job->map, "map", job->grad->dims[0].size, "items of grad");
}

static rt_status fill_check_grad(rt_context *context, fill_grad_job *job)
{
    RT_TRY(rt_need_int_list(context, &job->map, "map"));
    RT_TRY(rt_need_list(context, job->grad, "grad"));
    RT_TRY(rt_need_numbers(context, job->grad, "grad"));
    /* Stretches check their own positions, if they are taken at all and can hold them. */
    return job->grad->count && job->map->type != RT_INT64 ? RT_OK : fill_check_map(context, job);
}

/* A map mostly counts up, skipping only at an empty row, so it is taken a stretch at a time. */
#define FILL_STRETCH 64

typedef struct fill_stretch {
    const int32_t *positions;
    int count;
    bool counts_up;
    int32_t room[FILL_STRETCH];
} fill_stretch;

/* Sets counts_up, and returns the highest position. A negative one counts as huge. */
RT_INLINE uint32_t fill_survey_loop(fill_stretch *stretch)
{
    const uint32_t *positions = (const uint32_t *)stretch->positions;
    uint32_t differences = 0, highest = 0;
    for (int i = 0; i < stretch->count; i++) {
        differences |= (positions[i] - (uint32_t)i) ^ positions[0];
        highest = positions[i] > highest ? positions[i] : highest;
    }
    stretch->counts_up = !differences;
    return highest;
}
RT_VECTORISED(uint32_t, fill_survey, (fill_stretch * stretch), (stretch))

static inline rt_status fill_take_stretch(rt_context *context, const fill_grad_job *job,
                                          rt_int first, fill_stretch *stretch)
{
    stretch->count = (int)rt_min(job->map->count - first, FILL_STRETCH);
    stretch->positions = rt_load(job->map, first, stretch->count, RT_INT32, stretch->room);
    if (fill_survey(stretch) >= job->grad->dims[0].size)
        return fill_check_map(context, job);
    return rt_poll(context, stretch->count);
}

static rt_status fill_grad_select(rt_copier *copier, const void *data)
{
    const fill_grad_job *job = data;
    for (rt_int first = 0; first < job->map->count; first += FILL_STRETCH) {
        fill_stretch stretch;
        RT_TRY(fill_take_stretch(copier->context, job, first, &stretch));
        RT_TRY(stretch.counts_up
                   ? rt_pick(copier, job->grad, stretch.positions[0], stretch.count)
                   : rt_pick_each(copier, job->grad, stretch.positions, stretch.count));
    }
    return RT_OK;
}

rt_status rt_fill_values_grad(rt_context *context, const rt_tensor *map, const rt_tensor *grad,
                              rt_builder *out)
{
    fill_grad_job job = {map, grad};
    RT_TRY(fill_check_grad(context, &job));
    rt_start(out, grad->type);
    rt_add_uniform(out, map->count);
    rt_copy_plan plan = {&grad, 1, grad->rank - 1, fill_grad_select, &job};
    return rt_copy_items(context, &plan, out);
}

/* Sets the bit of each position. */
static void fill_mark(const fill_stretch *stretch, uint64_t *bits)
{
    const uint32_t *positions = (const uint32_t *)stretch->positions;
    if (stretch->counts_up) {
        uint64_t run = UINT64_MAX >> (64 - stretch->count);
        bits[positions[0] / 64] |= run << positions[0] % 64;
        bits[positions[0] / 64 + 1] |= run >> 1 >> (63 - positions[0] % 64);
        return;
    }
    for (int i = 0; i < stretch->count; i++)
        bits[positions[i] / 64] |= 1ULL << positions[i] % 64;
}

/* Adds the chosen ones of 64 items to the sums, in their own type as TensorFlow does. */
static rt_status fill_add_items(rt_context *context, const rt_tensor *grad, rt_int first,
                                uint64_t chosen, rt_builder *out)
{
    rt_int width = out->tensor.count, *sums = out->values;
    for (rt_int i = 0; chosen && i < width; i++) {
        for (uint64_t left = chosen; left; left &= left - 1) {
            rt_int at = (first + __builtin_ctzll(left)) * width + i;
            if (grad->type == RT_FLOAT32)
                ((float *)out->values)[i] += ((const float *)grad->values)[at];
            else if (grad->type == RT_FLOAT64)
                ((double *)out->values)[i] += ((const double *)grad->values)[at];
            else if (__builtin_add_overflow(sums[i], rt_int_at(grad, at), &sums[i]))
                return rt_fail(context, "the sum overflows 64 bits at grad%s",
                               rt_path_of(grad, grad->rank, at).text);
        }
        RT_TRY(rt_poll(context, 64));
    }
    return RT_OK;
}

rt_status rt_fill_default_grad(rt_context *context, const rt_tensor *map, const rt_tensor *grad,
                               rt_builder *out)
{
    rt_int shape[RT_MAX_RANK];
    fill_grad_job job = {map, grad};
    RT_TRY(fill_check_grad(context, &job));
    RT_TRY(rt_need_dense(context, grad, "grad", shape));
    rt_start(out, rt_is_float(grad->type) ? grad->type : RT_INT64);
    for (int d = 1; d < grad->rank; d++)
        rt_add_uniform(out, shape[d]);
    RT_TRY(rt_reserve(context, out, 0));
    RT_TRY(rt_zero(context, out->values, rt_value_bytes(&out->tensor)));
    if (!grad->count)
        return RT_OK;

    uint64_t *named;
    rt_int words = shape[0] / 64 + 2;
    RT_ALLOC(context, named, words);
    RT_TRY(rt_zero(context, named, words * 8));
    for (rt_int first = 0; first < map->count; first += FILL_STRETCH) {
        fill_stretch stretch;
        RT_TRY(fill_take_stretch(context, &job, first, &stretch));
        fill_mark(&stretch, named);
    }
    named[shape[0] / 64] |= UINT64_MAX << shape[0] % 64;
    for (rt_int w = 0; w <= shape[0] / 64; w++)
        RT_TRY(fill_add_items(context, grad, w * 64, ~named[w], out));
    return RT_OK;
}
