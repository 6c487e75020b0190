/* A queue of tensors, held as one growing tensor with a row for each: the state of an aggregate. */
#ifndef RT_COLLECTOR_H
#define RT_COLLECTOR_H

#include "core/tensor/builder.h"

enum { RT_ROW_NULL, RT_ROW_INT, RT_ROW_FLOAT32, RT_ROW_FLOAT64, RT_ROW_KINDS };

/* The end of the queue at some moment. Rows are numbered from the first that ever came. */
typedef struct rt_mark {
    rt_int rows;
    rt_int kind_end[RT_ROW_KINDS]; /* past the last row of each kind, for a frame's own type */
} rt_mark;

/* All zero is an empty one. */
typedef struct rt_collector {
    rt_mark end;
    rt_int first;     /* the oldest row not dropped */
    rt_int forgotten; /* dropped rows that are no longer in `all` */
    bool has_items;   /* something other than NULL has come */
    rt_tensor all;
    rt_buffer values, offsets, splits[RT_MAX_RANK];
} rt_collector;

/* Adds a row, keeping it in `arena`. A NULL item is an empty list, or among numbers a NaN. */
rt_status rt_collect(rt_context *context, rt_arena *arena, rt_collector *collector,
                     const rt_tensor *item);

rt_status rt_drop_oldest(rt_context *context, rt_collector *collector);

static inline rt_int rt_collector_rows(const rt_collector *collector)
{
    return collector->end.rows - collector->first;
}

/* The rows from the oldest up to `end`, in `order` if there is one (0 is the oldest). They are
 * stacked, or `joined` along their first dimension. The result may borrow from the collector. */
rt_status rt_collected(rt_context *context, const rt_collector *collector, const rt_mark *end,
                       const int32_t *order, bool joined, rt_builder *out);

/* After rt_collected, when the collector is of no more use: lets a result that borrows its values
 * take their memory over, in place of a copy. */
static inline void rt_spend_collector(rt_context *context, const rt_collector *collector,
                                      rt_builder *out)
{
    const rt_buffer *values = &collector->values;
    if (out->tensor.values == values->data &&
        rt_transfer(values->arena, &context->arena, values->data))
        out->spent = values->data;
}

#endif
