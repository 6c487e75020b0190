#include "core/ops/history.h"

#include "core/tensor/checks.h"
#include "core/tensor/types.h"

#define WINDOW_ADVICE "use OVER (PARTITION BY ... ORDER BY time)"

static rt_status start_instant(rt_context *context, rt_arena *arena, rt_history *history,
                               const rt_value *time)
{
    if (history->unread)
        return rt_fail(context, "the window holds rows later than the current one; " WINDOW_ADVICE);
    history->time = *time;
    if (time->kind >= RT_STRING) {
        history->time_bytes.arena = arena;
        history->time_bytes.size = 0;
        RT_TRY(rt_buffer_append(&history->time_bytes, time->string.data, time->string.size));
        history->time.string.data = history->time_bytes.data;
    }
    history->past = history->values.end;
    for (; rt_collector_rows(&history->values) > history->length; history->outgrown++) {
        RT_TRY(rt_drop_oldest(context, &history->values));
        RT_TRY(rt_poll(context, 8));
    }
    return RT_OK;
}

rt_status rt_history_push(rt_context *context, rt_arena *arena, rt_history *history,
                          const rt_tensor *value, const rt_value *time, rt_int length)
{
    RT_TRY(rt_need_at_least(context, length, "n", 0));
    if (history->time.kind != RT_NULL && length != history->length)
        return rt_fail(context, "n must be the same in every row, but is %lld after %lld", length,
                       history->length);
    history->length = length;
    if (time->kind == RT_NULL)
        return rt_fail(context, "time is NULL; leave such rows out with WHERE");
    int order = rt_compare_values(time, &history->time);
    if (order < 0)
        return rt_fail(context, "time goes backwards; " WINDOW_ADVICE);
    if (order > 0)
        RT_TRY(start_instant(context, arena, history, time));
    history->unread = true;
    return value ? rt_collect(context, arena, &history->values, value) : RT_OK;
}

rt_status rt_history_drop(rt_context *context, rt_history *history)
{
    if (history->outgrown == 0)
        return rt_drop_oldest(context, &history->values);
    history->outgrown--;
    return RT_OK;
}

rt_status rt_history_read(rt_context *context, rt_history *history, bool last, rt_builder *out)
{
    /* Without a row of its own, the time that this result is for is unknown. */
    if (!history->unread && !last)
        return rt_fail(context, "the window does not end at the current row; " WINDOW_ADVICE
                                ", and a NULL value in place of FILTER");
    history->unread = false;
    return rt_collected(context, &history->values, &history->past, NULL, false, out);
}
