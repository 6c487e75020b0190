/* Cuts each string into a list of fields. */
#ifndef RT_SPLIT_H
#define RT_SPLIT_H

#include "core/tensor/builder.h"

/* An empty separator stands for runs of white space. Fields become numbers of any other `type`. */
rt_status rt_split_text(rt_context *context, const rt_tensor *x, rt_string separator, rt_type type,
                        rt_builder *out);

#endif
