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

/* Writes the runs between `splits`: each repeats its word of `places`, or without those counts up.
 * A run is written `vectors` at a time, so that most take no branch on their length; the next run
 * or column writes again what it overruns. */
RT_INLINE rt_status write_runs(rt_context *context, const coord_column *column,
                               const int32_t *splits, rt_int runs, const uint64_t *places,
                               int vectors)
{
    const coord_column own = *column;
    const rt_int stride = vectors * (rt_int)sizeof(coord_words);
    const uint64_t step = places ? 0 : own.ones * (uint64_t)(stride / own.width);
    char *end = own.data + splits[0] * own.width;
    for (rt_int run = 0; run < runs; run++) {
        char *to = end;
        end = own.data + splits[run + 1] * own.width;
        coord_words base = (coord_words){0} + (places ? places[run] : 0);
        for (;;) {
            for (int i = 0; i < STEP_VECTORS; i++)
                if (i == 0 || i < vectors)
                    ((coord_words *)to)[i] = base + (places ? (coord_words){0} : own.counting[i]);
            if (__builtin_expect((to += stride) >= end, 1))
                break;
            base += step;
            RT_TRY(rt_poll(context, stride / 8));
        }
    }
    return rt_poll(context, 4 * runs);
}

RT_INLINE rt_status write_block_loop(rt_context *context, const coord_column *column,
                                     const int32_t *splits, rt_int runs, const uint64_t *places)
{
    rt_int mean_bytes = (splits[runs] - splits[0]) * column->width / runs;
    int vectors = (int)rt_min(1 + mean_bytes / 14, STEP_VECTORS); /* about 2.3 times the mean */
    return places ? write_runs(context, column, splits, runs, places, vectors)
                  : write_runs(context, column, splits, runs, NULL, vectors);
}
RT_VECTORISED(rt_status, write_block,
              (rt_context * context, const coord_column *column, const int32_t *splits, rt_int runs,
               const uint64_t *places),
              (context, column, splits, runs, places))

/* Each of `count` items' place in its list, in every lane. `list` is at or before the first's. */
static rt_status find_places(rt_context *context, const rt_dim *dim, rt_int *list, rt_int first,
                             rt_int count, uint64_t ones, uint64_t *places)
{
    for (rt_int done = 0;; ++*list) {
        rt_int end = rt_min(rt_split(dim, *list + 1) - first, count);
        uint64_t place = ones * (uint64_t)(first + done - rt_split(dim, *list));
        for (; done < end; done++, place += ones)
            places[done] = place;
        if (done == count)
            return RT_OK;
        RT_TRY(rt_poll(context, 1));
    }
}

static rt_status write_coords(rt_context *context, const rt_tensor *x, int d, rt_builder *out)
{
    rt_type type = rt_coord_type(out->tensor.dims[d].size);
    coord_column column = {out->coords[d], rt_width(type), rt_repeat_lanes(type, 1)};
    bool last = d + 1 == x->rank;
    if (last) {
        int8_t counting[RT_SLACK];
        for (int i = 0; i < RT_SLACK; i++)
            counting[i] = (int8_t)i;
        rt_convert(type, column.counting, RT_INT8, counting, RT_SLACK / column.width);
    }
    int depth = last ? d : d + 1;
    for (rt_int first = 0, list = 0; first < rt_items(x, depth); first += RT_BLOCK) {
        rt_int runs = rt_min(RT_BLOCK, rt_items(x, depth) - first);
        int32_t room[RT_BLOCK + 1];
        uint64_t places[RT_BLOCK];
        const int32_t *splits = rt_descend_block(x, depth, x->rank, first, runs, room);
        if (!last)
            RT_TRY(find_places(context, &x->dims[d], &list, first, runs, column.ones, places));
        RT_TRY(write_block(context, &column, splits, runs, last ? NULL : places));
    }
    return RT_OK;
}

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
