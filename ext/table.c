/* The adapter for calls in FROM. It runs the function once a scan, and lists the result. */
#include "core/formats/number.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "ext/frame.h"
#include "ext/table_plan.h"

#define KEPT_ARGUMENT_BYTES 256 /* longer ones are kept only if the plan needs them */

enum { COLUMN_ROW, COLUMN_COL, COLUMN_PATH, COLUMN_VALUE };

typedef struct function_table {
    sqlite3_vtab base;
    sql_entry *entry;
    bool by_rows;       /* row and value, where the others have all four columns */
    int first_argument; /* the first hidden column */
} function_table;

typedef struct function_cursor {
    sqlite3_vtab_cursor base;
    rt_int position, end;      /* among the rows, or the scalars */
    rt_int lists[RT_MAX_RANK]; /* of each ragged dimension: not past the one at `position` */
    const rt_tensor *tensor;
    int argument_count;
    rt_value arguments[SQL_TABLE_ARGUMENTS]; /* NULL data where one was not kept */
    sql_recents recents;
    rt_builder result;
    sql_frame frame;
} function_cursor;

static int connect_table(sqlite3 *db, void *entry, int count, const char *const *words,
                         sqlite3_vtab **connected, char **error)
{
    (void)count, (void)words, (void)error;
    sql_returns returns = ((sql_entry *)entry)->function->returns;
    bool by_rows = returns == SQL_LISTS_ROWS || returns == SQL_LISTS_BYTES;
    char schema[640];
    sqlite3_snprintf(sizeof schema, schema, "CREATE TABLE x(row INTEGER, %svalue",
                     by_rows ? "" : "col INTEGER, path TEXT, ");
    for (int i = 1; i <= SQL_TABLE_ARGUMENTS; i++) {
        size_t size = strlen(schema);
        sqlite3_snprintf((int)(sizeof schema - size), schema + size,
                         ", ragged_argument_%d HIDDEN%s", i, i == SQL_TABLE_ARGUMENTS ? ")" : "");
    }
    int code = sqlite3_declare_vtab(db, schema);
    if (code != SQLITE_OK)
        return code;
    sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
    function_table *table = sqlite3_malloc(sizeof *table);
    if (!table)
        return SQLITE_NOMEM;
    *table = (function_table){.entry = entry, by_rows, by_rows ? 2 : COLUMN_VALUE + 1};
    *connected = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    sqlite3_free(table);
    return SQLITE_OK;
}

static int plan_table(sqlite3_vtab *table, sqlite3_index_info *info)
{
    return sql_plan_table(info, ((function_table *)table)->first_argument);
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    function_cursor *cursor = sqlite3_malloc(sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    memset(cursor, 0, offsetof(function_cursor, result));
    sql_open_frame(&cursor->frame, ((function_table *)table)->entry);
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    function_cursor *cursor = (function_cursor *)base;
    sql_close_frame(&cursor->frame);
    sql_forget_recents(&cursor->recents);
    sqlite3_free(cursor);
    return SQLITE_OK;
}

/* SQLite does not promise that the arguments outlast xFilter, but may ask for them again. */
static rt_status keep_arguments(function_cursor *cursor, int count, sqlite3_value **raw, bool all)
{
    for (int i = 0; i < count; i++) {
        rt_value *value = &cursor->arguments[i];
        RT_TRY(sql_read_value(raw[i], value));
        if (value->kind < RT_STRING)
            continue;
        char *copy = NULL;
        if (all || value->string.size <= KEPT_ARGUMENT_BYTES) {
            RT_ALLOC(&cursor->frame.context, copy, value->string.size);
            RT_TRY(rt_move(&cursor->frame.context, copy, value->string.data, value->string.size));
        }
        value->string.data = copy;
    }
    cursor->argument_count = count;
    return RT_OK;
}

/* Leaves cursor->tensor in memory that lasts for the scan, or NULL for no rows. */
static rt_status run_function(function_cursor *cursor, int count, sqlite3_value **raw)
{
    sql_frame *frame = &cursor->frame;
    sql_body *body = frame->call.function->body;
    RT_TRY(sql_read_arguments(frame, (sql_holders){NULL, &cursor->recents}, count, raw));
    /* Where an old host drops the arguments, no rows would be a wrong answer. */
    if (count == 0)
        return rt_fail(&frame->context, "a call in FROM needs an argument");
    if (frame->null)
        return RT_OK;
    if (!body && frame->first_lasts) {
        cursor->tensor = frame->call.args[0];
        return RT_OK;
    }
    RT_TRY((body ? body : sql_first_argument)(&frame->call, &cursor->result));
    if (cursor->result.null)
        return RT_OK;
    rt_string blob;
    RT_TRY(rt_finish(&frame->context, &cursor->result, &blob));
    cursor->tensor = &cursor->result.tensor;
    return RT_OK;
}

/* The first scalar in `row` or after it. */
static rt_int first_scalar_of(const rt_tensor *x, rt_int row)
{
    if (!x->sparse)
        return rt_descend(x, 1, x->rank, row);
    rt_int low = 0, high = x->count;
    while (low < high) {
        rt_int middle = (low + high) / 2;
        if (rt_coord_at(x, 0, middle) < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static rt_status start_scan(function_cursor *cursor, int plan, sqlite3_value **raw)
{
    int count = plan & SQL_PLAN_ARGUMENTS;
    RT_TRY(keep_arguments(cursor, count, raw, plan & SQL_PLAN_READS_ARGUMENTS));
    RT_TRY(run_function(cursor, count, raw));
    const rt_tensor *x = cursor->tensor;
    if (!x)
        return RT_OK;
    bool by_rows = ((function_table *)cursor->base.pVtab)->by_rows;
    if (x->rank == 0) {
        cursor->end = 1;
        return by_rows ? rt_need_list(&cursor->frame.context, x, "x") : RT_OK;
    }
    rt_int first = 0, last = x->dims[0].size;
    sql_narrow_rows(plan, raw + count, &first, &last);
    cursor->position = by_rows ? first : first_scalar_of(x, first);
    cursor->end = by_rows ? last : first_scalar_of(x, last);
    for (int d = 1; d < x->rank && !x->sparse; d++)
        cursor->lists[d] = rt_descend(x, 1, d, first);
    return RT_OK;
}

static int filter_cursor(sqlite3_vtab_cursor *base, int plan, const char *unused, int count,
                         sqlite3_value **raw)
{
    (void)unused, (void)count;
    function_cursor *cursor = (function_cursor *)base;
    sql_close_frame(&cursor->frame);
    sql_open_frame(&cursor->frame, cursor->frame.entry);
    cursor->position = cursor->end = 0;
    cursor->tensor = NULL;
    rt_status status = start_scan(cursor, plan, raw);
    if (status == RT_ERROR || status == RT_TOOBIG) {
        sqlite3_free(base->pVtab->zErrMsg);
        base->pVtab->zErrMsg = sql_error_message(&cursor->frame);
        if (!base->pVtab->zErrMsg)
            return SQLITE_NOMEM;
    }
    return sql_error_code(status);
}

static int advance_cursor(sqlite3_vtab_cursor *cursor)
{
    ((function_cursor *)cursor)->position++;
    return SQLITE_OK;
}

static int cursor_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((function_cursor *)cursor)->position >= ((function_cursor *)cursor)->end;
}

static int cursor_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *rowid)
{
    *rowid = ((function_cursor *)cursor)->position;
    return SQLITE_OK;
}

/* As rt_indices_of, but it steps on from the last answer where that would bisect. */
static void current_indices(function_cursor *cursor, rt_int *indices)
{
    const rt_tensor *x = cursor->tensor;
    if (x->sparse) {
        rt_indices_of(x, x->rank, cursor->position, indices);
        return;
    }
    rt_int item = cursor->position;
    for (int d = x->rank - 1; d > 0; d--) {
        const rt_dim *dim = &x->dims[d];
        rt_int list = dim->splits ? cursor->lists[d] : item / dim->size;
        while (dim->splits && dim->splits[list + 1] <= item)
            list++;
        indices[d] = item - rt_split(dim, list);
        item = cursor->lists[d] = list;
    }
    indices[0] = item;
}

static void return_indices(function_cursor *cursor, sqlite3_context *to, int column)
{
    int rank = cursor->tensor->rank;
    rt_int indices[RT_MAX_RANK];
    current_indices(cursor, indices);
    if (column != COLUMN_PATH) {
        if (rank)
            sqlite3_result_int64(to, indices[column == COLUMN_ROW ? 0 : rank - 1]);
        return;
    }
    char path[RT_MAX_RANK * RT_NUMBER_ROOM];
    int size = 0;
    path[size++] = '[';
    for (int d = 0; d < rank; d++) {
        if (d)
            path[size++] = ',';
        size += rt_print_int(indices[d], path + size);
    }
    path[size++] = ']';
    sqlite3_result_text(to, path, size, SQLITE_TRANSIENT);
}

static rt_status return_row(const function_cursor *cursor, sql_frame *frame, sqlite3_context *to)
{
    rt_builder row;
    if (cursor->tensor->rank == 1) {
        rt_set_value(&row, rt_value_at(cursor->tensor, cursor->position));
    } else {
        rt_start(&row, cursor->tensor->type);
        RT_TRY(rt_take_from(&frame->context, cursor->tensor, 1, cursor->position, &row));
    }
    return sql_return(frame, to, &row, frame->call.function->returns);
}

static rt_status return_argument(const function_cursor *cursor, sql_frame *frame,
                                 sqlite3_context *to, int position)
{
    if (position >= cursor->argument_count)
        return RT_OK;
    const rt_value *value = &cursor->arguments[position];
    if (value->kind >= RT_STRING && !value->string.data)
        return rt_fail(&frame->context, "argument %d is too long to be read back as a column",
                       position + 1);
    sql_return_value(to, value);
    return RT_OK;
}

/* Apart from read_column, so that reading a scalar does not pay for a frame. */
__attribute__((noinline)) static void read_in_frame(function_cursor *cursor, sqlite3_context *to,
                                                    int argument)
{
    sql_frame frame;
    sql_open_frame(&frame, cursor->frame.entry);
    rt_status status = argument < 0 ? return_row(cursor, &frame, to)
                                    : return_argument(cursor, &frame, to, argument);
    if (status != RT_OK)
        sql_return_error(&frame, to, status);
    sql_close_frame(&frame);
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *to, int column)
{
    function_cursor *cursor = (function_cursor *)base;
    const function_table *table = (function_table *)base->pVtab;
    if (table->by_rows && column == COLUMN_ROW) {
        sqlite3_result_int64(to, cursor->position);
    } else if (table->by_rows || column > COLUMN_VALUE) {
        read_in_frame(cursor, to, column - table->first_argument);
    } else if (column == COLUMN_VALUE) {
        rt_value value = rt_value_at(cursor->tensor, cursor->position);
        sql_return_value(to, &value);
    } else {
        return_indices(cursor, to, column);
    }
    return SQLITE_OK;
}

int sql_register_table(sql_entry *entry)
{
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xBestIndex = plan_table,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = filter_cursor,
                                          .xNext = advance_cursor,
                                          .xEof = cursor_at_end,
                                          .xColumn = read_column,
                                          .xRowid = cursor_rowid};
    return sqlite3_create_module_v2(entry->connection->db, entry->function->name, &module, entry,
                                    sql_release_entry);
}
