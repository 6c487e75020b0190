#include "core/ops/sets.h"

#include "core/ops/index.h"
#include "core/simd/all_pairs.h"
#include "core/simd/scan.h"
#include "core/tensor/comparable.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define KEY_WINDOW 1024

typedef struct set_job {
    rt_context *context;
    rt_set_op op;
    const rt_tensor *x, *set;
    rt_memo *memo;
    void *results;           /* for intersect and except, the splits */
    const rt_index *members; /* of the current list's set */
    rt_index own_members;    /* where those are, unless in a memo */
    rt_index seen;           /* the distinct values of the current list of x */
    rt_buffer marks;
    int8_t *keep; /* intersect and except: a flag for each value of x */
} set_job;

/* Positions [first, end) of a tensor's scalars. */
typedef struct set_span {
    rt_int first, end;
} set_span;

static set_span innermost_list(const rt_tensor *x, rt_int list)
{
    const rt_dim *dim = &x->dims[x->rank - 1];
    return (set_span){rt_split(dim, list), rt_split(dim, list + 1)};
}

static rt_status index_list(rt_context *context, rt_index *index, const rt_tensor *x, set_span span)
{
    rt_index_forget(index);
    return rt_index_add(context, index, x, span.first, span.end - span.first, NULL);
}

/* Counts the seen values, from entry `known` on, that are members, or for except that are not, and
 * flags them to be kept. `flags` tell the members from position `first` on, or are NULL. */
static rt_status sift_seen(const set_job *job, rt_int known, const int8_t *flags, rt_int first,
                           rt_int *total)
{
    const int32_t *positions = job->seen.positions;
    int8_t *keep = job->keep, inverted = (int8_t)(job->op == RT_EXCEPT);
    for (; known < job->seen.count; known += RT_SCAN_STEP) {
        rt_int end = rt_min(job->seen.count, known + RT_SCAN_STEP), count = 0;
        for (rt_int i = known; i < end; i++) {
            int8_t wanted = (int8_t)(flags ? flags[positions[i] - first] ^ inverted : 1);
            count += wanted;
            if (keep)
                keep[positions[i]] = wanted;
        }
        *total += count;
        RT_TRY(rt_poll(job->context, end - known));
    }
    return RT_OK;
}

/* Looks for the values of x among the members. `total` counts as sift_seen does, as far as the op
 * needs. */
static rt_status seek_in_set(set_job *job, set_span span, rt_int *total)
{
    rt_set_op op = job->op;
    rt_index_forget(&job->seen);
    if (op == RT_HAS_ALL && span.end - span.first < job->members->count)
        return RT_OK;
    for (rt_int first = span.first; first < span.end && !(op == RT_HAS_ANY && *total);
         first += RT_BLOCK) {
        int count = (int)rt_min(span.end - first, RT_BLOCK);
        int8_t block[RT_BLOCK], *flags = op == RT_ISIN ? (int8_t *)job->results + first : block;
        RT_TRY(rt_index_has(job->context, job->members, job->set, job->x, first, count, flags));
        if (op == RT_HAS_ANY) {
            *total = memchr(flags, 1, (size_t)count) != NULL;
        } else if (op == RT_JACCARD || op == RT_EXCEPT ||
                   (op != RT_ISIN && memchr(flags, 1, (size_t)count))) {
            rt_int known = job->seen.count;
            RT_TRY(rt_index_add(job->context, &job->seen, job->x, first, count, NULL));
            RT_TRY(sift_seen(job, known, flags, first, total));
        }
    }
    return RT_OK;
}

/* The other way round, which saves indexing a set that serves only one list. For has_all, `total`
 * is lowered by the members that are missing. */
static rt_status seek_in_list(set_job *job, set_span span, set_span members, rt_int *total)
{
    RT_TRY(index_list(job->context, &job->seen, job->x, span));
    if (members.first == members.end && job->op == RT_EXCEPT)
        return sift_seen(job, 0, NULL, 0, total);
    RT_TRY(rt_buffer_reserve(&job->marks, span.end - span.first + 1));
    RT_TRY(rt_zero(job->context, job->marks.data, span.end - span.first + 1));
    int8_t *missing = (int8_t *)job->marks.data, *flags = missing + 1;
    for (; members.first < members.end && !(job->op == RT_HAS_ALL && *missing);
         members.first += RT_BLOCK) {
        int count = (int)rt_min(members.end - members.first, RT_BLOCK);
        int32_t found[RT_BLOCK];
        RT_TRY(
            rt_index_find(job->context, &job->seen, job->x, job->set, members.first, count, found));
        for (int i = 0; i < count; i++)
            flags[(found[i] - span.first) | found[i] >> 31] = 1;
    }
    if (job->op != RT_HAS_ALL)
        return sift_seen(job, 0, flags, span.first, total);
    *total -= *missing;
    return RT_OK;
}

/* `total` is as sift_seen counts it, and for has_all the answer. Only jaccard needs `distinct`, the
 * sum of the two lists' counts of distinct values. */
static void put_set_result(const set_job *job, rt_int list, rt_int total, rt_int distinct)
{
    if (job->op == RT_HAS_ANY || job->op == RT_HAS_ALL)
        ((int8_t *)job->results)[list] = (int8_t)(total > 0);
    else if (job->op == RT_JACCARD)
        ((double *)job->results)[list] = (double)total / (double)rt_max(distinct - total, 1);
    else if (job->op != RT_ISIN)
        ((int32_t *)job->results)[list + 1] = ((int32_t *)job->results)[list] + (int32_t)total;
}

static rt_status compare_by_index(set_job *job, rt_int list, set_span span, set_span own_set)
{
    const rt_tensor *set = job->set;
    bool shared = set->rank == 1;
    bool reversed = shared ? job->op == RT_EXCEPT && !set->count
                           : job->op == RT_HAS_ALL || job->op >= RT_INTERSECT;
    if (!shared && !reversed)
        RT_TRY(index_list(job->context, &job->own_members, set, own_set));
    if (shared && !job->members)
        RT_TRY(rt_index_all(job->context, set, job->memo, job->x->count, &job->own_members,
                            &job->members));
    rt_int total = 0;
    RT_TRY(reversed ? seek_in_list(job, span, own_set, &total) : seek_in_set(job, span, &total));
    rt_int members = job->members->count;
    put_set_result(job, list, job->op == RT_HAS_ALL ? total == members : total,
                   job->seen.count + members);
    return RT_OK;
}

/* A stretch of a tensor's ints as 32-bit keys, so that many lists are widened in one go. */
typedef struct key_window {
    set_span span;
    int32_t keys[KEY_WINDOW + RT_PAIRED_LANES];
} key_window;

static inline rt_keys keys_of(key_window *window, const rt_tensor *x, set_span span)
{
    if (span.end > window->span.end) {
        rt_int count = rt_min(x->count - span.first, KEY_WINDOW);
        rt_convert(RT_INT32, window->keys, x->type, rt_values_from(x, span.first), count);
        memset(window->keys + count, 0, sizeof(int32_t[RT_PAIRED_LANES]));
        window->span = (set_span){span.first, span.first + count};
    }
    return (rt_keys){window->keys + (span.first - window->span.first),
                     (int)(span.end - span.first)};
}

static void compare_all_pairs(const set_job *job, rt_int list, rt_int first, rt_keys x, rt_keys set)
{
    int8_t unwanted[RT_PAIRED_KEYS + RT_PAIRED_LANES];
    rt_set_op op = job->op;
    if (op == RT_HAS_ALL) {
        put_set_result(job, list, !rt_flag_keys(set, x, RT_FLAG_OTHERS, unwanted).flagged, 0);
        return;
    }
    int8_t *flags = op == RT_ISIN ? job->results : job->keep;
    int which = (op == RT_EXCEPT ? RT_FLAG_OTHERS : RT_FLAG_MEMBERS) |
                (op == RT_ISIN || op == RT_HAS_ANY ? 0 : RT_FLAG_ONCE);
    rt_flagged own = rt_flag_keys(x, set, which, flags ? flags + first : unwanted);
    if (op == RT_JACCARD)
        own.distinct += rt_flag_keys(set, (rt_keys){NULL, 0}, which, unwanted).distinct;
    put_set_result(job, list, own.flagged, own.distinct);
}

static rt_status compare_lists(set_job *job)
{
    const rt_tensor *x = job->x, *set = job->set;
    bool shared = set->rank == 1, flat = shared && job->op == RT_ISIN;
    rt_int lists = flat ? 1 : rt_items(x, x->rank - 1);
    /* An index that serves many lists pays sooner. */
    bool reused = shared && (lists > 1 || job->memo);
    rt_int few_members = reused ? RT_PAIRED_LANES : RT_PAIRED_KEYS;
    bool narrow = x->type <= RT_INT32 && set->type <= RT_INT32 && rt_has_key_vectors();
    key_window own_keys, set_keys;
    own_keys.span = set_keys.span = (set_span){0, 0};
    job->members = shared ? NULL : &job->own_members;
    for (rt_int list = 0; list < lists; list++) {
        set_span span = flat ? (set_span){0, x->count} : innermost_list(x, list);
        set_span own_set = innermost_list(set, shared ? 0 : list);
        rt_int length = span.end - span.first, members = own_set.end - own_set.first;
        bool few = narrow && length <= RT_PAIRED_KEYS && members <= few_members;
        if (few)
            compare_all_pairs(job, list, span.first, keys_of(&own_keys, x, span),
                              keys_of(&set_keys, set, own_set));
        else
            RT_TRY(compare_by_index(job, list, span, own_set));
        RT_TRY(rt_poll(job->context, 4 + (few ? 4 * (length + members) : 0)));
    }
    return RT_OK;
}

static rt_status select_kept_values(rt_copier *copier, const void *erased)
{
    const set_job *job = erased;
    for (rt_int first = 0; first < job->x->count; first += RT_BLOCK) {
        int32_t positions[RT_BLOCK];
        rt_int count = 0;
        for (rt_int i = first, end = rt_min(job->x->count, first + RT_BLOCK); i < end; i++) {
            positions[count] = (int32_t)i;
            count += job->keep[i];
        }
        RT_TRY(rt_pick_each(copier, job->x, positions, count));
        RT_TRY(rt_poll(job->context, RT_BLOCK));
    }
    return RT_OK;
}

static rt_status pick_from_lists(set_job *job, rt_builder *out)
{
    const rt_tensor *x = job->x;
    if (!x->count) {
        rt_borrow(out, x);
        return RT_OK;
    }
    int32_t *splits;
    RT_ALLOC(job->context, splits, rt_items(x, x->rank - 1) + 1);
    splits[0] = 0;
    RT_ALLOC(job->context, job->keep, x->count);
    RT_TRY(rt_zero(job->context, job->keep, x->count));
    job->results = splits;
    RT_TRY(compare_lists(job));
    rt_index_free(&job->seen);
    rt_start(out, x->type);
    rt_add_dims(out, x, 0, x->rank - 1);
    rt_add_splits(out, splits);
    return rt_copy_items(job->context, &(rt_copy_plan){&x, 1, 0, select_kept_values, job}, out);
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
    set_job job = {context, op, x, set, memo};
    job.own_members.arena = job.seen.arena = job.marks.arena = &context->arena;
    if (op >= RT_INTERSECT)
        return pick_from_lists(&job, out);
    rt_start(out, op == RT_JACCARD ? RT_FLOAT64 : RT_INT8);
    rt_add_dims(out, x, 0, x->rank - (op != RT_ISIN));
    RT_TRY(rt_reserve(context, out, 0));
    job.results = out->values;
    return out->tensor.count ? compare_lists(&job) : RT_OK;
}

rt_status rt_unique(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    rt_tensor nothing;
    rt_view_numbers(&nothing, RT_EMPTY, "", 0);
    return rt_compare_sets(context, RT_EXCEPT, x, &nothing, NULL, out);
}
