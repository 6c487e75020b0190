#include "core/ops/order_lists.h"

#include "core/ops/sort.h"
#include "core/simd/scan.h"
#include "core/tensor/checks.h"
#include "core/tensor/copier.h"
#include "core/tensor/parallel.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

typedef enum { WRITE_SMALL_INTS, WRITE_NUMBERS, WRITE_INDICES, WRITE_POSITIONS } order_output;

typedef struct order_job {
    rt_sorter sorter; /* each task has a copy */
    order_output output;
    const rt_dim *lists, *kept;
    rt_type type;
    char *results;
    bool in_place; /* the results are the sorter's own 32-bit items */
} order_job;

RT_INLINE void gather_numbers(size_t width, char *to, const char *values, const int32_t *positions,
                              rt_int count)
{
    for (rt_int i = 0; i < count; i++)
        memcpy(to + (size_t)i * width, values + (size_t)positions[i] * width, width);
}

static rt_status write_ordered(rt_context *context, const order_job *job, const int32_t *items,
                               rt_int count, rt_int first)
{
    const char *values = job->sorter.x->values;
    for (rt_int done = 0; done < count; done += RT_SCAN_STEP) {
        rt_int size = rt_min(count - done, RT_SCAN_STEP);
        char *to = job->results + (first + done) * rt_width(job->type);
        if (job->output == WRITE_NUMBERS && job->type == RT_FLOAT32)
            gather_numbers(4, to, values, items + done, size);
        else if (job->output == WRITE_NUMBERS)
            gather_numbers(8, to, values, items + done, size);
        else if (!job->in_place)
            rt_convert(job->type, to, RT_INT32, items + done, size);
        RT_TRY(rt_poll(context, 4 * size));
    }
    return RT_OK;
}

/* Cuts each list to the places kept, and makes argsort's positions count from its start. */
static rt_status trim_ordered(rt_context *context, const order_job *job, const rt_batch *batch,
                              int32_t *items)
{
    int32_t *to = items;
    for (int list = 0; list < batch->lists; list++) {
        const int32_t *from = items + batch->splits[list];
        int32_t start =
            job->output == WRITE_INDICES ? (int32_t)batch->start + batch->splits[list] : 0;
        for (rt_int left = rt_length(job->kept, batch->first_list + list); left > 0;) {
            rt_int size = rt_min(left, RT_POLL_INTERVAL);
            for (rt_int i = 0; i < size; i++)
                *to++ = *from++ - start;
            left -= size;
            RT_TRY(rt_poll(context, size));
        }
    }
    return RT_OK;
}

static rt_status order_some_lists(rt_context *context, const void *erased, rt_int first,
                                  rt_int last)
{
    const order_job *job = erased;
    rt_sorter sorter = job->sorter;
    sorter.context = context;
    rt_sort_room room;
    room.large = NULL;
    rt_batch batch;
    for (rt_start_batches(&batch, first); rt_next_batch(&batch, job->lists, last);) {
        rt_int start = rt_split(job->kept, batch.first_list);
        rt_int kept = rt_split(job->kept, batch.first_list + batch.lists) - start;
        int32_t *items = job->in_place ? (int32_t *)(void *)job->results + start
                                       : rt_room_for(&sorter, &batch, &room);
        if (!items)
            return RT_NOMEM;
        RT_TRY(job->output == WRITE_SMALL_INTS ? rt_sort_batch(&sorter, &batch, items)
                                               : rt_order_batch(&sorter, &batch, items));
        if (kept < batch.count || (job->output == WRITE_INDICES && batch.start + batch.lists > 1))
            RT_TRY(trim_ordered(context, job, &batch, items));
        RT_TRY(write_ordered(context, job, items, kept, start));
    }
    return RT_OK;
}

/* Adds x's last dimension to the result, with no list longer than `limit`. */
static rt_status add_limited_lists(rt_context *context, const rt_tensor *x, rt_int limit,
                                   rt_builder *out)
{
    const rt_dim *dim = &x->dims[x->rank - 1];
    if (!dim->splits || !limit) {
        rt_add_uniform(out, limit);
        return RT_OK;
    }
    rt_int lists = out->tensor.count;
    int32_t *splits;
    RT_ALLOC(context, splits, lists + 1);
    splits[0] = 0;
    for (rt_int list = 0; list < lists; list++) {
        splits[list + 1] = splits[list] + (int32_t)rt_min(rt_length(dim, list), limit);
        RT_TRY(rt_poll(context, 1));
    }
    rt_add_splits(out, splits);
    return RT_OK;
}

rt_status rt_order_lists(rt_context *context, rt_order_op op, const rt_tensor *x, bool descending,
                         rt_int limit, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    if (limit != RT_UNSET)
        RT_TRY(rt_need_at_least(context, limit, "limit", 0));
    int last = x->rank - 1;
    rt_int lists = rt_items(x, last), longest = last ? rt_longest(x, last) : x->count;
    bool limited = limit != RT_UNSET && limit < longest;
    rt_start(out, op == RT_SORT ? x->type : rt_int_type(longest - 1));
    rt_add_dims(out, x, 0, last + !limited);
    if (limited)
        RT_TRY(add_limited_lists(context, x, limit, out));
    rt_dim kept = out->tensor.dims[last];

    order_job job = {{context, x, descending, lists > 1 ? longest : 0, limited ? limit : 0},
                     op == RT_ARGSORT      ? WRITE_INDICES
                     : x->type == RT_TEXT  ? WRITE_POSITIONS
                     : x->type <= RT_INT32 ? WRITE_SMALL_INTS
                                           : WRITE_NUMBERS,
                     &x->dims[last],
                     &kept,
                     out->tensor.type};
    if (job.output == WRITE_POSITIONS) {
        job.type = RT_INT32;
        RT_ALLOC(context, job.results, 4 * kept.items);
    } else {
        RT_TRY(rt_reserve(context, out, 0));
        job.results = out->values;
    }
    job.in_place = job.type == RT_INT32 && !limited;
    if (kept.items)
        RT_TRY(rt_parallel(context, order_some_lists, &job, lists, lists > 1 ? 4 * x->count : 0,
                           rt_sort_scratch(longest)));
    return job.output == WRITE_POSITIONS
               ? rt_take(context, x, x->rank, (const int32_t *)(void *)job.results, out)
               : RT_OK;
}
