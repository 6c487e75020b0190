/* Turns what a reader meets, lists and values and nulls, into a tensor. The rank and the type are
 * known only as they show. */
#ifndef RT_LIST_SINK_H
#define RT_LIST_SINK_H

#include "core/formats/list_text.h"

typedef struct rt_sink {
    rt_context *context;
    const char *name;
    const rt_read_options *options;
    const char *start, *at, *end; /* the input, and the place that an error names */

    int depth;      /* open lists */
    int rank;       /* dimensions so far */
    bool settled;   /* a value has fixed the rank */
    rt_int waiting; /* nulls at depth `rank`, which may yet be lists or values */
    const char *first_null;
    rt_int items[RT_MAX_RANK + 1]; /* at each depth */
    rt_buffer splits[RT_MAX_RANK];

    /* Numbers are staged wide, and stored in the narrowest type that has sufficed. */
    rt_type type;
    bool has_float;
    int staged, stage_size;
    union {
        rt_int *ints;
        double *reals;
    };
    rt_buffer values, offsets, unescaped;
} rt_sink;

rt_status rt_sink_start(rt_sink *sink, rt_context *context, rt_string input, const char *name,
                        const rt_read_options *options);
rt_status rt_sink_finish(rt_sink *sink, rt_builder *out);

/* Fails with the argument's name and the byte offset of `at`. */
void rt_sink_explain(rt_sink *sink, const char *format, ...) RT_PRINTF(2, 3);
#define rt_sink_fail(sink, ...) (rt_sink_explain(sink, __VA_ARGS__), RT_ERROR)

rt_status rt_sink_open(rt_sink *sink);
rt_status rt_sink_close(rt_sink *sink);
rt_status rt_sink_null(rt_sink *sink);

/* A number from rt_scan_number for the options' type, and how it was written. */
rt_status rt_sink_number(rt_sink *sink, const rt_value *number, rt_string spelling);

/* Bytes from the start of `text` up to `limit` may be read. */
rt_status rt_sink_string(rt_sink *sink, rt_string text, const char *limit);

/* A string of the input that has escapes. With `raw_bytes`, \xNN is not a code point. */
rt_status rt_sink_escaped(rt_sink *sink, rt_string text, bool raw_bytes);

/* Whether a reader may stage more numbers of the type so far itself, and count them in `items`. */
static inline bool rt_sink_takes_numbers(const rt_sink *sink)
{
    return sink->depth == sink->rank && sink->type != RT_EMPTY && sink->settled &&
           (rt_is_int(sink->type) || sink->has_float);
}

#endif
