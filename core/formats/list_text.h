/* Reads lists as JSON, Python, NumPy and PostgreSQL write them, and SQLite's JSONB arrays. */
#ifndef RT_LIST_TEXT_H
#define RT_LIST_TEXT_H

#include "core/tensor/builder.h"

typedef struct rt_read_options {
    rt_type type; /* RT_EMPTY: as the text implies. Any int type stands for `int` */
    bool skip_nulls;
    rt_value null_fill; /* a number, or RT_NULL */
    rt_int ndim;        /* text with no values is deepened to this rank */
} rt_read_options;

/* `name` is the argument's, for messages. The result borrows nothing from `text`. */
rt_status rt_read_list_text(rt_context *context, rt_string text, const char *name,
                            const rt_read_options *options, rt_builder *out);

/* Whether `bytes` is one JSONB array, going by its header. */
bool rt_is_jsonb_array(rt_string bytes);

rt_status rt_read_jsonb(rt_context *context, rt_string bytes, const char *name,
                        const rt_read_options *options, rt_builder *out);

/* Whether `text` reads as a list in square brackets. Quick when it does not start like one. */
rt_status rt_reads_as_list(rt_context *context, rt_string text, bool *is_list);

#endif
