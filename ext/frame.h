/* One call from start to end: its memory, its arguments and its result. The adapters differ only in
 * where the arguments come from and where the result goes. */
#ifndef SQL_FRAME_H
#define SQL_FRAME_H

#include "ext/held.h"

#define SQL_INLINE_ARGUMENTS 6

typedef struct sql_frame {
    sql_call call;
    sql_entry *entry;
    bool null;        /* a NULL argument makes the result NULL */
    bool skip;        /* an aggregate passes over this row */
    bool first_lasts; /* in FROM: the view of argument 0 stays good for the whole scan */
    rt_context context;

    /* Enough that a small call allocates nothing. */
    const rt_tensor *args[SQL_INLINE_ARGUMENTS];
    rt_memo *memos[SQL_INLINE_ARGUMENTS];
    rt_value values[SQL_INLINE_ARGUMENTS];
    struct sql_room {
        rt_scalar scalar;
        rt_tensor view;
    } rooms[SQL_INLINE_ARGUMENTS];
    sql_options options;
    _Alignas(8) char memory[12288];
} sql_frame;

static inline void sql_open_frame(sql_frame *frame, sql_entry *entry)
{
    rt_context *context = &frame->context;
    rt_arena_init(&context->arena, &sql_allocator, frame->memory, sizeof frame->memory);
    context->host = &entry->connection->host;
    context->max_bytes = sqlite3_limit(entry->connection->db, SQLITE_LIMIT_LENGTH, -1);
    context->fuel = RT_FUEL;
    frame->entry = entry;
    frame->call = (sql_call){context, entry->function, 0, frame->args, frame->values, frame->memos};
    frame->null = frame->skip = frame->first_lasts = false;
}

static inline void sql_close_frame(sql_frame *frame)
{
    if (frame->context.arena.blocks)
        rt_arena_release(&frame->context.arena);
}

/* TEXT and BLOB point into `raw`. */
static inline rt_status sql_read_value(sqlite3_value *raw, rt_value *value)
{
    int type = sqlite3_value_type(raw);
    if (type == SQLITE_BLOB || type == SQLITE_TEXT) {
        const void *data = type == SQLITE_BLOB ? sqlite3_value_blob(raw) : sqlite3_value_text(raw);
        /* NULL is an empty blob, or else a zeroblob or UTF-16 text that could not be converted. */
        if (!data && (type == SQLITE_TEXT || sqlite3_value_type(raw) != SQLITE_BLOB))
            return RT_NOMEM;
        value->kind = type == SQLITE_BLOB ? RT_BYTES : RT_STRING;
        value->string = (rt_string){data ? data : "", sqlite3_value_bytes(raw)};
        return data || !value->string.size ? RT_OK : RT_NOMEM;
    }
    if (type == SQLITE_INTEGER) {
        value->kind = RT_INTEGER;
        value->integer = sqlite3_value_int64(raw);
    } else if (type == SQLITE_FLOAT) {
        value->kind = RT_REAL;
        value->real = sqlite3_value_double(raw);
    } else {
        value->kind = RT_NULL;
    }
    return RT_OK;
}

/* Fills in frame->call. Where it sets `null` or `skip`, it has read only the options. */
rt_status sql_read_arguments(sql_frame *frame, sql_holders holders, int count, sqlite3_value **raw);

/* Gives SQLite a copy of a value. */
void sql_return_value(sqlite3_context *to, const rt_value *value);

/* Gives SQLite a body's result, in the way that the function declares. */
rt_status sql_return(sql_frame *frame, sqlite3_context *to, rt_builder *result,
                     sql_returns returns);

int sql_error_code(rt_status status);

/* The message for RT_ERROR and RT_TOOBIG, from sqlite3_mprintf. */
char *sql_error_message(const sql_frame *frame);

void sql_return_error(const sql_frame *frame, sqlite3_context *to, rt_status status);

#ifndef SQLITE_RESULT_SUBTYPE
#define SQLITE_RESULT_SUBTYPE 0x01000000 /* newer hosts demand it, and older ones ignore it */
#endif

#endif
