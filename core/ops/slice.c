#include "core/ops/slice.h"

#include "core/ops/spread.h"
#include "core/simd/dispatch.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"

#define SLICE_RUN 32 /* positions written at once, needed or not */

rt_status rt_at(rt_context *context, const rt_tensor *x, const rt_tensor *const *indices, int count,
                rt_builder *out)
{
    if (count > x->rank && x->type != RT_EMPTY)
        return rt_fail(context, "x has rank %d, but the number of indices is %d", x->rank, count);
    rt_int item = 0;
    bool inside = true;
    for (int d = 0; d < count; d++) {
        rt_int index;
        RT_TRY(rt_need_int(context, indices[d], "i", &index));
        if (!inside)
            continue;
        rt_int length = rt_length(&x->dims[d], item);
        inside = index >= -length && index < length;
        if (inside)
            item = rt_split(&x->dims[d], item) + (index < 0 ? index + length : index);
    }
    if (!inside || count == x->rank) {
        rt_set_value(out, inside ? rt_value_at(x, item) : (rt_value){RT_NULL});
        return RT_OK;
    }
    rt_start(out, x->type);
    return rt_take_from(context, x, count, item, out);
}

typedef struct slice_job {
    const rt_tensor *x;
    int dimension;
    const rt_tensor *start, *stop;
    int32_t step;
} slice_job;

/* What the slice takes from each list of a block. */
typedef struct slice_block {
    rt_spread starts, stops;
    rt_int lists;
    int32_t first[RT_BLOCK], count[RT_BLOCK];
} slice_block;

/* A bound as a position in the list. Going backwards, it may be just before the first item. */
RT_INLINE rt_int slice_place(rt_int bound, rt_int length, rt_int lowest)
{
    return rt_min(rt_max(bound + (bound < 0 ? length : 0), lowest), length + lowest);
}

RT_INLINE void slice_bounds_loop(const slice_job *job, rt_int first, const rt_int *starts,
                                 const rt_int *stops, slice_block *restrict block)
{
    rt_dim dim = job->x->dims[job->dimension];
    rt_int lowest = job->step < 0 ? -1 : 0, lists = block->lists;
    for (rt_int i = 0; i < lists; i++) {
        rt_int length = rt_length(&dim, first + i), start = slice_place(starts[i], length, lowest);
        rt_int span = slice_place(stops[i], length, lowest) - start;
        block->first[i] = (int32_t)(rt_split(&dim, first + i) + rt_max(start, 0));
        block->count[i] = (int32_t)rt_max((span ^ lowest) - lowest, 0);
    }
    uint32_t stride = (uint32_t)(job->step < 0 ? -job->step : job->step);
    if (stride > 1)
        for (rt_int i = 0; i < lists; i++)
            block->count[i] = (int32_t)(((uint32_t)block->count[i] + stride - 1) / stride);
}
RT_VECTORISED_VOID(slice_bounds,
                   (const slice_job *job, rt_int first, const rt_int *starts, const rt_int *stops,
                    slice_block *block),
                   (job, first, starts, stops, block))

/* Blocks of lists follow each other from list 0. */
static rt_status slice_load(rt_context *context, const slice_job *job, rt_int first, rt_int end,
                            slice_block *block)
{
    if (!first) {
        rt_start_spread(&block->starts, job->start, job->x, job->dimension, RT_INT64);
        rt_start_spread(&block->stops, job->stop, job->x, job->dimension, RT_INT64);
    }
    const void *starts, *stops;
    block->lists = rt_min(RT_BLOCK, end - first);
    RT_TRY(rt_spread_block(context, &block->starts, first, block->lists, &starts));
    RT_TRY(rt_spread_block(context, &block->stops, first, block->lists, &stops));
    slice_bounds(job, first, starts, stops, block);
    return rt_poll(context, block->lists);
}

RT_INLINE rt_status slice_pick_spaced_loop(rt_copier *copier, const slice_job *job,
                                           const slice_block *block)
{
    int32_t positions[4 * RT_BLOCK + SLICE_RUN];
    uint32_t step = (uint32_t)job->step;
    rt_int held = 0;
    for (rt_int list = 0; list < block->lists; list++) {
        uint32_t position = (uint32_t)block->first[list];
        rt_int left = block->count[list];
        do {
            for (uint32_t i = 0; i < SLICE_RUN; i++)
                positions[held + i] = (int32_t)(position + i * step);
            position += SLICE_RUN * step;
            held += rt_min(left, SLICE_RUN);
            left -= SLICE_RUN;
            if (held > RT_COUNT_OF(positions) - SLICE_RUN) {
                RT_TRY(rt_pick_each(copier, job->x, positions, held));
                held = 0;
            }
        } while (left > 0);
    }
    return rt_pick_each(copier, job->x, positions, held);
}
RT_VECTORISED(rt_status, slice_pick_spaced,
              (rt_copier * copier, const slice_job *job, const slice_block *block),
              (copier, job, block))

static rt_status slice_select(rt_copier *copier, const void *erased)
{
    const slice_job *job = erased;
    slice_block block;
    rt_int lists = rt_items(job->x, job->dimension);
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        RT_TRY(slice_load(copier->context, job, first, lists, &block));
        if (job->step != 1)
            RT_TRY(slice_pick_spaced(copier, job, &block));
        else
            for (rt_int i = 0; i < block.lists; i++)
                RT_TRY(rt_pick(copier, job->x, block.first[i], block.count[i]));
    }
    return RT_OK;
}

/* Counts the items taken from the first `lists` lists, and writes their splits unless NULL. */
static rt_status slice_measure(rt_context *context, const slice_job *job, rt_int lists,
                               int32_t *splits, rt_int *items)
{
    slice_block block;
    int32_t total = 0;
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        RT_TRY(slice_load(context, job, first, lists, &block));
        for (rt_int i = 0; i < block.lists; i++) {
            total += block.count[i];
            if (splits)
                splits[first + i + 1] = total;
        }
    }
    *items = total;
    return RT_OK;
}

static rt_status slice_check_bound(rt_context *context, const slice_job *job,
                                   const rt_tensor **bound, const char *name)
{
    RT_TRY(rt_need_ints(context, bound, name));
    if (!(*bound)->rank)
        return RT_OK;
    if ((*bound)->rank > job->dimension)
        return rt_fail(context, "%s has rank %d, but one number for each list has rank %d", name,
                       (*bound)->rank, job->dimension);
    return rt_need_same_nesting(context, job->x, "x", *bound, name, (*bound)->rank);
}

rt_status rt_slice(rt_context *context, const rt_tensor *x, const rt_tensor *start,
                   const rt_tensor *stop, rt_int step, rt_int axis, rt_builder *out)
{
    if (!step)
        return rt_fail(context, "step must not be 0");
    static const rt_int ends[] = {LLONG_MIN, LLONG_MAX};
    rt_tensor for_bounds, for_axis, open[2];
    for (int i = 0; i < 2; i++) {
        rt_view_numbers(&open[i], RT_INT64, &ends[i ^ (step < 0)], 1);
        open[i].rank = 0;
    }
    slice_job job = {x, 0, start ? start : &open[0], stop ? stop : &open[1],
                     (int32_t)rt_max(rt_min(step, INT32_MAX), -INT32_MAX)};
    job.x = rt_deepen(x, rt_max(job.start->rank, job.stop->rank) + 1, &for_bounds);
    RT_TRY(rt_resolve_axis(context, &job.x, axis, &for_axis, &job.dimension));
    RT_TRY(slice_check_bound(context, &job, &job.start, "start"));
    RT_TRY(slice_check_bound(context, &job, &job.stop, "stop"));

    const rt_dim *dim = &job.x->dims[job.dimension];
    rt_int lists = rt_items(job.x, job.dimension), items = 0;
    bool alike = !dim->splits && !job.start->rank && !job.stop->rank;
    rt_start(out, x->type);
    rt_add_dims(out, job.x, 0, job.dimension);
    if (alike || !dim->items) {
        RT_TRY(slice_measure(context, &job, rt_min(lists, 1), NULL, &items));
        rt_add_uniform(out, items);
    } else {
        RT_TRY(rt_check_bytes(context, lists * (rt_int)sizeof(int32_t)));
        RT_TRY(slice_measure(context, &job, lists, NULL, &items));
        rt_add_ragged(out, items);
    }
    rt_copy_plan plan = {&job.x, 1, job.x->rank - job.dimension - 1, slice_select, &job};
    RT_TRY(rt_copy_items(context, &plan, out));
    if (alike || !dim->items)
        return RT_OK;
    return slice_measure(context, &job, lists, out->splits[job.dimension], &items);
}
