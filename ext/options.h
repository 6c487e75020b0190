/* Options: one TEXT argument such as 'axis=1, batch_dims=1'. A name means the same everywhere. */
#ifndef SQL_OPTIONS_H
#define SQL_OPTIONS_H

#include "core/tensor/context.h"

/* An integer is RT_UNSET, and a value RT_NULL, if it has no default and was not given. */
typedef struct sql_options {
    rt_int axis; /* or RT_AXIS_ALL */
    rt_int batch_dims, ndim, ragged_rank, step, limit, offset, unknown;
    rt_int minlength, maxlength, num_buckets, max_tokens, min_count;
    rt_int hash_key; /* any 64 bits */

    /* Keywords, as their position in the comment. */
    rt_int binary_output, batched; /* false, true */
    rt_int stacked;                /* none, params, indices, both */
    rt_int pad;                    /* right, left */
    rt_int keep;                   /* first, last */
    rt_int order;                  /* asc, desc */
    rt_int combiner;               /* mean, sum, sqrtn */
    rt_int splits;                 /* int64, int32 */

    rt_value fallback; /* `default=`: a number */
    rt_value nulls;    /* a number, or the string "skip" */
    char dtype[12];    /* a word in lower case, or "" */
} sql_options;

/* `declared` lists a function's options with their defaults, as "batch_dims=0, axis=". */
rt_status sql_parse_options(rt_context *context, const char *declared, rt_string text,
                            sql_options *options);

/* Whether `text` starts with `word=`, for one of the declared words, or for any if that is NULL. */
bool sql_starts_with_option(rt_string text, const char *declared);

#endif
