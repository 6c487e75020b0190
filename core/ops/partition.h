/* TensorFlow's three ways to say where rows are cut, in both directions. */
#ifndef RT_PARTITION_H
#define RT_PARTITION_H

#include "core/tensor/builder.h"

/* These cut the first dimension of `values` into rows. */
rt_status rt_from_row_splits(rt_context *context, const rt_tensor *values, const rt_tensor *splits,
                             rt_builder *out);
rt_status rt_from_row_lengths(rt_context *context, const rt_tensor *values,
                              const rt_tensor *lengths, rt_builder *out);

/* `nrows` may be NULL, for as many rows as the ids need. */
rt_status rt_from_value_rowids(rt_context *context, const rt_tensor *values,
                               const rt_tensor *rowids, const rt_tensor *nrows, rt_builder *out);

typedef enum { RT_ROW_SPLITS, RT_ROW_LENGTHS, RT_VALUE_ROWIDS } rt_partition_kind;

rt_status rt_partition_of(rt_context *context, const rt_tensor *x, rt_int axis,
                          rt_partition_kind kind, rt_builder *out);

#endif
