/* The adapter for aggregates and window functions. */
#include "ext/frame.h"

typedef struct aggregate_group {
    rt_arena arena;
    rt_int null_rows; /* in the frame, each of which makes the result NULL */
    bool started, failed;
    sql_options options;
    _Alignas(8) char memory[1024]; /* so that a small group allocates nothing more */
    _Alignas(8) char state[];
} aggregate_group;

static rt_status join_group(sql_frame *frame, sqlite3_context *sql, aggregate_group **joined)
{
    size_t bytes = sizeof(aggregate_group) + frame->call.function->aggregate->state_size;
    aggregate_group *group = *joined = sqlite3_aggregate_context(sql, (int)bytes);
    if (!group)
        return RT_NOMEM;
    if (!group->arena.allocator)
        rt_arena_init(&group->arena, &sql_allocator, group->memory, sizeof group->memory);
    frame->call.state = group->state;
    frame->call.memory = &group->arena;
    return RT_OK;
}

/* The body runs when there are no arguments to read, so the group keeps its options. */
static rt_status keep_options(sql_frame *frame, aggregate_group *group, bool given)
{
    const char *options = (const char *)frame->call.options, *kept = (const char *)&group->options;
    if (!group->started)
        memcpy(&group->options, options, sizeof group->options);
    else if (given && memcmp(kept, options, sizeof group->options) != 0)
        return rt_fail(&frame->context, "the options must be the same in every row");
    group->started = true;
    return RT_OK;
}

RT_INLINE rt_status change_group(sql_frame *frame, aggregate_group *group, int count,
                                 sqlite3_value **raw, bool adding)
{
    const sql_aggregate *aggregate = frame->call.function->aggregate;
    RT_TRY(sql_read_arguments(frame, (sql_holders){NULL, NULL}, count, raw));
    if (frame->call.options && (frame->skip || !frame->null))
        RT_TRY(keep_options(frame, group, frame->call.count < count));
    if (frame->skip)
        return RT_OK;
    if (!frame->null)
        return adding ? aggregate->step(&frame->call) : aggregate->inverse(&frame->call);
    group->null_rows += adding ? 1 : -1;
    return RT_OK;
}

RT_INLINE void call_step(sqlite3_context *sql, int count, sqlite3_value **raw, bool adding)
{
    sql_frame frame;
    sql_open_frame(&frame, sqlite3_user_data(sql));
    aggregate_group *group;
    rt_status status = join_group(&frame, sql, &group);
    if (status == RT_OK)
        status = change_group(&frame, group, count, raw, adding);
    if (status != RT_OK) {
        if (group)
            group->failed = true;
        sql_return_error(&frame, sql, status);
    }
    sql_close_frame(&frame);
}

static void add_row(sqlite3_context *sql, int count, sqlite3_value **raw)
{
    call_step(sql, count, raw, true);
}

static void remove_row(sqlite3_context *sql, int count, sqlite3_value **raw)
{
    call_step(sql, count, raw, false);
}

static rt_status return_group(sql_frame *frame, sqlite3_context *sql, const aggregate_group *group)
{
    const sql_function *function = frame->call.function;
    if (group->failed || group->null_rows)
        return RT_OK;
    frame->call.options = &group->options;
    if (function->options && !group->started)
        RT_TRY(sql_find_defaults(&frame->context, frame->entry, &frame->call.options));
    rt_builder result;
    RT_TRY(function->body(&frame->call, &result));
    return sql_return(frame, sql, &result, function->returns);
}

static void call_value(sqlite3_context *sql, bool last)
{
    sql_frame frame;
    sql_open_frame(&frame, sqlite3_user_data(sql));
    aggregate_group *group;
    rt_status status = join_group(&frame, sql, &group);
    frame.call.last = last;
    if (status == RT_OK)
        status = return_group(&frame, sql, group);
    if (status != RT_OK)
        sql_return_error(&frame, sql, status);
    sql_close_frame(&frame);
    if (group && last)
        rt_arena_release(&group->arena);
}

static void current_value(sqlite3_context *sql)
{
    call_value(sql, false);
}

static void final_value(sqlite3_context *sql)
{
    call_value(sql, true);
}

int sql_register_aggregate(sql_entry *entry)
{
    return sqlite3_create_window_function(entry->connection->db, entry->function->name, -1,
                                          SQL_FUNCTION_FLAGS, entry, add_row, final_value,
                                          current_value, remove_row, sql_release_entry);
}
