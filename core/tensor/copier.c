/* Picks are handled a block at a time, one level of nesting after another: a run of items at one
 * level is a run of their children at the next, down to the values. */
#include "core/tensor/copier.h"

#include "core/simd/dispatch.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define LONG_RUN 2048 /* bytes, or lists, beyond which a run is copied on its own */

#define PREFETCHED_RUNS 24
#define CACHED_BYTES (1 << 20) /* a larger source is unlikely to be in a near cache */

/* The bytes of text are one more ragged level, below the last dimension. */
static inline rt_dim level_of(const rt_copier *copier, const rt_tensor *source, int level)
{
    if (level < copier->item_rank)
        return source->dims[source->rank - copier->item_rank + level];
    return (rt_dim){{source->offsets}, 0, 0}; /* no splits in an untyped source */
}

/* Unsigned, since the lanes past a run may hold anything. */
typedef uint32_t split_chunk __attribute__((vector_size(32), aligned(4), may_alias));

/* Splits for `count` lists, 16 at a time so that a short run takes no branch on its length. */
RT_INLINE void shift_splits_over(int32_t *to, const int32_t *from, rt_int count, uint32_t shift)
{
    rt_int done = 0;
    do {
        ((split_chunk *)(to + done))[0] = ((const split_chunk *)(from + done))[0] + shift;
        ((split_chunk *)(to + done))[1] = ((const split_chunk *)(from + done))[1] + shift;
        done += 16;
    } while (done < count);
}

/* Turns the queued runs of lists into the runs of their items, writing the lists' splits. With
 * `one_source` a constant, all that concerns the source leaves the loop. */
RT_INLINE rt_status descend_runs_of(rt_copier *copier, int level, int runs, bool one_source)
{
    int32_t *to = copier->splits[level];
    const rt_int capacity = copier->capacity[level];
    rt_int lists = copier->lists[level], items = copier->lists[level + 1], source_lists = 0;
    rt_dim dim = {{NULL}, 0, 0};
    for (int i = 0; i < runs; i++) {
        if (i == 0 || !one_source) {
            const rt_tensor *source = one_source ? copier->only : copier->source[i];
            dim = level_of(copier, source, level);
            source_lists = rt_items(source, source->rank - copier->item_rank + level);
        }
        rt_int first = copier->first[i], count = copier->count[i];
        if (one_source && copier->scattered && dim.splits && i + PREFETCHED_RUNS < runs) {
            RT_PREFETCH(dim.splits + copier->first[i + PREFETCHED_RUNS]);
            RT_PREFETCH(dim.splits + copier->first[i + PREFETCHED_RUNS] +
                        copier->count[i + PREFETCHED_RUNS]);
        }
        rt_int start = rt_split(&dim, first), end = rt_split(&dim, first + count);
        if (to && dim.splits && count < LONG_RUN && lists + count + 16 <= capacity &&
            first + count + 16 <= source_lists)
            shift_splits_over(to + lists + 1, dim.splits + first + 1, count,
                              (uint32_t)(items - start));
        else if (to)
            RT_TRY(rt_shift_splits(copier->context, to + lists + 1, &dim, first, count, items));
        copier->first[i] = (int32_t)start;
        copier->count[i] = (int32_t)(end - start);
        lists += count;
        items += end - start;
    }
    rt_int written = to ? copier->picked : 0;
    copier->lists[level] = lists;
    copier->picked = items - copier->lists[level + 1];
    return rt_poll(copier->context, written);
}

RT_INLINE rt_status descend_runs_loop(rt_copier *copier, int level, int runs)
{
    return copier->only ? descend_runs_of(copier, level, runs, true)
                        : descend_runs_of(copier, level, runs, false);
}
RT_VECTORISED(rt_status, descend_runs, (rt_copier * copier, int level, int runs),
              (copier, level, runs))

RT_INLINE rt_status copy_runs_by(rt_copier *copier, int runs, int stride, bool one_source)
{
    const rt_type type = copier->out->tensor.type;
    const rt_int width = rt_width(type);
    const int fetched_runs = one_source && copier->scattered ? runs - PREFETCHED_RUNS : 0;
    char *to = (char *)copier->out->values + copier->lists[copier->levels] * width;
    const char *end = (char *)copier->out->values + copier->capacity[copier->levels] * width;
    const char *values = NULL, *limit = NULL;
    rt_type source_type = type;
    for (int i = 0; i < runs; i++) {
        if (i == 0 || !one_source) {
            const rt_tensor *source = one_source ? copier->only : copier->source[i];
            values = source->values;
            limit = source->limit;
            source_type = source->type;
        }
        rt_int first = copier->first[i], count = copier->count[i], bytes = count * width;
        for (int line = 0; line <= stride && i < fetched_runs; line += 64)
            RT_PREFETCH(values + copier->first[i + PREFETCHED_RUNS] * rt_width(source_type) + line);
        if (source_type == type && bytes <= LONG_RUN) {
            const char *from = values + first * width;
            rt_copy_over(to, from, bytes, rt_min(limit - from, end - to), stride);
        } else {
            RT_TRY(rt_convert_long(copier->context, type, to, source_type,
                                   values + first * rt_width(source_type), count));
            RT_TRY(rt_poll(copier->context, count));
        }
        to += bytes;
    }
    return RT_OK;
}

/* The stride is chosen so that most runs take one step. */
RT_INLINE rt_status copy_runs_loop(rt_copier *copier, int runs, rt_int bytes)
{
    bool tiny = bytes <= 12LL * runs;
    if (copier->only)
        return tiny ? copy_runs_by(copier, runs, 32, true) : copy_runs_by(copier, runs, 128, true);
    return tiny ? copy_runs_by(copier, runs, 32, false) : copy_runs_by(copier, runs, 128, false);
}
RT_VECTORISED(rt_status, copy_runs, (rt_copier * copier, int runs, rt_int bytes),
              (copier, runs, bytes))

/* Takes the queued runs from `level` down. They hold copier->picked items of that level. */
static rt_status copy_from_level(rt_copier *copier, int level, int runs)
{
    for (; level < copier->levels; level++)
        RT_TRY(descend_runs(copier, level, runs));
    rt_int work = runs;
    if (copier->writing && copier->out) {
        rt_int bytes = copier->picked * rt_width(copier->out->tensor.type);
        RT_TRY(copy_runs(copier, runs, bytes));
        work += bytes / 8;
    }
    copier->lists[level] += copier->picked;
    return rt_poll(copier->context, work);
}

rt_status rt_flush_picks(rt_copier *copier)
{
    int runs = copier->queued;
    rt_int picked = 0;
    for (int i = 0; i < runs; i++)
        picked += copier->count[i];
    copier->queued = 0;
    copier->picked = picked;
    return copy_from_level(copier, 0, runs);
}

/* Kept scalar: gcc would assemble vectors lane by lane, which is slower. */
#define GATHER_AS(T)                                                                               \
    _Pragma("GCC unroll 4") for (rt_int i = 0; i < count; i++)                                     \
    {                                                                                              \
        size_t position = (uint32_t)positions[i];                                                  \
        RT_OPAQUE(position);                                                                       \
        memcpy((char *)to + i * sizeof(T), (const char *)from + position * sizeof(T), sizeof(T));  \
    }

static void gather_scalars(void *restrict to, const void *restrict from, rt_int width,
                           const int32_t *restrict positions, rt_int count)
{
    if (width == 8)
        GATHER_AS(int64_t)
    else if (width == 4)
        GATHER_AS(int32_t)
    else if (width == 2)
        GATHER_AS(int16_t)
    else
        GATHER_AS(int8_t)
}

static void copy_scalars(rt_copier *copier, const rt_tensor *source, const int32_t *positions,
                         int count)
{
    rt_type type = copier->out->tensor.type;
    char *to = (char *)copier->out->values + copier->lists[0] * rt_width(type);
    rt_int block[RT_BLOCK];
    gather_scalars(source->type == type ? to : (char *)block, source->values,
                   rt_width(source->type), positions, count);
    if (source->type != type)
        rt_convert(type, to, source->type, block, count);
    copier->lists[0] += count;
}

/* The first level for single items, where each has one split and so needs no inner loop. */
static void descend_singles(rt_copier *copier, const rt_tensor *source, const int32_t *positions,
                            int count)
{
    const rt_dim dim = level_of(copier, source, 0);
    int32_t *ends = copier->splits[0] ? copier->splits[0] + copier->lists[0] + 1 : NULL;
    rt_int before = copier->lists[1], end = before;
    bool goes_on = copier->writing || copier->levels > 1;
    for (int i = 0; i < count; i++) {
        rt_int first = rt_split(&dim, positions[i]), length = rt_length(&dim, positions[i]);
        end += length;
        if (goes_on) {
            copier->first[i] = (int32_t)first;
            copier->count[i] = (int32_t)length;
        }
        if (ends)
            ends[i] = (int32_t)end;
    }
    for (int i = 0; !copier->only && i < count; i++)
        copier->source[i] = source;
    copier->lists[0] += count;
    copier->picked = end - before;
}

/* Single strings in one step, for as long as each is short and has room to overrun. Gives how many.
 */
RT_INLINE int copy_short_strings_loop(rt_copier *copier, const rt_tensor *source,
                                      const int32_t *positions, int count)
{
    const rt_int move = sizeof(rt_chunk), last_to = copier->capacity[1] - move;
    const char *from = source->values;
    const rt_int last_from = source->limit - from - move;
    const int32_t *offsets = source->offsets;
    char *to = copier->out->values;
    int32_t *ends = copier->splits[0] + copier->lists[0] + 1;
    rt_int at = copier->lists[1], done = 0;
    for (; done < count; done++) {
        rt_int start = offsets[positions[done]], size = offsets[positions[done] + 1LL] - start;
        if (size > move || start > last_from || at > last_to)
            break;
        *(rt_chunk *)(to + at) = *(const rt_chunk *)(from + start);
        ends[done] = (int32_t)(at += size);
    }
    copier->lists[0] += done;
    copier->lists[1] = at;
    return (int)done;
}
RT_VECTORISED(int, copy_short_strings,
              (rt_copier * copier, const rt_tensor *source, const int32_t *positions, int count),
              (copier, source, positions, count))

rt_status rt_pick_each(rt_copier *copier, const rt_tensor *source, const int32_t *positions,
                       rt_int count)
{
    if (copier->queued)
        RT_TRY(rt_flush_picks(copier));
    for (rt_int done = 0; done < count; done += RT_BLOCK) {
        int step = (int)rt_min(RT_BLOCK, count - done);
        if (copier->levels == 0) {
            copy_scalars(copier, source, positions + done, step);
        } else {
            int copied = copier->writing && copier->item_rank == 0
                             ? copy_short_strings(copier, source, positions + done, step)
                             : 0;
            descend_singles(copier, source, positions + done + copied, step - copied);
            RT_TRY(copy_from_level(copier, 1, step - copied));
        }
        RT_TRY(rt_poll(copier->context, 4LL * step));
    }
    return RT_OK;
}

static rt_status run_selection(rt_copier *copier, const rt_copy_plan *plan, bool writing)
{
    copier->writing = writing;
    for (int level = 0; level <= copier->levels; level++)
        copier->lists[level] = 0;
    RT_TRY(plan->select(copier, plan->job));
    return copier->queued ? rt_flush_picks(copier) : RT_OK;
}

/* The length that every source's lists have at this level, or -1. */
static rt_int shared_length(const rt_copier *copier, const rt_copy_plan *plan, int level)
{
    rt_int length = -1, unused_length = 0;
    for (int i = 0; i < plan->source_count; i++) {
        const rt_tensor *source = plan->sources[i];
        rt_dim dim = level_of(copier, source, level);
        if (rt_items(source, source->rank - copier->item_rank + level) == 0)
            unused_length = plan->source_count == 1 ? dim.size : 0;
        else if (dim.splits || (length >= 0 && dim.size != length))
            return -1;
        else
            length = dim.size;
    }
    return length < 0 ? unused_length : length;
}

/* Adds the items' dimensions, measuring them first unless they are all uniform. */
static rt_status describe_items(rt_copier *copier, const rt_copy_plan *plan, rt_builder *out,
                                bool with_text)
{
    const rt_tensor *source = plan->sources[0];
    copier->only = plan->source_count == 1 ? source : NULL;
    copier->scattered = source->limit - (const char *)source->values > CACHED_BYTES;
    copier->queued = 0;
    const int item_rank = copier->item_rank = plan->item_rank;
    copier->levels = plan->item_rank + with_text;
    rt_int lengths[RT_MAX_RANK];
    bool measured = with_text;
    for (int level = 0; level < copier->levels; level++)
        copier->splits[level] = NULL;
    for (int level = 0; level < item_rank; level++) {
        lengths[level] = shared_length(copier, plan, level);
        measured |= lengths[level] < 0;
    }
    if (measured) {
        RT_TRY(rt_check_shape(copier->context, out));
        /* The first ragged level has a split for each list, so too many are refused unwalked. */
        rt_int lists = out->tensor.count;
        for (int level = 0; level < item_rank && lengths[level] >= 0; level++)
            lists = rt_size_product(lists, lengths[level]);
        RT_TRY(rt_check_bytes(copier->context, rt_size_product(lists, 4)));
        memset(copier->lists, 0, (size_t)(copier->levels + 1) * sizeof *copier->lists);
        if (lists)
            RT_TRY(run_selection(copier, plan, false));
    }
    copier->capacity[0] = out->tensor.count;
    for (int level = 0; level < item_rank; level++) {
        if (lengths[level] < 0)
            rt_add_ragged(out, copier->lists[level + 1]);
        else
            rt_add_uniform(out, lengths[level]);
        copier->capacity[level + 1] = out->tensor.count;
    }
    if (with_text)
        copier->capacity[copier->levels] = copier->lists[copier->levels];
    return RT_OK;
}

rt_status rt_copy_items(rt_context *context, const rt_copy_plan *plan, rt_builder *out)
{
    rt_copier copier;
    copier.context = context;
    copier.out = out;
    bool text = out->tensor.type == RT_TEXT;
    int outer_rank = out->tensor.rank;
    RT_TRY(describe_items(&copier, plan, out, text));
    RT_TRY(rt_reserve(context, out, text ? copier.capacity[copier.levels] : 0));
    out->verbatim = true;

    for (int level = 0; level < plan->item_rank; level++)
        if (out->own_splits >> (outer_rank + level) & 1)
            copier.splits[level] = out->splits[outer_rank + level];
    if (text)
        copier.splits[plan->item_rank] = out->offsets;
    if (out->tensor.count || out->own_splits)
        RT_TRY(run_selection(&copier, plan, true));
    if (outer_rank == 0) /* one item, whose own first dimension has become dimension 0 */
        rt_settle(out);
    return RT_OK;
}

rt_status rt_copy_nesting(rt_context *context, const rt_copy_plan *plan, rt_builder *out)
{
    rt_copier copier;
    copier.context = context;
    copier.out = NULL;
    int outer_rank = out->tensor.rank;
    unsigned outer_splits = out->own_splits;
    RT_TRY(describe_items(&copier, plan, out, false));
    RT_TRY(rt_check_shape(context, out));
    unsigned ragged = out->own_splits ^ outer_splits;
    out->own_splits = outer_splits;
    for (int level = 0; level < plan->item_rank; level++) {
        if (!(ragged >> (outer_rank + level) & 1))
            continue;
        RT_TRY(rt_check_bytes(context, 4 * copier.capacity[level]));
        RT_ALLOC(context, copier.splits[level], copier.capacity[level] + 1);
        copier.splits[level][0] = 0;
        out->tensor.dims[outer_rank + level].splits = copier.splits[level];
    }
    return ragged ? run_selection(&copier, plan, true) : RT_OK;
}

typedef struct take_job {
    const rt_tensor *x;
    const int32_t *positions; /* or NULL, for neighbours from `first` on */
    rt_int first, count;
} take_job;

static rt_status select_taken(rt_copier *copier, const void *argument)
{
    const take_job *job = argument;
    return job->positions ? rt_pick_each(copier, job->x, job->positions, job->count)
                          : rt_pick(copier, job->x, job->first, job->count);
}

rt_status rt_take(rt_context *context, const rt_tensor *x, int depth, const int32_t *positions,
                  rt_builder *out)
{
    take_job job = {x, positions, 0, out->tensor.count};
    return rt_copy_items(context, &(rt_copy_plan){&x, 1, x->rank - depth, select_taken, &job}, out);
}

rt_status rt_take_from(rt_context *context, const rt_tensor *x, int depth, rt_int first,
                       rt_builder *out)
{
    take_job job = {x, NULL, first, out->tensor.count};
    return rt_copy_items(context, &(rt_copy_plan){&x, 1, x->rank - depth, select_taken, &job}, out);
}
