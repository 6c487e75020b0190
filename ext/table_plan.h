/* How a call in FROM is planned: what xBestIndex chooses and xFilter carries out. */
#ifndef SQL_TABLE_PLAN_H
#define SQL_TABLE_PLAN_H

#include "ext/connection.h"

#define SQL_TABLE_ARGUMENTS 16 /* the most that SQLite lets a table leave unchecked */

/* The bits of idxNum. The bounds on `row` follow the arguments, in this order. */
enum {
    SQL_PLAN_ARGUMENTS = 31,
    SQL_PLAN_ROW_IS = 1 << 5,
    SQL_PLAN_ROW_FROM = 1 << 6,
    SQL_PLAN_ROW_TO = 1 << 7,
    SQL_PLAN_READS_ARGUMENTS = 1 << 8 /* SQLite will compare a hidden column itself */
};

/* Column 0 is `row`, and the arguments' hidden columns start at `first_argument`. */
int sql_plan_table(sqlite3_index_info *info, int first_argument);

/* Narrows [*first, *last) by the plan's bounds. SQLite still tests each row. */
void sql_narrow_rows(int plan, sqlite3_value **bounds, rt_int *first, rt_int *last);

#endif
