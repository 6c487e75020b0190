#include "core/ops/from_sparse.h"

#include "core/tensor/blocks.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"

/* One dimension of the result, as the entries go by in order. */
typedef struct unsparse_level {
    rt_int list, start; /* the list of the last entry, and where it starts */
    rt_int items;
    int32_t *splits; /* NULL while measuring. Lists without an entry are left 0 */
} unsparse_level;

/* Turns each entry's list into its item of that list. */
static void unsparse_descend(unsparse_level *state, const rt_int *lists, const rt_int *coords,
                             rt_int count, rt_int *items)
{
    unsparse_level level = *state;
    for (rt_int i = 0; i < count; i++) {
        level.start = lists[i] == level.list ? level.start : level.items;
        level.list = lists[i];
        items[i] = rt_size_sum(level.start, coords[i]);
        level.items = rt_size_sum(items[i], 1);
        if (level.splits)
            level.splits[level.list + 1] = (int32_t)level.items;
    }
    *state = level;
}

/* The innermost items are the entries themselves, so each must come right after the last.
 * Returns how many do. */
static rt_int unsparse_finish(unsparse_level *state, const rt_int *lists, const rt_int *coords,
                              rt_int count)
{
    unsparse_level level = *state;
    for (rt_int i = 0; i < count; i++) {
        level.start += (level.items - level.start) & -(rt_int)(lists[i] != level.list);
        level.list = lists[i];
        if (coords[i] != level.items++ - level.start)
            return i;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): measuring stops a level above */
        level.splits[level.list + 1] = (int32_t)level.items;
    }
    *state = level;
    return count;
}

/* Follows every entry through the first `depth` dimensions. */
static rt_status unsparse_pass(rt_context *context, const rt_tensor *x, int depth,
                               unsparse_level *levels)
{
    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        rt_int items[RT_BLOCK], block[RT_BLOCK], count = rt_min(x->count - first, RT_BLOCK);
        const rt_int *lists = x->rank > 1 ? rt_load_coords(x, 0, first, count, RT_INT64, items)
                                          : memset(items, 0, (size_t)count * sizeof *items);
        for (int d = x->rank > 1; d < depth; d++, lists = items) {
            const rt_int *coords = rt_load_coords(x, d, first, count, RT_INT64, block);
            rt_int done = count;
            if (d + 1 < x->rank)
                unsparse_descend(&levels[d], lists, coords, count, items);
            else
                done = unsparse_finish(&levels[d], lists, coords, count);
            if (done < count)
                return rt_fail(context, "sparse%s has a gap before it; ragged_to_tensor fills gaps",
                               rt_path_of(x, x->rank, first + done).text);
        }
        RT_TRY(rt_poll(context, count * depth));
    }
    return RT_OK;
}

rt_status rt_from_sparse(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_sparse(context, x, "sparse"));
    unsparse_level levels[RT_MAX_RANK] = {0};
    int last = x->rank - 1, top = last > 0; /* the first dimension that entries size */
    rt_start(out, x->type);
    if (top)
        rt_add_uniform(out, x->dims[0].size);
    if (!x->count) {
        for (int d = top; d <= last; d++)
            rt_add_uniform(out, 0);
        return rt_reserve(context, out, 0);
    }
    if (last > 1)
        RT_TRY(unsparse_pass(context, x, last, levels));
    for (int d = top; d <= last; d++)
        rt_add_ragged(out, d < last ? levels[d].items : x->count);
    RT_TRY(rt_reserve_copy(context, out, x));

    for (int d = top; d <= last; d++) {
        levels[d] = (unsparse_level){.splits = out->splits[d]};
        RT_TRY(rt_zero(context, out->splits[d], (rt_items(&out->tensor, d) + 1) * 4));
    }
    RT_TRY(unsparse_pass(context, x, x->rank, levels));
    for (int d = top; d <= last; d++)
        RT_TRY(rt_close_empty_lists(context, out->splits[d], rt_items(&out->tensor, d)));
    return RT_OK;
}
