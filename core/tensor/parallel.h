/* Splits a kernel's rows over the helper threads that the host allows. */
#ifndef RT_PARALLEL_H
#define RT_PARALLEL_H

#include "core/tensor/context.h"

/* Does rows [first, last), and writes nothing outside their part of the result: no overrun either.
 * It may poll and fail through `context`, and allocate there as much as rt_parallel was told. */
typedef rt_status rt_task(rt_context *context, const void *job, rt_int first, rt_int last);

/* Runs `task` over [0, rows). `work` is the whole job's, in rt_poll's units; a small job is one
 * direct call. `scratch_bytes` covers what one call of `task` allocates, in up to 8 pieces. The
 * error is that of the first failing row, however many threads there are. */
rt_status rt_parallel(rt_context *context, rt_task *task, const void *job, rt_int rows, rt_int work,
                      rt_int scratch_bytes);

/* How many threads rt_parallel would use, the caller's included. */
int rt_thread_count(rt_context *context, rt_int work);

#endif
