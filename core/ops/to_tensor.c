/* One walk yields the result in order, as runs of x's scalars and runs of padding. They go to the
 * copier, except in the common case of numbers with one default, which has a kernel of its own. */
#include "core/ops/to_tensor.h"

#include "core/simd/dispatch.h"
#include "core/tensor/blocks.h"
#include "core/tensor/copier.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

#define BLENDED_BYTES 256 /* rows up to this size are written without a branch on their length */

typedef struct pad_job {
    const rt_tensor *x;
    bool left, keep_last;
    int last; /* the deepest dimension that is resized */
    rt_int shape[RT_MAX_RANK];
    rt_int cells[RT_MAX_RANK + 1]; /* in one item of the result at each depth */
    const rt_tensor *pattern;      /* cell i is padded with pattern[i % count] */
} pad_job;

typedef struct pad_cursor {
    const pad_job *job;
    rt_context *context;
    rt_copier *copier; /* or NULL, to write to `values` */
    char *values;
    rt_int cell;
    uint64_t fill; /* the default, repeated */
} pad_cursor;

/* A macro, since only the functions compiled for AVX2 may return such a vector. */
typedef uint64_t fill_words __attribute__((vector_size(sizeof(rt_chunk))));
#define FILL_CHUNK(cursor) ((rt_chunk)((fill_words){0} + (cursor)->fill))

/* Overruns by less than a chunk, into cells that are written later or into the slack. */
RT_INLINE rt_status fill_bytes(const pad_cursor *cursor, char *to, rt_int bytes)
{
    rt_chunk fill = FILL_CHUNK(cursor);
    for (rt_int done = 0; done < bytes;) {
        rt_int step = rt_min(bytes - done, RT_MOVE_STEP), end = done + step;
        for (; done < end; done += (rt_int)sizeof fill)
            *(rt_chunk *)(to + done) = fill;
        RT_TRY(rt_poll(cursor->context, step / 8));
    }
    return RT_OK;
}

static rt_status add_padding(pad_cursor *cursor, rt_int cells)
{
    const rt_tensor *pattern = cursor->job->pattern;
    rt_int cell = cursor->cell, width = rt_width(pattern->type);
    cursor->cell += cells;
    if (!cursor->copier)
        return fill_bytes(cursor, cursor->values + cell * width, cells * width);
    for (rt_int first = cells ? cell % pattern->count : 0; cells > 0; first = 0) {
        rt_int run = rt_min(cells, pattern->count - first);
        RT_TRY(rt_pick(cursor->copier, pattern, first, run));
        cells -= run;
    }
    return RT_OK;
}

/* What is kept of a list, and how many padding items go before it. */
typedef struct kept_items {
    rt_int first, count, before;
} kept_items;

RT_INLINE kept_items keep_items(const rt_dim *dim, rt_int list, rt_int size, bool left,
                                bool keep_last)
{
    rt_int length = rt_length(dim, list), count = rt_min(length, size);
    return (kept_items){rt_split(dim, list) + (keep_last ? length - count : 0), count,
                        left ? size - count : 0};
}

/* Writes rows of up to BLENDED_BYTES. Each is read whole from x, neighbours and all, and the
 * default is blended over the bytes that are not its own. */
RT_INLINE void blend_rows(const pad_cursor *cursor, const int32_t *splits, rt_int lists,
                          rt_int item_bytes, rt_int row_bytes, bool left, bool keep_last, char *to)
{
    __extension__ static const unsigned char first_lanes[2 * BLENDED_BYTES] = {
        [0 ... BLENDED_BYTES - 1] = 0xFF};
    const rt_chunk fill = FILL_CHUNK(cursor);
    const char *values = cursor->job->x->values;
    rt_int end = splits[0] * item_bytes;
    for (rt_int list = 1; list <= lists; list++, to += row_bytes) {
        rt_int start = end;
        end = splits[list] * item_bytes;
        rt_int bytes = rt_min(end - start, row_bytes), before = left ? row_bytes - bytes : 0;
        const char *from = values + ((keep_last ? end - bytes : start) - before);
        const unsigned char *lanes = first_lanes + BLENDED_BYTES - (left ? before : bytes);
#pragma GCC unroll 8
        for (int i = 0; i < BLENDED_BYTES; i += (int)sizeof fill) {
            rt_chunk real = *(const rt_chunk *)(lanes + i),
                     change = *(const rt_chunk *)(from + i) ^ fill;
            *(rt_chunk *)(to + i) = fill ^ (change & (left ? ~real : real));
            if (i + (int)sizeof fill >= row_bytes)
                break;
        }
    }
}

RT_INLINE rt_status write_padded_lists_loop(pad_cursor *cursor, rt_int first_list, rt_int lists)
{
    const pad_job *job = cursor->job;
    const bool left = job->left, keep_last = job->keep_last;
    const rt_int width = rt_width(job->x->type), size = job->shape[job->last];
    const rt_int item_bytes = job->cells[job->last + 1] * width, row_bytes = size * item_bytes;
    const char *values = job->x->values;
    char *to = cursor->values + cursor->cell * width;
    cursor->cell += lists * job->cells[job->last];
    int32_t room[RT_BLOCK + 1];
    const rt_dim dim = {{rt_block_splits(&job->x->dims[job->last], first_list, lists, room)}};
    /* The lists that end before this can be read a whole row at a time. */
    const rt_int safe_end = job->x->limit - values - row_bytes - (rt_int)sizeof(rt_chunk);
    rt_int blended_end = row_bytes > BLENDED_BYTES ? 0 : lists;
    while (blended_end && dim.splits[blended_end] * item_bytes > safe_end)
        blended_end--;

    for (rt_int list = 0; list < lists;) {
        if (list < blended_end && (!left || dim.splits[list] * item_bytes >= row_bytes)) {
            rt_int count = blended_end - list;
            if (left || keep_last)
                blend_rows(cursor, dim.splits + list, count, item_bytes, row_bytes, left, keep_last,
                           to);
            else
                blend_rows(cursor, dim.splits + list, count, item_bytes, row_bytes, false, false,
                           to);
            list += count;
            to += count * row_bytes;
            continue;
        }
        kept_items kept = keep_items(&dim, list++, size, left, keep_last);
        rt_int before = kept.before * item_bytes, bytes = kept.count * item_bytes;
        RT_TRY(fill_bytes(cursor, to, before));
        RT_TRY(rt_move(cursor->context, to + before, values + kept.first * item_bytes, bytes));
        RT_TRY(fill_bytes(cursor, to + before + bytes, row_bytes - before - bytes));
        RT_TRY(rt_poll(cursor->context, bytes / 8));
        to += row_bytes;
    }
    return rt_poll(cursor->context, 4 * lists);
}
RT_VECTORISED(rt_status, write_padded_lists, (pad_cursor * cursor, rt_int first_list, rt_int lists),
              (cursor, first_list, lists))

static rt_status pad_lists(pad_cursor *cursor, int d, rt_int first_list, rt_int lists)
{
    const pad_job *job = cursor->job;
    if (d == job->last && !cursor->copier) {
        for (rt_int done = 0; done < lists; done += RT_BLOCK)
            RT_TRY(write_padded_lists(cursor, first_list + done, rt_min(RT_BLOCK, lists - done)));
        return RT_OK;
    }
    rt_int cells = job->cells[d + 1];
    for (rt_int list = first_list; list < first_list + lists; list++) {
        kept_items kept =
            keep_items(&job->x->dims[d], list, job->shape[d], job->left, job->keep_last);
        RT_TRY(add_padding(cursor, kept.before * cells));
        if (d < job->last) {
            RT_TRY(pad_lists(cursor, d + 1, kept.first, kept.count));
        } else {
            RT_TRY(rt_pick(cursor->copier, job->x, kept.first * cells, kept.count * cells));
            cursor->cell += kept.count * cells;
        }
        RT_TRY(add_padding(cursor, (job->shape[d] - kept.before - kept.count) * cells));
    }
    return RT_OK;
}

/* The cell of each of `count` entries, or -1 where it is cut off. */
static void find_cells(const pad_job *job, rt_int first, rt_int count, rt_int *cells)
{
    memset(cells, 0, (size_t)count * sizeof *cells);
    for (int d = 0; d < job->x->rank; d++) {
        rt_int block[RT_BLOCK], size = job->shape[d];
        const rt_int *coords = rt_load_coords(job->x, d, first, count, RT_INT64, block);
        for (rt_int i = 0; i < count; i++)
            cells[i] = cells[i] < 0 || coords[i] >= size ? -1 : cells[i] * size + coords[i];
    }
}

RT_INLINE void scatter_as(rt_type type, void *to, const rt_int *cells, const void *from,
                          rt_int count)
{
    rt_int width = rt_width(type);
    for (rt_int i = 0; i < count; i++)
        if (cells[i] >= 0)
            memcpy((char *)to + cells[i] * width, (const char *)from + i * width, (size_t)width);
}

static rt_status pad_entries(pad_cursor *cursor)
{
    const pad_job *job = cursor->job;
    const rt_tensor *x = job->x;
    if (!cursor->copier)
        RT_TRY(add_padding(cursor, job->cells[0]));
    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        rt_int cells[RT_BLOCK], count = rt_min(RT_BLOCK, x->count - first);
        find_cells(job, first, count, cells);
        rt_type same_width = rt_is_float(x->type) ? x->type - RT_FLOAT32 + RT_INT32 : x->type;
        if (!cursor->copier)
            RT_FOR_INT_TYPE(same_width, scatter_as, cursor->values, cells, rt_values_from(x, first),
                            count);
        for (rt_int i = 0; cursor->copier && i < count; i++) {
            if (cells[i] < 0)
                continue;
            RT_TRY(add_padding(cursor, cells[i] - cursor->cell));
            RT_TRY(rt_pick(cursor->copier, x, first + i, 1));
            cursor->cell++;
        }
        RT_TRY(rt_poll(cursor->context, count * x->rank));
    }
    return add_padding(cursor, job->cells[0] - cursor->cell);
}

static rt_status pad_all(pad_cursor *cursor)
{
    return cursor->job->x->sparse ? pad_entries(cursor) : pad_lists(cursor, 0, 0, 1);
}

static rt_status select_padded(rt_copier *copier, const void *job)
{
    return pad_all(&(pad_cursor){job, copier->context, copier});
}

static rt_status read_shape(rt_context *context, const rt_tensor *shape, pad_job *job)
{
    int rank = job->x->rank;
    if (rank < 1)
        return rt_fail(context, "x must be a list, not a scalar");
    if (shape && (shape->rank > 1 || (shape->rank == 1 && shape->count != rank)))
        return rt_fail(context, "shape must be a number or a list of %d, as x has rank %d", rank,
                       rank);
    rt_int first_given = shape ? rank - shape->count : rank;
    for (int d = 0; d < rank; d++) {
        rt_int size = d < first_given ? -1 : rt_int_at(shape, d - first_given);
        if (size < -1)
            return rt_fail(context, "a size in shape is %lld, and must be -1 or more", size);
        job->shape[d] = size < 0 ? rt_longest(job->x, d) : size;
    }
    job->cells[rank] = 1;
    for (rt_int d = rank - 1, cells = 1; d >= 0; d--)
        job->cells[d] = cells = rt_size_product(cells, job->shape[d]);
    const rt_dim *dims = job->x->dims;
    job->last = rank - 1;
    while (job->last > 0 && !dims[job->last].splits &&
           dims[job->last].size == job->shape[job->last])
        job->last--;
    return RT_OK;
}

/* The default broadcast over the last dimensions, and repeated so that padding comes in long runs.
 */
static rt_status make_pattern(rt_context *context, const pad_job *job, const rt_tensor *fill,
                              rt_type type, rt_builder *pattern)
{
    rt_int sizes[RT_MAX_RANK];
    RT_TRY(rt_need_dense(context, fill, "default", sizes));
    int outer = job->x->rank - fill->rank, varying = fill->rank;
    for (int d = fill->rank - 1; d >= 0; d--) {
        if (sizes[d] != 1 && sizes[d] != job->shape[outer + d])
            return rt_fail(context,
                           "default has size %lld where the result's dimension %d has %lld",
                           sizes[d], outer + d, job->shape[outer + d]);
        varying = sizes[d] == 1 ? varying : d;
    }
    rt_int period = job->cells[outer + varying];
    rt_int wanted = rt_min(job->cells[0], rt_value_bytes(fill) > 64 ? 1 : 64);
    rt_int count = (wanted + period - 1) / period * period;
    int32_t *positions;
    RT_ALLOC(context, positions, count);
    for (rt_int cell = 0; cell < count; cell++) {
        rt_int position = 0;
        for (int d = varying; d < fill->rank; d++)
            position = position * sizes[d] + cell / job->cells[outer + d + 1] % sizes[d];
        positions[cell] = (int32_t)position;
        RT_TRY(rt_poll(context, 8));
    }
    rt_start(pattern, type);
    rt_add_uniform(pattern, count);
    RT_TRY(rt_take(context, fill, fill->rank, positions, pattern));
    rt_free(&context->arena, positions);
    return RT_OK;
}

static uint64_t repeated_bits(rt_type type, const rt_tensor *fill)
{
    if (rt_is_int(type))
        return rt_repeat_lanes(type, (uint64_t)rt_int_at(fill, 0));
    double real = rt_float_at(fill, 0);
    union {
        float singles[2];
        double real;
        uint64_t bits;
    } number = {{(float)real, (float)real}};
    if (type == RT_FLOAT64)
        number.real = real;
    return number.bits;
}

static rt_status write_padded(rt_context *context, pad_job *job, const rt_tensor *fill,
                              rt_builder *out)
{
    const rt_tensor *x = job->x;
    rt_type type = out->tensor.type;
    if (fill->rank > 0 || type == RT_TEXT || (type != x->type && x->count)) {
        rt_builder pattern;
        RT_TRY(rt_check_result(context, out, 0));
        RT_TRY(make_pattern(context, job, fill, type, &pattern));
        job->pattern = &pattern.tensor;
        const rt_tensor *sources[] = {x, job->pattern};
        return rt_copy_items(context, &(rt_copy_plan){sources, 2, 0, select_padded, job}, out);
    }

    RT_TRY(rt_reserve(context, out, 0));
    out->verbatim = !rt_is_float(type) || !isnan(rt_float_at(fill, 0));
    job->pattern = &out->tensor; /* only for its type */
    pad_cursor cursor = {job, context, NULL, out->values};
    cursor.fill = repeated_bits(type, fill);
    return x->count ? pad_all(&cursor) : add_padding(&cursor, job->cells[0]);
}

rt_status rt_to_tensor(rt_context *context, const rt_tensor *x, const rt_tensor *shape,
                       const rt_tensor *fill, rt_pad_options options, rt_builder *out)
{
    if (x->sparse && (options.left != RT_UNSET || options.keep_last != RT_UNSET))
        return rt_fail(context, "pad and keep do not apply to a sparse tensor");
    if (shape)
        RT_TRY(rt_need_ints(context, &shape, "shape"));

    rt_tensor deeper, zero;
    rt_scalar room;
    rt_type type = x->type;
    if (fill) {
        RT_TRY(rt_fit_default(context, x, &fill, &type));
    } else {
        rt_value value =
            type == RT_TEXT ? (rt_value){RT_STRING, .string = {"", 0}} : (rt_value){RT_INTEGER};
        rt_view_value(&zero, &room, &value);
        fill = &zero;
    }
    pad_job job;
    job.x = rt_deepen(x, shape && shape->rank ? shape->count : fill->rank + 1, &deeper);
    job.left = options.left == 1;
    job.keep_last = options.keep_last == RT_UNSET ? job.left : options.keep_last;
    if (fill->rank > job.x->rank)
        return rt_fail(context, "default has rank %d, but x has only rank %d", fill->rank,
                       job.x->rank);
    RT_TRY(read_shape(context, shape, &job));

    rt_start(out, type == RT_EMPTY && job.cells[0] ? RT_INT8 : type);
    for (int d = 0; d < job.x->rank; d++)
        rt_add_uniform(out, job.shape[d]);
    return job.cells[0] ? write_padded(context, &job, fill, out) : rt_reserve(context, out, 0);
}

rt_status rt_to_mask(rt_context *context, const rt_tensor *x, const rt_tensor *shape,
                     rt_pad_options options, rt_builder *out)
{
    char *bytes;
    RT_ALLOC(context, bytes, x->count);
    for (rt_int done = 0; done < x->count; done += RT_MOVE_STEP) {
        rt_int step = rt_min(RT_MOVE_STEP, x->count - done);
        memset(bytes + done, 1, (size_t)step);
        RT_TRY(rt_poll(context, step / 8));
    }
    rt_tensor ones;
    rt_copy_view(&ones, x);
    ones.type = x->type == RT_EMPTY ? RT_EMPTY : RT_INT8;
    ones.values = bytes;
    ones.limit = bytes + x->count + RT_SLACK;
    RT_TRY(rt_to_tensor(context, &ones, shape, NULL, options, out));
    out->tensor.type = RT_INT8;
    return RT_OK;
}
