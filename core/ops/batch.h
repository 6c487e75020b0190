/* Walks lists a batch at a time, so that a kernel's loops run over many short lists at once. */
#ifndef RT_BATCH_H
#define RT_BATCH_H

#include "core/tensor/tensor.h"

#define RT_BATCH_LISTS RT_BLOCK
#define RT_BATCH_VALUES 1024

/* Neighbouring lists with up to RT_BATCH_VALUES values together, or one list of any length. */
typedef struct rt_batch {
    rt_int first_list, start, count;
    int lists;
    int32_t splits[RT_BATCH_LISTS + 1]; /* from 0, which stands for `start` */
} rt_batch;

static inline void rt_start_batches(rt_batch *batch, rt_int first_list)
{
    batch->first_list = first_list;
    batch->lists = 0;
    batch->splits[0] = 0;
}

/* Moves on to the next lists of `dim` before `last_list`. False if none is left. */
static inline bool rt_next_batch(rt_batch *batch, const rt_dim *dim, rt_int last_list)
{
    rt_int first = batch->first_list + batch->lists;
    if (first >= last_list)
        return false;
    rt_int start = rt_split(dim, first), most = rt_min(last_list - first, RT_BATCH_LISTS);
    const rt_dim own = *dim;
    int lists = 1; /* the most that fit, by bisection */
    for (int open = (int)most; open > 1; open -= open / 2)
        lists += rt_split(&own, first + lists + open / 2) - start <= RT_BATCH_VALUES ? open / 2 : 0;
    for (int i = 1; i <= lists; i++)
        batch->splits[i] = (int32_t)(rt_split(&own, first + i) - start);
    batch->first_list = first;
    batch->start = start;
    batch->count = batch->splits[lists];
    batch->lists = lists;
    return true;
}

#endif
