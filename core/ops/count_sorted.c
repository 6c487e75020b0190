/* Counts lists by sorting them and measuring the runs. */
#include "core/ops/count_entries.h"
#include "core/ops/sort.h"
#include "core/ops/tally.h"
#include "core/simd/dispatch.h"
#include "core/simd/marks.h"

/* Whether a byte holds every run's length, so that sizing the result needs only their number. */
RT_INLINE bool has_only_short_runs(const rt_batch *batch, const int32_t *sorted)
{
    for (int list = 0; list < batch->lists; list++)
        for (int i = batch->splits[list] + INT8_MAX; i < batch->splits[list + 1]; i++)
            if (sorted[i] == sorted[i - INT8_MAX])
                return false;
    return true;
}

/* Puts the runs that start among the sorted values [first, end) of a batch. The last ends at
 * `stop`. No branch depends on a value, or on the length of a list. */
RT_INLINE rt_status put_runs_loop(rt_entry_writer *writer, const rt_batch *batch,
                                  const int32_t *sorted, rt_int first, rt_int end, rt_int stop)
{
    int32_t marks[RT_ENTRY_BLOCK + 1], starts[RT_ENTRY_BLOCK + 1];
    int32_t lists[RT_ENTRY_BLOCK], bins[RT_ENTRY_BLOCK], counts[RT_ENTRY_BLOCK];
    int32_t *kept_marks = counts; /* until those are found */
    int size = (int)(end - first);
    sorted += first;
    marks[0] = marks[size] = 0;
    for (int i = 1; i < size; i++)
        marks[i] = sorted[i] != sorted[i - 1];
    /* Above its lowest bit, a mark counts the lists that start there. */
    for (int list = 0; list < batch->lists; list++)
        marks[batch->splits[list]] += 2;
    const rt_count_plan *plan = writer->job->plan;
    if (!writer->job->out && !plan->drops && size == batch->count &&
        has_only_short_runs(batch, sorted)) {
        int runs = 0;
        for (int i = 0; i < size; i++)
            runs += marks[i] != 0;
        writer->written += runs;
        return RT_OK;
    }
    int count = rt_find_marks(marks, sorted, size, 0, &(rt_marked){starts, kept_marks, bins});
    starts[count] = (int32_t)(stop - first);
    int32_t list = (int32_t)batch->first_list - 1;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++)
        lists[i] = list += kept_marks[i] >> 1;
    for (int i = 0; i < count; i++)
        counts[i] = starts[i + 1] - starts[i];
    rt_entry_block block = {plan->drops ? 0 : count, lists, RT_INT32, RT_INT32, bins, counts};
    for (int i = 0; plan->drops && i < count; i++) {
        lists[block.count] = lists[i];
        counts[block.count] = counts[i];
        bins[block.count] = bins[i];
        block.count += bins[i] < plan->bins;
    }
    return rt_put_entries(writer, &block);
}

RT_VECTORISED(rt_status, put_runs,
              (rt_entry_writer * writer, const rt_batch *batch, const int32_t *sorted, rt_int first,
               rt_int end, rt_int stop),
              (writer, batch, sorted, first, end, stop))

static rt_status count_sorted_values(rt_entry_writer *writer, const rt_batch *batch,
                                     const int32_t *sorted)
{
    for (rt_int first = 0, stop; first < batch->count; first = stop) {
        rt_int end = rt_min(batch->count, first + RT_ENTRY_BLOCK);
        for (stop = end; stop < batch->count && sorted[stop] == sorted[end - 1]; stop++)
            RT_TRY(rt_poll(writer->context, 1));
        RT_TRY(put_runs(writer, batch, sorted, first, end, stop));
    }
    return RT_OK;
}

/* For weights and wide ints. Each value rewrites the entry of its run, so that the end of a run is
 * not a branch. */
RT_INLINE rt_status sum_ordered_values(rt_type type, rt_type sum_type, rt_entry_writer *writer,
                                       const rt_batch *batch, const int32_t *order)
{
    const rt_count_plan *plan = writer->job->plan;
    int32_t lists[RT_ENTRY_BLOCK];
    rt_int bins[RT_ENTRY_BLOCK], last = -1;
    rt_scalar sums[RT_ENTRY_BLOCK], sum = {0};
    rt_entry_block block = {
        RT_ENTRY_BLOCK - 1, lists, RT_INT64, rt_held_sum_type(writer->job), bins, sums};
    for (int list = 0; list < batch->lists; list++) {
        for (rt_int i = batch->splits[list], previous = -1; i < batch->splits[list + 1]; i++) {
            rt_int bin = rt_read_int(type, plan->x->values, order[i]), fresh = bin != previous;
            if (bin >= plan->bins)
                break;
            if (last == block.count) { /* the last entry may go on, so it stays */
                RT_TRY(rt_put_entries(writer, &block));
                lists[0] = lists[last];
                bins[0] = bins[last];
                sums[0] = sums[last];
                last = 0;
            }
            last += fresh;
            sum.integer &= fresh - 1;
            if (sum_type == RT_EMPTY)
                sum.integer++;
            else if (!rt_add_weight(sum_type, &sum, plan->weights, order[i]))
                return rt_fail_weight_overflow(writer->context, bin);
            lists[last] = (int32_t)batch->first_list + list;
            bins[last] = previous = bin;
            sums[last] = sum;
            RT_TRY(rt_poll(writer->context, 2));
        }
    }
    block.count = (int)last + 1;
    return rt_put_entries(writer, &block);
}

static rt_status count_ordered_values(rt_entry_writer *writer, const rt_batch *batch,
                                      const int32_t *order)
{
    const rt_count_job *job = writer->job;
    return job->sum_type
               ? sum_ordered_values(job->plan->x->type, job->sum_type, writer, batch, order)
               : sum_ordered_values(RT_INT64, RT_EMPTY, writer, batch, order);
}

rt_status rt_count_by_sorting(rt_entry_writer *writer, rt_int first, rt_int last)
{
    const rt_count_job *job = writer->job;
    const rt_tensor *x = job->plan->x;
    rt_sorter sorter = {writer->context, x, false, job->plan->list_count > 1 ? job->longest : 0};
    rt_sort_room room;
    room.large = NULL;
    rt_batch batch;
    for (rt_start_batches(&batch, first); rt_next_batch(&batch, &job->plan->lists, last);) {
        int32_t *items = rt_room_for(&sorter, &batch, &room);
        if (!items)
            return RT_NOMEM;
        if (!job->sum_type && x->type <= RT_INT32) {
            RT_TRY(rt_sort_batch(&sorter, &batch, items));
            RT_TRY(count_sorted_values(writer, &batch, items));
        } else {
            RT_TRY(rt_order_batch(&sorter, &batch, items));
            RT_TRY(count_ordered_values(writer, &batch, items));
        }
    }
    return RT_OK;
}
