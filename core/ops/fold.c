#include "core/ops/fold_step.h"

static double fold_float_of_key(rt_type type, rt_int key)
{
    if (type == RT_FLOAT32) {
        int32_t bits = (int32_t)key ^ (key < 0 ? INT32_MAX : 0);
        float single;
        memcpy(&single, &bits, sizeof single);
        return single;
    }
    rt_int bits = key ^ (key < 0 ? LLONG_MAX : 0);
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

/* Turns the largest terms back into positions or values. */
static void fold_decode(const rt_groups *groups, rt_fold_kind kind, const rt_tile *tile,
                        rt_int *totals)
{
    const rt_tensor *x = groups->x;
    if (kind != RT_FOLD_HIGHEST)
        for (rt_int i = 0; i < tile->count; i++)
            totals[i] = ~totals[i];
    if (kind == RT_FOLD_FIND && !groups->across)
        for (rt_int i = 0; i < tile->count; i++)
            totals[i] -= rt_split(&x->dims[groups->axis], tile->first + i);
    if (kind != RT_FOLD_FIND && rt_is_float(x->type))
        for (rt_int i = 0; i < tile->count; i++) {
            double value = fold_float_of_key(x->type, totals[i]);
            memcpy(&totals[i], &value, sizeof value);
        }
}

rt_status rt_fold(rt_context *context, rt_groups *groups, rt_fold_kind kind, const rt_tile *tile,
                  void *totals)
{
    fold_number start = {0};
    if (kind == RT_FOLD_PRODUCT || kind == RT_FOLD_POWERS)
        start = (fold_number){1, 1, 1};
    else if (fold_takes_largest(kind))
        start.whole = LLONG_MIN;
    rt_type total_type = fold_total_type(kind, groups->x->type);
    for (rt_int i = 0; i < tile->count; i++)
        fold_write(total_type, totals, i, start);

    fold_cells cells = {totals, tile->origins, tile->centres};
    RT_TRY(groups->across ? rt_fold_across(context, groups, kind, tile, &cells)
                          : rt_fold_along(context, groups, kind, tile, &cells));
    if (fold_takes_largest(kind))
        fold_decode(groups, kind, tile, totals);
    return RT_OK;
}
