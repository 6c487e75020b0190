/* A list is counted by sorting it and measuring the runs, or in a table if it is long beside the
 * number of bins. Either way its entries come in blocks, which are narrowed into the result. */
#include "core/ops/count_lists.h"

#include "core/ops/sort.h"
#include "core/ops/tally.h"
#include "core/simd/dispatch.h"
#include "core/simd/marks.h"
#include "core/simd/scan.h"
#include "core/tensor/blocks.h"
#include "core/tensor/parallel.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define ENTRY_BLOCK RT_BATCH_VALUES
#define TABLE_OVERHEAD 32 /* for each list, in the time that sorting takes for a value */
#define MAX_COUNT_PIECES 16
#define CACHED_BINS (1 << 20) /* a table of so many is quick to clear and to scan */

/* The lists that one thread counts, and the part of the result that it may fill. */
typedef struct count_piece {
    rt_int first_list, first_entry, entries;
    rt_type type; /* that holds its sums; found only while the entries are being counted */
} count_piece;

typedef struct count_job {
    const rt_count_plan *plan;
    rt_type sum_type; /* RT_EMPTY without weights */
    rt_int longest;
    count_piece *pieces; /* and one more, where the last ends */
    rt_builder *out;     /* NULL while the entries are only being counted */
} count_job;

typedef struct entry_writer {
    rt_context *context;
    const count_job *job;
    rt_int written; /* where in the result the next entry goes */
    rt_type type;
} entry_writer;

typedef struct entry_block {
    int count;
    int32_t *lists; /* are used up when the block is put */
    rt_type bin_type, sum_type;
    const void *bins, *sums;
} entry_block;

bool rt_counts_in_table(const rt_count_plan *plan)
{
    rt_int values = plan->x->count;
    if (plan->list_count == 1 && values > RT_BATCH_VALUES && plan->bins <= CACHED_BINS)
        values *= 8;
    return rt_size_product(rt_size_sum(plan->bins, TABLE_OVERHEAD), plan->list_count) <= values;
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

static void put_outer_coords(const entry_writer *writer, int32_t *lists, int count)
{
    const rt_count_plan *plan = writer->job->plan;
    rt_int coords[ENTRY_BLOCK];
    for (int axis = plan->rank - 2; axis >= 0; axis--) {
        if (plan->x->sparse) {
            for (int i = 0; i < count; i++)
                coords[i] = rt_coord_at(plan->x, axis, plan->lists.splits[lists[i]]);
        } else if (axis) {
            climb_dimension(plan->x, axis, lists, count, coords);
        } else {
            rt_store_coords(writer->job->out, 0, writer->written, count, RT_INT32, lists);
            return;
        }
        rt_store_coords(writer->job->out, axis, writer->written, count, RT_INT64, coords);
    }
}

static rt_status put_entries(entry_writer *writer, const entry_block *block)
{
    const count_job *job = writer->job;
    if (job->out) {
        if (job->plan->binary)
            memset((int8_t *)job->out->values + writer->written, 1, (size_t)block->count);
        else
            rt_store(job->out, writer->written, block->count, block->sum_type, block->sums);
        rt_store_coords(job->out, job->plan->rank - 1, writer->written, block->count,
                        block->bin_type, block->bins);
        put_outer_coords(writer, block->lists, block->count);
    } else if (rt_is_int(block->sum_type)) {
        writer->type =
            (rt_type)rt_max(writer->type, rt_narrowest(block->sum_type, block->sums, block->count));
    }
    writer->written += block->count;
    return rt_poll(writer->context, block->count);
}

/* How sums of weights are held until they are put. */
static rt_type held_sum_type(const count_job *job)
{
    return rt_is_float(job->sum_type) ? RT_FLOAT64 : RT_INT64;
}

/* Puts the runs that start among the sorted values [first, end) of a batch. The last ends at
 * `stop`. No branch depends on a value, or on the length of a list. */
RT_INLINE rt_status put_runs_loop(entry_writer *writer, const rt_batch *batch,
                                  const int32_t *sorted, rt_int first, rt_int end, rt_int stop)
{
    int32_t marks[ENTRY_BLOCK + 1], starts[ENTRY_BLOCK + 1];
    int32_t lists[ENTRY_BLOCK], bins[ENTRY_BLOCK], counts[ENTRY_BLOCK];
    int size = (int)(end - first);
    sorted += first;
    marks[0] = marks[size] = 0;
    for (int i = 1; i < size; i++)
        marks[i] = sorted[i] != sorted[i - 1];
    /* Above its lowest bit, a mark counts the lists that start there. */
    for (int list = 0; list < batch->lists; list++)
        marks[batch->splits[list]] += 2;
    int count = rt_find_marks(marks, sorted, size, 0, &(rt_marked){starts, lists, bins});
    starts[count] = (int32_t)(stop - first);
    int32_t list = (int32_t)batch->first_list - 1;
    int listed = writer->job->out ? count : 0;
#pragma GCC unroll 4
    for (int i = 0; i < listed; i++)
        lists[i] = list += lists[i] >> 1;
    for (int i = 0; i < count; i++)
        counts[i] = starts[i + 1] - starts[i];
    const rt_count_plan *plan = writer->job->plan;
    entry_block block = {plan->drops ? 0 : count, lists, RT_INT32, RT_INT32, bins, counts};
    for (int i = 0; plan->drops && i < count; i++) {
        lists[block.count] = lists[i];
        counts[block.count] = counts[i];
        bins[block.count] = bins[i];
        block.count += bins[i] < plan->bins;
    }
    return put_entries(writer, &block);
}

RT_VECTORISED(rt_status, put_runs,
              (entry_writer * writer, const rt_batch *batch, const int32_t *sorted, rt_int first,
               rt_int end, rt_int stop),
              (writer, batch, sorted, first, end, stop))

static rt_status count_sorted_values(entry_writer *writer, const rt_batch *batch,
                                     const int32_t *sorted)
{
    for (rt_int first = 0, stop; first < batch->count; first = stop) {
        rt_int end = rt_min(batch->count, first + ENTRY_BLOCK);
        for (stop = end; stop < batch->count && sorted[stop] == sorted[end - 1]; stop++)
            RT_TRY(rt_poll(writer->context, 1));
        RT_TRY(put_runs(writer, batch, sorted, first, end, stop));
    }
    return RT_OK;
}

/* For weights and wide ints. Each value rewrites the entry of its run, so that the end of a run is
 * not a branch. */
RT_INLINE rt_status sum_ordered_values(rt_type type, rt_type sum_type, entry_writer *writer,
                                       const rt_batch *batch, const int32_t *order)
{
    const rt_count_plan *plan = writer->job->plan;
    int32_t lists[ENTRY_BLOCK];
    rt_int bins[ENTRY_BLOCK], last = -1;
    rt_scalar sums[ENTRY_BLOCK], sum = {0};
    entry_block block = {ENTRY_BLOCK - 1, lists, RT_INT64, held_sum_type(writer->job), bins, sums};
    for (int list = 0; list < batch->lists; list++) {
        for (rt_int i = batch->splits[list], previous = -1; i < batch->splits[list + 1]; i++) {
            rt_int bin = rt_read_int(type, plan->x->values, order[i]), fresh = bin != previous;
            if (bin >= plan->bins)
                break;
            if (last == block.count) { /* the last entry may go on, so it stays */
                RT_TRY(put_entries(writer, &block));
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
    return put_entries(writer, &block);
}

static rt_status count_ordered_values(entry_writer *writer, const rt_batch *batch,
                                      const int32_t *order)
{
    const count_job *job = writer->job;
    return job->sum_type
               ? sum_ordered_values(job->plan->x->type, job->sum_type, writer, batch, order)
               : sum_ordered_values(RT_INT64, RT_EMPTY, writer, batch, order);
}

static rt_status count_by_sorting(entry_writer *writer, rt_int first, rt_int last)
{
    const count_job *job = writer->job;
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

/* A cell for each bin, and one more for the values that are dropped. */
typedef struct count_table {
    int32_t *counts;
    rt_scalar *sums;
} count_table;

RT_INLINE void count_into_table(rt_type type, int32_t *counts, const rt_count_plan *plan,
                                rt_int first, rt_int end)
{
    const void *values = plan->x->values;
    uint64_t bins = (uint64_t)plan->bins;
    for (; first + 4 <= end; first += 4) {
        uint64_t four[4]; /* all read before any is counted, which nearly halves the time */
        for (int i = 0; i < 4; i++)
            four[i] = (uint64_t)rt_read_int(type, values, first + i);
        if (four[0] >= bins || four[1] >= bins || four[2] >= bins || four[3] >= bins)
            break;
        for (int i = 0; i < 4; i++)
            counts[four[i]]++;
    }
    for (; first < end; first++) {
        rt_int value = rt_read_int(type, values, first);
        counts[rt_min(__builtin_expect(value < 0, 0) ? LLONG_MAX : value, (rt_int)bins)]++;
    }
}

RT_INLINE rt_status sum_into_table(rt_type sum_type, entry_writer *writer, count_table table,
                                   rt_int first, rt_int end)
{
    const rt_count_plan *plan = writer->job->plan;
    rt_int bins = plan->bins, bin_block[RT_BLOCK];
    rt_scalar weight_block[RT_BLOCK];
    for (; first < end; first += RT_BLOCK) {
        rt_int count = rt_min(end - first, RT_BLOCK);
        const rt_int *values = rt_load(plan->x, first, count, RT_INT64, bin_block);
        rt_tensor weights;
        rt_view_numbers(&weights, sum_type,
                        rt_load(plan->weights, first, count, sum_type, weight_block), count);
        for (rt_int i = 0; i < count; i++) {
            rt_int bin = rt_min(values[i], bins);
            table.counts[bin] = 1;
            if (!rt_add_weight(sum_type, &table.sums[bin], &weights, i) && bin < bins)
                return rt_fail_weight_overflow(writer->context, bin);
        }
    }
    return RT_OK;
}

static rt_status fill_count_table(entry_writer *writer, const count_table *table, rt_int first,
                                  rt_int end)
{
    const rt_count_plan *plan = writer->job->plan;
    rt_type sum_type = writer->job->sum_type;
    RT_TRY(rt_zero(writer->context, table->counts, 4 * (plan->bins + 1)));
    if (table->sums)
        RT_TRY(rt_zero(writer->context, table->sums, 8 * (plan->bins + 1)));
    for (; first < end && (plan->drops || !table->counts[plan->bins]); first += RT_SCAN_STEP) {
        rt_int stop = rt_min(end, first + RT_SCAN_STEP);
        if (!table->sums)
            RT_FOR_INT_TYPE(plan->x->type, count_into_table, table->counts, plan, first, stop);
        else
            RT_TRY(sum_type == RT_INT64 ? sum_into_table(RT_INT64, writer, *table, first, stop)
                   : sum_type == RT_FLOAT32
                       ? sum_into_table(RT_FLOAT32, writer, *table, first, stop)
                       : sum_into_table(RT_FLOAT64, writer, *table, first, stop));
        RT_TRY(rt_poll(writer->context, stop - first));
    }
    return RT_OK;
}

/* Puts `size` cells, from bin `first` on, of which those in use make entries. */
RT_INLINE rt_status put_cells_loop(entry_writer *writer, const count_table *table, int32_t list,
                                   int32_t first, int size)
{
    int32_t lists[ENTRY_BLOCK], bins[ENTRY_BLOCK], counts[ENTRY_BLOCK];
    rt_scalar sums[ENTRY_BLOCK];
    int count = rt_find_marks(table->counts + first, NULL, size, first, &(rt_marked){bins, counts});
    entry_block block = {count, lists, RT_INT32, RT_INT32, bins, counts};
    for (int i = 0; writer->job->plan->rank > 1 && i < count; i++)
        lists[i] = list;
    if (table->sums) {
        for (int i = 0; i < count; i++)
            sums[i] = table->sums[bins[i]];
        block.sum_type = held_sum_type(writer->job);
        block.sums = sums;
    }
    RT_TRY(rt_poll(writer->context, size));
    return put_entries(writer, &block);
}

RT_VECTORISED(rt_status, put_cells,
              (entry_writer * writer, const count_table *table, int32_t list, int32_t first,
               int size),
              (writer, table, list, first, size))

static rt_status make_count_table(rt_context *context, const rt_count_plan *plan,
                                  count_table *table)
{
    table->sums = NULL;
    RT_ALLOC(context, table->counts, plan->bins + 1);
    if (plan->weights)
        RT_ALLOC(context, table->sums, plan->bins + 1);
    return RT_OK;
}

static rt_status put_count_table(entry_writer *writer, const count_table *table, rt_int list)
{
    rt_int bins = writer->job->plan->bins;
    for (rt_int bin = 0; bin < bins; bin += ENTRY_BLOCK)
        RT_TRY(put_cells(writer, table, (int32_t)list, (int32_t)bin,
                         (int)rt_min(bins - bin, ENTRY_BLOCK)));
    return RT_OK;
}

static rt_status count_in_table(entry_writer *writer, rt_int first, rt_int last)
{
    const rt_count_plan *plan = writer->job->plan;
    count_table table;
    RT_TRY(make_count_table(writer->context, plan, &table));
    for (rt_int list = first; list < last; list++) {
        RT_TRY(fill_count_table(writer, &table, rt_split(&plan->lists, list),
                                rt_split(&plan->lists, list + 1)));
        RT_TRY(put_count_table(writer, &table, list));
    }
    return RT_OK;
}

/* One list, of which each thread counts a share in a table of its own. */
typedef struct shared_count {
    const count_job *job;
    int shares;
    count_table tables[MAX_COUNT_PIECES];
} shared_count;

static rt_status count_shares(rt_context *context, const void *erased, rt_int first, rt_int last)
{
    const shared_count *all = erased;
    rt_int count = all->job->plan->x->count;
    for (rt_int i = first; i < last; i++)
        RT_TRY(fill_count_table(&(entry_writer){context, all->job, 0}, &all->tables[i],
                                count * i / all->shares, count * (i + 1) / all->shares));
    return RT_OK;
}

/* Adds bins [first, end) of the other tables to the first, and says how many are in use. Their
 * counts' bits go into `bits`. */
RT_INLINE int add_up_shares_loop(const shared_count *all, rt_int first, rt_int end, int32_t *bits)
{
    int32_t *counts = all->tables[0].counts;
    for (int share = 1; share < all->shares; share++)
        for (rt_int bin = first; bin < end; bin++)
            counts[bin] += all->tables[share].counts[bin];
    int32_t used = 0, all_bits = *bits;
    for (rt_int bin = first; bin < end; bin++) {
        used += counts[bin] != 0;
        all_bits |= counts[bin];
    }
    *bits = all_bits;
    return used;
}

RT_VECTORISED(int, add_up_shares,
              (const shared_count *all, rt_int first, rt_int end, int32_t *bits),
              (all, first, end, bits))

/* Weights must be summed in order, and so by one thread. */
static rt_status fill_shares(rt_context *context, shared_count *all)
{
    const rt_count_plan *plan = all->job->plan;
    rt_int work = plan->weights || plan->bins > plan->x->count / 16 ? 0 : plan->x->count;
    all->shares = (int)rt_min(rt_thread_count(context, work), MAX_COUNT_PIECES);
    for (int i = 0; i < all->shares; i++)
        RT_TRY(make_count_table(context, plan, &all->tables[i]));
    return rt_parallel(context, count_shares, all, all->shares, work, 0);
}

/* The tables are full, so the result's size is known. */
static rt_status put_shares(rt_context *context, count_job *job, const shared_count *all,
                            rt_type type, rt_builder *out)
{
    const rt_count_plan *plan = job->plan;
    rt_int entries = 0;
    int32_t bits = 0;
    for (rt_int bin = 0; bin < plan->bins; bin += RT_SCAN_STEP) {
        rt_int end = rt_min(plan->bins, bin + RT_SCAN_STEP);
        entries += add_up_shares(all, bin, end, &bits);
        RT_TRY(rt_poll(context, end - bin));
    }
    rt_start_sparse(out, plan->weights || plan->binary ? type : rt_int_type(bits), plan->rank,
                    plan->shape, entries);
    RT_TRY(rt_reserve(context, out, 0));
    job->out = out;
    return put_count_table(&(entry_writer){context, job, 0}, &all->tables[0], 0);
}

static bool is_counted(const shared_count *all, rt_int bin)
{
    int32_t counts = 0;
    for (int i = 0; i < all->shares; i++)
        counts |= all->tables[i].counts[bin];
    return counts;
}

rt_status rt_count_unchecked(rt_context *context, const rt_tensor *x, bool binary, rt_int minlength,
                             rt_builder *out, bool *counted)
{
    rt_int highest = rt_max(
        rt_int_bounds(x->type, x->values, RT_SAMPLED_VALUES).highest,
        rt_int_bounds(x->type, rt_values_from(x, x->count - RT_SAMPLED_VALUES), RT_SAMPLED_VALUES)
            .highest);
    *counted = false;
    if (highest < 0 || highest > rt_min(x->count, CACHED_BINS))
        return RT_OK;
    rt_count_plan plan = {x, .list_count = 1, .bins = highest + highest / 32 + 64, .binary = binary,
                          .rank = 1};
    count_job job = {&plan};
    shared_count all = {&job};
    RT_TRY(fill_shares(context, &all));
    if (is_counted(&all, plan.bins)) {
        for (int i = 0; i < all.shares; i++)
            rt_free(&context->arena, all.tables[i].counts);
        return RT_OK;
    }
    while (!is_counted(&all, plan.bins - 1))
        plan.bins--;
    plan.shape[0] = rt_max(plan.bins, minlength);
    *counted = true;
    return put_shares(context, &job, &all, RT_INT8, out);
}

static rt_status count_pieces(rt_context *context, const void *erased, rt_int first, rt_int last)
{
    const count_job *job = erased;
    for (count_piece *piece = job->pieces + first; piece < job->pieces + last; piece++) {
        entry_writer writer = {context, job, piece->first_entry};
        RT_TRY(rt_counts_in_table(job->plan)
                   ? count_in_table(&writer, piece->first_list, piece[1].first_list)
                   : count_by_sorting(&writer, piece->first_list, piece[1].first_list));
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
    if (plan->list_count == 1 && rt_counts_in_table(plan)) {
        shared_count all = {&job};
        RT_TRY(fill_shares(context, &all));
        return put_shares(context, &job, &all, type, out);
    }
    rt_int work = plan->list_count > 1 ? 4 * plan->x->count : 0;
    int count = work ? (int)rt_min(rt_thread_count(context, work), MAX_COUNT_PIECES) : 1;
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
