#include "core/ops/count_entries.h"

#include "core/simd/scan.h"
#include "core/tensor/blocks.h"
#include "core/tensor/shape.h"

/* Turns rising items of a dimension into their places in their lists, and then into those lists. */
static void climb_dimension(const rt_tensor *x, int dimension, int32_t *items, int count,
                            rt_int *places)
{
    const rt_dim *dim = &x->dims[dimension];
    rt_int list = -1, start = 0, end = 0;
    for (int i = 0; i < count; i++) {
        if (items[i] >= end) {
            bool next = items[i] < rt_split(dim, list + 2);
            list = next ? list + 1 : rt_list_of(x, dimension, items[i]);
            start = rt_split(dim, list);
            end = rt_split(dim, list + 1);
        }
        places[i] = items[i] - start;
        items[i] = (int32_t)list;
    }
}

static void put_outer_coords(const rt_entry_writer *writer, int32_t *lists, int count)
{
    const rt_count_plan *plan = writer->job->plan;
    rt_int coords[RT_ENTRY_BLOCK];
    for (int axis = plan->rank - 2; axis >= 0; axis--) {
        if (plan->x->sparse) {
            for (int i = 0; i < count; i++)
                coords[i] = rt_coord_at(plan->x, axis, plan->lists.splits[lists[i]]);
        } else if (axis) {
            climb_dimension(plan->x, axis, lists, count, coords);
        } else {
            rt_store_coords(writer->job->out, 0, writer->written, count, RT_INT32, lists);
            return;
        }
        rt_store_coords(writer->job->out, axis, writer->written, count, RT_INT64, coords);
    }
}

rt_status rt_put_entries(rt_entry_writer *writer, const rt_entry_block *block)
{
    const rt_count_job *job = writer->job;
    if (job->out) {
        if (job->plan->binary)
            memset((int8_t *)job->out->values + writer->written, 1, (size_t)block->count);
        else
            rt_store(job->out, writer->written, block->count, block->sum_type, block->sums);
        rt_store_coords(job->out, job->plan->rank - 1, writer->written, block->count,
                        block->bin_type, block->bins);
        put_outer_coords(writer, block->lists, block->count);
    } else if (rt_is_int(block->sum_type)) {
        writer->type =
            (rt_type)rt_max(writer->type, rt_narrowest(block->sum_type, block->sums, block->count));
    }
    writer->written += block->count;
    return rt_poll(writer->context, block->count);
}
