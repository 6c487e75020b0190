/* Equality of nesting and values, however they are stored. */
#ifndef RT_EQUAL_H
#define RT_EQUAL_H

#include "core/tensor/tensor.h"

/* NaN equals NaN here, so that every tensor equals itself. Sparse never equals nested. */
rt_status rt_equal(rt_context *context, const rt_tensor *a, const rt_tensor *b, bool *equal);

#endif
