/* Folds on the last axis, where a group is a list. */
#include "core/ops/fold_step.h"
#include "core/ops/turns.h"
#include "core/simd/dispatch.h"

/* Values that an order-free fold takes at once, masking those too many. */
#define FOLD_WINDOW 32
#define FOLD_BYTE_WINDOW 64

/* Combines, without a branch, the terms of the first `count` values of a window. */
#define FOLD_DEFINE_WINDOW(name, Lane, Bits, LOWEST, SIZE)                                         \
    RT_INLINE Lane name(rt_fold_kind kind, rt_type type, const void *values, Lane count,           \
                        fold_number origin)                                                        \
    {                                                                                              \
        Lane largest = LOWEST;                                                                     \
        Bits sum = 0;                                                                              \
        for (Lane i = 0; i < (SIZE); i++) {                                                        \
            Lane term = (Lane)fold_term(kind, type, fold_read(type, values, i), origin, i);        \
            Lane mask = -(Lane)(i < count), rival = (term & mask) | (LOWEST & ~mask);              \
            largest = rival > largest ? rival : largest;                                           \
            sum += (Bits)(term & mask);                                                            \
        }                                                                                          \
        return fold_takes_largest(kind) ? largest : (Lane)sum;                                     \
    }
FOLD_DEFINE_WINDOW(fold_byte_window, int8_t, uint8_t, INT8_MIN, FOLD_BYTE_WINDOW)
FOLD_DEFINE_WINDOW(fold_narrow_window, int32_t, uint32_t, INT32_MIN, FOLD_WINDOW)
FOLD_DEFINE_WINDOW(fold_wide_window, rt_int, uint64_t, LLONG_MIN, FOLD_WINDOW)

RT_INLINE fold_number fold_singly(rt_fold_kind kind, rt_type type, const void *values, rt_int first,
                                  rt_int end, fold_number total, fold_number origin, double centre)
{
    for (size_t i = (size_t)first; i < (size_t)end; i++) {
        RT_OPAQUE(i); /* vectorised, a short list would miss three branches, not one */
        total = fold_step(kind, type, total, fold_read(type, values, (rt_int)i), origin, centre,
                          (rt_int)i);
    }
    return total;
}

RT_INLINE void fold_in_windows(rt_fold_kind kind, rt_type type, const rt_tensor *x,
                               const int32_t *splits, rt_int lists, fold_cells cells)
{
    if (kind == RT_FOLD_COUNT || !fold_is_order_free(kind, type))
        return;
    const char *start = x->values, *limit = x->limit;
    rt_int width = rt_width(type), *totals = cells.totals;
    bool wide = width == 8 || (kind == RT_FOLD_SUM && type == RT_INT32);
    bool bytes = width == 1 && kind != RT_FOLD_SUM && kind != RT_FOLD_FIND;
    rt_int size = bytes ? FOLD_BYTE_WINDOW : FOLD_WINDOW;
    for (rt_int list = 0; list < lists; list++) {
        rt_int at = splits[list], end = splits[list + 1], total = totals[list];
        fold_number origin = fold_origin(kind, type, &cells, list);
        do {
            const char *values = start + at * width;
            if (__builtin_expect(limit - values < size * width, 0)) {
                fold_number last = {total};
                total = fold_singly(kind, type, start, at, end, last, origin, 0).whole;
                break;
            }
            rt_int terms =
                wide ? fold_wide_window(kind, type, values, end - at, origin)
                : bytes
                    ? fold_byte_window(kind, type, values, (int8_t)rt_min(end - at, size), origin)
                    : fold_narrow_window(kind, type, values, (int32_t)(end - at), origin);
            total = fold_combine(kind, total,
                                 kind == RT_FOLD_FIND ? rt_max(terms, INT32_MIN) - at : terms);
            at += size;
        } while (at < end);
        totals[list] = total;
    }
}

typedef struct fold_job {
    rt_fold_kind kind;
    rt_type type;
    const void *values;
    fold_cells cells;
} fold_job;

RT_INLINE fold_number fold_next(const fold_job *job, rt_int list, fold_number total, rt_int i)
{
    return fold_step(job->kind, job->type, total, fold_read(job->type, job->values, i),
                     fold_origin(job->kind, job->type, &job->cells, list),
                     fold_centre(job->kind, &job->cells, list), i);
}

RT_INLINE void fold_turn(const void *erased, rt_int list, rt_int at, rt_int count)
{
    const fold_job *job = erased;
    rt_type total_type = fold_total_type(job->kind, job->type);
    union {
        rt_int whole[RT_TURN + 1];
        float single[RT_TURN + 1];
        double real[RT_TURN + 1];
    } running;
    fold_number total = fold_read(total_type, job->cells.totals, list);
    RT_PREFETCH((const char *)job->values + at * rt_width(job->type) + 64);
    fold_write(total_type, &running, 0, total);
#pragma GCC unroll 8
    for (int i = 0; i < RT_TURN; i++) {
        total = fold_next(job, list, total, at + i);
        fold_write(total_type, &running, i + 1, total);
    }
    fold_write(total_type, job->cells.totals, list, fold_read(total_type, &running, count));
}

RT_INLINE void fold_rest(const void *erased, rt_int list, rt_int at, rt_int count)
{
    const fold_job *job = erased;
    rt_type total_type = fold_total_type(job->kind, job->type);
    fold_number total = fold_read(total_type, job->cells.totals, list);
    total = fold_singly(job->kind, job->type, job->values, at, at + count, total,
                        fold_origin(job->kind, job->type, &job->cells, list),
                        fold_centre(job->kind, &job->cells, list));
    fold_write(total_type, job->cells.totals, list, total);
}

RT_INLINE void fold_in_turns(rt_fold_kind kind, rt_type type, const rt_tensor *x,
                             const int32_t *splits, rt_int lists, fold_cells cells)
{
    if (fold_is_order_free(kind, type))
        return;
    fold_job job = {kind, type, x->values, cells};
    rt_int readable = (x->limit - (const char *)x->values) / rt_width(type);
    if (kind == RT_FOLD_LAST)
        for (rt_int list = 0; list < lists; list++)
            fold_rest(&job, list, rt_max(splits[list], splits[list + 1] - 1),
                      splits[list + 1] > splits[list]);
    else
        rt_take_turns(splits, lists, readable, fold_turn, fold_rest, &job);
}

#define FOLD_IN_WINDOWS_OF(TYPE, T)                                                                \
    if (type == (TYPE))                                                                            \
    FOLD_FOR_KIND(kind, fold_in_windows, TYPE, x, splits, lists, *cells)
#define FOLD_IN_TURNS_OF(TYPE, T)                                                                  \
    if (type == (TYPE))                                                                            \
    FOLD_FOR_KIND(kind, fold_in_turns, TYPE, x, splits, lists, *cells)

RT_INLINE void fold_freely_loop(rt_fold_kind kind, rt_type type, const rt_tensor *x,
                                const int32_t *splits, rt_int lists, const fold_cells *cells)
{
    RT_EACH_NUMBER_TYPE(FOLD_IN_WINDOWS_OF);
}
RT_VECTORISED_VOID(fold_freely,
                   (rt_fold_kind kind, rt_type type, const rt_tensor *x, const int32_t *splits,
                    rt_int lists, const fold_cells *cells),
                   (kind, type, x, splits, lists, cells))

static void fold_in_order(rt_fold_kind kind, rt_type type, const rt_tensor *x,
                          const int32_t *splits, rt_int lists, const fold_cells *cells)
{
    RT_EACH_NUMBER_TYPE(FOLD_IN_TURNS_OF)
}

static inline void fold_lists(rt_fold_kind kind, const rt_tensor *x, const int32_t *splits,
                              rt_int lists, const fold_cells *cells)
{
    rt_type type = x->type == RT_EMPTY ? RT_INT8 : x->type;
    if (kind == RT_FOLD_COUNT)
        for (rt_int list = 0; list < lists; list++)
            ((rt_int *)cells->totals)[list] += splits[list + 1] - splits[list];
    else if (fold_is_order_free(kind, type))
        fold_freely(kind, type, x, splits, lists, cells);
    else
        fold_in_order(kind, type, x, splits, lists, cells);
}

rt_status rt_fold_along(rt_context *context, const rt_groups *groups, rt_fold_kind kind,
                        const rt_tile *tile, const fold_cells *cells)
{
    const rt_tensor *x = groups->x;
    const rt_dim *dim = &x->dims[groups->axis];
    int32_t spaced[RT_BLOCK + 1];
    const int32_t *splits = rt_block_splits(dim, tile->first, tile->count, spaced);

    rt_int work = rt_split(dim, tile->first + tile->count) - rt_split(dim, tile->first);
    if (work <= RT_POLL_INTERVAL) {
        fold_lists(kind, x, splits, tile->count, cells);
        return rt_poll(context, work + tile->count);
    }
    for (rt_int list = 0; list < tile->count; list++) {
        fold_cells cell = fold_cells_from(cells, fold_total_type(kind, x->type), list);
        rt_int end = rt_split(dim, tile->first + list + 1);
        for (rt_int at = rt_split(dim, tile->first + list); at < end; at += RT_POLL_INTERVAL) {
            int32_t piece[] = {(int32_t)at, (int32_t)rt_min(at + RT_POLL_INTERVAL, end)};
            fold_lists(kind, x, piece, 1, &cell);
            RT_TRY(rt_poll(context, piece[1] - piece[0]));
        }
    }
    return RT_OK;
}

rt_value rt_fold_sum_of_few(const rt_tensor *x)
{
    fold_number sum = {0};
#define FOLD_SUM_OF(TYPE, T)                                                                       \
    if (x->type == (TYPE))                                                                         \
        sum = fold_singly(RT_FOLD_SUM, TYPE, x->values, 0, x->count, sum, sum, 0);
    RT_EACH_NUMBER_TYPE(FOLD_SUM_OF)
    if (rt_is_int(x->type))
        return (rt_value){RT_INTEGER, .integer = sum.whole};
    return (rt_value){RT_REAL, .real = x->type == RT_FLOAT32 ? sum.single : sum.real};
}
