/* Each value of a tile is laid out once as a piece, its separator in front, so that writing it into
 * a tuple is one vector move. */
#include "core/formats/number.h"
#include "core/ops/cartesian.h"
#include "core/ops/cross.h"
#include "core/simd/dispatch.h"
#include "core/tensor/parallel.h"

#define CROSS_SEPARATOR "_X_"
#define CROSS_SEPARATOR_SIZE 3
#define FEW_INPUTS 8
#define FEW_BYTES 2048
#define PIECE_SIZE ((rt_int)sizeof(rt_chunk))

typedef struct text_cross {
    rt_cartesian product;
    rt_int first_byte[RT_STRIPES + 1];
} text_cross;

/* One input within a tile. */
typedef struct cross_pieces {
    rt_chunk *text; /* of a piece that is longer, only the separator */
    int32_t *sizes;
    rt_pairing *pairings;
    int32_t longest;
    size_t chosen;
} cross_pieces;

RT_INLINE rt_int printed_bytes(rt_type type, const void *values, rt_int first, rt_int end)
{
    rt_int bytes = 0;
    int most_digits = type == RT_INT64 ? 19 : type == RT_INT32 ? 10 : 5;
    for (rt_int i = first; i < end; i++) {
        rt_int value = rt_read_int(type, values, i);
        uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value, power = 10;
        bytes += 1 + (value < 0);
        for (int digits = 1; digits < most_digits; digits++, power *= 10)
            bytes += magnitude >= power;
    }
    return bytes;
}

static rt_status add_printed_bytes(rt_context *context, const rt_tensor *x, rt_int first,
                                   rt_int end, rt_int *bytes)
{
    for (; first < end; first += RT_POLL_INTERVAL) {
        rt_int stop = rt_min(first + RT_POLL_INTERVAL, end);
        *bytes += RT_FOR_INT_TYPE(x->type, printed_bytes, x->values, first, stop);
        RT_TRY(rt_poll(context, stop - first));
    }
    return RT_OK;
}

/* Adds the bytes of the row's values, each as often as it is used. */
RT_INLINE rt_status measure_cross_row(rt_context *context, const rt_cartesian *product, rt_int row,
                                      rt_int *total, rt_int *all_tuples)
{
    rt_int tuples = 1, bytes = 0;
    for (int k = 0; k < product->count; k++) {
        const rt_factor *factor = &product->factors[k];
        rt_int first = rt_factor_start(factor, row), end = rt_factor_end(factor, row), own = 0;
        if (factor->x->type == RT_TEXT)
            own = factor->x->offsets[end] - factor->x->offsets[first];
        else
            RT_TRY(add_printed_bytes(context, factor->x, first, end, &own));
        bytes = rt_size_sum(rt_size_product(bytes, end - first), rt_size_product(tuples, own));
        tuples = rt_size_product(tuples, end - first);
    }
    *total = rt_size_sum(*total, bytes);
    *all_tuples += tuples;
    return rt_poll(context, product->count);
}

static rt_status measure_text_cross(rt_context *context, text_cross *cross)
{
    const rt_cartesian *product = &cross->product;
    rt_int bytes = 0, row = 0;
    cross->first_byte[0] = 0;
    for (rt_int stripe = 0; stripe < product->stripes; stripe++) {
        rt_int tuples = 0;
        for (rt_int end = rt_min(row + product->stripe_rows, product->rows); row < end; row++)
            RT_TRY(measure_cross_row(context, product, row, &bytes, &tuples));
        bytes = rt_size_sum(bytes, tuples * (product->count - 1) * CROSS_SEPARATOR_SIZE);
        cross->first_byte[stripe + 1] = bytes;
    }
    return RT_OK;
}

RT_INLINE void lay_out_pieces(const rt_tensor *source, const rt_tile_span *span, int skip,
                              cross_pieces *pieces)
{
    rt_tensor x; /* a copy, which no piece can overwrite, so that it stays in registers */
    rt_view_flat(&x, source);
    rt_chunk *laid = pieces->text;
    int32_t *sizes = pieces->sizes, longest = 0;
    const rt_int first = span->first, count = span->count;
    for (rt_int i = 0; i < count; i++) {
        char *piece = (char *)&laid[i];
        memcpy(piece, CROSS_SEPARATOR, sizeof CROSS_SEPARATOR);
        if (x.type == RT_TEXT) {
            rt_string text = rt_text_at(&x, first + i);
            if (__builtin_expect(x.limit - text.data >= PIECE_SIZE, 1))
                *(rt_chunk *)(piece + skip) = *(const rt_chunk *)text.data;
            else
                memcpy(piece + skip, text.data, (size_t)text.size);
            sizes[i] = (int32_t)rt_min(skip + text.size, INT32_MAX);
        } else {
            sizes[i] = skip + rt_print_int(rt_int_at(&x, first + i), piece + skip);
        }
    }
    for (rt_int i = 0; i < count; i++)
        longest = sizes[i] > longest ? sizes[i] : longest;
    pieces->longest = longest;
}

/* For a piece that is long, or so near the end that a whole move would spoil what follows. */
RT_INLINE rt_status write_piece_exactly(rt_context *context, const rt_cross_tile *tile, int k,
                                        const cross_pieces *pieces, char *to)
{
    rt_int size = pieces->sizes[pieces->chosen], skip = k ? CROSS_SEPARATOR_SIZE : 0;
    if (size <= PIECE_SIZE) {
        memcpy(to, &pieces->text[pieces->chosen], (size_t)size);
        return RT_OK;
    }
    const rt_tensor *x = tile->product->factors[k].x;
    rt_string text = rt_text_at(x, tile->spans[k].first + (rt_int)pieces->chosen);
    memcpy(to, CROSS_SEPARATOR, sizeof CROSS_SEPARATOR);
    RT_TRY(rt_poll(context, size / 8));
    return rt_move(context, to + skip, text.data, text.size);
}

/* Writes tuples [first, end) of a tile. A `move` that is not 0 is a size that no piece exceeds, and
 * that there is room for after each. */
RT_INLINE rt_status write_tuples_by(rt_context *context, const rt_cross_tile *tile,
                                    cross_pieces *pieces, int count, rt_int first, rt_int end,
                                    size_t move, rt_int *position, rt_int end_byte)
{
    char *text = tile->product->out->values;
    int32_t *ends = tile->product->out->offsets + tile->first_tuple + 1;
    rt_int at = *position;
    for (rt_int tuple = first; tuple < end; tuple++) {
        size_t prefix = (size_t)tuple;
        for (int k = count - 1; k > 0; k--) {
            pieces[k].chosen = rt_suffix_of(pieces[k].pairings[prefix]);
            prefix = rt_prefix_of(pieces[k].pairings[prefix]);
        }
        pieces->chosen = prefix;
        for (int k = 0; k < count; k++) {
            rt_int size = pieces[k].sizes[pieces[k].chosen];
            if (move == PIECE_SIZE / 2)
                memcpy(text + at, &pieces[k].text[pieces[k].chosen], PIECE_SIZE / 2);
            else if (move || (size <= PIECE_SIZE && at <= end_byte - PIECE_SIZE))
                *(rt_chunk *)(text + at) = pieces[k].text[pieces[k].chosen];
            else
                RT_TRY(write_piece_exactly(context, tile, k, &pieces[k], text + at));
            at += size;
        }
        ends[tuple] = (int32_t)at;
    }
    *position = at;
    return RT_OK;
}

RT_INLINE rt_status write_tuples(rt_context *context, const rt_cross_tile *tile,
                                 cross_pieces *pieces, int count, rt_int *position, rt_int end_byte)
{
    rt_int longest = 1, tuples = tile->tuples;
    for (int k = 0; k < count; k++)
        longest = rt_max(longest, pieces[k].longest);
    rt_int room = longest > PIECE_SIZE ? 0 : rt_max(end_byte - PIECE_SIZE - *position, 0);
    rt_int unchecked = rt_min(tuples, room / (count * longest));
    RT_TRY(longest <= PIECE_SIZE / 2 ? write_tuples_by(context, tile, pieces, count, 0, unchecked,
                                                       PIECE_SIZE / 2, position, end_byte)
                                     : write_tuples_by(context, tile, pieces, count, 0, unchecked,
                                                       PIECE_SIZE, position, end_byte));
    return write_tuples_by(context, tile, pieces, count, unchecked, tuples, 0, position, end_byte);
}

RT_INLINE rt_status write_cross_tile_loop(rt_context *context, rt_cross_tile *tile,
                                          cross_pieces *pieces, rt_int *position, rt_int end_byte)
{
    const rt_cartesian *product = tile->product;
    for (int k = 0; k < product->count; k++) {
        if (tile->spans[k].fresh)
            lay_out_pieces(product->factors[k].x, &tile->spans[k], k ? CROSS_SEPARATOR_SIZE : 0,
                           &pieces[k]);
        if (k)
            rt_pair_tile(tile, k, pieces[k].pairings);
    }
    if (product->count != 2)
        return write_tuples(context, tile, pieces, product->count, position, end_byte);
    cross_pieces in_registers[2] = {pieces[0], pieces[1]};
    return write_tuples(context, tile, in_registers, 2, position, end_byte);
}

RT_VECTORISED(rt_status, write_cross_tile,
              (rt_context * context, rt_cross_tile *tile, cross_pieces *pieces, rt_int *position,
               rt_int end_byte),
              (context, tile, pieces, position, end_byte))

static rt_status write_cross_stripes(rt_context *context, const void *job, rt_int first,
                                     rt_int last)
{
    const text_cross *cross = job;
    const rt_cartesian *product = &cross->product;
    rt_cross_tile tile;
    cross_pieces *pieces;
    rt_chunk *text;
    int32_t *sizes;
    rt_pairing *pairings;
    RT_TRY(rt_start_tiles(context, product, first, last, &tile));
    RT_ALLOC(context, pieces, product->count);
    RT_ALLOC(context, text, product->tile_values);
    RT_ALLOC(context, sizes, product->tile_values);
    RT_ALLOC(context, pairings, (product->count - 1) * product->tile_size);
    for (int k = 0; k < product->count; k++)
        pieces[k] = (cross_pieces){text + tile.spans[k].slot, sizes + tile.spans[k].slot,
                                   pairings + rt_max(k - 1, 0) * product->tile_size};

    rt_int position = cross->first_byte[first];
    while (rt_next_tile(&tile)) {
        RT_TRY(write_cross_tile(context, &tile, pieces, &position, cross->first_byte[last]));
        RT_TRY(rt_poll(context, product->count * (product->tile_size + tile.rows)));
    }
    return RT_OK;
}

/* The values of a few short inputs, side by side where reading past one's end is safe. */
typedef struct few_values {
    char text[FEW_BYTES + RT_SLACK];
    int32_t starts[RT_FEW_TUPLES + FEW_INPUTS + 1];
    int32_t first[FEW_INPUTS + 1]; /* of each input, among `starts` */
    rt_int result_bytes;
} few_values;

/* False if they do not fit. No input is empty. */
static bool gather_few_values(const rt_tensor *const *inputs, int count, few_values *few)
{
    int32_t size = 0, values = 0;
    rt_int tuples = 1, bytes = 0;
    for (int k = 0; k < count; k++) {
        const rt_tensor *x = inputs[k];
        bool text = x->type == RT_TEXT;
        if (k == FEW_INPUTS ||
            (text ? rt_value_bytes(x) : RT_LONGEST_INT * x->count) > FEW_BYTES - size)
            return false;
        int32_t start = size;
        if (text) {
            memcpy(few->text + size, x->values, (size_t)rt_value_bytes(x));
            size += (int32_t)rt_value_bytes(x);
        }
        few->first[k] = values;
        for (rt_int i = 0; i < x->count; i++) {
            few->starts[values++] = text ? start + x->offsets[i] : size;
            size += text ? 0 : rt_print_int(rt_int_at(x, i), few->text + size);
        }
        bytes = bytes * x->count + tuples * (size - start);
        tuples *= x->count;
    }
    few->first[count] = values;
    few->starts[values] = size;
    few->result_bytes = bytes + tuples * (count - 1) * CROSS_SEPARATOR_SIZE;
    return true;
}

/* The last moves spill over the result's offsets, which are therefore written afterwards. */
RT_INLINE void write_few_tuples(const few_values *few, int count, rt_builder *out)
{
    int32_t chosen[FEW_INPUTS], offsets[RT_FEW_TUPLES + 1], at = 0;
    memcpy(chosen, few->first, (size_t)count * sizeof *chosen);
    char *text = out->values;
    rt_int tuples = out->tensor.count;
    for (rt_int tuple = 0; tuple < tuples; tuple++) {
        offsets[tuple] = at;
        for (int k = 0; k < count; k++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): no input is empty */
            int32_t start = few->starts[chosen[k]], size = few->starts[chosen[k] + 1] - start;
            if (k) {
                memcpy(text + at, CROSS_SEPARATOR, sizeof CROSS_SEPARATOR);
                at += CROSS_SEPARATOR_SIZE;
            }
            rt_copy_over(text + at, few->text + start, size, LLONG_MAX, PIECE_SIZE);
            at += size;
        }
        for (int32_t k = count - 1, carry = 1; k >= 0; k--) {
            chosen[k] += carry;
            carry = chosen[k] == few->first[k + 1];
            chosen[k] -= (few->first[k + 1] - few->first[k]) & -carry;
        }
    }
    offsets[tuples] = at;
    memcpy(out->offsets, offsets, (size_t)(tuples + 1) * sizeof *offsets);
}

rt_status rt_cross_text(rt_context *context, const rt_tensor *const *inputs, int count,
                        rt_builder *out)
{
    few_values few;
    if (rt_plan_few_tuples(inputs, count, RT_TEXT, out)) {
        if (!out->tensor.count)
            return rt_reserve(context, out, 0);
        if (gather_few_values(inputs, count, &few)) {
            RT_TRY(rt_reserve(context, out, few.result_bytes));
            if (count == 2)
                write_few_tuples(&few, 2, out);
            else
                write_few_tuples(&few, count, out);
            return RT_OK;
        }
    }

    text_cross cross;
    const rt_cartesian *product = &cross.product;
    RT_TRY(rt_plan_cartesian(context, inputs, count, RT_TEXT, &cross.product, out));
    RT_TRY(rt_check_items(context, product->tuples));
    RT_TRY(measure_text_cross(context, &cross));
    RT_TRY(rt_reserve(context, out, cross.first_byte[product->stripes]));
    if (!product->tuples)
        return RT_OK;
    rt_int scratch = rt_tile_bytes(product) + (PIECE_SIZE + 4) * product->tile_values +
                     count * ((rt_int)sizeof(cross_pieces) + 4 * product->tile_size);
    return rt_parallel(context, write_cross_stripes, &cross, product->stripes,
                       product->tuples * count, scratch);
}
