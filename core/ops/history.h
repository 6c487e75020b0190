/* The last values before the current instant, as a window moves through rows in order of time. */
#ifndef RT_HISTORY_H
#define RT_HISTORY_H

#include "core/tensor/collector.h"

/* All zero is an empty one. */
typedef struct rt_history {
    rt_int length;
    rt_value time;        /* the current instant; RT_NULL before the first row */
    rt_buffer time_bytes; /* of a time that is text or a blob */
    bool unread;          /* a row has come since the last result */
    rt_int outgrown;      /* values dropped for the length while still in the window's frame */
    rt_mark past;         /* where the current instant's values start */
    rt_collector values;
} rt_history;

/* A NULL `value` only moves the time on. */
rt_status rt_history_push(rt_context *context, rt_arena *arena, rt_history *history,
                          const rt_tensor *value, const rt_value *time, rt_int length);

/* The oldest value has left the window's frame. */
rt_status rt_history_drop(rt_context *context, rt_history *history);

/* `last` says that no row is waiting for this result, as when a partition has ended. */
rt_status rt_history_read(rt_context *context, rt_history *history, bool last, rt_builder *out);

#endif
