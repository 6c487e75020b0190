#include "core/ops/sets.h"

#include "core/ops/index.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"

typedef struct set_job {
    rt_context *context;
    rt_set_op op;
    const rt_tensor *x, *set;
    const rt_index *members;
    rt_index seen;   /* the distinct values of the current list of x */
    rt_buffer picks; /* the positions that intersect and except keep */
} set_job;

static bool found_any(const int32_t *found, int count)
{
    int32_t all = -1;
    for (int i = 0; i < count; i++)
        all &= found[i];
    return all >= 0;
}

/* Goes through the values of x that are new to their list: counts members, and picks. */
static rt_status sift_new_values(set_job *job, rt_int first, int count, const int32_t *found,
                                 rt_int *common)
{
    rt_int known = job->seen.count, kept = 0;
    RT_TRY(rt_index_add(job->context, &job->seen, job->x, first, count, NULL));
    const int32_t *positions = job->seen.positions + known;
    rt_int fresh = job->seen.count - known;
    if (job->op < RT_INTERSECT) {
        for (rt_int i = 0; i < fresh; i++)
            kept += found[positions[i] - first] >= 0;
        *common += kept;
        return RT_OK;
    }
    RT_TRY(rt_buffer_reserve(&job->picks, fresh * 4));
    int32_t *picks = (int32_t *)(void *)(job->picks.data + job->picks.size);
    bool absent = job->op == RT_EXCEPT;
    for (rt_int i = 0; i < fresh; i++) {
        picks[kept] = positions[i];
        kept += (found[positions[i] - first] < 0) == absent;
    }
    job->picks.size += kept * 4;
    return RT_OK;
}

/* Compares the values [first, end) of x with the members, and writes what the op says of them. */
static rt_status compare_list(set_job *job, rt_int first, rt_int end, rt_int list, void *results)
{
    rt_set_op op = job->op;
    rt_int common = 0, members = job->members->count;
    rt_index_forget(&job->seen);
    if (op == RT_HAS_ALL && end - first < members)
        end = first;
    for (; first < end && !(op == RT_HAS_ANY && common); first += RT_BLOCK) {
        int count = (int)rt_min(end - first, RT_BLOCK);
        int32_t found[RT_BLOCK];
        RT_TRY(rt_index_find(job->context, job->members, job->set, job->x, first, count, found));
        if (op == RT_ISIN)
            for (int i = 0; i < count; i++)
                ((int8_t *)results)[first + i] = (int8_t)(found[i] >= 0);
        else if (op == RT_HAS_ANY)
            common = found_any(found, count);
        else if (op == RT_JACCARD || op == RT_EXCEPT || found_any(found, count))
            RT_TRY(sift_new_values(job, first, count, found, &common));
    }
    if (op == RT_HAS_ANY || op == RT_HAS_ALL)
        ((int8_t *)results)[list] = (int8_t)(op == RT_HAS_ANY ? common : common == members);
    else if (op == RT_JACCARD)
        ((double *)results)[list] =
            (double)common / (double)rt_max(job->seen.count + members - common, 1);
    else if (op != RT_ISIN)
        ((int32_t *)results)[list + 1] = (int32_t)(job->picks.size / 4);
    return rt_poll(job->context, 4);
}

static rt_status pick_distinct(set_job *job, int32_t *splits)
{
    const rt_dim *lists = &job->x->dims[job->x->rank - 1];
    for (rt_int list = 0, count = rt_items(job->x, job->x->rank - 1); list < count; list++) {
        rt_index_forget(&job->seen);
        RT_TRY(rt_index_add(job->context, &job->seen, job->x, rt_split(lists, list),
                            rt_length(lists, list), NULL));
        rt_int bytes = 4 * job->seen.count;
        RT_TRY(rt_buffer_reserve(&job->picks, bytes));
        if (bytes)
            RT_TRY(rt_move(job->context, job->picks.data + job->picks.size, job->seen.positions,
                           bytes));
        job->picks.size += bytes;
        splits[list + 1] = (int32_t)(job->picks.size / 4);
        RT_TRY(rt_poll(job->context, 4));
    }
    return RT_OK;
}

static rt_status compare_lists(set_job *job, rt_memo *memo, void *results)
{
    const rt_tensor *x = job->x, *set = job->set;
    rt_index members = {.arena = &job->context->arena};
    job->members = &members;
    if (set->rank == 1) {
        RT_TRY(rt_index_all(job->context, set, memo, x->count, &members, &job->members));
        if (job->op == RT_ISIN)
            return compare_list(job, 0, x->count, 0, results);
    }
    const rt_dim *lists = &x->dims[x->rank - 1], *sets = &set->dims[set->rank - 1];
    for (rt_int list = 0, count = rt_items(x, x->rank - 1); list < count; list++) {
        if (set->rank > 1) {
            rt_index_forget(&members);
            RT_TRY(rt_index_add(job->context, &members, set, rt_split(sets, list),
                                rt_length(sets, list), NULL));
        }
        RT_TRY(compare_list(job, rt_split(lists, list), rt_split(lists, list + 1), list, results));
    }
    return RT_OK;
}

static rt_status pick_from_lists(set_job *job, rt_memo *memo, rt_builder *out)
{
    const rt_tensor *x = job->x;
    if (!x->count) {
        rt_borrow(out, x);
        return RT_OK;
    }
    int32_t *splits;
    RT_ALLOC(job->context, splits, rt_items(x, x->rank - 1) + 1);
    splits[0] = 0;
    RT_TRY(rt_buffer_reserve(&job->picks, 4 * rt_min(x->count, RT_BLOCK)));
    bool unique = job->op == RT_EXCEPT && !job->set->count;
    RT_TRY(unique ? pick_distinct(job, splits) : compare_lists(job, memo, splits));
    rt_index_free(&job->seen);
    rt_start(out, x->type);
    rt_add_dims(out, x, 0, x->rank - 1);
    rt_add_splits(out, splits);
    return rt_take(job->context, x, x->rank, (const int32_t *)(void *)job->picks.data, out);
}

rt_status rt_compare_sets(rt_context *context, rt_set_op op, const rt_tensor *x,
                          const rt_tensor *set, rt_memo *memo, rt_builder *out)
{
    RT_TRY(rt_need_list(context, set, "set"));
    if (op != RT_ISIN)
        RT_TRY(rt_need_list(context, x, "x"));
    RT_TRY(rt_need_comparable(context, set, "set", &x, "x"));
    rt_tensor deeper_x, deeper_set;
    if (set->rank > 1) {
        x = rt_deepen(x, set->rank, &deeper_x);
        set = rt_deepen(set, x->rank, &deeper_set);
        if (set->rank != x->rank)
            return rt_fail(context,
                           "set has rank %d and x has rank %d, but set must be one flat list or "
                           "have a list for each list of x",
                           set->rank, x->rank);
        RT_TRY(rt_need_same_nesting(context, x, "x", set, "set", x->rank - 1));
    }
    set_job job = {
        context, op, x, set, NULL, {.arena = &context->arena}, {.arena = &context->arena}};
    if (op >= RT_INTERSECT)
        return pick_from_lists(&job, memo, out);
    rt_start(out, op == RT_JACCARD ? RT_FLOAT64 : RT_INT8);
    rt_add_dims(out, x, 0, x->rank - (op != RT_ISIN));
    RT_TRY(rt_reserve(context, out, 0));
    return out->tensor.count ? compare_lists(&job, memo, out->values) : RT_OK;
}

rt_status rt_unique(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    rt_tensor nothing;
    rt_view_numbers(&nothing, RT_EMPTY, "", 0);
    return rt_compare_sets(context, RT_EXCEPT, x, &nothing, NULL, out);
}
