/* Matches a call's SQL values to the parameters that its function declares. */
#include "ext/frame.h"

#include "core/tensor/blob.h"
#include "core/tensor/types.h"
#include "ext/arguments.h"

#include <stdio.h>

#define SMALL_BLOB_BYTES 512 /* checking it is quicker than looking it up */

RT_INLINE const sql_parameter *parameter_at(const sql_entry *entry, int position)
{
    const sql_parameter *parameters = entry->function->parameters;
    if (position < entry->declared)
        return &parameters[position];
    int repeated = entry->declared - entry->repeat_from;
    if (repeated <= 1)
        return repeated ? &parameters[entry->repeat_from] : NULL;
    return &parameters[entry->repeat_from + (position - entry->repeat_from) % repeated];
}

/* Optional arguments before the options may be left out. */
static bool holds_options(const sql_entry *entry, int position, const rt_value *value)
{
    if (!entry->options_last || position < entry->required)
        return false;
    const sql_parameter *parameter = parameter_at(entry, position);
    if (!parameter)
        return true;
    unsigned kind = parameter->flags & SQL_KIND;
    bool any_text = kind == SQL_VALUE || kind == SQL_FEATURE || kind == SQL_ANY;
    return value->kind == RT_STRING &&
           sql_starts_with_option(value->string, any_text ? entry->function->options : NULL);
}

static rt_status check_count(sql_frame *frame, int given)
{
    const sql_entry *entry = frame->entry;
    int count = frame->call.count, repeated = entry->declared - entry->repeat_from;
    if (count >= entry->required &&
        (count <= entry->declared || (repeated && (count - entry->repeat_from) % repeated == 0)))
        return RT_OK;
    char signature[128];
    sql_write_signature(entry, signature, sizeof signature);
    return rt_fail(&frame->context, "%d argument%s not fit %s", given,
                   given == 1 ? " does" : "s do", signature);
}

static rt_status read_options(sql_frame *frame, const rt_value *value)
{
    rt_context *context = &frame->context;
    if (value->kind == RT_STRING)
        return sql_find_options(context, frame->entry, value->string, &frame->options,
                                &frame->call.options);
    if (value->kind != RT_NULL)
        return rt_fail(context, "options must be text, such as '%s'",
                       frame->entry->function->options);
    frame->null = true;
    return sql_find_defaults(context, frame->entry, &frame->call.options);
}

/* A number, even as text, stands for num_buckets. */
static rt_status read_leading_options(sql_frame *frame, const sql_parameter *parameter,
                                      const rt_value *value)
{
    if (value->kind == RT_STRING && sql_starts_with_option(value->string, NULL))
        return read_options(frame, value);
    rt_int buckets = value->integer;
    if (value->kind != RT_INTEGER) {
        rt_builder number;
        RT_TRY(sql_read_tensor(&frame->context, value, parameter->name,
                               &(rt_read_options){RT_EMPTY}, &number));
        rt_settle(&number);
        RT_TRY(rt_need_int(&frame->context, &number.tensor, parameter->name, &buckets));
    }
    RT_TRY(sql_find_defaults(&frame->context, frame->entry, &frame->call.options));
    frame->options = *frame->call.options;
    frame->options.num_buckets = buckets;
    frame->call.options = &frame->options;
    return RT_OK;
}

static rt_status refuse_ambiguous_text(sql_frame *frame, const char *name, rt_string text,
                                       bool last)
{
    rt_context *context = &frame->context;
    const char *options = frame->entry->function->options;
    if (last && options && !frame->entry->options_last && sql_starts_with_option(text, options))
        return rt_fail(
            context,
            "the options '%.*s' must come first here; write ragged_scalar(...) to mean that string",
            rt_quoted_size(text), text.data);
    bool is_list;
    RT_TRY(rt_reads_as_list(context, text, &is_list));
    if (!is_list)
        return RT_OK;
    return rt_fail(context,
                   "%s is the text '%.*s', which could be a list or one string; "
                   "write ragged(...) for the list, or ragged_scalar(...) for the string",
                   name, rt_quoted_size(text), text.data);
}

/* Anything but a scalar or a small blob. */
__attribute__((noinline)) static rt_status read_large(sql_frame *frame, sql_holders holders,
                                                      int position, sqlite3_value *raw,
                                                      const sql_parameter *parameter,
                                                      rt_tensor *view)
{
    const rt_value *value = &frame->call.values[position];
    sql_held *held;
    RT_TRY(sql_hold_argument(&frame->context, frame->entry, holders, position, raw, value,
                             parameter, &held));
    if (position == 0 && holders.recents)
        frame->first_lasts = held || value->kind == RT_STRING || sqlite3_value_frombind(raw);
    if (!held)
        return sql_view_tensor(&frame->context, value, parameter->name, view);
    frame->call.args[position] = &held->tensor;
    frame->call.memos[position] = parameter->flags & SQL_INDEXED ? &held->memo : NULL;
    return RT_OK;
}

RT_INLINE rt_status read_tensor(sql_frame *frame, sql_holders holders, int position,
                                sqlite3_value *raw, const sql_parameter *parameter,
                                struct sql_room *room)
{
    rt_context *context = &frame->context;
    const rt_value *value = &frame->call.values[position];
    unsigned flags = parameter->flags, kind = flags & SQL_KIND;
    frame->call.args[position] = &room->view;
    frame->call.memos[position] = NULL;

    if (value->kind < RT_STRING || (value->kind == RT_STRING && kind != SQL_TENSOR)) {
        rt_view_value(&room->view, &room->scalar, value);
        if (value->kind != RT_STRING || kind != SQL_FEATURE)
            return RT_OK;
        return refuse_ambiguous_text(frame, parameter->name, value->string,
                                     position + 1 == frame->call.count);
    }
    if (value->kind == RT_BYTES && value->string.size < SMALL_BLOB_BYTES &&
        rt_has_magic(value->string) && !(flags & SQL_INDEXED))
        RT_TRY(rt_open_blob(context, value->string, parameter->name, &room->view));
    else
        RT_TRY(read_large(frame, holders, position, raw, parameter, &room->view));
    if (frame->call.args[position]->sparse && !(flags & SQL_SPARSE))
        return rt_fail(context, "%s is sparse; ragged_to_tensor makes it dense", parameter->name);
    return RT_OK;
}

static rt_status read_literal(sql_frame *frame, const sql_parameter *parameter,
                              const rt_value *value)
{
    unsigned kind = parameter->flags & SQL_KIND;
    if (kind == SQL_OPTIONS)
        return read_leading_options(frame, parameter, value);
    if (kind == SQL_ANY || value->kind == (kind == SQL_WORD ? RT_STRING : RT_BYTES))
        return RT_OK;
    return rt_fail(&frame->context, "%s must be %s", parameter->name,
                   kind == SQL_WORD ? "text" : "a blob");
}

/* A repeated parameter's name does not say which argument it was. */
__attribute__((cold)) static rt_status name_position(sql_frame *frame, int position,
                                                     rt_status status)
{
    char *message = frame->context.message;
    if (status == RT_ERROR && position >= frame->entry->repeat_from) {
        size_t size = strlen(message);
        (void)snprintf(message + size, sizeof frame->context.message - size, " (argument %d)",
                       position + 1);
    }
    return status;
}

__attribute__((cold)) static rt_status make_room(sql_frame *frame, int count,
                                                 struct sql_room **rooms)
{
    sql_call *call = &frame->call;
    call->args = rt_alloc(&frame->context.arena, count * (rt_int)sizeof(void *));
    call->memos = rt_alloc(&frame->context.arena, count * (rt_int)sizeof(void *));
    if (!call->args || !call->memos)
        return RT_NOMEM;
    RT_ALLOC(&frame->context, call->values, count);
    RT_ALLOC(&frame->context, *rooms, count);
    for (int i = 0; i < count; i++)
        call->args[i] = NULL;
    return RT_OK;
}

rt_status sql_read_arguments(sql_frame *frame, sql_holders holders, int count, sqlite3_value **raw)
{
    const sql_entry *entry = frame->entry;
    sql_call *call = &frame->call;
    struct sql_room *rooms = frame->rooms;
    for (int i = 0; i < SQL_INLINE_ARGUMENTS; i++) {
        frame->args[i] = NULL;

        frame->values[i].kind = RT_NULL;
    }
    if (count > SQL_INLINE_ARGUMENTS)
        RT_TRY(make_room(frame, count, &rooms));

    bool any_null = false;
    for (int i = 0; i < count; i++) {
        RT_TRY(sql_read_value(raw[i], &call->values[i]));
        any_null |= call->values[i].kind == RT_NULL;
    }
    bool given_options = count && holds_options(entry, count - 1, &call->values[count - 1]);
    call->count = count - given_options;
    if (call->count < entry->required || call->count > entry->declared)
        RT_TRY(check_count(frame, count));
    if (given_options) {
        RT_TRY(read_options(frame, &call->values[count - 1]));
        call->values[count - 1].kind = RT_NULL;
    } else if (entry->options_last) {
        RT_TRY(sql_find_defaults(&frame->context, frame->entry, &call->options));
    }

    for (int i = 0; any_null && i < call->count; i++) {
        unsigned flags =
            call->values[i].kind == RT_NULL ? parameter_at(entry, i)->flags : SQL_NULLABLE;
        frame->skip |= (flags & SQL_SKIP_NULL) != 0;
        frame->null |= !(flags & SQL_NULLABLE);
    }
    for (int i = 0; i < call->count && !frame->null; i++) {
        const sql_parameter *parameter = parameter_at(entry, i);
        if (call->values[i].kind == RT_NULL)
            continue;
        rt_status status = (parameter->flags & SQL_KIND) <= SQL_FEATURE
                               ? read_tensor(frame, holders, i, raw[i], parameter, &rooms[i])
                               : read_literal(frame, parameter, &call->values[i]);
        if (status != RT_OK)
            return name_position(frame, i, status);
    }
    return RT_OK;
}
