#include "core/ops/concat.h"

#include "core/tensor/checks.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

typedef struct concat_job {
    const rt_tensor **parts;
    int count, dimension;
} concat_job;

static rt_status concat_select(rt_copier *copier, const void *erased)
{
    concat_job job = *(const concat_job *)erased;
    for (rt_int list = 0, lists = rt_items(job.parts[0], job.dimension); list < lists; list++)
        for (int p = 0; p < job.count; p++) {
            const rt_dim *dim = &job.parts[p]->dims[job.dimension];
            RT_TRY(rt_pick(copier, job.parts[p], rt_split(dim, list), rt_length(dim, list)));
        }
    return RT_OK;
}

/* A joined list starts after all that each part has before it. */
static rt_status concat_write_splits(rt_context *context, const concat_job *job, int32_t *splits)
{
    rt_int lists = rt_items(job->parts[0], job->dimension);
    for (rt_int first = 1; first <= lists; first += RT_BLOCK) {
        rt_int end = rt_min(first + RT_BLOCK, lists + 1);
        memset(splits + first, 0, (size_t)(end - first) * sizeof *splits);
        for (int p = 0; p < job->count; p++) {
            rt_dim dim = job->parts[p]->dims[job->dimension];
            for (rt_int list = first; list < end; list++)
                splits[list] += (int32_t)rt_split(&dim, list);
        }
        RT_TRY(rt_poll(context, (end - first) * job->count));
    }
    return RT_OK;
}

/* Gives every part the same rank, and finds the axis in it. */
static rt_status concat_align(rt_context *context, const rt_tensor *const *tensors, rt_int axis,
                              concat_job *job)
{
    const rt_tensor *deepest = tensors[rt_deepest(tensors, job->count)];
    rt_tensor room;
    RT_TRY(rt_resolve_axis(context, &deepest, axis, &room, &job->dimension));

    RT_ALLOC(context, job->parts, job->count); /* NOLINT(bugprone-sizeof-expression) */
    for (int p = 0; p < job->count; p++) {
        job->parts[p] = tensors[p];
        if (tensors[p]->rank == deepest->rank)
            continue;
        if (tensors[p]->type != RT_EMPTY)
            return rt_fail(context, "argument %d has rank %d, but rank %d is needed", p + 1,
                           tensors[p]->rank, deepest->rank);
        rt_tensor *deepened;
        RT_ALLOC(context, deepened, 1);
        job->parts[p] = rt_deepen(tensors[p], deepest->rank, deepened);
    }
    for (int p = 1; p < job->count && job->dimension; p++)
        RT_TRY(rt_need_same_nesting(context, job->parts[0], "argument 1", job->parts[p],
                                    rt_numbered("argument", p).text, job->dimension));
    return RT_OK;
}

rt_status rt_concat(rt_context *context, const rt_tensor *const *tensors, int count, rt_int axis,
                    rt_builder *out)
{
    concat_job job = {.count = count};
    rt_type type;
    RT_TRY(concat_align(context, tensors, axis, &job));
    RT_TRY(rt_common_type(context, tensors, count, &type));

    rt_int size = 0, items = 0;
    bool ragged = false;
    for (int p = 0; p < count; p++) {
        const rt_dim *dim = &job.parts[p]->dims[job.dimension];
        if (rt_is_float(type) && job.parts[p]->type != type)
            RT_TRY(rt_check_exact(context, job.parts[p], rt_numbered("argument", p).text, type));
        ragged |= dim->splits != NULL;
        size += dim->size;
        items += dim->items;
    }
    rt_start(out, type);
    rt_add_dims(out, job.parts[0], 0, job.dimension);
    if (ragged)
        rt_add_ragged(out, items);
    else
        rt_add_uniform(out, size);
    rt_copy_plan plan = {job.parts, count, job.parts[0]->rank - job.dimension - 1, concat_select,
                         &job};
    RT_TRY(rt_copy_items(context, &plan, out));
    return ragged ? concat_write_splits(context, &job, out->splits[job.dimension]) : RT_OK;
}
