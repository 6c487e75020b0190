/* A column of coordinates is made of runs: the last axis counts up through each innermost list, and
 * every other axis repeats an index for all the scalars inside that item. */
#include "core/ops/to_sparse.h"

#include "core/simd/dispatch.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

/* Coordinates of any width are packed in 64-bit words. Only lanes past a run's end can carry. */
typedef uint64_t coord_words __attribute__((vector_size(32), aligned(1), may_alias));

#define STEP_VECTORS (RT_SLACK / (int)sizeof(coord_words))

typedef struct coord_column {
    char *data;
    rt_int width;
    uint64_t ones; /* a 1 in every lane */
    coord_words counting[STEP_VECTORS];
} coord_column;

/* A run for each of the items [first, last) at `depth`. A run is written `vectors` at a time, so
 * that most take no branch on their length; the next run or column writes again what it overruns.
 */
RT_INLINE rt_status write_runs(rt_context *context, const rt_tensor *x, int depth,
                               const coord_column *column, rt_int first, rt_int last, bool counting,
                               int vectors)
{
    const rt_dim inner = x->dims[depth];
    const bool innermost = depth + 1 == x->rank;
    const coord_column own = *column;
    const rt_int stride = vectors * (rt_int)sizeof(coord_words);
    const uint64_t step = counting ? own.ones * (uint64_t)(stride / own.width) : 0;
    char *end = own.data + rt_descend(x, depth, x->rank, first) * own.width;
    rt_int steps = 0;
    for (rt_int item = first; item < last; item++) {
        char *to = end;
        end = own.data + own.width * (innermost ? rt_split(&inner, item + 1)
                                                : rt_descend(x, depth, x->rank, item + 1));
        uint64_t base = counting ? 0 : own.ones * (uint64_t)(item - first);
        do {
            for (int i = 0; i < vectors; i++)
                ((coord_words *)to)[i] = (counting ? own.counting[i] : (coord_words){0}) + base;
            to += stride;
            base += step;
            if (++steps % 4096 == 0)
                RT_TRY(rt_poll(context, 4096LL * 8));
        } while (to < end);
    }
    return rt_poll(context, 1 + steps % 4096);
}

RT_INLINE rt_status write_column_by(rt_context *context, const rt_tensor *x, int d,
                                    const coord_column *column, int vectors)
{
    rt_int lists = rt_items(x, d);
    if (d + 1 == x->rank)
        return write_runs(context, x, d, column, 0, lists, true, vectors);
    for (rt_int list = 0; list < lists; list++)
        RT_TRY(write_runs(context, x, d + 1, column, rt_split(&x->dims[d], list),
                          rt_split(&x->dims[d], list + 1), false, vectors));
    return RT_OK;
}

RT_INLINE rt_status write_coords_loop(rt_context *context, const rt_tensor *x, int d,
                                      rt_builder *out)
{
    rt_type type = rt_coord_type(out->tensor.dims[d].size);
    coord_column column = {out->coords[d], rt_width(type), rt_repeat_lanes(type, 1)};
    int8_t counting[RT_SLACK];
    for (int i = 0; i < RT_SLACK; i++)
        counting[i] = (int8_t)i;
    rt_convert(type, column.counting, RT_INT8, counting, RT_SLACK / column.width);
    rt_int runs = rt_items(x, d + 1 < x->rank ? d + 1 : d);
    return x->count * column.width <= 12 * runs
               ? write_column_by(context, x, d, &column, 1)
               : write_column_by(context, x, d, &column, STEP_VECTORS);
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
