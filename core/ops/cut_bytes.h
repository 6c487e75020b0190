/* Cuts strings into fields at single bytes: the kernel of split and tokenize. */
#ifndef RT_CUT_BYTES_H
#define RT_CUT_BYTES_H

#include "core/tensor/builder.h"

/* Besides a separating byte, from 0 to 255, there are two rules that make no empty fields. */
enum {
    RT_CUT_AT_SPACES = -1,
    RT_CUT_INTO_WORDS = -2 /* ASCII punctuation is neither kept nor ends a word: "it's" is one */
};

/* How many fields the strings of x have in all. */
rt_status rt_count_cut_fields(rt_context *context, const rt_tensor *x, int rule, rt_int *fields);

/* x is text, and the result has a list of fields for each of its strings. */
rt_status rt_cut_bytes(rt_context *context, const rt_tensor *x, int rule, rt_builder *out);

#endif
