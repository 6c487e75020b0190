/* The adapter for scalar calls. */
#include "ext/frame.h"

static void call_scalar(sqlite3_context *sql, int count, sqlite3_value **raw)
{
    sql_frame frame;
    sql_open_frame(&frame, sqlite3_user_data(sql));
    const sql_function *function = frame.call.function;
    rt_status status = sql_read_arguments(&frame, (sql_holders){sql, NULL}, count, raw);
    if (status == RT_OK && !frame.null) {
        rt_builder result;
        status = function->body(&frame.call, &result);
        if (status == RT_OK)
            status = sql_return(&frame, sql, &result, function->returns);
    }
    if (status != RT_OK)
        sql_return_error(&frame, sql, status);
    sql_close_frame(&frame);
}

int sql_register_scalar(sql_entry *entry)
{
    int subtype = entry->function->returns == SQL_RETURNS_JSON ? SQLITE_RESULT_SUBTYPE : 0;
    return sqlite3_create_function_v2(entry->connection->db, entry->function->name, -1,
                                      SQL_FUNCTION_FLAGS | subtype, entry, call_scalar, NULL, NULL,
                                      sql_release_entry);
}
