/* Arguments that outlive a call, so that one which comes again is read, checked and indexed once.
 * There are three ways to know that it is the same: SQLite says that it is constant, it lies in a
 * pin, or it equals a recent one. */
#ifndef SQL_HELD_H
#define SQL_HELD_H

#include "ext/connection.h"

typedef struct sql_held {
    rt_arena arena;
    rt_memo memo;
    rt_string source; /* the bytes it was read from; NULL data until that has succeeded */
    rt_tensor tensor;
    struct sql_held *next_pin;
} sql_held;

/* No fewer than the arguments in FROM, so that a call never evicts one of its own. */
#define SQL_RECENT_ARGUMENTS 16

/* Most recent first. A copy is held only once an argument seems to come again. */
typedef struct sql_recents {
    struct sql_recent {
        rt_value_kind kind;
        rt_int size;
        uint64_t sample;
        const char *bound; /* the address of a bound blob, which is only compared */
        sql_held *held;
    } slots[SQL_RECENT_ARGUMENTS];
} sql_recents;

void sql_forget_recents(sql_recents *recents);

/* Where a call's arguments may be held. An aggregate has only the pins. */
typedef struct sql_holders {
    sqlite3_context *scalar;
    sql_recents *recents; /* a table's */
} sql_holders;

/* Finds, or reads and holds, a TEXT or BLOB argument. Gives NULL where holding would not pay. */
rt_status sql_hold_argument(rt_context *context, sql_entry *entry, sql_holders holders,
                            int position, sqlite3_value *raw, const rt_value *value,
                            const sql_parameter *parameter, sql_held **held);

/* Gives a copy of a canonical blob that lasts as long as the statement runs, or NULL data if the
 * statement can hold no more. */
rt_status sql_pin(rt_context *context, sql_connection *connection, sqlite3_context *scalar,
                  rt_string blob, rt_string *pinned);

#endif
