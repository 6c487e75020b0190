#include "core/ops/bincount.h"

#include "core/ops/count_lists.h"
#include "core/ops/sort.h"
#include "core/simd/scan.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

static rt_status check_bin_options(rt_context *context, const rt_bin_options *options,
                                   bool weighted)
{
    if (options->minlength < -1 || options->maxlength < -1)
        return rt_fail(context, "%s must be 0 or more, or -1 for none, but is %lld",
                       options->minlength < -1 ? "minlength" : "maxlength",
                       options->minlength < -1 ? options->minlength : options->maxlength);
    if (options->maxlength >= 0 && options->minlength > options->maxlength)
        return rt_fail(context, "minlength %lld is above maxlength %lld", options->minlength,
                       options->maxlength);
    if (options->binary && weighted)
        return rt_fail(context, "binary_output=true cannot be combined with weights");
    return RT_OK;
}

static rt_status check_sparse_weights(rt_context *context, const rt_tensor *x,
                                      const rt_tensor *weights)
{
    for (int axis = 0; axis < x->rank; axis++)
        if (weights->dims[axis].size != x->dims[axis].size)
            return rt_fail(context, "weights has size %lld in dimension %d, but x has %lld",
                           weights->dims[axis].size, axis, x->dims[axis].size);
    if (weights->count != x->count)
        return rt_fail(context, "weights has %lld entries, but x has %lld", weights->count,
                       x->count);
    for (rt_int entry = 0; entry < x->count; entry++) {
        for (int axis = 0; axis < x->rank; axis++)
            if (rt_coord_at(weights, axis, entry) != rt_coord_at(x, axis, entry))
                return rt_fail(context, "weights has an entry at %s where x has one at %s",
                               rt_path_of(weights, x->rank, entry).text,
                               rt_path_of(x, x->rank, entry).text);
        RT_TRY(rt_poll(context, x->rank));
    }
    return RT_OK;
}

static rt_status check_bin_weights(rt_context *context, const rt_tensor *x,
                                   const rt_tensor *weights)
{
    RT_TRY(rt_need_numbers(context, weights, "weights"));
    if (weights->sparse != x->sparse)
        return rt_fail(context, "%s is sparse but %s is not", x->sparse ? "x" : "weights",
                       x->sparse ? "weights" : "x");
    rt_tensor deeper;
    RT_TRY(rt_need_same_rank(context, &weights, "weights", &x, "x", &deeper));
    return x->sparse ? check_sparse_weights(context, x, weights)
                     : rt_need_same_nesting(context, x, "x", weights, "weights", x->rank);
}

/* Names the first value that is not from 0 to `highest`. */
static rt_status fail_on_bin(rt_context *context, const rt_tensor *x, rt_int highest,
                             const char *fault)
{
    rt_int i;
    RT_TRY(rt_find_outside(context, x, 0, highest, &i));
    return rt_fail(context, "x%s = %lld %s", rt_path_of(x, x->rank, i).text, rt_int_at(x, i),
                   fault);
}

/* Checks every argument, and gives the highest value, or -1. */
static rt_status check_bins(rt_context *context, const rt_tensor **x, const rt_tensor *weights,
                            const rt_bin_options *options, rt_int *highest)
{
    RT_TRY(check_bin_options(context, options, weights != NULL));
    RT_TRY(rt_need_ints(context, x, "x"));
    if (weights)
        RT_TRY(check_bin_weights(context, *x, weights));
    rt_bounds range;
    RT_TRY(rt_bounds_of(context, *x, &range));
    *highest = rt_max(range.highest, -1);
    if (range.lowest < 0)
        return fail_on_bin(context, *x, LLONG_MAX, "is negative, but bins start at 0");
    if (range.highest == LLONG_MAX && options->maxlength < 0)
        return fail_on_bin(context, *x, LLONG_MAX - 1, "needs more bins than fit in 64 bits");
    return RT_OK;
}

static rt_int width_of_count(const rt_bin_options *options, rt_int highest)
{
    return options->maxlength >= 0 ? options->maxlength : rt_max(highest + 1, options->minlength);
}

/* Tallies the values below `maxlength`. */
static rt_status tally_kept_bins(rt_context *context, rt_tally *tally, const rt_tensor *x,
                                 const rt_tensor *weights, rt_int maxlength, int sign)
{
    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        rt_int bins[RT_BLOCK], end = rt_min(x->count, first + RT_BLOCK), kept = 0;
        rt_scalar wide[RT_BLOCK], narrow[RT_BLOCK];
        bool floats = weights && rt_is_float(weights->type);
        for (rt_int i = first; i < end; i++) {
            bins[kept] = rt_int_at(x, i);
            if (floats)
                wide[kept].real = rt_float_at(weights, i);
            else if (weights)
                wide[kept].integer = rt_int_at(weights, i);
            kept += bins[kept] < maxlength;
        }
        rt_tensor kept_bins, kept_weights;
        rt_view_numbers(&kept_bins, RT_INT64, bins, kept);
        if (weights) {
            rt_convert(weights->type, narrow, floats ? RT_FLOAT64 : RT_INT64, wide, kept);
            rt_view_numbers(&kept_weights, weights->type, narrow, kept);
        }
        RT_TRY(rt_tally_values(context, tally, &kept_bins, weights ? &kept_weights : NULL, sign));
        RT_TRY(rt_poll(context, RT_BLOCK));
    }
    return RT_OK;
}

static rt_status tally_bins(rt_context *context, rt_tally *tally, const rt_tensor *x,
                            const rt_tensor *weights, rt_int maxlength, rt_int highest, int sign)
{
    return maxlength >= 0 && highest >= maxlength
               ? tally_kept_bins(context, tally, x, weights, maxlength, sign)
               : rt_tally_values(context, tally, x, weights, sign);
}

rt_status rt_bincount_step(rt_context *context, rt_tally *tally, const rt_tensor *x,
                           const rt_tensor *weights, const rt_bin_options *options, int sign)
{
    if (sign < 0 && rt_is_float(tally->sum_type))
        return rt_fail(context, "float weights cannot be taken back exactly when rows leave the "
                                "frame; end the frame with EXCLUDE NO OTHERS, and SQLite will "
                                "count each one afresh");
    rt_int highest;
    RT_TRY(check_bins(context, &x, weights, options, &highest));
    return tally_bins(context, tally, x, weights, options->maxlength, highest, sign);
}

rt_status rt_bincount_total(rt_context *context, const rt_tally *tally,
                            const rt_bin_options *options, rt_builder *out)
{
    rt_totals totals;
    RT_TRY(rt_tally_totals(context, tally, 1, &totals));
    const rt_tensor *bins = &totals.values, *sums = tally->sum_type ? &totals.sums : &totals.counts;
    int32_t *order;
    RT_ALLOC(context, order, bins->count);
    RT_TRY(rt_order_values(context, bins, false, order));
    rt_int width =
        width_of_count(options, bins->count ? rt_int_at(bins, order[bins->count - 1]) : -1);
    rt_type type = tally->sum_type;
    if (!rt_is_float(type)) {
        rt_bounds range;
        RT_TRY(rt_bounds_of(context, sums, &range));
        type = rt_int_type(rt_max(range.highest, ~range.lowest));
    }
    rt_start_sparse(out, options->binary ? RT_INT8 : type, 1, &width, bins->count);
    RT_TRY(rt_reserve(context, out, 0));
    for (rt_int i = 0; i < bins->count; i++) {
        rt_write_int(rt_coord_type(width), out->coords[0], i, rt_int_at(bins, order[i]));
        if (type == RT_FLOAT32)
            ((float *)out->values)[i] = (float)rt_float_at(sums, order[i]);
        else if (type == RT_FLOAT64)
            ((double *)out->values)[i] = rt_float_at(sums, order[i]);
        else
            rt_write_int(out->tensor.type, out->values, i,
                         options->binary ? 1 : rt_int_at(sums, order[i]));
        RT_TRY(rt_poll(context, 4));
    }
    return RT_OK;
}

/* The innermost lists of a sparse tensor that have entries. */
static rt_status find_sparse_lists(rt_context *context, rt_count_plan *plan)
{
    const rt_tensor *x = plan->x;
    rt_buffer splits = {.arena = &context->arena};
    for (rt_int entry = 0; entry <= x->count; entry++) {
        bool starts = entry == 0 || entry == x->count;
        for (int axis = x->rank - 2; axis >= 0 && !starts; axis--)
            starts = rt_coord_at(x, axis, entry) != rt_coord_at(x, axis, entry - 1);
        if (starts)
            RT_TRY(rt_buffer_append(&splits, &(int32_t){(int32_t)entry}, 4));
        RT_TRY(rt_poll(context, x->rank));
    }
    plan->lists = (rt_dim){{(const int32_t *)(void *)splits.data}, 0, x->count};
    plan->list_count = splits.size / 4 - 1;
    return RT_OK;
}

rt_status rt_bincount(rt_context *context, const rt_tensor *x, const rt_tensor *weights,
                      const rt_bin_options *options, bool pooled, rt_builder *out)
{
    if ((pooled || x->rank == 1) && !weights && options->maxlength < 0 && rt_is_int(x->type) &&
        x->count >= 16LL * RT_SAMPLED_VALUES) {
        bool counted;
        RT_TRY(check_bin_options(context, options, false));
        RT_TRY(rt_count_unchecked(context, x, options->binary, options->minlength, out, &counted));
        if (counted)
            return RT_OK;
    }
    rt_int highest;
    RT_TRY(check_bins(context, &x, weights, options, &highest));
    rt_int width = width_of_count(options, highest);
    rt_count_plan plan;
    plan.x = x;
    plan.weights = weights;
    plan.bins = rt_min(highest, width - 1) + 1;
    plan.drops = highest >= width;
    plan.binary = options->binary;
    plan.rank = pooled || !x->rank ? 1 : x->rank;
    for (int axis = 0; axis < plan.rank - 1; axis++)
        plan.shape[axis] = rt_longest(x, axis);
    plan.shape[plan.rank - 1] = width;
    if (plan.rank == 1) {
        plan.lists = (rt_dim){{NULL}, x->count, x->count};
        plan.list_count = 1;
    } else if (x->sparse) {
        RT_TRY(find_sparse_lists(context, &plan));
    } else {
        plan.lists = x->dims[x->rank - 1];
        plan.list_count = rt_items(x, x->rank - 1);
    }
    if (plan.rank > 1 || x->count <= 4LL * RT_BATCH_VALUES || rt_counts_in_table(&plan))
        return rt_count_lists(context, &plan, out);

    /* Sorting one long list would take memory for each value, where a tally takes it per bin. */
    rt_tally tally = {.index.arena = &context->arena};
    RT_TRY(tally_bins(context, &tally, x, weights, options->maxlength, highest, 1));
    return rt_bincount_total(context, &tally, options, out);
}
