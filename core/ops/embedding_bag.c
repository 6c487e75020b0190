/* Sums keep TensorFlow's order, so that they round as it does. Without weights that is: the first 2
 * to 9 rows one by one, and then the sum of each further 8. A bag of under 10 is multiplied by the
 * reciprocal of its divisor, and a larger one divided. With weights, all rows go one by one. */
#include "core/ops/embedding_bag.h"

#include <math.h>

#include "core/simd/dispatch.h"
#include "core/tensor/checks.h"
#include "core/tensor/parallel.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#define BAG_GROUP 8
#define BAG_RUN 128      /* the most ids in a run, a multiple of BAG_GROUP */
#define BAG_COLUMNS 512  /* the most columns in a run */
#define BAG_WINDOW 1024  /* ids that are widened at a time */
#define BAG_LOOKAHEAD 32 /* how many ids ahead rows are prefetched */

typedef struct bag_job {
    const rt_tensor *table, *ids, *weights;
    rt_int width;
    rt_combiner combiner;
    rt_builder *out;
} bag_job;

/* Some of one bag's rows, in some of the columns: most bags are one run. */
typedef struct bag_run {
    const void *table, *weights;
    const int32_t *ids;
    rt_int count, singles; /* ids, and how many of them come before the groups */
    rt_int stride, columns;
    bool resumed;
    double factor, divisor;
    void *sums;
} bag_run;

/* Defines a function that pools as many columns as it can from `column` on, a constant number of
 * `vectors` at a time, and returns where it stopped. Sums start at -0.0, which changes nothing. */
#define DEFINE_POOL_COLUMNS(T, Bits, bytes)                                                        \
    RT_INLINE rt_int pool_##T##_##bytes(const bag_run *run, rt_int column, int vectors)            \
    {                                                                                              \
        typedef T lanes __attribute__((vector_size(bytes), aligned(sizeof(T)), may_alias));        \
        typedef Bits lane_bits __attribute__((vector_size(bytes)));                                \
        typedef union {                                                                            \
            T value;                                                                               \
            Bits bits;                                                                             \
        } pun;                                                                                     \
        const rt_int step = vectors * (rt_int)(sizeof(lanes) / sizeof(T));                         \
        const T *weights = run->weights;                                                           \
        for (; column + step <= run->columns; column += step) {                                    \
            const T *table = (const T *)run->table + column;                                       \
            lanes *out = (lanes *)((T *)run->sums + column), sums[4], group[4];                    \
            BAG_EACH_VECTOR sums[v] = run->resumed ? out[v] : -(lanes){0};                         \
            rt_int i = 0;                                                                          \
            for (; weights && i < run->count; i++)                                                 \
                BAG_EACH_VECTOR sums[v] += BAG_ROW(i)[v] * BAG_SPREAD(weights[i]);                 \
            for (; i < run->singles; i++)                                                          \
                BAG_EACH_VECTOR sums[v] += BAG_ROW(i)[v];                                          \
            for (; i < run->count; i += BAG_GROUP) {                                               \
                BAG_EACH_VECTOR group[v] = BAG_ROW(i)[v];                                          \
                for (int j = 1; j < BAG_GROUP; j++)                                                \
                    BAG_EACH_VECTOR group[v] += BAG_ROW(i + j)[v];                                 \
                BAG_EACH_VECTOR sums[v] += group[v];                                               \
            }                                                                                      \
            BAG_EACH_VECTOR out[v] =                                                               \
                sums[v] * BAG_SPREAD((T)run->factor) / BAG_SPREAD((T)run->divisor);                \
        }                                                                                          \
        return column;                                                                             \
    }
#define BAG_EACH_VECTOR _Pragma("GCC unroll 4") for (int v = 0; v < vectors; v++)
#define BAG_ROW(i) ((const lanes *)(table + run->ids[i] * run->stride))

/* A float in every lane. It goes as bits, since gcc for x87 refuses a float beside a vector. */
#define BAG_SPREAD(value) ((lanes)((lane_bits){0} + (pun){value}.bits))

DEFINE_POOL_COLUMNS(float, uint32_t, 32)
DEFINE_POOL_COLUMNS(float, uint32_t, 16)
DEFINE_POOL_COLUMNS(float, uint32_t, 8)
DEFINE_POOL_COLUMNS(float, uint32_t, 4)
DEFINE_POOL_COLUMNS(double, uint64_t, 32)
DEFINE_POOL_COLUMNS(double, uint64_t, 16)
DEFINE_POOL_COLUMNS(double, uint64_t, 8)

RT_INLINE void pool_run(rt_type type, const bag_run *run)
{
    bool single = type == RT_FLOAT32;
    rt_int column = single ? pool_float_32(run, 0, 4) : pool_double_32(run, 0, 4);
    if (column == run->columns)
        return;
    column = single ? pool_float_32(run, column, 2) : pool_double_32(run, column, 2);
    column = single ? pool_float_32(run, column, 1) : pool_double_32(run, column, 1);
    column = single ? pool_float_16(run, column, 1) : pool_double_16(run, column, 1);
    column = single ? pool_float_8(run, column, 1) : pool_double_8(run, column, 1);
    if (single)
        pool_float_4(run, column, 1);
}

/* The ids and weights of a stretch of the input, in the types that a run reads. */
typedef struct bag_window {
    rt_int first, end, fetched;
    const int32_t *ids;
    const char *weights;
    int32_t *id_block;
    double *weight_block, *row_block;
} bag_window;

static void move_bag_window(const bag_job *job, rt_int first, bag_window *window)
{
    rt_int count = rt_min(job->ids->count - first, BAG_WINDOW);
    window->first = window->fetched = first;
    window->end = first + count;
    window->ids = rt_load(job->ids, first, count, RT_INT32, window->id_block);
    if (job->weights)
        window->weights =
            rt_load(job->weights, first, count, job->out->tensor.type, window->weight_block);
}

/* A large table is not in the cache, so rows are fetched well ahead, and many bags' at a time. */
RT_INLINE void prefetch_bag_rows(const bag_job *job, bag_window *window, rt_int needed)
{
    if (window->fetched >= needed + BAG_LOOKAHEAD)
        return;
    rt_int row_bytes = job->width * rt_width(job->table->type), last = rt_min(row_bytes, 512) - 1;
    rt_int at = window->fetched, end = rt_min(rt_max(at + 16, needed + BAG_LOOKAHEAD), window->end);
    for (const char *table = job->table->values; at < end; at++) {
        const char *row = table + window->ids[at - window->first] * row_bytes;
        for (rt_int byte = 0; byte < last; byte += 64)
            RT_PREFETCH(row + byte);
        RT_PREFETCH(row + last);
    }
    window->fetched = at;
}

/* A table of ints is converted a run at a time. */
RT_INLINE void convert_bag_rows(const bag_job *job, rt_int column, double *rows, int32_t *ids,
                                bag_run *run)
{
    for (rt_int i = 0; i < run->count; i++) {
        rt_load(job->table, run->ids[i] * job->width + column, run->columns, RT_FLOAT64,
                rows + i * run->columns);
        ids[i] = (int32_t)i;
    }
    run->table = rows;
    run->ids = ids;
    run->stride = run->columns;
}

/* A double that is rounded after each operation gives what float32 arithmetic would. */
RT_INLINE double round_bag_sum(rt_type type, double value)
{
    return type == RT_FLOAT32 ? (float)value : value;
}

RT_INLINE double add_bag_weights(rt_type type, const bag_run *run, bool squared, double total)
{
    for (rt_int i = 0; i < run->count; i++) {
        double weight = type == RT_FLOAT32 ? ((const float *)run->weights)[i]
                                           : ((const double *)run->weights)[i];
        total =
            round_bag_sum(type, total + (squared ? round_bag_sum(type, weight * weight) : weight));
    }
    return total;
}

/* Sets how a bag's last run divides. `total` is the sum of the weights, or of their squares. */
RT_INLINE void end_bag(rt_type type, const bag_job *job, rt_int length, double total, bag_run *run)
{
    double divisor = job->combiner == RT_COMBINE_SUM    ? length > 0
                     : job->combiner == RT_COMBINE_MEAN ? total
                                                        : round_bag_sum(type, sqrt(total));
    if (divisor == 0) { /* zeros: nothing is added to the initial -0.0, and its sign is turned */
        run->count = run->singles = 0;
        run->resumed = false;
        run->factor = -1;
    } else if (!job->weights && length < 10) {
        run->factor = 1 / divisor;
    } else {
        run->divisor = divisor;
    }
}

/* Pools the ids [first, end) into `columns` sums, from `column` on. */
RT_INLINE rt_status pool_bag(rt_type type, rt_context *context, const bag_job *job,
                             bag_window *window, rt_int first, rt_int end, rt_int column,
                             rt_int columns, void *sums)
{
    rt_int size = rt_width(type), length = end - first, at = first;
    rt_int singles = rt_min(length, ((length - 2) & (BAG_GROUP - 1)) + 2);
    double total = job->weights ? 0 : (double)length;
    int32_t converted_ids[BAG_RUN + 1];
    do {
        rt_int count = rt_min(end - at, BAG_RUN - BAG_GROUP + singles);
        if (at < window->first || at + count > window->end)
            move_bag_window(job, at, window);
        prefetch_bag_rows(job, window, at + count);
        bag_run run = {.table = (const char *)job->table->values + column * size,
                       .ids = window->ids + (at - window->first),
                       .count = count,
                       .singles = singles,
                       .stride = job->width,
                       .columns = columns,
                       .resumed = at > first,
                       .factor = 1,
                       .divisor = 1,
                       .sums = sums};
        if (job->table->type != type)
            convert_bag_rows(job, column, window->row_block, converted_ids, &run);
        if (job->weights) {
            run.weights = window->weights + (at - window->first) * size;
            total = add_bag_weights(type, &run, job->combiner == RT_COMBINE_SQRTN, total);
        }
        at += count;
        singles = 0;
        if (at == end)
            end_bag(type, job, length, total, &run);
        pool_run(type, &run);
        RT_TRY(rt_poll(context, (count + 1) * (1 + columns / 8)));
    } while (at < end);
    return RT_OK;
}

RT_INLINE rt_status pool_typed_bags(rt_type type, rt_context *context, const bag_job *job,
                                    bag_window *window, rt_int first, rt_int last)
{
    const rt_dim *bags = &job->ids->dims[job->ids->rank - 1];
    for (rt_int bag = first; bag < last; bag++) {
        for (rt_int column = 0; column < job->width; column += BAG_COLUMNS) {
            char *sums = (char *)job->out->values + (bag * job->width + column) * rt_width(type);
            RT_TRY(pool_bag(type, context, job, window, rt_split(bags, bag),
                            rt_split(bags, bag + 1), column,
                            rt_min(job->width - column, BAG_COLUMNS), sums));
        }
    }
    return RT_OK;
}

static rt_int bag_row_block_size(const bag_job *job)
{
    if (rt_is_float(job->table->type))
        return 0;
    return rt_min(job->ids->count, BAG_RUN + 1) * rt_min(job->width, BAG_COLUMNS);
}

RT_INLINE rt_status pool_bags_loop(rt_context *context, const void *erased, rt_int first,
                                   rt_int last)
{
    const bag_job *job = erased;
    int32_t id_block[BAG_WINDOW];
    bag_window window = {.id_block = id_block};
    RT_ALLOC(context, window.weight_block, job->weights ? rt_min(job->ids->count, BAG_WINDOW) : 0);
    RT_ALLOC(context, window.row_block, bag_row_block_size(job));
    move_bag_window(job, rt_split(&job->ids->dims[job->ids->rank - 1], first), &window);
    return job->out->tensor.type == RT_FLOAT32
               ? pool_typed_bags(RT_FLOAT32, context, job, &window, first, last)
               : pool_typed_bags(RT_FLOAT64, context, job, &window, first, last);
}

RT_VECTORISED(rt_status, pool_bags,
              (rt_context * context, const void *job, rt_int first, rt_int last),
              (context, job, first, last))

static rt_status check_bag_ids(rt_context *context, const rt_tensor *ids, rt_int rows)
{
    rt_int i;
    RT_TRY(rt_find_outside(context, ids, 0, rows - 1, &i));
    if (i < 0)
        return RT_OK;
    return rt_fail(context, "ids%s = %lld is outside the table, which has %lld row%s",
                   rt_path_of(ids, ids->rank, i).text, rt_int_at(ids, i), rows,
                   rows == 1 ? "" : "s");
}

rt_status rt_embedding_bag(rt_context *context, const rt_tensor *table, const rt_tensor *ids,
                           const rt_tensor *weights, rt_combiner combiner, rt_builder *out)
{
    rt_tensor table_room, deeper;
    rt_int shape[2];
    table = rt_deepen(table, 2, &table_room);
    RT_TRY(rt_need_numbers(context, table, "table"));
    if (table->rank != 2)
        return rt_fail(context, "table must have rank 2, but has rank %d", table->rank);
    RT_TRY(rt_need_dense(context, table, "table", shape));
    RT_TRY(rt_need_list(context, ids, "ids"));
    RT_TRY(rt_need_ints(context, &ids, "ids"));
    if (weights) {
        RT_TRY(rt_need_numbers(context, weights, "weights"));
        RT_TRY(rt_need_same_rank(context, &weights, "weights", &ids, "ids", &deeper));
        RT_TRY(rt_need_same_nesting(context, ids, "ids", weights, "weights", ids->rank));
    }
    RT_TRY(check_bag_ids(context, ids, shape[0]));

    bag_job job = {table, ids, weights, shape[1], combiner, out};
    rt_start(out, table->type == RT_FLOAT32 ? RT_FLOAT32 : RT_FLOAT64);
    rt_add_dims(out, ids, 0, ids->rank - 1);
    rt_int bags = job.width ? out->tensor.count : 0;
    rt_add_uniform(out, job.width);
    RT_TRY(rt_reserve(context, out, 0));
    return rt_parallel(context, pool_bags, &job, bags, (bags + ids->count) * (1 + job.width / 8),
                       8 * (BAG_WINDOW + bag_row_block_size(&job)));
}
