#include "core/ops/fill_empty.h"

#include "core/ops/partition.h"
#include "core/ops/progression.h"
#include "core/simd/dispatch.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

RT_INLINE int fill_tally_loop(const int32_t *splits, int lists)
{
    int empties = 0;
    for (int i = 0; i < lists; i++)
        empties += splits[i] == splits[i + 1];
    return empties;
}
RT_VECTORISED(int, fill_tally, (const int32_t *splits, int lists), (splits, lists))

static rt_status fill_count_empties(rt_context *context, const rt_tensor *x, int d, rt_int *empties)
{
    const rt_dim *dim = &x->dims[d];
    rt_int lists = rt_items(x, d);
    *empties = dim->items ? 0 : lists;
    for (rt_int first = 0; dim->items && dim->splits && first < lists; first += RT_POLL_INTERVAL) {
        int count = (int)rt_min(lists - first, RT_POLL_INTERVAL);
        *empties += fill_tally(dim->splits + first, count);
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

/* For each empty list among `count` from `first`, how many items precede it. Returns how many. */
static int fill_find_gaps(const rt_dim *dim, rt_int first, int count, int32_t *gaps)
{
    if (!dim->splits) {
        memset(gaps, 0, (size_t)count * sizeof *gaps);
        return dim->size ? 0 : count;
    }
    const int32_t *splits = dim->splits + first;
    int found = 0;
    for (int i = 0; i < count; i++) {
        gaps[found] = splits[i];
        found += splits[i] == splits[i + 1];
    }
    return found;
}

typedef struct fill_job {
    const rt_tensor *x, *fill;
    int dimension;
} fill_job;

/* All the items between two empty lists move as one run. */
static rt_status fill_select(rt_copier *copier, const void *data)
{
    const fill_job *job = data;
    const rt_dim *dim = &job->x->dims[job->dimension];
    rt_int lists = rt_items(job->x, job->dimension), done = 0;
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        int32_t gaps[RT_BLOCK];
        int found = fill_find_gaps(dim, first, (int)rt_min(lists - first, RT_BLOCK), gaps);
        for (int i = 0; i < found; done = gaps[i++]) {
            RT_TRY(rt_pick(copier, job->x, done, gaps[i] - done));
            RT_TRY(rt_pick(copier, job->fill, 0, 1));
        }
        RT_TRY(rt_poll(copier->context, RT_BLOCK));
    }
    return rt_pick(copier, job->x, done, dim->items - done);
}

static rt_status fill_write_splits(rt_context *context, const int32_t *from, rt_int lists,
                                   int32_t *to)
{
    int32_t empties = 0;
    for (rt_int first = 0; first < lists; first += RT_POLL_INTERVAL) {
        rt_int last = rt_min(lists, first + RT_POLL_INTERVAL);
        int32_t start = from[first];
        for (rt_int i = first + 1; i <= last; i++) {
            int32_t end = from[i];
            empties += end == start;
            to[i] = end + empties;
            start = end;
        }
        RT_TRY(rt_poll(context, last - first));
    }
    return RT_OK;
}

rt_status rt_fill_empty_rows(rt_context *context, const rt_tensor *x, const rt_tensor *fill,
                             rt_builder *out)
{
    rt_tensor deeper;
    rt_type type;
    RT_TRY(rt_need_list(context, x, "x"));
    x = rt_deepen(x, x->rank + fill->rank, &deeper);
    int d = x->rank - 1 - fill->rank;
    if (d < 0)
        return rt_fail(context, "default has rank %d, but the items of x have rank %d at most",
                       fill->rank, x->rank - 1);
    RT_TRY(rt_fit_default(context, x, &fill, &type));
    rt_int empties;
    RT_TRY(fill_count_empties(context, x, d, &empties));

    const rt_dim *dim = &x->dims[d];
    bool ragged = dim->splits && dim->items && empties;
    rt_start(out, type);
    rt_add_dims(out, x, 0, empties ? d : d + 1);
    if (ragged)
        rt_add_ragged(out, dim->items + empties);
    else if (empties)
        rt_add_uniform(out, 1);
    if (!empties) {
        /* The default decides the type even so, but not the width. */
        out->tensor.type = rt_is_int(type) && x->type != RT_EMPTY ? x->type : type;
        return rt_take_from(context, x, d + 1, 0, out);
    }
    const rt_tensor *sources[] = {x, fill};
    fill_job job = {x, fill, d};
    RT_TRY(rt_copy_items(context, &(rt_copy_plan){sources, 2, fill->rank, fill_select, &job}, out));
    return ragged ? fill_write_splits(context, dim->splits, rt_items(x, d), out->splits[d]) : RT_OK;
}

RT_INLINE void fill_flag_loop(const int32_t *splits, rt_int lists, int8_t *restrict flags)
{
    for (rt_int i = 0; i < lists; i++)
        flags[i] = (int8_t)(splits[i] == splits[i + 1]);
}
RT_VECTORISED_VOID(fill_flag, (const int32_t *splits, rt_int lists, int8_t *flags),
                   (splits, lists, flags))

rt_status rt_empty_row_indicator(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    const rt_dim *dim = &x->dims[x->rank - 1];
    rt_start(out, RT_INT8);
    rt_add_dims(out, x, 0, x->rank - 1);
    RT_TRY(rt_reserve(context, out, 0));
    for (rt_int first = 0; first < out->tensor.count; first += RT_POLL_INTERVAL) {
        rt_int count = rt_min(out->tensor.count - first, RT_POLL_INTERVAL);
        int8_t *flags = (int8_t *)out->values + first;
        if (dim->splits)
            fill_flag(dim->splits + first, count, flags);
        else
            memset(flags, !dim->size, (size_t)count);
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

rt_status rt_reverse_index_map(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    const rt_dim *dim = &x->dims[x->rank - 1];
    rt_int lists = x->count && dim->splits ? rt_items(x, x->rank - 1) : 0, empties;
    RT_TRY(fill_count_empties(context, x, x->rank - 1, &empties));
    rt_start(out, rt_int_type(x->count + empties - 1));
    rt_add_uniform(out, x->count);
    RT_TRY(rt_reserve(context, out, 0));

    rt_progression runs[RT_BLOCK];
    rt_int filled = 0, passed = 0;
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        int32_t gaps[RT_BLOCK];
        int found = fill_find_gaps(dim, first, (int)rt_min(lists - first, RT_BLOCK), gaps);
        rt_int done = filled;
        for (int i = 0; i < found; done = gaps[i++])
            runs[i] = (rt_progression){done + passed++, 1, gaps[i] - done};
        RT_TRY(rt_write_progressions(context, runs, found, out, &filled));
        RT_TRY(rt_poll(context, RT_BLOCK));
    }
    runs[0] = (rt_progression){filled + passed, 1, x->count - filled};
    return rt_write_progressions(context, runs, 1, out, &filled);
}

static rt_status fill_check_grad(rt_context *context, const rt_tensor **map, const rt_tensor *grad)
{
    RT_TRY(rt_need_int_list(context, map, "map"));
    RT_TRY(rt_need_list(context, grad, "grad"));
    RT_TRY(rt_need_numbers(context, grad, "grad"));
    return rt_need_below(context, *map, "map", grad->dims[0].size, "items of grad");
}

static rt_status fill_grad_select(rt_copier *copier, const void *data)
{
    const rt_tensor *const *grad_and_map = data, *map = grad_and_map[1];
    for (rt_int first = 0; first < map->count; first += RT_BLOCK) {
        int32_t block[RT_BLOCK];
        rt_int count = rt_min(map->count - first, RT_BLOCK);
        RT_TRY(rt_pick_each(copier, grad_and_map[0], rt_load(map, first, count, RT_INT32, block),
                            count));
    }
    return RT_OK;
}

rt_status rt_fill_values_grad(rt_context *context, const rt_tensor *map, const rt_tensor *grad,
                              rt_builder *out)
{
    RT_TRY(fill_check_grad(context, &map, grad));
    const rt_tensor *grad_and_map[] = {grad, map};
    rt_start(out, grad->type);
    rt_add_uniform(out, map->count);
    return rt_copy_items(
        context, &(rt_copy_plan){grad_and_map, 1, grad->rank - 1, fill_grad_select, grad_and_map},
        out);
}

/* Adds one item of grad to the sums, in their own type as TensorFlow does. */
static rt_status fill_add_item(rt_context *context, const rt_tensor *grad, rt_int item,
                               rt_builder *out)
{
    rt_int width = out->tensor.count;
    for (rt_int i = 0, at = item * width; i < width; i++, at++) {
        rt_int *sums = out->values;
        if (grad->type == RT_FLOAT32)
            ((float *)out->values)[i] += ((const float *)grad->values)[at];
        else if (grad->type == RT_FLOAT64)
            ((double *)out->values)[i] += ((const double *)grad->values)[at];
        else if (__builtin_add_overflow(sums[i], rt_int_at(grad, at), &sums[i]))
            return rt_fail(context, "the sum overflows 64 bits at grad%s",
                           rt_path_of(grad, grad->rank, at).text);
        RT_TRY(rt_poll(context, 2));
    }
    return RT_OK;
}

rt_status rt_fill_default_grad(rt_context *context, const rt_tensor *map, const rt_tensor *grad,
                               rt_builder *out)
{
    rt_int shape[RT_MAX_RANK];
    RT_TRY(fill_check_grad(context, &map, grad));
    RT_TRY(rt_need_dense(context, grad, "grad", shape));
    rt_start(out, rt_is_float(grad->type) ? grad->type : RT_INT64);
    for (int d = 1; d < grad->rank; d++)
        rt_add_uniform(out, shape[d]);
    RT_TRY(rt_reserve(context, out, 0));
    RT_TRY(rt_zero(context, out->values, rt_value_bytes(&out->tensor)));
    if (!grad->count)
        return RT_OK;

    char *named;
    RT_ALLOC(context, named, shape[0]);
    RT_TRY(rt_zero(context, named, shape[0]));
    for (rt_int first = 0; first < map->count; first += RT_BLOCK) {
        int32_t block[RT_BLOCK];
        rt_int count = rt_min(map->count - first, RT_BLOCK);
        const int32_t *positions = rt_load(map, first, count, RT_INT32, block);
        for (rt_int i = 0; i < count; i++)
            named[positions[i]] = 1;
        RT_TRY(rt_poll(context, count));
    }
    const char *end = named + shape[0];
    for (const char *at = named; (at = memchr(at, 0, (size_t)(end - at))); at++)
        RT_TRY(fill_add_item(context, grad, at - named, out));
    return RT_OK;
}
