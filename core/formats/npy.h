/* NumPy's .npy files, of numbers or of fixed-width strings. */
#ifndef RT_NPY_H
#define RT_NPY_H

#include "core/tensor/builder.h"

#define RT_NPY_MAGIC "\x93NUMPY"

/* `dtype` is a name from dtype.h, `str` or `bytes`; or NULL, for the tensor's own. */
rt_status rt_to_npy(rt_context *context, const rt_tensor *x, const rt_string *dtype,
                    rt_builder *out);

rt_status rt_from_npy(rt_context *context, rt_string file, rt_builder *out);

#endif
