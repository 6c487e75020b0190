/* tf.train.Example: a map from names to flat lists. A tensor of higher rank adds the features
 * `name$row_lengths_1`, `name$row_lengths_2` and so on, as TensorFlow Transform names them. */
#ifndef RT_EXAMPLE_H
#define RT_EXAMPLE_H

#include "core/tensor/builder.h"

typedef struct rt_feature {
    rt_string name;
    const rt_tensor *x;
} rt_feature;

rt_status rt_to_example(rt_context *context, const rt_feature *features, int count,
                        rt_builder *out);

/* A missing feature gives NULL. */
rt_status rt_from_example(rt_context *context, rt_string example, rt_string name, rt_builder *out);

#endif
