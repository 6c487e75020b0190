/* The result's dimensions are params[:axis] + indices[batch_dims:] + params[axis + 1:]. Each list
 * of params at `axis` belongs to one batch, and is indexed by all of that batch's indices.
 *
 * Beside a stacked argument, the other is seen as a stack of one example, and a batch or list of it
 * is found by wrapping round. */
#include "core/ops/gather.h"

#include "core/ops/batch.h"
#include "core/simd/dispatch.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define GATHER_LANES 8

typedef struct gather_job {
    rt_context *context;
    const rt_tensor *params, *indices;
    const rt_tensor *outer; /* params[:axis] with every example in it */
    int axis, batch_dims;
    bool lifted_params, lifted_indices;
    rt_int picks;
} gather_job;

static rt_status index_outside(const gather_job *job, rt_int list, rt_int first)
{
    rt_int length = rt_length(&job->params->dims[job->axis], list);
    while ((uint64_t)rt_int_at(job->indices, first) < (uint64_t)length)
        first++;
    rt_path index = rt_path_of(job->indices, job->indices->rank, first);
    rt_path place = rt_path_of(job->params, job->axis, list);
    const size_t lifted = sizeof "[0]" - 1;
    const char *name = "params", *path = place.text + (job->lifted_params ? lifted : 0);
    if (job->axis - job->lifted_params == 1) {
        name = "row ";
        place.text[strlen(place.text) - 1] = '\0';
        path++;
    }
    return rt_fail(job->context, "indices%s = %lld is outside %s%s, which has %lld %s%s",
                   index.text + (job->lifted_indices ? lifted : 0), rt_int_at(job->indices, first),
                   name, path, length, job->axis + 1 == job->params->rank ? "value" : "row",
                   length == 1 ? "" : "s");
}

/* Writes the positions that `count` indices name in one list, and says whether any is outside. */
RT_INLINE bool place_indices(rt_type type, const rt_tensor *indices, rt_int first, rt_int count,
                             uint32_t start, uint32_t length, int32_t *restrict positions)
{
    const void *restrict values = (const char *)indices->values + first * rt_width(type);
    uint32_t outside = 0;
    for (rt_int i = 0; i < count; i++) {
        rt_int index = rt_read_int(type, values, i);
        outside |= type == RT_INT64 ? (uint64_t)index >= length : (uint32_t)index >= length;
        positions[i] = (int32_t)(start + (uint32_t)index);
    }
    return outside;
}

/* With no copier, it only checks the indices. */
RT_INLINE rt_status pick_indexed_as(rt_type type, rt_copier *copier, const gather_job *job)
{
    const rt_tensor *params = job->params, *indices = job->indices;
    const rt_dim dim = params->dims[job->axis];
    const int axis = job->axis, depth = job->batch_dims;
    const rt_int own_batches = rt_items(indices, depth);
    rt_int batches = rt_items(job->outer, depth);
    if (!copier && !rt_ragged_dims(params))
        batches = rt_min(batches, own_batches); /* the other examples are alike */
    const rt_int own_lists = rt_items(params, axis);
    int32_t positions[RT_BLOCK];
    rt_int queued = 0, list = 0, lists_end = 0, own_batch = 0, end = 0;

    for (rt_int batch = 0; batch < batches; batch++) {
        if (own_batch == own_batches)
            own_batch = end = 0;
        rt_int begin = end, lists = -lists_end;
        end = rt_descend(indices, depth, indices->rank, ++own_batch);
        lists += lists_end = rt_descend(job->outer, depth, axis, batch + 1);
        if (!copier && !dim.splits)
            lists = rt_min(lists, 1); /* the others have the same length */
        for (; lists > 0; lists--, list++) {
            list = list == own_lists ? 0 : list;
            uint32_t start = (uint32_t)rt_split(&dim, list),
                     length = (uint32_t)rt_length(&dim, list);
            rt_int first = begin;
            do {
                rt_int count = rt_min(end - first, RT_BLOCK - queued);
                if (place_indices(type, indices, first, count, start, length, positions + queued))
                    return index_outside(job, list, first);
                first += count;
                queued += count;
                if (queued == RT_BLOCK) {
                    RT_TRY(copier ? rt_pick_each(copier, params, positions, queued)
                                  : rt_poll(job->context, queued));
                    queued = 0;
                }
            } while (first < end);
            if (list % RT_BLOCK == 0)
                RT_TRY(rt_poll(job->context, RT_BLOCK));
        }
    }
    return copier ? rt_pick_each(copier, params, positions, queued) : RT_OK;
}

RT_INLINE rt_status pick_indexed_loop(rt_copier *copier, const gather_job *job)
{
    return RT_FOR_INT_TYPE(job->indices->type, pick_indexed_as, copier, job);
}
RT_VECTORISED(rt_status, pick_indexed, (rt_copier * copier, const gather_job *job), (copier, job))

/* As place_indices, for a batch of lists that each have their own indices. They go a whole vector
 * at a time, so that a few take no branch on how many they are. */
RT_INLINE bool place_batch_loop(const rt_batch *batch, const int32_t *indices,
                                const int32_t *splits, int32_t *positions)
{
    typedef uint32_t lanes __attribute__((vector_size(4 * GATHER_LANES), aligned(4), may_alias));
    const int32_t *own = batch->splits;
    lanes before_end = ~(lanes){0}, negative = {0}; /* each is true in its sign bit */
    for (rt_int list = 0, lists = batch->lists; list < lists; list++) {
        lanes start = (lanes){0} + (uint32_t)splits[list];
        RT_OPAQUE(splits); /* a broadcast is quicker from memory than from a register */
        lanes end = (lanes){0} + (uint32_t)splits[list + 1];
        rt_int at = own[list], stop = own[list + 1];
        lanes unused = (uint32_t)(stop - at) - (lanes){1, 2, 3, 4, 5, 6, 7, 8};
        do {
            lanes index = *(const lanes *)(indices + at), position = start + index;
            *(lanes *)(positions + at) = position;
            before_end &= (position - end) | unused;
            negative |= index;
            unused -= GATHER_LANES;
            RT_OPAQUE(at);
        } while (__builtin_expect((at += GATHER_LANES) < stop, 0));
    }
    uint32_t outside = 0;
    for (int lane = 0; lane < GATHER_LANES; lane++)
        outside |= negative[lane] | ~before_end[lane];
    return outside >> 31;
}
RT_VECTORISED(bool, place_batch,
              (const rt_batch *batch, const int32_t *indices, const int32_t *splits,
               int32_t *positions),
              (batch, indices, splits, positions))

/* For indices of up to 32 bits, with one list of them for each list of params. */
static rt_status pick_in_step(rt_copier *copier, const gather_job *job)
{
    const rt_tensor *indices = job->indices;
    const rt_dim *dim = &job->params->dims[job->axis];
    int32_t narrow[RT_BATCH_VALUES + GATHER_LANES], positions[RT_BATCH_VALUES + GATHER_LANES];
    int32_t room[RT_BLOCK + 1];
    rt_batch batch;
    rt_start_batches(&batch, 0);
    while (rt_next_batch(&batch, &indices->dims[job->axis], rt_items(indices, job->axis))) {
        const int32_t *splits = rt_block_splits(dim, batch.first_list, batch.lists, room);
        rt_int end = batch.start + batch.count;
        for (rt_int first = batch.start; first < end; first += RT_BATCH_VALUES) {
            int count = (int)rt_min(end - first, RT_BATCH_VALUES);
            if (batch.count > RT_BATCH_VALUES) /* one list, taken a part at a time */
                batch.splits[1] = count;
            rt_convert(RT_INT32, narrow, indices->type, rt_values_from(indices, first), count);
            memset(narrow + count, 0, GATHER_LANES * sizeof *narrow);
            if (place_batch(&batch, narrow, splits, positions))
                return pick_indexed(NULL, job);
            RT_TRY(rt_pick_each(copier, job->params, positions, count));
        }
        RT_TRY(rt_poll(job->context, batch.lists));
    }
    return RT_OK;
}

static rt_status select_indexed(rt_copier *copier, const void *erased)
{
    const gather_job *job = erased;
    if (!job->picks)
        return RT_OK;
    bool in_step = job->axis > 0 && job->axis == job->batch_dims &&
                   job->indices->rank == job->axis + 1 && !job->lifted_params &&
                   !job->lifted_indices && job->indices->type != RT_INT64;
    return copier && in_step ? pick_in_step(copier, job) : pick_indexed(copier, job);
}

/* Picks the indices of each list's batch, for their nesting. */
static rt_status select_batches(rt_copier *copier, const void *argument)
{
    const gather_job *job = argument;
    int depth = job->batch_dims;
    rt_int own_batches = rt_items(job->indices, depth), list = 0;
    for (rt_int batch = 0; batch < rt_items(job->outer, depth); batch++)
        for (rt_int end = rt_descend(job->outer, depth, job->axis, batch + 1); list < end; list++)
            RT_TRY(rt_pick(copier, job->indices, batch % own_batches, 1));
    return RT_OK;
}

typedef struct repeat_job {
    rt_tensor example;
    rt_int times;
} repeat_job;

static rt_status select_repeats(rt_copier *copier, const void *argument)
{
    const repeat_job *job = argument;
    for (rt_int i = 0; i < job->times; i++)
        RT_TRY(rt_pick(copier, &job->example, 0, 1));
    return RT_OK;
}

/* Starts `out` with x[:rank], a lifted x being repeated for each of the `examples`. */
static rt_status start_nesting(rt_context *context, const rt_tensor *x, int rank, bool lifted,
                               rt_int examples, rt_builder *out)
{
    rt_start(out, x->type);
    if (!lifted) {
        rt_add_dims(out, x, 0, rank);
        return RT_OK;
    }
    repeat_job job = {*x, examples};
    job.example.rank = rank;
    rt_add_uniform(out, examples);
    const rt_tensor *source = &job.example;
    return rt_copy_nesting(context, &(rt_copy_plan){&source, 1, rank - 1, select_repeats, &job},
                           out);
}

/* Views *x as a stack of one example. */
static rt_status lift(rt_context *context, const rt_tensor **x)
{
    rt_builder *lifted;
    RT_ALLOC(context, lifted, 1);
    rt_start(lifted, (*x)->type);
    rt_add_uniform(lifted, 1);
    rt_add_dims(lifted, *x, 0, (*x)->rank);
    rt_borrow_values(lifted, *x);
    *x = &lifted->tensor;
    return rt_check_shape(context, lifted);
}

static rt_status resolve_dimensions(gather_job *job, const rt_gather_options *options, int skipped,
                                    rt_tensor *rooms)
{
    rt_int batch_dims = options->batch_dims, axis = options->axis;
    if (batch_dims > 0 && batch_dims < RT_MAX_RANK)
        job->indices = rt_deepen(job->indices, batch_dims + skipped, &rooms[0]);
    int rank = job->indices->rank - skipped;
    if (batch_dims < -rank || batch_dims > rank)
        return rt_fail(job->context, "batch_dims %lld is out of range for indices of rank %d",
                       batch_dims, rank);
    batch_dims += batch_dims < 0 ? rank : 0;

    if (axis == RT_AXIS_ALL)
        return rt_fail(job->context, "axis must be a number here, not all");
    axis = axis == RT_UNSET ? batch_dims : axis;
    if (axis >= -RT_MAX_RANK && axis < RT_MAX_RANK)
        job->params =
            rt_deepen(job->params, (axis < 0 ? batch_dims - axis : axis + 1) + skipped, &rooms[1]);
    rank = job->params->rank - skipped;
    if (axis < -rank || axis >= rank)
        return rt_fail(job->context, "axis %lld is out of range for params of rank %d", axis, rank);
    axis += axis < 0 ? rank : 0;
    if (axis < batch_dims)
        return rt_fail(job->context, "axis %lld is less than batch_dims %lld", axis, batch_dims);
    job->axis = (int)axis + skipped;
    job->batch_dims = (int)batch_dims + skipped;
    return RT_OK;
}

rt_status rt_gather(rt_context *context, const rt_tensor *params, const rt_tensor *indices,
                    const rt_gather_options *options, rt_builder *out)
{
    RT_TRY(rt_need_list(context, params, "params"));
    RT_TRY(rt_need_ints(context, &indices, "indices"));
    if (options->stacked_indices)
        RT_TRY(rt_need_list(context, indices, "stacked indices"));
    bool stacked = options->stacked_params || options->stacked_indices;
    gather_job job = {context, params, indices,
                      .lifted_params = stacked && !options->stacked_params,
                      .lifted_indices = stacked && !options->stacked_indices};
    if (job.lifted_params)
        RT_TRY(lift(context, &job.params));
    if (job.lifted_indices)
        RT_TRY(lift(context, &job.indices));
    rt_tensor rooms[2];
    RT_TRY(resolve_dimensions(&job, options, stacked, rooms));

    rt_int examples = (job.lifted_params ? indices : params)->dims[0].size;
    RT_TRY(start_nesting(context, job.params, job.axis, job.lifted_params, examples, out));
    job.outer = &out->tensor;
    if (job.batch_dims) {
        rt_builder batches;
        RT_TRY(start_nesting(context, job.indices, job.batch_dims, job.lifted_indices, examples,
                             &batches));
        RT_TRY(rt_need_same_nesting(context, job.outer, "params", &batches.tensor, "indices",
                                    job.batch_dims));
    }

    if (job.axis == job.batch_dims && !job.lifted_indices) {
        rt_add_dims(out, job.indices, job.batch_dims, job.indices->rank);
    } else {
        rt_copy_plan plan = {&job.indices, 1, job.indices->rank - job.batch_dims, select_batches,
                             &job};
        RT_TRY(rt_copy_nesting(context, &plan, out));
    }
    job.picks = out->tensor.count;
    rt_copy_plan plan = {&job.params, 1, job.params->rank - job.axis - 1, select_indexed, &job};
    RT_TRY(rt_copy_items(context, &plan, out));
    if (job.params->count)
        return RT_OK;
    /* With nothing to copy, the selection may not have run. */
    return select_indexed(NULL, &job);
}
