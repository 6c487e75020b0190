/* Folds on an outer axis, where a run of values goes to a run of groups. */
#include "core/ops/fold_step.h"
#include "core/simd/dispatch.h"
#include "core/tensor/types.h"

/* Runs of one length that lie back to back, and fall on the same groups. */
typedef struct fold_runs {
    const void *values;
    rt_int length, count;
    rt_int position; /* of the first, along the axis */
} fold_runs;

RT_INLINE void fold_across(rt_fold_kind kind, rt_type type, fold_runs runs, void *restrict totals,
                           fold_cells cells)
{
    rt_type total_type = fold_total_type(kind, type);
    for (rt_int run = 0; run < runs.count; run++)
        for (rt_int i = 0; i < runs.length; i++)
            fold_write(total_type, totals, i,
                       fold_step(kind, type, fold_read(total_type, totals, i),
                                 fold_read(type, runs.values, run * runs.length + i),
                                 fold_origin(kind, type, &cells, i), fold_centre(kind, &cells, i),
                                 runs.position + run));
}

RT_INLINE void fold_overlay_loop(rt_fold_kind kind, rt_type type, const fold_runs *runs,
                                 const fold_cells *cells)
{
#define FOLD_RUNS_OF(TYPE, T)                                                                      \
    if (type == (TYPE))                                                                            \
    FOLD_FOR_KIND(kind, fold_across, TYPE, *runs, cells->totals, *cells)
    FOLD_RUNS_OF(RT_INT64, rt_int)
    RT_EACH_FLOAT_TYPE(FOLD_RUNS_OF)
}
RT_VECTORISED_VOID(fold_overlay,
                   (rt_fold_kind kind, rt_type type, const fold_runs *runs,
                    const fold_cells *cells),
                   (kind, type, runs, cells))

typedef struct fold_pass {
    rt_context *context;
    const rt_groups *groups;
    rt_fold_kind kind;
    const rt_tile *tile;
    const fold_cells *cells;
} fold_pass;

/* Loads runs that start at value `first`, and folds them onto the tile's groups from `cell` on. */
RT_INLINE rt_status fold_load_runs(const fold_pass *pass, rt_int first, rt_int cell, fold_runs runs)
{
    const rt_tensor *x = pass->groups->x;
    rt_type type = rt_is_int(x->type) ? RT_INT64 : x->type;
    rt_int block[RT_BLOCK];
    fold_cells cells = fold_cells_from(pass->cells, fold_total_type(pass->kind, type), cell);
    runs.values = rt_load(x, first, runs.length * runs.count, type, block);
    fold_overlay(pass->kind, type, &runs, &cells);
    return rt_poll(pass->context, runs.length * runs.count);
}

/* Folds the runs inside one item of the axis, as far as they fall on the tile. */
static rt_status fold_item(const fold_pass *pass, rt_int list, rt_int item)
{
    const rt_groups *groups = pass->groups;
    const rt_tensor *x = groups->x;
    int dimension = groups->run_dimension;
    const rt_dim *dim = &x->dims[dimension], *merged = &groups->result->dims[dimension - 1];
    rt_int position = item - rt_split(&x->dims[groups->axis], list);
    rt_int end = rt_descend(x, groups->axis + 1, dimension, item + 1);
    for (rt_int run = rt_descend(x, groups->axis + 1, dimension, item); run < end; run++) {
        rt_int owner = groups->owners ? groups->owners[run] : list;
        rt_int cell = rt_split(merged, owner) * groups->item_size - pass->tile->first;
        rt_int stop = rt_min(cell + rt_length(dim, run) * groups->item_size, pass->tile->count);
        rt_int shift = rt_split(dim, run) * groups->item_size - cell;
        for (rt_int at = rt_max(cell, 0); at < stop; at += RT_BLOCK)
            RT_TRY(fold_load_runs(pass, at + shift, at,
                                  (fold_runs){NULL, rt_min(stop - at, RT_BLOCK), 1, position}));
        RT_TRY(rt_poll(pass->context, 1));
    }
    return rt_poll(pass->context, 1);
}

/* Folds a list of the axis whose groups start at `cell` of the tile. */
static rt_status fold_items(const fold_pass *pass, rt_int list, rt_int cell)
{
    const rt_groups *groups = pass->groups;
    const rt_dim *axis = &groups->x->dims[groups->axis];
    rt_int first = rt_split(axis, list), end = rt_split(axis, list + 1);
    rt_int size = groups->owners ? 0 : axis[1].size * groups->item_size;
    if (!size || size > RT_BLOCK || cell < 0 || cell + size > pass->tile->count) {
        for (rt_int item = first; item < end; item++)
            RT_TRY(fold_item(pass, list, item));
        return RT_OK;
    }
    /* Small dense items go many at a time. */
    for (rt_int item = first, most = RT_BLOCK / (int)size; item < end; item += most)
        RT_TRY(fold_load_runs(pass, item * size, cell,
                              (fold_runs){NULL, size, rt_min(most, end - item), item - first}));
    return RT_OK;
}

rt_status rt_fold_across(rt_context *context, rt_groups *groups, rt_fold_kind kind,
                         const rt_tile *tile, const fold_cells *cells)
{
    const rt_tensor *result = groups->result;
    while (rt_descend(result, groups->axis, result->rank, groups->list + 1) <= tile->first) {
        groups->list++;
        RT_TRY(rt_poll(context, 1));
    }
    fold_pass pass = {context, groups, kind, tile, cells};
    for (rt_int list = groups->list;; list++) {
        rt_int cell = rt_descend(result, groups->axis, result->rank, list) - tile->first;
        if (cell >= tile->count)
            return RT_OK;
        RT_TRY(fold_items(&pass, list, cell));
        RT_TRY(rt_poll(context, 1));
    }
}
