#include "core/ops/gather_nd.h"

#include "core/simd/dispatch.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"
#include "core/tensor/types.h"

typedef struct gather_nd_job {
    rt_context *context;
    const rt_tensor *params, *indices;
    int batch_dims;
    int width; /* coordinates in a tuple */
} gather_nd_job;

/* Moves each item to its child at one coordinate. Stops at a coordinate that is outside. */
RT_INLINE int gather_nd_step(rt_type type, const void *coords, rt_int width, rt_dim dim,
                             int32_t *items, int count)
{
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        rt_int coord = rt_read_int(type, coords, i * width);
        if ((uint64_t)coord >= (uint64_t)rt_length(&dim, items[i]))
            return i;
        items[i] = (int32_t)(rt_split(&dim, items[i]) + coord);
    }
    return count;
}

/* The cells of a matrix need no look-up, so they go in vector lanes. False if one is outside. */
RT_INLINE bool gather_nd_pairs(rt_type type, const void *coords, const rt_dim *dims,
                               int32_t *restrict items, int count)
{
    uint32_t rows = (uint32_t)dims[0].size, columns = (uint32_t)dims[1].size, outside = 0;
    for (int i = 0; i < count; i++) {
        uint32_t row = (uint32_t)rt_read_int(type, coords, 2LL * i);
        uint32_t column = (uint32_t)rt_read_int(type, coords, 2LL * i + 1);
        outside |= (row >= rows) | (column >= columns);
        items[i] = (int32_t)(row * columns + column);
    }
    return !outside;
}

RT_INLINE bool gather_nd_cells_loop(rt_type type, const void *coords, const rt_dim *dims,
                                    int32_t *items, int count)
{
    return type != RT_INT64 && RT_FOR_INT_TYPE(type, gather_nd_pairs, coords, dims, items, count);
}
RT_VECTORISED(bool, gather_nd_cells,
              (rt_type type, const void *coords, const rt_dim *dims, int32_t *items, int count),
              (type, coords, dims, items, count))

/* Takes a block of tuples from their batch items down to the items that they name. */
static rt_status gather_nd_descend(const gather_nd_job *job, rt_int first, int count,
                                   int32_t *items)
{
    const rt_tensor *params = job->params, *indices = job->indices;
    for (int j = 0; j < job->width; j++) {
        int d = job->batch_dims + j;
        rt_int at = first * job->width + j;
        const void *coords = rt_values_from(indices, at);
        int done = RT_FOR_INT_TYPE(indices->type, gather_nd_step, coords, job->width,
                                   params->dims[d], items, count);
        if (done == count)
            continue;
        at += (rt_int)done * job->width;
        return rt_fail(job->context, "indices%s = %lld is outside params%s, which has %lld items",
                       rt_path_of(indices, indices->rank, at).text, rt_int_at(indices, at),
                       rt_path_of(params, d, items[done]).text,
                       rt_length(&params->dims[d], items[done]));
    }
    return rt_poll(job->context, (rt_int)count * (job->width + 1));
}

/* Only checks the coordinates if `copier` is NULL. */
static rt_status gather_nd_select(rt_copier *copier, const void *erased)
{
    const gather_nd_job *job = erased;
    int depth = job->indices->rank - 1;
    bool matrix = copier && !job->batch_dims && job->width == 2 && !job->params->dims[1].splits;
    rt_int tuples = rt_items(job->indices, depth), batch = -1, batch_end = 0;
    for (rt_int first = 0; first < tuples; first += RT_BLOCK) {
        int32_t items[RT_BLOCK];
        int count = (int)rt_min(tuples - first, RT_BLOCK);
        if (matrix && gather_nd_cells(job->indices->type, rt_values_from(job->indices, first * 2),
                                      job->params->dims, items, count)) {
            RT_TRY(rt_pick_each(copier, job->params, items, count));
            continue;
        }
        for (int i = 0; i < count;) {
            while (batch_end <= first + i) {
                batch_end = rt_descend(job->indices, job->batch_dims, depth, ++batch + 1);
                RT_TRY(rt_poll(job->context, 1));
            }
            for (int end = (int)rt_min(count, batch_end - first); i < end; i++)
                items[i] = (int32_t)batch;
        }
        RT_TRY(gather_nd_descend(job, first, count, items));
        if (copier)
            RT_TRY(rt_pick_each(copier, job->params, items, count));
    }
    return RT_OK;
}

static rt_status gather_nd_width(rt_context *context, const rt_tensor *indices, rt_int *width)
{
    int d = indices->rank - 1;
    const rt_dim *dim = &indices->dims[d];
    *width = rt_common_length(indices, d);
    if (*width >= 0)
        return RT_OK;
    rt_int i;
    RT_TRY(rt_find_other_length(context, indices, d, rt_length(dim, 0), &i));
    return rt_fail(context, "indices%s has %lld coordinates, but indices%s has %lld",
                   rt_path_of(indices, d, i).text, rt_length(dim, i),
                   rt_path_of(indices, d, 0).text, rt_length(dim, 0));
}

rt_status rt_gather_nd(rt_context *context, const rt_tensor *params, const rt_tensor *indices,
                       rt_int batch_dims, rt_builder *out)
{
    rt_tensor deeper_params, deeper_indices;
    rt_int width;
    RT_TRY(rt_need_list(context, indices, "indices"));
    indices = rt_deepen(indices, rt_size_sum(rt_max(batch_dims, 0), 1), &deeper_indices);
    RT_TRY(rt_need_ints(context, &indices, "indices"));
    if (batch_dims < 0 || batch_dims >= indices->rank)
        return rt_fail(context, "batch_dims must be from 0 to %d for indices of rank %d, not %lld",
                       indices->rank - 1, indices->rank, batch_dims);
    RT_TRY(gather_nd_width(context, indices, &width));
    params = rt_deepen(params, batch_dims + width, &deeper_params);
    if (batch_dims + width > params->rank)
        return rt_fail(context,
                       "params has rank %d, too few for %lld coordinates after batch_dims=%lld",
                       params->rank, width, batch_dims);
    RT_TRY(rt_need_same_nesting(context, params, "params", indices, "indices", (int)batch_dims));

    gather_nd_job job = {context, params, indices, (int)batch_dims, (int)width};
    rt_copy_plan plan = {&params, 1, params->rank - job.batch_dims - job.width, gather_nd_select,
                         &job};
    rt_start(out, params->type);
    rt_add_dims(out, indices, 0, indices->rank - 1);
    RT_TRY(rt_copy_items(context, &plan, out));
    /* The copier may not have asked for the items of a result without values. */
    return out->tensor.count || !width ? RT_OK : gather_nd_select(NULL, &job);
}
