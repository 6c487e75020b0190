#include "core/ops/reduce.h"

#include "core/ops/fold.h"
#include "core/simd/scan.h"
#include "core/tensor/blocks.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

typedef struct reducer {
    rt_context *context;
    rt_reduction reduction;
    rt_groups groups;
    const rt_tensor *fill; /* the default, or NULL */
    bool pooled;           /* axis=all */
    rt_builder *out;

    /* One tile. Its answers end up in `totals`, as `type`. */
    rt_tile tile;
    rt_type type;
    void *totals, *origins;
    double *centres;
    rt_int *counts;
} reducer;

static inline rt_status reducer_fold(reducer *r, rt_fold_kind kind, void *totals)
{
    return rt_fold(r->context, &r->groups, kind, &r->tile, totals);
}

static rt_status reducer_overflow(const reducer *r, rt_int i)
{
    const rt_tensor *result = &r->out->tensor;
    return rt_fail_overflow(r->context, result, result->rank, r->tile.first + i);
}

/* A sum is its wrapped value plus a multiple of 2^64, which the upper halves' sum reveals. */
static rt_int reducer_wraps(rt_int wrapped, rt_int high_sum)
{
    uint64_t low_sum = (uint64_t)wrapped - ((uint64_t)high_sum << 32);
    return (high_sum + (rt_int)(low_sum >> 32) - (wrapped >> 32)) >> 32;
}

static rt_status reduce_int_sum(reducer *r)
{
    rt_int *sums = r->totals, *highs = r->origins;
    RT_TRY(reducer_fold(r, RT_FOLD_SUM, sums));
    if (r->groups.x->type != RT_INT64)
        return RT_OK;
    RT_TRY(reducer_fold(r, RT_FOLD_HIGH_SUM, highs));
    for (rt_int i = 0; i < r->tile.count; i++)
        if (reducer_wraps(sums[i], highs[i]))
            return reducer_overflow(r, i);
    return RT_OK;
}

static rt_status reduce_int_mean(reducer *r)
{
    rt_int *sums = (rt_int *)(void *)r->centres, *highs = r->origins;
    double *means = r->totals;
    bool wide = r->groups.x->type == RT_INT64;
    RT_TRY(reducer_fold(r, RT_FOLD_SUM, sums));
    if (wide)
        RT_TRY(reducer_fold(r, RT_FOLD_HIGH_SUM, highs));
    for (rt_int i = 0; i < r->tile.count; i++) {
        double beyond = wide ? (double)reducer_wraps(sums[i], highs[i]) * 0x1p64 : 0;
        means[i] = (beyond + (double)sums[i]) / (double)r->counts[i];
    }
    return RT_OK;
}

static rt_status reduce_int_product(reducer *r)
{
    const rt_int *products = r->totals;
    RT_TRY(reducer_fold(r, RT_FOLD_PRODUCT, r->totals));
    if (rt_int_bounds(RT_INT64, products, r->tile.count).lowest != LLONG_MIN)
        return RT_OK;
    /* That marks an overflow, unless it is the product itself. */
    RT_TRY(reducer_fold(r, RT_FOLD_POWERS, r->centres));
    for (rt_int i = 0; i < r->tile.count; i++)
        if (products[i] == LLONG_MIN && r->centres[i] != -0x1p63)
            return reducer_overflow(r, i);
    return RT_OK;
}

/* Sums or means in doubles, scaled on the way so that they cannot overflow. */
static rt_status reduce_floats_widely(reducer *r, double *answers)
{
    memset(r->origins, 0, (size_t)r->tile.count * sizeof(double));
    RT_TRY(reducer_fold(r, RT_FOLD_DISTANCE, answers));
    for (rt_int i = 0; i < r->tile.count; i++) {
        double count = r->reduction == RT_MEAN ? (double)r->counts[i] : 1;
        answers[i] = answers[i] / count / RT_DISTANCE_SCALE;
    }
    return RT_OK;
}

static rt_status reduce_float_mean(reducer *r)
{
    double *means = r->totals, *sums = r->centres;
    const float *singles = (const void *)sums;
    const rt_int *counts = r->counts, count = r->tile.count;
    int overflowed = 0;
    RT_TRY(reducer_fold(r, RT_FOLD_SUM, sums));
    if (r->groups.x->type == RT_FLOAT32)
        for (rt_int i = 0; i < count; i++) {
            means[i] = (float)(singles[i] / (float)(int32_t)counts[i]);
            overflowed |= !(fabsf(singles[i]) < INFINITY);
        }
    else
        for (rt_int i = 0; i < count; i++) {
            means[i] = sums[i] / (int32_t)counts[i];
            overflowed |= !(fabs(sums[i]) < INFINITY);
        }
    if (!overflowed)
        return RT_OK;
    RT_TRY(reduce_floats_widely(r, sums));
    for (rt_int i = 0; i < r->tile.count; i++)
        if (!isfinite(means[i]))
            means[i] = sums[i];
    return RT_OK;
}

/* Two passes over the distances from one of the group's own values. */
static rt_status reduce_variance(reducer *r)
{
    double *variances = r->totals;
    RT_TRY(reducer_fold(r, RT_FOLD_LAST, r->origins));
    RT_TRY(reducer_fold(r, RT_FOLD_DISTANCE, r->centres));
    for (rt_int i = 0; i < r->tile.count; i++)
        r->centres[i] /= (double)r->counts[i];
    RT_TRY(reducer_fold(r, RT_FOLD_SQUARES, variances));
    for (rt_int i = 0; i < r->tile.count; i++)
        variances[i] /= (double)r->counts[i];
    return RT_OK;
}

static rt_status reduce_truth(reducer *r)
{
    rt_int *truths = r->totals;
    RT_TRY(reducer_fold(r, RT_FOLD_NONZERO, truths));
    for (rt_int i = 0; i < r->tile.count; i++)
        truths[i] = r->reduction == RT_ANY ? truths[i] > 0 : truths[i] == r->counts[i];
    return RT_OK;
}

static rt_status reduce_tile(reducer *r)
{
    rt_type type = r->groups.x->type;
    bool ints = rt_is_int(type);
    /* A float32 total stops growing after some millions of values, which a whole batch has. */
    bool widely = r->pooled && type == RT_FLOAT32;
    rt_fold_kind extreme =
        r->reduction == RT_MIN || r->reduction == RT_ARGMIN ? RT_FOLD_LOWEST : RT_FOLD_HIGHEST;
    switch (r->reduction) {
    case RT_SUM:
        r->type = ints ? RT_INT64 : widely ? RT_FLOAT64 : type;
        return ints     ? reduce_int_sum(r)
               : widely ? reduce_floats_widely(r, r->totals)
                        : reducer_fold(r, RT_FOLD_SUM, r->totals);
    case RT_PROD:
        r->type = ints ? RT_INT64 : type;
        return ints ? reduce_int_product(r) : reducer_fold(r, RT_FOLD_PRODUCT, r->totals);
    case RT_MEAN:
        r->type = RT_FLOAT64;
        return ints     ? reduce_int_mean(r)
               : widely ? reduce_floats_widely(r, r->totals)
                        : reduce_float_mean(r);
    case RT_VAR:
        r->type = RT_FLOAT64;
        return reduce_variance(r);
    case RT_MIN:
    case RT_MAX:
        r->type = ints ? RT_INT64 : RT_FLOAT64;
        return reducer_fold(r, extreme, r->totals);
    case RT_ARGMIN:
    case RT_ARGMAX:
        r->type = RT_INT64;
        RT_TRY(reducer_fold(r, extreme, r->origins));
        return reducer_fold(r, RT_FOLD_FIND, r->totals);
    default:
        r->type = RT_INT64;
        return reduce_truth(r);
    }
}

/* Deals with the lists that have no answer. Mean and variance are NaN there already. */
static rt_status reducer_fill_empties(reducer *r)
{
    if (r->fill && r->type == RT_INT64) {
        rt_int *answers = r->totals, fill = rt_is_int(r->fill->type) ? rt_int_at(r->fill, 0) : 0;
        for (rt_int i = 0; i < r->tile.count; i++)
            answers[i] = r->counts[i] ? answers[i] : fill;
    } else if (r->fill) {
        double *answers = r->totals, fill = rt_float_at(r->fill, 0);
        for (rt_int i = 0; i < r->tile.count; i++)
            answers[i] = r->counts[i] ? answers[i] : fill;
    } else if (r->reduction >= RT_MIN) {
        for (rt_int i = 0; i < r->tile.count; i++)
            if (!r->counts[i])
                return rt_fail(r->context,
                               "x%s is empty, so it has no answer; give one as 'default=...'",
                               rt_path_of(r->groups.x, r->groups.axis, r->tile.first + i).text);
    }
    return RT_OK;
}

static rt_status reduce_next_tile(reducer *r)
{
    bool may_lack = r->reduction >= RT_MEAN && !r->groups.across;
    if (may_lack || r->reduction == RT_ALL || r->reduction == RT_MEAN || r->reduction == RT_VAR)
        RT_TRY(reducer_fold(r, RT_FOLD_COUNT, r->counts));
    RT_TRY(reduce_tile(r));
    if (r->type == RT_INT64 && rt_is_float(r->out->tensor.type)) { /* for a float default */
        rt_convert(RT_FLOAT64, r->centres, RT_INT64, r->totals, r->tile.count);
        memcpy(r->totals, r->centres, (size_t)r->tile.count * sizeof(double));
        r->type = RT_FLOAT64;
    }
    return may_lack ? reducer_fill_empties(r) : RT_OK;
}

/* Settles the result's type, which the default of a minimum or maximum has a say in. */
static rt_status reducer_choose_type(reducer *r, const rt_tensor *x, rt_type *type)
{
    *type = rt_is_float(x->type) ? x->type : RT_INT8;
    switch (r->reduction) {
    case RT_MEAN:
    case RT_VAR:
        *type = rt_is_float(x->type) ? x->type : RT_FLOAT64;
        return RT_OK;
    case RT_MIN:
    case RT_MAX:
        return r->fill ? rt_fit_default(r->context, x, &r->fill, type) : RT_OK;
    case RT_ARGMIN:
    case RT_ARGMAX:
        *type = RT_INT8;
        return r->fill ? rt_need_ints(r->context, &r->fill, "default") : RT_OK;
    case RT_ANY:
    case RT_ALL:
        *type = RT_INT8;
        return RT_OK;
    default:
        return RT_OK;
    }
}

/* One answer needs no blob. */
static rt_status reduce_to_scalar(reducer *r)
{
    if (!r->groups.x->count && r->reduction >= RT_MEAN && !r->fill) {
        rt_set_value(r->out, (rt_value){RT_NULL});
        return RT_OK;
    }
    r->tile.count = 1;
    RT_TRY(reduce_next_tile(r));
    if (r->type == RT_INT64) {
        rt_set_int(r->out, *(const rt_int *)r->totals);
        return RT_OK;
    }
    double answer = r->type == RT_FLOAT32 ? *(const float *)r->totals : *(const double *)r->totals;
    if (r->out->tensor.type == RT_FLOAT32)
        answer = (float)answer;
    rt_set_value(r->out, (rt_value){RT_REAL, .real = answer});
    return RT_OK;
}

static rt_status reduce_to_tensor(reducer *r, rt_int tile_size)
{
    rt_builder *out = r->out;
    RT_TRY(rt_reserve(r->context, out, 0));
    for (; r->tile.first < out->tensor.count; r->tile.first += tile_size) {
        rt_int first = r->tile.first, count = rt_min(tile_size, out->tensor.count - first);
        r->tile.count = count;
        RT_TRY(reduce_next_tile(r));
        if (rt_is_int(out->tensor.type))
            RT_TRY(rt_put_ints(r->context, out, first, r->totals, count));
        else
            rt_store(out, first, count, r->type, r->totals);
    }
    return RT_OK;
}

__attribute__((noinline)) static rt_status reduce_groups(rt_context *context,
                                                         rt_reduction reduction, const rt_tensor *x,
                                                         rt_int axis, const rt_value *fallback,
                                                         rt_builder *out)
{
    reducer r;
    r.context = context;
    r.reduction = reduction;
    r.pooled = axis == RT_AXIS_ALL;
    r.out = out;
    r.fill = NULL;

    rt_tensor fill, view;
    rt_scalar fill_value;
    rt_type type;
    if (fallback->kind != RT_NULL) {
        rt_view_value(&fill, &fill_value, fallback);
        r.fill = &fill;
    }
    if (x->type == RT_TEXT)
        return rt_need_numbers(context, x, "x");
    RT_TRY(reducer_choose_type(&r, x, &type));

    int dimension = 0;
    if (r.pooled) {
        rt_view_flat(&view, x);
        x = &view;
    } else if (x->rank != 1 || axis != -1) {
        RT_TRY(rt_resolve_axis(context, &x, axis, &view, &dimension));
    }
    rt_start(out, type);
    RT_TRY(rt_group(context, x, dimension, &r.groups, out));

    rt_int size = rt_min(out->tensor.count, rt_tile_size(&r.groups)), *scratch;
    RT_ALLOC(context, scratch, 4 * size);
    r.totals = scratch;
    r.origins = scratch + size;
    r.centres = (void *)(scratch + 2 * size);
    r.counts = scratch + 3 * size;
    r.tile = (rt_tile){0, 0, r.origins, r.centres};
    return out->tensor.rank ? reduce_to_tensor(&r, size) : reduce_to_scalar(&r);
}

rt_status rt_reduce(rt_context *context, rt_reduction reduction, const rt_tensor *x, rt_int axis,
                    const rt_value *fallback, rt_builder *out)
{
    /* The commonest call of all, on a table row's list, costs less than setting up a group. */
    if (reduction == RT_SUM && x->rank == 1 && axis == -1 && x->count <= RT_BLOCK &&
        x->type != RT_INT64 && x->type != RT_TEXT) {
        rt_set_value(out, rt_fold_sum_of_few(x));
        return RT_OK;
    }
    return reduce_groups(context, reduction, x, axis, fallback, out);
}
