/* A column of coordinates is made of runs: the last axis counts up through each innermost list, and
 * every other axis repeats an index for all the scalars inside that item. */
#include "core/ops/to_sparse.h"

#include "core/simd/dispatch.h"
#include "core/tensor/shape.h"

/* Writes `index`, or else 0, 1, 2 ..., in whole steps of RT_SLACK bytes so that a short run takes
 * no branch on its length. What it overruns is written again by the next run or column. */
RT_INLINE rt_status write_run(rt_type type, rt_context *context, char *column, rt_int first,
                              rt_int last, rt_int index, bool counting)
{
    const rt_int lanes = RT_SLACK / rt_width(type);
    for (rt_int done = 0;;) {
        void *to = column + (first + done) * rt_width(type);
#pragma GCC unroll 1
        for (rt_int lane = 0; lane < lanes; lane++)
            rt_write_int(type, to, lane, counting ? done + lane : index);
        done += lanes;
        if (first + done >= last)
            return RT_OK;
        if (done % 4096 == 0)
            RT_TRY(rt_poll(context, 4096));
    }
}

/* A run for each of the items [first, last) at `depth`. */
RT_INLINE rt_status write_runs(rt_type type, rt_context *context, const rt_tensor *x, int depth,
                               char *column, rt_int first, rt_int last, bool counting)
{
    const rt_dim inner = x->dims[depth];
    const bool innermost = depth + 1 == x->rank;
    rt_int end = rt_descend(x, depth, x->rank, first);
    for (rt_int item = first; item < last;) {
        rt_int block_end = rt_min(last, item + RT_BLOCK), block_start = end;
        for (; item < block_end; item++) {
            rt_int start = end;
            end = innermost ? rt_split(&inner, item + 1) : rt_descend(x, depth, x->rank, item + 1);
            RT_TRY(write_run(type, context, column, start, end, item - first, counting));
        }
        RT_TRY(rt_poll(context, 8 + end - block_start));
    }
    return RT_OK;
}

RT_INLINE rt_status write_coords_as(rt_type type, rt_context *context, const rt_tensor *x, int d,
                                    char *column)
{
    rt_int lists = rt_items(x, d);
    if (d + 1 == x->rank)
        return write_runs(type, context, x, d, column, 0, lists, true);
    for (rt_int list = 0; list < lists; list++)
        RT_TRY(write_runs(type, context, x, d + 1, column, rt_split(&x->dims[d], list),
                          rt_split(&x->dims[d], list + 1), false));
    return RT_OK;
}

RT_INLINE rt_status write_coords_loop(rt_context *context, const rt_tensor *x, int d,
                                      rt_builder *out)
{
    return RT_FOR_INT_TYPE(rt_coord_type(out->tensor.dims[d].size), write_coords_as, context, x, d,
                           out->coords[d]);
}
RT_VECTORISED(rt_status, write_coords,
              (rt_context * context, const rt_tensor *x, int d, rt_builder *out),
              (context, x, d, out))

rt_status rt_to_sparse(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    if (x->sparse) {
        rt_borrow(out, x);
        return RT_OK;
    }
    rt_int shape[RT_MAX_RANK];
    for (int d = 0; d < x->rank; d++)
        shape[d] = rt_longest(x, d);
    rt_start_sparse(out, x->type, x->rank, shape, x->count);
    RT_TRY(rt_reserve_copy(context, out, x));
    for (int d = 0; d < x->rank && x->count; d++)
        RT_TRY(write_coords(context, x, d, out));
    return RT_OK;
}
