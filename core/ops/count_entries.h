/* What the ways of counting share. Each finds a list's entries in blocks, and a writer narrows
 * those into the sparse result. */
#ifndef RT_COUNT_ENTRIES_H
#define RT_COUNT_ENTRIES_H

#include "core/ops/batch.h"
#include "core/ops/count_lists.h"

#define RT_ENTRY_BLOCK RT_BATCH_VALUES
#define RT_MAX_COUNT_PIECES 16 /* that threads share a count in */

typedef struct rt_count_job {
    const rt_count_plan *plan;
    rt_type sum_type; /* RT_EMPTY without weights */
    rt_int longest;
    struct rt_count_piece *pieces; /* and one more, where the last ends */
    rt_builder *out;               /* NULL while the entries are only being counted */
} rt_count_job;

typedef struct rt_entry_writer {
    rt_context *context;
    const rt_count_job *job;
    rt_int written; /* where in the result the next entry goes */
    rt_type type;   /* that holds the sums; found only while the entries are being counted */
} rt_entry_writer;

typedef struct rt_entry_block {
    int count;
    int32_t *lists; /* are used up when the block is put */
    rt_type bin_type, sum_type;
    const void *bins, *sums;
} rt_entry_block;

rt_status rt_put_entries(rt_entry_writer *writer, const rt_entry_block *block);

/* How sums of weights are held until they are put. */
static inline rt_type rt_held_sum_type(const rt_count_job *job)
{
    return rt_is_float(job->sum_type) ? RT_FLOAT64 : RT_INT64;
}

/* These put the entries of lists [first, last). */
rt_status rt_count_by_sorting(rt_entry_writer *writer, rt_int first, rt_int last);
rt_status rt_count_in_table(rt_entry_writer *writer, rt_int first, rt_int last);

/* The whole job, if it is one list that counts in a table. `type` holds any sum. */
rt_status rt_count_one_list(rt_context *context, rt_count_job *job, rt_type type, rt_builder *out);

#endif
