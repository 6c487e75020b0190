/* Counts of ints, as a sparse tensor: TensorFlow's three CountSparseOutput ops. */
#ifndef RT_BINCOUNT_H
#define RT_BINCOUNT_H

#include "core/ops/tally.h"
#include "core/tensor/builder.h"

typedef struct rt_bin_options {
    rt_int minlength, maxlength; /* -1: unset */
    bool binary;
} rt_bin_options;

/* A count for each innermost list, or if `pooled`, one for all. `weights` may be NULL. */
rt_status rt_bincount(rt_context *context, const rt_tensor *x, const rt_tensor *weights,
                      const rt_bin_options *options, bool pooled, rt_builder *out);

/* The pooled count in steps. A `sign` of -1 takes an earlier step back. */
rt_status rt_bincount_step(rt_context *context, rt_tally *tally, const rt_tensor *x,
                           const rt_tensor *weights, const rt_bin_options *options, int sign);
rt_status rt_bincount_total(rt_context *context, const rt_tally *tally,
                            const rt_bin_options *options, rt_builder *out);

#endif
