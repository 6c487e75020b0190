#include "core/ops/combinations.h"

#include "core/tensor/checks.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"

#define COMBINATIONS_BATCH 1024 /* positions handed to the copier at once */

typedef struct combinations_job {
    const rt_tensor *x;
    rt_int n;
    int32_t *chosen;    /* n positions; NULL if the result has no values */
    int32_t *positions; /* a batch and one tuple more */
} combinations_job;

/* The binomial coefficient. It sticks at LLONG_MAX, perhaps early, but only past every limit. */
static inline rt_int combinations_count(rt_int length, rt_int n)
{
    if (n == 2)
        return length * (length - 1) / 2;
    rt_int count = n <= length;
    for (rt_int i = 0; i < rt_min(n, length - n); i++) {
        if (__builtin_mul_overflow(count, length - i, &count))
            return LLONG_MAX;
        count /= i + 1;
    }
    return count;
}

RT_INLINE rt_status combinations_pick_tuples(rt_copier *copier, const combinations_job *job,
                                             rt_int n)
{
    const rt_dim *dim = &job->x->dims[job->x->rank - 1];
    int32_t *restrict chosen = job->chosen, *restrict positions = job->positions;
    rt_int held = 0, lists = rt_items(job->x, job->x->rank - 1);
    for (rt_int list = 0; list < lists; list++) {
        rt_int end = rt_split(dim, list + 1), moved = 0;
        RT_TRY(rt_poll(copier->context, 1));
        if (rt_length(dim, list) < n)
            continue;
        chosen[0] = (int32_t)rt_split(dim, list);
        do {
            for (rt_int k = moved + 1; k < n; k++)
                chosen[k] = chosen[k - 1] + 1;
            for (int32_t last = chosen[n - 1]; last < end; last++) {
                for (rt_int k = 0; k < n - 1; k++)
                    positions[held++] = chosen[k];
                positions[held++] = last;
                if (held >= COMBINATIONS_BATCH) {
                    RT_TRY(rt_pick_each(copier, job->x, positions, held));
                    held = 0;
                }
            }
            /* The last of the other positions that still has room moves on. */
            for (moved = n - 2; moved >= 0 && chosen[moved] == end - n + moved; moved--) {
            }
            if (moved >= 0)
                chosen[moved]++;
        } while (moved >= 0);
    }
    return rt_pick_each(copier, job->x, positions, held);
}

static rt_status combinations_select(rt_copier *copier, const void *erased)
{
    const combinations_job *job = erased;
    if (!job->chosen)
        return RT_OK;
    return job->n == 2   ? combinations_pick_tuples(copier, job, 2)
           : job->n == 3 ? combinations_pick_tuples(copier, job, 3)
                         : combinations_pick_tuples(copier, job, job->n);
}

/* Counts the tuples of a ragged dimension, and writes their splits unless NULL. */
static rt_status combinations_measure(rt_context *context, const rt_tensor *x, rt_int n,
                                      int32_t *splits, rt_int *tuples)
{
    const rt_dim *dim = &x->dims[x->rank - 1];
    rt_int total = 0, lists = rt_items(x, x->rank - 1);
    for (rt_int list = 0; list < lists; list++) {
        total = rt_size_sum(total, combinations_count(rt_length(dim, list), n));
        if (splits)
            splits[list + 1] = (int32_t)total;
        RT_TRY(rt_poll(context, 8));
    }
    *tuples = total;
    return RT_OK;
}

rt_status rt_combinations(rt_context *context, const rt_tensor *x, rt_int n, rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    RT_TRY(rt_need_at_least(context, n, "n", 0));
    int last = x->rank - 1;
    bool ragged = x->dims[last].splits;
    rt_int tuples;
    rt_start(out, x->type);
    rt_add_dims(out, x, 0, last);
    if (ragged) {
        RT_TRY(combinations_measure(context, x, n, NULL, &tuples));
        rt_add_ragged(out, tuples);
    } else {
        rt_add_uniform(out, combinations_count(x->dims[last].size, n));
    }
    rt_add_uniform(out, n);
    RT_TRY(rt_check_result(context, out, 0));

    combinations_job job = {x, n};
    if (out->tensor.count) {
        RT_ALLOC(context, job.chosen, n);
        RT_ALLOC(context, job.positions, rt_min(COMBINATIONS_BATCH + n, out->tensor.count));
    }
    rt_copy_plan plan = {&x, 1, 0, combinations_select, &job};
    RT_TRY(rt_copy_items(context, &plan, out));
    return ragged ? combinations_measure(context, x, n, out->splits[last], &tuples) : RT_OK;
}
