/* Hands a result, or an error, to SQLite. */
#include "ext/frame.h"

#define JSON_SUBTYPE 74

void sql_return_value(sqlite3_context *to, const rt_value *value)
{
    if (value->kind == RT_INTEGER)
        sqlite3_result_int64(to, value->integer);
    else if (value->kind == RT_REAL)
        sqlite3_result_double(to, value->real);
    else if (value->kind == RT_STRING)
        sqlite3_result_text(to, value->string.data, (int)value->string.size, SQLITE_TRANSIENT);
    else if (value->kind == RT_BYTES)
        sqlite3_result_blob(to, value->string.data, (int)value->string.size, SQLITE_TRANSIENT);
}

/* SQLite takes over a heap block, and copies anything else. */
static rt_status return_bytes(rt_context *context, sqlite3_context *to, rt_string bytes, bool text)
{
    RT_TRY(rt_check_bytes(context, bytes.size));
    bool owned = context->arena.blocks && rt_detach(&context->arena, bytes.data);
    if (!owned && bytes.size > RT_MOVE_STEP) {
        /* SQLite's own copy could not be interrupted. */
        char *copy;
        RT_ALLOC(context, copy, bytes.size);
        RT_TRY(rt_move(context, copy, bytes.data, bytes.size));
        bytes.data = copy;
        owned = rt_detach(&context->arena, copy);
    }
    sqlite3_destructor_type release = owned ? rt_free_detached : SQLITE_TRANSIENT;
    if (text)
        sqlite3_result_text(to, bytes.data, (int)bytes.size, release);
    else
        sqlite3_result_blob(to, bytes.data, (int)bytes.size, release);
    return RT_OK;
}

rt_status sql_return(sql_frame *frame, sqlite3_context *to, rt_builder *result, sql_returns returns)
{
    rt_context *context = &frame->context;
    const rt_tensor *tensor = &result->tensor;
    if (result->null)
        return RT_OK;

    if (tensor->rank > 0 || returns == SQL_RETURNS_TENSOR_BLOB) {
        rt_string blob, pinned = {NULL, 0};
        RT_TRY(rt_finish(context, result, &blob));
        if (returns == SQL_RETURNS_PINNED)
            RT_TRY(sql_pin(context, frame->entry->connection, to, blob, &pinned));
        if (!pinned.data)
            return return_bytes(context, to, blob, false);
        /* SQLite copies every blob from one register to another, except a static one. */
        sqlite3_result_blob(to, pinned.data, (int)pinned.size, SQLITE_STATIC);
    } else if (tensor->type == RT_TEXT) {
        bool text = returns != SQL_RETURNS_BYTES && returns != SQL_LISTS_BYTES;
        RT_TRY(return_bytes(context, to, rt_text_at(tensor, 0), text));
        if (returns == SQL_RETURNS_JSON)
            sqlite3_result_subtype(to, JSON_SUBTYPE);
    } else if (rt_is_float(tensor->type)) {
        sqlite3_result_double(to, rt_float_at(tensor, 0));
    } else {
        sqlite3_result_int64(to, rt_int_at(tensor, 0));
    }
    return RT_OK;
}

int sql_error_code(rt_status status)
{
    static const int codes[] = {[RT_OK] = SQLITE_OK,
                                [RT_ERROR] = SQLITE_ERROR,
                                [RT_NOMEM] = SQLITE_NOMEM,
                                [RT_TOOBIG] = SQLITE_TOOBIG,
                                [RT_INTERRUPTED] = SQLITE_INTERRUPT};
    return codes[status];
}

char *sql_error_message(const sql_frame *frame)
{
    return sqlite3_mprintf("%s: %s", frame->entry->function->name, frame->context.message);
}

void sql_return_error(const sql_frame *frame, sqlite3_context *to, rt_status status)
{
    if (status == RT_ERROR || status == RT_TOOBIG) {
        char *message = sql_error_message(frame);
        if (message)
            sqlite3_result_error(to, message, -1);
        else
            status = RT_NOMEM;
        sqlite3_free(message);
    }
    if (status == RT_NOMEM)
        sqlite3_result_error_nomem(to);
    else
        sqlite3_result_error_code(to, sql_error_code(status));
}
