/* What one call may use: its memory, its limits, its error message, and a way to be stopped. */
#ifndef RT_CONTEXT_H
#define RT_CONTEXT_H

#include "core/tensor/memory.h"

/* Units of work between two questions to the host. Checking builds lower it. */
#ifndef RT_POLL_INTERVAL
#define RT_POLL_INTERVAL (1 << 19)
#endif

/* The work allowed before the next question. Checking builds set 0, so that every poll can fail. */
#ifndef RT_FUEL
#define RT_FUEL RT_POLL_INTERVAL
#endif

/* Bytes moved between polls; libc needs many to be at its fastest. */
#define RT_MOVE_STEP (8LL * RT_POLL_INTERVAL)

typedef struct rt_host {
    bool (*interrupted)(struct rt_host *host);
    int (*helper_threads)(struct rt_host *host);
} rt_host;

typedef struct rt_context {
    rt_arena arena; /* released when the call ends */
    rt_host *host;
    rt_int max_bytes; /* of a result */
    rt_int fuel;
    char message[320];
} rt_context;

#define RT_ALLOC(context, pointer, count) RT_ALLOC_IN(&(context)->arena, pointer, count)

/* Records why the call fails. The adapter puts the function's name in front. */
void rt_explain(rt_context *context, const char *format, ...) RT_PRINTF(2, 3);

#define rt_fail(context, ...) (rt_explain(context, __VA_ARGS__), RT_ERROR)
#define rt_refuse(context, ...) (rt_explain(context, __VA_ARGS__), RT_TOOBIG)

/* The precision for quoting a user's text with %.*s: short, and never half a character. */
int rt_quoted_size(rt_string text);

/* RT_TOOBIG if a result of this many bytes, or a level of this many items, is past the limit. */
static inline rt_status rt_check_bytes(rt_context *context, rt_int bytes)
{
    if (bytes <= context->max_bytes)
        return RT_OK;
    return rt_refuse(context, "the result would take %s%lld bytes, and the limit is %lld",
                     bytes == LLONG_MAX ? "over " : "", bytes, context->max_bytes);
}

static inline rt_status rt_check_items(rt_context *context, rt_int items)
{
    if (items <= RT_MAX_ITEMS)
        return RT_OK;
    return rt_refuse(context, "the result would have %s%lld items, and the limit is %lld",
                     items == LLONG_MAX ? "over " : "", items, RT_MAX_ITEMS);
}

rt_status rt_ask_host(rt_context *context);

/* Every loop that can run long reports its work here, in units of about one value. */
static inline rt_status rt_poll(rt_context *context, rt_int work)
{
    context->fuel -= work;
    return context->fuel >= 0 ? RT_OK : rt_ask_host(context);
}

rt_status rt_move_long(rt_context *context, void *to, const void *from, rt_int bytes);

/* A memmove that can be interrupted. */
static inline rt_status rt_move(rt_context *context, void *to, const void *from, rt_int bytes)
{
    if (bytes > RT_MOVE_STEP / 8)
        return rt_move_long(context, to, from, bytes);
    memmove(to, from, (size_t)bytes);
    return RT_OK;
}

/* A memset to 0 that can be interrupted. */
rt_status rt_zero(rt_context *context, void *to, rt_int bytes);

#endif
