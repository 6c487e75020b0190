#include "ext/table_plan.h"

#include <math.h>

static int row_bound_of(int op)
{
    if (op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE)
        return SQL_PLAN_ROW_FROM;
    if (op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE)
        return SQL_PLAN_ROW_TO;
    return op == SQLITE_INDEX_CONSTRAINT_EQ ? SQL_PLAN_ROW_IS : 0;
}

/* Gives how many arguments there are, or -1 if one is not known yet in this join order. */
static int use_arguments(sqlite3_index_info *info, int first_argument)
{
    int count = 0;
    for (; count < SQL_TABLE_ARGUMENTS; count++) {
        /* The arguments come after the terms of WHERE, so the last match is the real one. */
        int chosen = -1;
        for (int i = 0; i < info->nConstraint; i++)
            if (info->aConstraint[i].op == SQLITE_INDEX_CONSTRAINT_EQ &&
                info->aConstraint[i].iColumn == first_argument + count)
                chosen = i;
        if (chosen < 0)
            break;
        if (!info->aConstraint[chosen].usable)
            return -1;
        info->aConstraintUsage[chosen].argvIndex = count + 1;
        info->aConstraintUsage[chosen].omit = 1;
    }
    return count;
}

static bool use_row_bound(sqlite3_index_info *info, int bound, int position)
{
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *term = &info->aConstraint[i];
        if (term->usable && row_bound_of(term->op) == bound && term->iColumn == 0) {
            info->aConstraintUsage[i].argvIndex = position;
            return true;
        }
    }
    return false;
}

int sql_plan_table(sqlite3_index_info *info, int first_argument)
{
    int count = use_arguments(info, first_argument);
    if (count < 0)
        return SQLITE_CONSTRAINT;
    int plan = count, used = count;
    for (int i = 0; i < info->nConstraint; i++)
        if (info->aConstraint[i].iColumn >= first_argument && !info->aConstraintUsage[i].omit)
            plan |= SQL_PLAN_READS_ARGUMENTS;
    for (int bound = SQL_PLAN_ROW_IS; bound <= SQL_PLAN_ROW_TO; bound *= 2) {
        if (use_row_bound(info, bound, used + 1)) {
            plan |= bound;
            used++;
        }
    }
    info->idxNum = plan;

    /* Every scan runs the function again, so a bound saves little. Older hosts try each branch of
     * an OR without the arguments, which must lose rather than fail. */
    info->estimatedRows = used > count ? 10 : 20;
    info->estimatedCost = count == 0 ? 1e99 : used > count ? 90 : 100;
    info->orderByConsumed =
        info->nOrderBy == 1 && info->aOrderBy[0].iColumn <= 0 && !info->aOrderBy[0].desc;
    return SQLITE_OK;
}

void sql_narrow_rows(int plan, sqlite3_value **bounds, rt_int *first, rt_int *last)
{
    for (int bound = SQL_PLAN_ROW_IS; bound <= SQL_PLAN_ROW_TO; bound *= 2) {
        if (!(plan & bound))
            continue;
        sqlite3_value *raw = *bounds++;
        int type = sqlite3_value_type(raw);
        if (type != SQLITE_INTEGER &&
            !(type == SQLITE_FLOAT && fabs(sqlite3_value_double(raw)) < 1e15))
            continue;
        /* A fraction is cut towards zero, which loses no row that can match. */
        rt_int row = sqlite3_value_int64(raw);
        if (bound != SQL_PLAN_ROW_TO)
            *first = rt_max(*first, row);
        if (bound != SQL_PLAN_ROW_FROM && row < *last)
            *last = row + 1;
    }
    *last = rt_max(*last, 0);
    *first = rt_min(*first, *last);
}
