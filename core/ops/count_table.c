/* Counts lists that are long beside the number of bins, in a table of all the bins. */
#include "core/ops/count_entries.h"
#include "core/ops/tally.h"
#include "core/simd/dispatch.h"
#include "core/simd/marks.h"
#include "core/simd/scan.h"
#include "core/tensor/parallel.h"
#include "core/tensor/types.h"

#define TABLE_OVERHEAD 32     /* for each list, in the time that sorting takes for a value */
#define CACHED_BINS (1 << 20) /* a table of so many is quick to clear and to scan */

bool rt_counts_in_table(const rt_count_plan *plan)
{
    rt_int values = plan->x->count;
    if (plan->list_count == 1 && values > RT_BATCH_VALUES && plan->bins <= CACHED_BINS)
        values *= 8;
    return rt_size_product(rt_size_sum(plan->bins, TABLE_OVERHEAD), plan->list_count) <= values;
}

/* A cell for each bin, and one more for all other values: they are dropped, or a guess failed. */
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
        /* gcc makes a branch of an unsigned minimum, and dropped values would miss it. */
        counts[rt_min(__builtin_expect(value < 0, 0) ? LLONG_MAX : value, (rt_int)bins)]++;
    }
}

RT_INLINE rt_status sum_into_table(rt_type sum_type, rt_entry_writer *writer, count_table table,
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

/* Stops early at a value outside the table, unless the plan drops those. */
static rt_status fill_count_table(rt_entry_writer *writer, const count_table *table, rt_int first,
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
RT_INLINE rt_status put_cells_loop(rt_entry_writer *writer, const count_table *table, int32_t list,
                                   int32_t first, int size)
{
    int32_t lists[RT_ENTRY_BLOCK], bins[RT_ENTRY_BLOCK], counts[RT_ENTRY_BLOCK];
    rt_scalar sums[RT_ENTRY_BLOCK];
    int count = rt_find_marks(table->counts + first, NULL, size, first, &(rt_marked){bins, counts});
    rt_entry_block block = {count, lists, RT_INT32, RT_INT32, bins, counts};
    for (int i = 0; writer->job->plan->rank > 1 && i < count; i++)
        lists[i] = list;
    if (table->sums) {
        for (int i = 0; i < count; i++)
            sums[i] = table->sums[bins[i]];
        block.sum_type = rt_held_sum_type(writer->job);
        block.sums = sums;
    }
    RT_TRY(rt_poll(writer->context, size));
    return rt_put_entries(writer, &block);
}

RT_VECTORISED(rt_status, put_cells,
              (rt_entry_writer * writer, const count_table *table, int32_t list, int32_t first,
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

static rt_status put_count_table(rt_entry_writer *writer, const count_table *table, rt_int list)
{
    rt_int bins = writer->job->plan->bins;
    for (rt_int bin = 0; bin < bins; bin += RT_ENTRY_BLOCK)
        RT_TRY(put_cells(writer, table, (int32_t)list, (int32_t)bin,
                         (int)rt_min(bins - bin, RT_ENTRY_BLOCK)));
    return RT_OK;
}

rt_status rt_count_in_table(rt_entry_writer *writer, rt_int first, rt_int last)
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
    const rt_count_job *job;
    int shares;
    count_table tables[RT_MAX_COUNT_PIECES];
} shared_count;

static rt_status count_shares(rt_context *context, const void *erased, rt_int first, rt_int last)
{
    const shared_count *all = erased;
    rt_int count = all->job->plan->x->count;
    for (rt_int i = first; i < last; i++)
        RT_TRY(fill_count_table(&(rt_entry_writer){context, all->job, 0}, &all->tables[i],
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
    all->shares = (int)rt_min(rt_thread_count(context, work), RT_MAX_COUNT_PIECES);
    for (int i = 0; i < all->shares; i++)
        RT_TRY(make_count_table(context, plan, &all->tables[i]));
    return rt_parallel(context, count_shares, all, all->shares, work, 0);
}

/* The tables are full, so the result's size is known. */
static rt_status put_shares(rt_context *context, rt_count_job *job, const shared_count *all,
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
    return put_count_table(&(rt_entry_writer){context, job, 0}, &all->tables[0], 0);
}

rt_status rt_count_one_list(rt_context *context, rt_count_job *job, rt_type type, rt_builder *out)
{
    shared_count all = {job};
    RT_TRY(fill_shares(context, &all));
    return put_shares(context, job, &all, type, out);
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
    rt_int margin = highest / 32 + 64; /* for what a sample misses of a bounded range */
    rt_count_plan plan = {x, .list_count = 1, .bins = highest + margin, .binary = binary,
                          .rank = 1};
    rt_count_job job = {&plan};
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
