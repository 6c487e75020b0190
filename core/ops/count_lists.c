/* Sizes the result of a count, chooses how to count, and shares the lists out among threads. */
#include "core/ops/count_lists.h"

#include "core/ops/count_entries.h"
#include "core/ops/sort.h"
#include "core/simd/scan.h"
#include "core/tensor/parallel.h"

/* The lists that one thread counts, and the part of the result that it may fill. */
typedef struct rt_count_piece {
    rt_int first_list, first_entry, entries;
    rt_type type; /* as its writer found it */
} count_piece;

static rt_status count_pieces(rt_context *context, const void *erased, rt_int first, rt_int last)
{
    const rt_count_job *job = erased;
    for (count_piece *piece = job->pieces + first; piece < job->pieces + last; piece++) {
        rt_entry_writer writer = {context, job, piece->first_entry};
        RT_TRY(rt_counts_in_table(job->plan)
                   ? rt_count_in_table(&writer, piece->first_list, piece[1].first_list)
                   : rt_count_by_sorting(&writer, piece->first_list, piece[1].first_list));
        piece->entries = writer.written - piece->first_entry;
        piece->type = writer.type;
    }
    return RT_OK;
}

/* Gives each piece about as many values, and room for as many entries as it could have. */
static void cut_into_pieces(const rt_count_plan *plan, count_piece *pieces, int count)
{
    rt_int list = 0, entry = 0;
    for (int i = 1; i <= count; i++) {
        pieces[i - 1] = (count_piece){list, entry, 0};
        rt_int low = list, high = plan->list_count;
        while (i < count && low < high) {
            rt_int middle = (low + high) / 2;
            if (rt_split(&plan->lists, middle) < plan->x->count * i / count)
                low = middle + 1;
            else
                high = middle;
        }
        entry += rt_min(rt_split(&plan->lists, high) - rt_split(&plan->lists, list),
                        rt_size_product(high - list, plan->bins));
        list = high;
    }
    pieces[count] = (count_piece){list, entry, 0};
}

/* A type that holds any sum that a list can have. */
static rt_status count_type(rt_context *context, const rt_count_job *job, rt_type *type)
{
    const rt_tensor *weights = job->plan->weights;
    *type = job->plan->binary ? RT_INT8 : weights ? job->sum_type : rt_int_type(job->longest);
    if (weights && job->sum_type == RT_INT64 && weights->count) {
        rt_bounds range;
        RT_TRY(rt_bounds_of(context, weights, &range));
        rt_int largest = rt_max(range.highest, -rt_max(range.lowest, -LLONG_MAX));
        *type = rt_int_type(rt_size_product(largest, job->longest));
    }
    return RT_OK;
}

rt_status rt_count_lists(rt_context *context, const rt_count_plan *plan, rt_builder *out)
{
    count_piece pieces[RT_MAX_COUNT_PIECES + 1];
    rt_count_job job = {plan, RT_EMPTY, plan->lists.size, pieces, NULL};
    if (plan->weights)
        job.sum_type = rt_is_int(plan->weights->type) ? RT_INT64 : plan->weights->type;
    if (plan->lists.splits)
        job.longest = rt_length_bounds(plan->lists.splits, plan->list_count).highest;
    rt_type type;
    RT_TRY(count_type(context, &job, &type));
    if (!plan->x->count || !plan->bins) {
        rt_start_sparse(out, type, plan->rank, plan->shape, 0);
        return rt_reserve(context, out, 0);
    }
    if (plan->list_count == 1 && rt_counts_in_table(plan))
        return rt_count_one_list(context, &job, type, out);
    rt_int work = plan->list_count > 1 ? 4 * plan->x->count : 0;
    int count = work ? (int)rt_min(rt_thread_count(context, work), RT_MAX_COUNT_PIECES) : 1;
    rt_int scratch =
        rt_counts_in_table(plan) ? 12 * (plan->bins + 1) : rt_sort_scratch(job.longest);
    cut_into_pieces(plan, pieces, count);
    rt_start_sparse(out, type, plan->rank, plan->shape, pieces[count].first_entry);
    /* Only a first count of the entries can tell each thread where to put its own, or whether the
     * result really is too large. */
    if (count > 1 || rt_check_result(context, out, 0) != RT_OK) {
        RT_TRY(rt_parallel(context, count_pieces, &job, count, work, scratch));
        rt_type needed = RT_INT8;
        for (int i = 0; i < count; i++) {
            pieces[i + 1].first_entry = pieces[i].first_entry + pieces[i].entries;
            needed = (rt_type)rt_max(needed, pieces[i].type);
        }
        type = rt_is_int(type) ? (rt_type)rt_min(type, needed) : type;
        rt_start_sparse(out, type, plan->rank, plan->shape, pieces[count].first_entry);
    }
    RT_TRY(rt_reserve(context, out, 0));
    job.out = out;
    RT_TRY(rt_parallel(context, count_pieces, &job, count, work, scratch));
    out->tensor.count = pieces[count - 1].first_entry + pieces[count - 1].entries;
    return RT_OK;
}
