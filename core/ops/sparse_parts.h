/* A sparse tensor from TensorFlow's three parts, and its coordinates back in that form. */
#ifndef RT_SPARSE_PARTS_H
#define RT_SPARSE_PARTS_H

#include "core/tensor/builder.h"

/* Sorts the entries. A repeat, or a coordinate outside the shape, is an error. */
rt_status rt_sparse_from_parts(rt_context *context, const rt_tensor *indices,
                               const rt_tensor *values, const rt_tensor *shape, rt_builder *out);

/* The result has shape [entries, rank]. */
rt_status rt_sparse_indices(rt_context *context, const rt_tensor *x, rt_builder *out);

#endif
