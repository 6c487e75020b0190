/* RaggedFillEmptyRows, with each of its outputs. */
#ifndef RT_FILL_EMPTY_H
#define RT_FILL_EMPTY_H

#include "core/tensor/builder.h"

/* Puts `fill` in each empty list of x whose items have its rank. */
rt_status rt_fill_empty_rows(rt_context *context, const rt_tensor *x, const rt_tensor *fill,
                             rt_builder *out);

rt_status rt_empty_row_indicator(rt_context *context, const rt_tensor *x, rt_builder *out);

/* Where each scalar of x lands among those of the filled tensor. */
rt_status rt_reverse_index_map(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
