/* Every value has a 64-bit key that sorts as it does. A long list is dealt into buckets by the
 * leading digit of its keys, and the buckets are then lists like any other. Short lists go through
 * the network, each key's leading bits packed with its position; what those bits leave tied is
 * sorted again. The items that move are positions in x, or keys of 32 bits themselves. */
#include "core/ops/sort.h"

#include "core/ops/text_head.h"
#include "core/simd/dispatch.h"
#include "core/simd/network.h"
#include "core/simd/scan.h"
#include "core/tensor/types.h"

#define SORT_DIGIT_BITS 10
#define SORT_BUCKETS (1 << SORT_DIGIT_BITS)
#define SORT_FEW_ITEMS 8     /* are sorted by insertion */
#define SORT_MAX_LEVELS 10   /* only text gets deeper, and is then sorted by comparison */
#define STILL_TIED INT32_MIN /* marks a position that is not yet ordered against the one before */

typedef struct merger {
    rt_context *context;
    rt_comparison *compare;
    const void *job;
    int32_t *spare; /* for half of the items */
} merger;

static void insertion_sort(rt_comparison *compare, const void *job, int32_t *items, rt_int count)
{
    for (rt_int i = 1; i < count; i++) {
        int32_t item = items[i];
        rt_int hole = i;
        for (; hole > 0 && compare(job, items[hole - 1], item) > 0; hole--)
            items[hole] = items[hole - 1];
        items[hole] = item;
    }
}

static rt_status merge_sort(const merger *m, int32_t *items, rt_int count)
{
    if (count <= SORT_FEW_ITEMS) {
        insertion_sort(m->compare, m->job, items, count);
        return rt_poll(m->context, 8 * count);
    }
    rt_int half = count / 2, left = 0, right = half;
    RT_TRY(merge_sort(m, items, half));
    RT_TRY(merge_sort(m, items + half, count - half));
    if (m->compare(m->job, items[half - 1], items[half]) <= 0)
        return RT_OK;
    RT_TRY(rt_move(m->context, m->spare, items, half * (rt_int)sizeof *items));
    for (rt_int to = 0; left < half; to++) {
        bool overtakes = right < count && m->compare(m->job, m->spare[left], items[right]) > 0;
        items[to] = overtakes ? items[right++] : m->spare[left++];
        RT_TRY(rt_poll(m->context, 4));
    }
    return RT_OK;
}

static rt_status number_items(rt_context *context, int32_t *items, rt_int first, rt_int count)
{
    for (rt_int done = 0; done < count; done += RT_POLL_INTERVAL) {
        rt_int end = rt_min(count, done + RT_POLL_INTERVAL);
        for (rt_int i = done; i < end; i++)
            items[i] = (int32_t)(first + i);
        RT_TRY(rt_poll(context, end - done));
    }
    return RT_OK;
}

rt_status rt_order_by(rt_context *context, rt_comparison *compare, const void *job, rt_int count,
                      int32_t *order)
{
    merger m = {context, compare, job, NULL};
    RT_ALLOC(context, m.spare, count / 2);
    RT_TRY(number_items(context, order, 0, count));
    RT_TRY(merge_sort(&m, order, count));
    rt_free(&context->arena, m.spare);
    return RT_OK;
}

/* Items on their way to being sorted. */
typedef struct sort_run {
    int32_t *items;
    rt_int count;
    rt_int first; /* if not negative, `items` is still to be filled from this position of x on */
    rt_int depth; /* text: the bytes that all of a list's strings are known to share */
    int level;
} sort_run;

/* The last byte is the size of what is left of the string, or 8 if that goes on past the key. */
RT_INLINE rt_int text_sort_key(const rt_tensor *x, rt_int i, rt_int depth)
{
    rt_string text = rt_text_at(x, i), rest = {text.data + depth, text.size - depth};
    uint64_t key = __builtin_bswap64(rt_text_head(x, rest)) | (uint64_t)rt_min(rest.size, 8);
    return (rt_int)(key ^ 1ULL << 63);
}

/* `flip` is -1 to sort downwards, and else 0. */
RT_INLINE rt_int float_sort_key(rt_int bits, rt_int magnitudes, rt_int infinity, rt_int flip)
{
    rt_int magnitude = bits & magnitudes, sign = -(rt_int)(bits < 0) ^ flip;
    return magnitude > infinity ? infinity + 1 : (magnitude ^ sign) - sign;
}

RT_INLINE rt_int sort_key(rt_type type, const rt_tensor *x, rt_int i, rt_int depth, rt_int flip)
{
    if (type == RT_TEXT)
        return text_sort_key(x, i, depth) ^ flip;
    if (type == RT_FLOAT64) {
        rt_int bits;
        memcpy(&bits, (const double *)x->values + i, sizeof bits);
        return float_sort_key(bits, INT64_MAX, 0x7ffLL << 52, flip);
    }
    if (type == RT_FLOAT32) {
        int32_t bits;
        memcpy(&bits, (const float *)x->values + i, sizeof bits);
        return float_sort_key(bits, INT32_MAX, 0xffLL << 23, flip);
    }
    return rt_read_int(type, x->values, i) ^ flip;
}

RT_INLINE void typed_sort_keys(rt_type type, const rt_sorter *s, const sort_run *run, rt_int from,
                               int count, rt_int *restrict keys)
{
    rt_int flip = -(rt_int)s->descending;
    if (type == RT_TEXT && run->first < 0 && s->x->count > RT_SCAN_STEP) {
        /* Two cache misses for each string, which overlap only if asked for ahead. */
        for (int i = 0; i < count; i++)
            RT_PREFETCH(s->x->offsets + run->items[from + i]);
        for (int i = 0; i < count; i++)
            RT_PREFETCH(rt_text_at(s->x, run->items[from + i]).data + run->depth);
    }
    if (run->first >= 0)
        for (int i = 0; i < count; i++)
            keys[i] = sort_key(type, s->x, run->first + from + i, run->depth, flip);
    else
        for (int i = 0; i < count; i++)
            keys[i] = sort_key(type, s->x, run->items[from + i], run->depth, flip);
}

RT_INLINE void load_sort_keys_loop(const rt_sorter *s, const sort_run *run, rt_int from, int count,
                                   rt_int *restrict keys)
{
    if (s->moves_values && run->first < 0)
        rt_convert(RT_INT64, keys, RT_INT32, run->items + from, count);
    else if (s->x->type == RT_TEXT)
        typed_sort_keys(RT_TEXT, s, run, from, count, keys);
    else if (s->x->type == RT_FLOAT64)
        typed_sort_keys(RT_FLOAT64, s, run, from, count, keys);
    else if (s->x->type == RT_FLOAT32)
        typed_sort_keys(RT_FLOAT32, s, run, from, count, keys);
    else
        RT_FOR_INT_TYPE(s->x->type, typed_sort_keys, s, run, from, count, keys);
}

RT_VECTORISED_VOID(load_sort_keys,
                   (const rt_sorter *s, const sort_run *run, rt_int from, int count,
                    rt_int *restrict keys),
                   (s, run, from, count, keys))

/* Whether two values with this key may still differ. */
static bool key_is_partial(const rt_sorter *s, rt_int key)
{
    return s->x->type == RT_TEXT && ((key ^ -(rt_int)s->descending) & 0xff) > RT_HEAD_BYTES;
}

static int compare_sorted_values(const void *job, int32_t a, int32_t b)
{
    const rt_sorter *s = job;
    if (s->x->type == RT_TEXT)
        return rt_compare_strings(rt_text_at(s->x, s->descending ? b : a),
                                  rt_text_at(s->x, s->descending ? a : b));
    rt_int flip = -(rt_int)s->descending;
    rt_int left = sort_key(s->x->type, s->x, a, 0, flip);
    rt_int right = sort_key(s->x->type, s->x, b, 0, flip);
    return (left > right) - (left < right);
}

/* The range of the run's keys, past any text that all its strings share. If the run fits in
 * `keys`, they are left there. */
static rt_status measure_keys(const rt_sorter *s, sort_run *run, rt_int *keys, int room,
                              rt_bounds *range)
{
    for (;; run->depth += RT_HEAD_BYTES) {
        *range = (rt_bounds){LLONG_MAX, LLONG_MIN};
        for (rt_int done = 0; done < run->count; done += room) {
            int count = (int)rt_min(run->count - done, room);
            load_sort_keys(s, run, done, count, keys);
            rt_bounds part = rt_int_bounds(RT_INT64, keys, count);
            *range = (rt_bounds){rt_min(range->lowest, part.lowest),
                                 rt_max(range->highest, part.highest)};
            RT_TRY(rt_poll(s->context, 4LL * count));
        }
        if (range->lowest != range->highest || !key_is_partial(s, range->lowest))
            return RT_OK;
    }
}

static int bits_to_hold(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* How far to shift keys down, after taking off the lowest, so that `bits` bits hold them. */
static int shift_to_fit(rt_bounds range, int bits)
{
    return (int)rt_max(bits_to_hold((uint64_t)range.highest - (uint64_t)range.lowest) - bits, 0);
}

RT_INLINE uint32_t leading_bits(rt_int key, rt_int lowest, int shift)
{
    return (uint32_t)(((uint64_t)key - (uint64_t)lowest) >> shift);
}

RT_INLINE void pack_keys_loop(const rt_int *keys, int count, rt_int lowest, int shift, int bits,
                              int32_t *packed)
{
    for (int i = 0; i < count; i++)
        packed[i] = (int32_t)((leading_bits(keys[i], lowest, shift) << bits | i) ^ 1U << 31);
}

RT_VECTORISED_VOID(pack_keys,
                   (const rt_int *keys, int count, rt_int lowest, int shift, int bits,
                    int32_t *packed),
                   (keys, count, lowest, shift, bits, packed))

/* Orders short lists as far as packed keys tell, and marks the runs that need more. It is never
 * inlined, so that its arrays are off the stack before those runs are sorted. */
__attribute__((noinline)) static rt_status order_by_network(const rt_sorter *s, sort_run *run,
                                                            const rt_batch *batch, bool *tied)
{
    rt_int keys[RT_NETWORK_KEYS];
    int32_t packed[RT_NETWORK_KEYS + RT_NETWORK_ROOM], sorted[RT_NETWORK_KEYS + RT_NETWORK_ROOM];
    int32_t *items = run->items;
    rt_bounds range;
    RT_TRY(measure_keys(s, run, keys, RT_NETWORK_KEYS, &range));
    int count = (int)run->count, bits = bits_to_hold((uint64_t)count - 1), mask = (1 << bits) - 1;
    int shift = shift_to_fit(range, 32 - bits);
    pack_keys(keys, count, range.lowest, shift, bits, packed);
    rt_sort_short_lists(packed, batch->splits, batch->lists, sorted);
    if (run->first >= 0) {
        int32_t first = (int32_t)run->first;
        for (int i = 0; i < count; i++)
            items[i] = first + (sorted[i] & mask);
    } else {
        memcpy(packed, items, (size_t)count * sizeof *items);
        for (int i = 0; i < count; i++)
            items[i] = packed[sorted[i] & mask];
    }
    if (!shift && s->x->type != RT_TEXT)
        return RT_OK;

    /* Repeated values are common and already in order, so the test for them must not branch. */
    rt_int flip = -(rt_int)s->descending, goes_on = s->x->type == RT_TEXT ? 8 : 0;
    rt_int before = keys[sorted[0] & mask];
    for (int i = 1, list = 0, done = 0; i < count; i++) {
        rt_int key = keys[sorted[i] & mask];
        bool doubtful = (key < before) | ((key == before) & (((key ^ flip) & goes_on) != 0));
        before = key;
        if (!(doubtful & !((sorted[i] ^ sorted[i - 1]) & ~mask)) || i < done)
            continue;
        /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): the last list ends at `count` */
        while (batch->splits[list + 1] <= i)
            list++;
        if (i == batch->splits[list])
            continue;
        for (done = i; done > batch->splits[list] && !((sorted[done - 1] ^ sorted[i]) & ~mask);)
            done--;
        for (done++; done < batch->splits[list + 1] && !((sorted[done] ^ sorted[i]) & ~mask);
             done++)
            items[done] |= STILL_TIED;
        *tied = true;
    }
    return RT_OK;
}

/* Sorts short lists whose items are their keys. */
__attribute__((noinline)) static void sort_small_keys(const rt_sorter *s, const sort_run *run,
                                                      const rt_batch *batch)
{
    int32_t keys[RT_NETWORK_KEYS + RT_NETWORK_ROOM], sorted[RT_NETWORK_KEYS + RT_NETWORK_ROOM];
    const rt_tensor *x = s->x;
    size_t bytes = (size_t)run->count * sizeof *keys;
    if (run->first < 0) {
        memcpy(keys, run->items, bytes);
    } else {
        rt_convert(RT_INT32, keys, x->type, rt_values_from(x, run->first), run->count);
        if (s->descending)
            for (rt_int i = 0; i < run->count; i++)
                keys[i] = ~keys[i];
    }
    rt_sort_short_lists(keys, batch->splits, batch->lists, sorted);
    memcpy(run->items, sorted, bytes);
}

static rt_status need_spare(rt_sorter *s)
{
    if (!s->spare)
        RT_ALLOC(s->context, s->spare, s->longest);
    return RT_OK;
}

/* Deals the run into buckets and gives their splits, unless that has already `finished` it. */
__attribute__((noinline)) static rt_status deal_into_buckets(rt_sorter *s, sort_run *run,
                                                             int32_t *splits, bool *finished)
{
    rt_int keys[RT_BLOCK];
    rt_bounds range;
    RT_TRY(measure_keys(s, run, keys, RT_BLOCK, &range));
    int shift = shift_to_fit(range, SORT_DIGIT_BITS);
    *finished = !shift && s->x->type != RT_TEXT;

    int32_t *next = splits + 1, *to = run->items, largest = 0;
    memset(splits, 0, (SORT_BUCKETS + 1) * sizeof *splits);
    for (rt_int done = 0; done < run->count; done += RT_BLOCK) {
        int count = (int)rt_min(run->count - done, RT_BLOCK);
        load_sort_keys(s, run, done, count, keys);
        for (int i = 0; i < count; i++)
            next[leading_bits(keys[i], range.lowest, shift)]++;
        RT_TRY(rt_poll(s->context, 4LL * count));
    }
    for (int32_t bucket = 0, start = 0; bucket < SORT_BUCKETS; bucket++) {
        int32_t size = next[bucket];
        next[bucket] = start;
        start += size;
        largest = size > largest ? size : largest;
    }
    *finished |= range.lowest == range.highest;
    if (!s->longest)
        s->longest = largest;
    if (run->first < 0) {
        RT_TRY(need_spare(s));
        to = s->spare;
    }
    for (rt_int done = 0; done < run->count; done += RT_BLOCK) {
        int count = (int)rt_min(run->count - done, RT_BLOCK);
        int32_t block[RT_BLOCK];
        const int32_t *items = run->first < 0 ? run->items + done : block;
        load_sort_keys(s, run, done, count, keys);
        if (run->first >= 0)
            for (int i = 0; i < count; i++)
                block[i] = (int32_t)(s->moves_values ? keys[i] : run->first + done + i);
        for (int i = 0; i < count; i++)
            to[next[leading_bits(keys[i], range.lowest, shift)]++] = items[i];
        RT_TRY(rt_poll(s->context, 4LL * count));
    }
    return run->first < 0 ? rt_move(s->context, run->items, to, run->count * (rt_int)sizeof *to)
                          : RT_OK;
}

static rt_status sort_lists(rt_sorter *s, sort_run run, const rt_batch *batch);

/* Sorts each list that `splits` cuts from a run that has had one round. */
static rt_status sort_parts(rt_sorter *s, const sort_run *run, const int32_t *splits, rt_int parts)
{
    rt_dim dim = {{splits}, 0, splits[parts]};
    rt_batch batch;
    for (rt_start_batches(&batch, 0); rt_next_batch(&batch, &dim, parts);) {
        sort_run part = {run->items + batch.start, batch.count, -1, run->depth, run->level + 1};
        RT_TRY(sort_lists(s, part, &batch));
    }
    return RT_OK;
}

static rt_status sort_long_list(rt_sorter *s, sort_run *run)
{
    int32_t splits[SORT_BUCKETS + 1];
    bool finished;
    RT_TRY(deal_into_buckets(s, run, splits, &finished));
    int buckets = finished ? 0 : SORT_BUCKETS;
    while (s->wanted && buckets && splits[buckets - 1] >= s->wanted)
        buckets--;
    return sort_parts(s, run, splits, buckets);
}

static rt_status sort_ties(rt_sorter *s, sort_run run)
{
    for (rt_int start = 0, end = 1; end < run.count; start = end++) {
        for (; end < run.count && run.items[end] < 0; end++)
            run.items[end] ^= STILL_TIED;
        if (end - start == 1)
            continue;
        sort_run tie = {run.items + start, end - start, -1, run.depth, run.level};
        int32_t ends[] = {0, (int32_t)tie.count};
        if (tie.count <= SORT_FEW_ITEMS)
            insertion_sort(compare_sorted_values, s, tie.items, tie.count);
        else
            RT_TRY(sort_parts(s, &tie, ends, 1));
    }
    return RT_OK;
}

static rt_status sort_deep_lists(rt_sorter *s, const sort_run *run, const rt_batch *batch)
{
    RT_TRY(need_spare(s));
    merger m = {s->context, compare_sorted_values, s, s->spare};
    for (int i = 0; i < batch->lists; i++)
        RT_TRY(
            merge_sort(&m, run->items + batch->splits[i], batch->splits[i + 1] - batch->splits[i]));
    return RT_OK;
}

static rt_status sort_lists(rt_sorter *s, sort_run run, const rt_batch *batch)
{
    if (!run.count)
        return rt_poll(s->context, batch->lists);
    if (run.level > SORT_MAX_LEVELS)
        return sort_deep_lists(s, &run, batch);
    if (run.count > RT_NETWORK_KEYS)
        return sort_long_list(s, &run);
    if (s->moves_values) {
        sort_small_keys(s, &run, batch);
        return rt_poll(s->context, 2 * run.count + batch->lists);
    }
    if (!s->longest)
        s->longest = run.count;
    bool tied = false;
    RT_TRY(order_by_network(s, &run, batch, &tied));
    return tied ? sort_ties(s, run) : RT_OK;
}

rt_status rt_order_batch(rt_sorter *sorter, const rt_batch *batch, int32_t *order)
{
    sorter->moves_values = false;
    return sort_lists(sorter, (sort_run){order, batch->count, batch->start, 0, 0}, batch);
}

rt_status rt_sort_batch(rt_sorter *sorter, const rt_batch *batch, int32_t *sorted)
{
    sorter->moves_values = true;
    RT_TRY(sort_lists(sorter, (sort_run){sorted, batch->count, batch->start, 0, 0}, batch));
    for (rt_int done = 0; sorter->descending && done < batch->count; done += RT_POLL_INTERVAL) {
        rt_int end = rt_min(batch->count, done + RT_POLL_INTERVAL);
        for (rt_int i = done; i < end; i++)
            sorted[i] = ~sorted[i];
        RT_TRY(rt_poll(sorter->context, end - done));
    }
    return RT_OK;
}

rt_status rt_order_values(rt_context *context, const rt_tensor *x, bool descending, int32_t *order)
{
    rt_sorter sorter = {context, x, descending};
    rt_batch batch;
    rt_start_batches(&batch, 0);
    rt_next_batch(&batch, &(rt_dim){{NULL}, x->count, x->count}, 1);
    RT_TRY(rt_order_batch(&sorter, &batch, order));
    if (sorter.spare)
        rt_free(&context->arena, sorter.spare);
    return RT_OK;
}
