/* A list is counted by sorting it and measuring the runs, or in a table if it is long beside the
 * number of bins. Either way its entries gather in a block, which is narrowed into the result. */
#include "core/ops/count_lists.h"

#include "core/ops/sort.h"
#include "core/ops/tally.h"
#include "core/simd/scan.h"
#include "core/tensor/parallel.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define ENTRY_BLOCK 512
#define MAX_COUNT_PIECES 16
#define CACHED_BINS (1 << 20) /* a table of so many is quick to clear and to scan */

/* The lists that one thread counts, and the part of the result that it may fill. */
typedef struct count_piece {
    rt_int first_list, first_entry, entries;
} count_piece;

typedef struct count_job {
    const rt_count_plan *plan;
    rt_type sum_type; /* RT_EMPTY without weights */
    rt_int longest;
    count_piece *pieces; /* and one more, where the last ends */
    rt_builder *out;     /* NULL while the entries are only being counted */
} count_job;

typedef struct entry_block {
    rt_context *context;
    const count_job *job;
    count_piece *piece;
    int count;
    int32_t lists[ENTRY_BLOCK + 1];
    rt_int bins[ENTRY_BLOCK + 1];
    rt_scalar sums[ENTRY_BLOCK + 1];
} entry_block;

bool rt_counts_in_table(const rt_count_plan *plan)
{
    rt_int values = plan->x->count;
    if (plan->list_count == 1 && values > RT_BATCH_VALUES && plan->bins <= CACHED_BINS)
        values *= 8;
    return rt_size_product(plan->bins, plan->list_count) <= values;
}

static void put_coords(const entry_block *block, int axis, rt_type from, const void *coords,
                       int count)
{
    rt_type type = rt_coord_type(block->job->plan->shape[axis]);
    rt_int first = block->piece->first_entry + block->piece->entries;
    rt_convert(type, (char *)block->job->out->coords[axis] + first * rt_width(type), from, coords,
               count);
}

/* Turns rising items of a dimension into their places in their lists, and then into those lists. */
static void climb_dimension(const rt_tensor *x, int dimension, int32_t *items, int count,
                            rt_int *places)
{
    const rt_dim *dim = &x->dims[dimension];
    rt_int list = -1, start = 0, end = 0;
    for (int i = 0; i < count; i++) {
        if (items[i] >= end) {
            bool next = items[i] < rt_split(dim, list + 2);
            list = next ? list + 1 : rt_list_of(x, dimension, items[i]);
            start = rt_split(dim, list);
            end = rt_split(dim, list + 1);
        }
        places[i] = items[i] - start;
        items[i] = (int32_t)list;
    }
}

/* Overwrites the lists and bins of these entries. */
static void put_outer_coords(entry_block *block, int count)
{
    const rt_count_plan *plan = block->job->plan;
    for (int axis = plan->rank - 2; axis >= 0; axis--) {
        if (plan->x->sparse) {
            for (int i = 0; i < count; i++)
                block->bins[i] = rt_coord_at(plan->x, axis, plan->lists.splits[block->lists[i]]);
        } else if (axis) {
            climb_dimension(plan->x, axis, block->lists, count, block->bins);
        } else {
            put_coords(block, 0, RT_INT32, block->lists, count);
            return;
        }
        put_coords(block, axis, RT_INT64, block->bins, count);
    }
}

/* Writes the block's entries to the result, all but the last if that is still `open`. */
static rt_status flush_entries(entry_block *block, bool open)
{
    const count_job *job = block->job;
    int count = block->count - open;
    if (job->out) {
        rt_type type = job->out->tensor.type;
        char *to = (char *)job->out->values +
                   (block->piece->first_entry + block->piece->entries) * rt_width(type);
        if (job->plan->binary)
            memset(to, 1, (size_t)count);
        else
            rt_convert(type, to, rt_is_float(type) ? RT_FLOAT64 : RT_INT64, block->sums, count);
        put_coords(block, job->plan->rank - 1, RT_INT64, block->bins, count);
        put_outer_coords(block, count);
    }
    if (open) {
        block->lists[0] = block->lists[count];
        block->bins[0] = block->bins[count];
        block->sums[0] = block->sums[count];
    }
    block->piece->entries += count;
    block->count = open;
    return rt_poll(block->context, count);
}

/* `items` are the sorted values themselves if `type` is RT_EMPTY, and else their positions. */
RT_INLINE rt_int sorted_bin(rt_type type, const rt_tensor *x, const int32_t *items, rt_int i)
{
    return type == RT_EMPTY ? items[i] : rt_read_int(type, x->values, items[i]);
}

RT_INLINE rt_int end_of_kept(rt_type type, const rt_count_plan *plan, const int32_t *items,
                             rt_int start, rt_int end)
{
    if (start == end || sorted_bin(type, plan->x, items, end - 1) < plan->bins)
        return end;
    while (start < end) {
        rt_int middle = (start + end) / 2;
        if (sorted_bin(type, plan->x, items, middle) < plan->bins)
            start = middle + 1;
        else
            end = middle;
    }
    return end;
}

/* Each value rewrites the entry of its run, so that the end of a run is not a branch. */
RT_INLINE rt_status measure_runs(rt_type type, rt_type sum_type, entry_block *block,
                                 const rt_batch *batch, const int32_t *items)
{
    const rt_count_plan *plan = block->job->plan;
    for (int list = 0; list < batch->lists; list++) {
        rt_int i = batch->splits[list], previous = -1;
        rt_int end = end_of_kept(type, plan, items, i, batch->splits[list + 1]);
        int32_t number = (int32_t)batch->first_list + list;
        rt_scalar sum = {0};
        while (i < end) {
            if (block->count > ENTRY_BLOCK / 2)
                RT_TRY(flush_entries(block, true));
            rt_int last = block->count - 1, stop = rt_min(end, i + ENTRY_BLOCK / 2);
            RT_TRY(rt_poll(block->context, stop - i));
            for (; i < stop; i++) {
                rt_int bin = sorted_bin(type, plan->x, items, i), fresh = bin != previous;
                last += fresh;
                sum.integer &= fresh - 1;
                if (sum_type == RT_EMPTY)
                    sum.integer++;
                else if (!rt_add_weight(sum_type, &sum, plan->weights, items[i]))
                    return rt_fail_weight_overflow(block->context, bin);
                block->lists[last] = number;
                block->bins[last] = previous = bin;
                block->sums[last] = sum;
            }
            block->count = (int)last + 1;
        }
    }
    return RT_OK;
}

static rt_status count_by_sorting(entry_block *block, rt_int first, rt_int last)
{
    const count_job *job = block->job;
    const rt_tensor *x = job->plan->x;
    rt_sorter sorter = {block->context, x, false, job->plan->list_count > 1 ? job->longest : 0};
    rt_sort_room room;
    room.large = NULL;
    rt_batch batch;
    for (rt_start_batches(&batch, first); rt_next_batch(&batch, &job->plan->lists, last);) {
        int32_t *items = rt_room_for(&sorter, &batch, &room);
        if (!items)
            return RT_NOMEM;
        if (!job->sum_type && x->type <= RT_INT32) {
            RT_TRY(rt_sort_batch(&sorter, &batch, items));
            RT_TRY(measure_runs(RT_EMPTY, RT_EMPTY, block, &batch, items));
        } else {
            RT_TRY(rt_order_batch(&sorter, &batch, items));
            RT_TRY(job->sum_type ? measure_runs(x->type, job->sum_type, block, &batch, items)
                                 : measure_runs(RT_INT64, RT_EMPTY, block, &batch, items));
        }
    }
    return RT_OK;
}

/* A cell for each bin, and one more for the values that are dropped. */
typedef struct count_table {
    int32_t *counts;
    rt_scalar *sums;
} count_table;

RT_INLINE void count_into_table(rt_type type, int32_t *restrict counts, rt_int bins,
                                const void *values, rt_int first, rt_int end)
{
    for (rt_int i = first; i < end; i++)
        counts[rt_min(rt_read_int(type, values, i), bins)]++;
}

RT_INLINE rt_status sum_into_table(rt_type sum_type, entry_block *block, const count_table *table,
                                   rt_int first, rt_int end)
{
    const rt_count_plan *plan = block->job->plan;
    for (rt_int i = first; i < end; i++) {
        rt_int bin = rt_min(rt_int_at(plan->x, i), plan->bins);
        table->counts[bin] = 1;
        if (!rt_add_weight(sum_type, &table->sums[bin], plan->weights, i) && bin < plan->bins)
            return rt_fail_weight_overflow(block->context, bin);
    }
    return RT_OK;
}

static rt_status fill_count_table(entry_block *block, const count_table *table, rt_int first,
                                  rt_int end)
{
    const rt_count_plan *plan = block->job->plan;
    rt_type sum_type = block->job->sum_type;
    for (; first < end; first += RT_SCAN_STEP) {
        rt_int stop = rt_min(end, first + RT_SCAN_STEP);
        if (sum_type == RT_EMPTY)
            RT_FOR_INT_TYPE(plan->x->type, count_into_table, table->counts, plan->bins,
                            plan->x->values, first, stop);
        else
            RT_TRY(sum_into_table(sum_type, block, table, first, stop));
        RT_TRY(rt_poll(block->context, stop - first));
    }
    return RT_OK;
}

/* Moves the cells that are in use to the block, and clears them for the next list. */
static rt_status empty_count_table(entry_block *block, const count_table *table, rt_int list)
{
    rt_int bins = block->job->plan->bins;
    for (rt_int first = 0; first < bins; first += ENTRY_BLOCK / 2) {
        if (block->count > ENTRY_BLOCK / 2)
            RT_TRY(flush_entries(block, false));
        rt_int end = rt_min(bins, first + ENTRY_BLOCK / 2), count = block->count;
        for (rt_int bin = first; bin < end; bin++) {
            block->bins[count] = bin;
            count += table->counts[bin] != 0;
        }
        for (rt_int i = block->count; i < count; i++) {
            rt_int bin = block->bins[i];
            block->lists[i] = (int32_t)list;
            block->sums[i] = table->sums ? table->sums[bin] : (rt_scalar){table->counts[bin]};
            table->counts[bin] = 0;
            if (table->sums)
                table->sums[bin].integer = 0;
        }
        block->count = (int)count;
        RT_TRY(rt_poll(block->context, end - first));
    }
    return RT_OK;
}

static rt_status count_in_table(entry_block *block, rt_int first, rt_int last)
{
    const rt_count_plan *plan = block->job->plan;
    count_table table = {NULL, NULL};
    RT_ALLOC(block->context, table.counts, plan->bins + 1);
    RT_TRY(rt_zero(block->context, table.counts, 4 * (plan->bins + 1)));
    if (plan->weights) {
        RT_ALLOC(block->context, table.sums, plan->bins + 1);
        RT_TRY(rt_zero(block->context, table.sums, 8 * (plan->bins + 1)));
    }
    for (rt_int list = first; list < last; list++) {
        RT_TRY(fill_count_table(block, &table, rt_split(&plan->lists, list),
                                rt_split(&plan->lists, list + 1)));
        RT_TRY(empty_count_table(block, &table, list));
    }
    return RT_OK;
}

static rt_status count_pieces(rt_context *context, const void *shared, rt_int first, rt_int last)
{
    entry_block block;
    block.context = context;
    block.job = shared;
    block.count = 0;
    for (rt_int i = first; i < last; i++) {
        count_piece piece = block.job->pieces[i]; /* so that threads share no cache line */
        rt_int end = block.job->pieces[i + 1].first_list;
        piece.entries = 0;
        block.piece = &piece;
        RT_TRY(rt_counts_in_table(block.job->plan)
                   ? count_in_table(&block, piece.first_list, end)
                   : count_by_sorting(&block, piece.first_list, end));
        RT_TRY(flush_entries(&block, false));
        block.job->pieces[i].entries = piece.entries;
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

static rt_status close_gap(rt_context *context, void *column, rt_type type, rt_int to,
                           const count_piece *piece)
{
    rt_int width = rt_width(type);
    return rt_move(context, (char *)column + to * width,
                   (char *)column + piece->first_entry * width, piece->entries * width);
}

static rt_status join_pieces(rt_context *context, const count_job *job, int count)
{
    rt_builder *out = job->out;
    rt_int entries = job->pieces[0].entries;
    for (int i = 1; i < count; i++) {
        RT_TRY(close_gap(context, out->values, out->tensor.type, entries, &job->pieces[i]));
        for (int axis = 0; axis < job->plan->rank; axis++)
            RT_TRY(close_gap(context, out->coords[axis], rt_coord_type(job->plan->shape[axis]),
                             entries, &job->pieces[i]));
        entries += job->pieces[i].entries;
    }
    out->tensor.count = entries;
    return RT_OK;
}

/* A type that holds any sum that a list can have. */
static rt_status count_type(rt_context *context, const count_job *job, rt_type *type)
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
    count_piece pieces[MAX_COUNT_PIECES + 1];
    count_job job = {plan, RT_EMPTY, plan->lists.size, pieces, NULL};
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
    rt_int work = plan->list_count > 1 ? 4 * plan->x->count : 0;
    int count = work ? (int)rt_min(rt_thread_count(context, work), MAX_COUNT_PIECES) : 1;
    rt_int scratch =
        rt_counts_in_table(plan) ? 12 * (plan->bins + 1) : rt_sort_scratch(job.longest);
    cut_into_pieces(plan, pieces, count);
    rt_start_sparse(out, type, plan->rank, plan->shape, pieces[count].first_entry);
    if (rt_check_result(context, out, 0) != RT_OK) {
        /* Only a count of the entries can tell whether the result really is too large. */
        RT_TRY(rt_parallel(context, count_pieces, &job, count, work, scratch));
        for (int i = 0; i < count; i++)
            pieces[i + 1].first_entry = pieces[i].first_entry + pieces[i].entries;
        rt_start_sparse(out, type, plan->rank, plan->shape, pieces[count].first_entry);
    }
    RT_TRY(rt_reserve(context, out, 0));
    job.out = out;
    RT_TRY(rt_parallel(context, count_pieces, &job, count, work, scratch));
    return join_pieces(context, &job, count);
}
