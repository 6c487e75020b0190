/* Ragged tensors as tf.io.serialize_tensor writes the output of RaggedTensorToVariant: a
 * TensorProto of dtype variant. Its content is the length of each element, and then the elements.
 * Each is a VariantTensorDataProto whose tensors are the splits, from the outside in, and the
 * values. */
#ifndef RT_VARIANT_H
#define RT_VARIANT_H

#include "core/formats/dtype.h"

typedef struct rt_variant_options {
    bool batched; /* an element for each row */
    bool int32_splits;
    rt_int ragged_rank; /* or RT_UNSET */
    const char *dtype;  /* or "" */
} rt_variant_options;

/* The result is one string. */
rt_status rt_to_variant(rt_context *context, const rt_tensor *x, const rt_variant_options *options,
                        rt_builder *out);

rt_status rt_from_variant(rt_context *context, rt_string blob, rt_builder *out);

/* The rest is what the writer and the reader share: TensorFlow's numbers and names. */
#define RT_VARIANT_NAME "RaggedTensorVariant"

enum {
    RT_TF_VARIANT = 21, /* a DataType */

    RT_TF_TENSOR_DTYPE = 1, /* fields of TensorProto */
    RT_TF_TENSOR_SHAPE = 2,
    RT_TF_TENSOR_CONTENT = 4,
    RT_TF_SHAPE_DIM = 2, /* of TensorShapeProto */
    RT_TF_DIM_SIZE = 1,
    RT_TF_ELEMENT_NAME = 1, /* of VariantTensorDataProto */
    RT_TF_ELEMENT_TENSOR = 3
};

typedef struct rt_tf_dtype {
    int code;  /* its DataType */
    int field; /* of TensorProto, that holds its values */
    rt_dtype dtype;
    rt_type type; /* RT_INT8 for every kind of int */
} rt_tf_dtype;

/* The first is string, which has no rt_dtype. */
extern const rt_tf_dtype rt_tf_dtypes[12];

#endif
