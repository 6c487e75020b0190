/* A SQL function is declared once. Its descriptor gives the scalar, aggregate or table-valued
 * function, the argument errors, its row in ragged_functions and its entry in the reference. */
#ifndef SQL_FUNCTION_H
#define SQL_FUNCTION_H

#include "core/tensor/builder.h"
#include "ext/options.h"

#define SQL_MAX_PARAMETERS 5

enum {
    /* Kinds that give a tensor. They differ in what TEXT means. */
    SQL_TENSOR,  /* a list or a number in text form */
    SQL_VALUE,   /* one string */
    SQL_FEATURE, /* one string, unless it could be meant as a list, which is refused */

    /* Kinds that give only the SQL value. */
    SQL_WORD,    /* TEXT, taken literally */
    SQL_BYTES,   /* a BLOB, taken literally */
    SQL_ANY,     /* anything */
    SQL_OPTIONS, /* the options come here, not last; a number stands for num_buckets */
    SQL_KIND = 7,

    SQL_SPARSE = 1 << 3,    /* may be a sparse tensor */
    SQL_OPTIONAL = 1 << 4,  /* may be left out, with all that follow */
    SQL_REPEATED = 1 << 5,  /* this and the parameters after it may be given again and again */
    SQL_NULLABLE = 1 << 6,  /* NULL reaches the body, where otherwise the result is NULL */
    SQL_SKIP_NULL = 1 << 7, /* an aggregate passes over a row where this is NULL */
    SQL_INDEXED = 1 << 8    /* the body keeps an index of it in the argument's memo */
};

typedef struct sql_parameter {
    const char *name;
    unsigned flags; /* a kind, and any flags */
} sql_parameter;

/* The last parameter of an aggregate that sorts its rows. */
#define SQL_SORT_KEYS                                                                              \
    {                                                                                              \
        "key", SQL_ANY | SQL_OPTIONAL | SQL_REPEATED | SQL_NULLABLE                                \
    }

typedef enum {
    SQL_RETURNS_TENSOR,      /* rank 0 becomes a plain SQL value. The function also works in FROM */
    SQL_RETURNS_TENSOR_BLOB, /* the same, but a blob at rank 0 too */
    SQL_RETURNS_PINNED,      /* the same as a tensor, in memory that the statement holds */
    SQL_RETURNS_SCALAR,      /* always a plain SQL value */
    SQL_RETURNS_JSON,        /* one string, marked as JSON */
    SQL_RETURNS_BYTES,       /* one string, as a BLOB */

    /* Tables. One without a body lists its first argument. */
    SQL_LISTS_SCALARS, /* row, col, path, value */
    SQL_LISTS_ROWS,    /* row, value */
    SQL_LISTS_BYTES    /* row, value: the strings of a flat list, as BLOBs */
} sql_returns;

/* The adapter has dealt with NULL, decoded the arguments and parsed the options. Afterwards it
 * frees the call's memory, and puts the function's name on any error. */
typedef struct sql_call {
    rt_context *context;
    const struct sql_function *function;
    int count;              /* arguments given, less a last one that holds the options */
    const rt_tensor **args; /* NULL where left out, NULL in SQL, or of a kind that gives none */
    rt_value *values;       /* as SQL gave them; RT_NULL where left out */
    rt_memo **memos;        /* of SQL_INDEXED arguments that may come again; else NULL */
    const sql_options *options;

    void *state;      /* an aggregate's, zeroed at first */
    rt_arena *memory; /* lasts as long as the state */
    bool last;        /* the aggregate's body will not run again */
} sql_call;

typedef rt_status sql_body(const sql_call *call, rt_builder *result);
typedef rt_status sql_step(const sql_call *call);

/* The body of a function that differs from its argument only in how it is returned. */
static inline rt_status sql_first_argument(const sql_call *call, rt_builder *result)
{
    rt_borrow(result, call->args[0]);
    return RT_OK;
}

/* Every aggregate is a window function too, so its body leaves the state usable. The body gets no
 * arguments, and may run before any step. */
typedef struct sql_aggregate {
    size_t state_size;
    sql_step *step;
    sql_step *inverse; /* undoes the oldest step, given its arguments again */
} sql_aggregate;

typedef struct sql_function {
    const char *name;
    sql_parameter parameters[SQL_MAX_PARAMETERS];
    const char *options; /* with defaults: "batch_dims=0, axis=" */
    const char *summary;
    const char *example; /* one SELECT; the reference shows it with its output */
    sql_body *body;
    sql_returns returns;
    int variant; /* tells apart the functions that share a body */
    const sql_aggregate *aggregate;
} sql_function;

static inline bool sql_is_table(const sql_function *function)
{
    return function->returns >= SQL_LISTS_SCALARS;
}

static inline bool sql_works_in_from(const sql_function *function)
{
    return sql_is_table(function) || function->returns <= SQL_RETURNS_PINNED;
}

/* A section of the reference. ext/families.h lists them all. */
typedef struct sql_family {
    const char *title;
    const sql_function *functions;
    int count;
} sql_family;

#endif
