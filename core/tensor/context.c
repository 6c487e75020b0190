#include "core/tensor/context.h"

#include <stdarg.h>
#include <stdio.h>

void rt_explain(rt_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
}

int rt_quoted_size(rt_string text)
{
    int size = (int)rt_min(text.size, 40);
    while (size > 0 && size < text.size && (text.data[size] & 0xC0) == 0x80)
        size--;
    return size;
}

__attribute__((noinline)) rt_status rt_ask_host(rt_context *context)
{
    context->fuel = RT_FUEL;
    return context->host->interrupted(context->host) ? RT_INTERRUPTED : RT_OK;
}

__attribute__((noinline)) rt_status rt_move_long(rt_context *context, void *to, const void *from,
                                                 rt_int bytes)
{
    bool backwards = (uintptr_t)to - (uintptr_t)from < (uintptr_t)bytes;
    for (rt_int done = 0; done < bytes; done += RT_MOVE_STEP) {
        rt_int step = rt_min(RT_MOVE_STEP, bytes - done);
        rt_int at = backwards ? bytes - done - step : done;
        memmove((char *)to + at, (const char *)from + at, (size_t)step);
        RT_TRY(rt_poll(context, step / 8));
    }
    return RT_OK;
}

rt_status rt_zero(rt_context *context, void *to, rt_int bytes)
{
    for (rt_int done = 0; done < bytes; done += RT_MOVE_STEP) {
        rt_int step = rt_min(RT_MOVE_STEP, bytes - done);
        memset((char *)to + done, 0, (size_t)step);
        RT_TRY(rt_poll(context, step / 8));
    }
    return RT_OK;
}
