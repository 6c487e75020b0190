#include "core/tensor/splits.h"

#include "core/tensor/types.h"

RT_INLINE rt_status run_along_splits(bool adding, rt_context *context, int32_t *splits,
                                     rt_int lists)
{
    int32_t end = 0;
    for (rt_int first = 0; first < lists; first += RT_POLL_INTERVAL) {
        rt_int last = rt_min(lists, first + RT_POLL_INTERVAL);
        for (rt_int i = first + 1; i <= last; i++)
            splits[i] = end = adding ? end + splits[i] : splits[i] > end ? splits[i] : end;
        RT_TRY(rt_poll(context, last - first));
    }
    return RT_OK;
}

rt_status rt_add_up_lengths(rt_context *context, int32_t *splits, rt_int lists)
{
    return run_along_splits(true, context, splits, lists);
}

rt_status rt_close_empty_lists(rt_context *context, int32_t *splits, rt_int lists)
{
    return run_along_splits(false, context, splits, lists);
}

rt_status rt_splits_of_lengths(rt_context *context, const rt_tensor *lengths, int32_t *splits,
                               rt_int *total)
{
    rt_int end = 0;
    for (rt_int first = 0; first < lengths->count; first += RT_BLOCK) {
        rt_int block[RT_BLOCK], count = rt_min(lengths->count - first, RT_BLOCK);
        const rt_int *sizes = rt_load(lengths, first, count, RT_INT64, block);
        for (rt_int i = 0; i < count; i++) {
            end = rt_size_sum(end, sizes[i]);
            splits[first + i + 1] = (int32_t)end;
        }
        RT_TRY(rt_poll(context, count));
    }
    *total = end;
    return RT_OK;
}

rt_status rt_find_other_length(rt_context *context, const rt_tensor *x, int dimension,
                               rt_int length, rt_int *list)
{
    const rt_dim *dim = &x->dims[dimension];
    rt_int lists = rt_items(x, dimension), distinct = dim->splits ? lists : rt_min(lists, 1);
    for (*list = 0; *list < distinct; ++*list) {
        if (rt_length(dim, *list) != length)
            return RT_OK;
        RT_TRY(rt_poll(context, 1));
    }
    *list = -1;
    return RT_OK;
}
