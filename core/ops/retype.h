/* Conversion between element types, as a user asks for it. */
#ifndef RT_RETYPE_H
#define RT_RETYPE_H

#include "core/tensor/builder.h"

/* "int", "float32", "float64" or "text", in any case. */
rt_status rt_find_type(rt_context *context, rt_string name, rt_type *type);

/* Converts a result, which may be sparse. Floats round; ints come only from whole floats; text is
 * read strictly. */
rt_status rt_retype(rt_context *context, rt_type type, rt_builder *out);

/* Reads strings, in order, as the numbers of a reserved result. */
typedef struct rt_numeral_writer {
    rt_context *context;
    rt_builder *out;
    rt_int count;
    rt_int ints[RT_BLOCK];
} rt_numeral_writer;

static inline void rt_start_numerals(rt_numeral_writer *writer, rt_context *context,
                                     rt_builder *out)
{
    writer->context = context;
    writer->out = out;
    writer->count = 0;
}

/* RT_ERROR, with no message yet, if `text` is not a number of the result's type. */
rt_status rt_write_numeral(rt_numeral_writer *writer, rt_string text);
rt_status rt_finish_numerals(rt_numeral_writer *writer);

#endif
