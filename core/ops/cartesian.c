#include "core/ops/cartesian.h"

#include "core/simd/dispatch.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"
#include "core/tensor/types.h"

#define PAIRINGS_AT_ONCE (RT_SLACK / (int)sizeof(rt_pairing))

typedef rt_pairing eight_pairings __attribute__((vector_size(32), aligned(4), may_alias));
typedef float eight_quotients __attribute__((vector_size(32)));

/* Views the stored entries of a sparse tensor as lists under its dense outer dimensions. */
static rt_status view_entries_as_lists(rt_context *context, const rt_tensor *x, rt_tensor *view)
{
    int last = x->rank - 1;
    rt_copy_view(view, x);
    view->sparse = false;
    rt_int lists = 1;
    for (int d = 0; d < last; d++) {
        lists = rt_size_product(lists, x->dims[d].size);
        RT_TRY(rt_check_items(context, lists));
        view->dims[d] = (rt_dim){{NULL}, x->dims[d].size, lists};
    }
    view->dims[last] = (rt_dim){{NULL}, x->count, x->count};
    if (!last || !x->count)
        return RT_OK;

    int32_t *splits;
    RT_TRY(rt_check_bytes(context, lists * (rt_int)sizeof *splits));
    RT_ALLOC(context, splits, lists + 1);
    RT_TRY(rt_zero(context, splits, (lists + 1) * (rt_int)sizeof *splits));
    for (rt_int entry = 0; entry < x->count; entry++) {
        rt_int list = 0;
        for (int d = 0; d < last; d++)
            list = list * x->dims[d].size + rt_coord_at(x, d, entry);
        splits[list + 1]++;
        RT_TRY(rt_poll(context, 1));
    }
    RT_TRY(rt_add_up_lengths(context, splits, lists));
    view->dims[last] = (rt_dim){{splits}, 0, x->count};
    return RT_OK;
}

/* Brings input k to nested lists of ints or text, of the common rank unless it is a scalar. */
static rt_status open_factor(rt_context *context, const rt_tensor *x, int k, int rank,
                             rt_factor *factor)
{
    if (rt_is_float(x->type))
        RT_TRY(rt_need_ints(context, &x, rt_numbered("input", k).text));
    if (x->sparse || (x->rank && x->rank < rank)) {
        rt_tensor *room;
        RT_ALLOC(context, room, 1);
        if (x->sparse)
            RT_TRY(view_entries_as_lists(context, x, room));
        x = x->sparse ? room : rt_deepen(x, rank, room);
    }
    if (x->rank) {
        const rt_dim *lists = &x->dims[x->rank - 1];
        *factor = (rt_factor){x, lists->splits, lists->size, lists->size};
    } else {
        *factor = (rt_factor){x, NULL, 1, 0};
    }
    return RT_OK;
}

static rt_status check_factor_fits(rt_context *context, const rt_factor *factors, int k, int model)
{
    const rt_tensor *x = factors[k].x, *y = factors[model].x;
    if (k == model || !x->rank)
        return RT_OK;
    if (x->rank != y->rank)
        return rt_fail(context,
                       "input %d has rank %d but input %d has rank %d; only a scalar joins every "
                       "list",
                       k + 1, x->rank, model + 1, y->rank);
    /* Making the names first would add a quarter to a small cross. */
    for (int d = 0; d < x->rank - 1; d++)
        if (rt_first_mismatch(y, x, d) >= 0)
            return rt_need_same_nesting(context, y, rt_numbered("input", model).text, x,
                                        rt_numbered("input", k).text, d + 1);
    return RT_OK;
}

RT_INLINE rt_int factor_length(const rt_factor *factor, rt_int row)
{
    return factor->splits ? factor->splits[row + 1] - factor->splits[row] : factor->length;
}

RT_INLINE rt_int tuples_in_row(const rt_cartesian *product, rt_int row)
{
    rt_int tuples = factor_length(product->factors, row);
    for (int k = 1; k < product->count; k++)
        tuples = rt_size_product(tuples, factor_length(&product->factors[k], row));
    return tuples;
}

static rt_status count_tuples(rt_context *context, rt_cartesian *product)
{
    rt_int tuples = 0, stripe = 0;
    product->stripe_rows = (product->rows + RT_STRIPES - 1) / RT_STRIPES;
    for (rt_int row = 0; row < product->rows; stripe++) {
        product->first_tuple[stripe] = tuples;
        rt_int end = rt_min(row + product->stripe_rows, product->rows);
        for (; row < end; row++) {
            tuples = rt_size_sum(tuples, tuples_in_row(product, row));
            RT_TRY(rt_poll(context, product->count));
        }
    }
    product->stripes = tuples ? stripe : 0;
    product->tuples = tuples;
    return RT_OK;
}

rt_status rt_plan_cartesian(rt_context *context, const rt_tensor *const *inputs, int count,
                            rt_type type, rt_cartesian *product, rt_builder *out)
{
    int model = rt_deepest(inputs, count);
    int rank = inputs[model]->rank;

    rt_factor *factors;
    RT_ALLOC(context, factors, count);
    bool ragged = false, empty = false;
    rt_int values = 0;
    for (int k = 0; k < count; k++) {
        RT_TRY(open_factor(context, inputs[k], k, rank, &factors[k]));
        ragged |= factors[k].splits != NULL;
        empty |= !inputs[k]->count;
        values += rt_min(inputs[k]->count, RT_TILE_SIZE) + RT_TILE_SPARE;
    }
    for (int k = 0; k < count; k++)
        RT_TRY(check_factor_fits(context, factors, k, model));

    rt_start(out, type);
    rt_add_dims(out, factors[model].x, 0, rank - 1);
    product->factors = factors;
    product->count = count;
    product->rows = empty ? 0 : out->tensor.count;
    product->out = out;
    RT_TRY(count_tuples(context, product));
    product->ragged = ragged && product->tuples;
    product->tile_size = rt_min(product->tuples, RT_TILE_SIZE);
    product->tile_values = values;

    if (product->ragged)
        rt_add_ragged(out, product->tuples);
    else if (rank)
        rt_add_uniform(out, product->tuples ? tuples_in_row(product, 0) : 0);
    return RT_OK;
}

rt_status rt_start_tiles(rt_context *context, const rt_cartesian *product, rt_int first_stripe,
                         rt_int last_stripe, rt_cross_tile *tile)
{
    *tile = (rt_cross_tile){.product = product,
                            .first_tuple = product->first_tuple[first_stripe],
                            .row = first_stripe * product->stripe_rows,
                            .end_row = rt_min(last_stripe * product->stripe_rows, product->rows)};
    RT_ALLOC(context, tile->spans, product->count);
    rt_int slot = 0;
    for (int k = 0; k < product->count; k++) {
        tile->spans[k] = (rt_tile_span){.slot = slot};
        slot += rt_min(product->factors[k].x->count, RT_TILE_SIZE) + RT_TILE_SPARE;
    }
    RT_ALLOC(context, tile->live, rt_min(tile->end_row - tile->row, RT_TILE_SIZE));
    return RT_OK;
}

static void move_tile_span(rt_tile_span *span, rt_int first, rt_int count)
{
    span->fresh = first != span->first || count != span->count;
    span->first = first;
    span->count = count;
}

static int32_t *cartesian_splits(const rt_cartesian *product)
{
    return product->ragged ? product->out->splits[product->out->tensor.rank - 1] : NULL;
}

/* Takes as many whole rows as fit. An empty row weighs as much as its longest list, which lies
 * among the values that the tile uses. */
RT_INLINE void tile_whole_rows(rt_cross_tile *tile, const rt_factor *factors, int count)
{
    const rt_cartesian *product = tile->product;
    int32_t *splits = cartesian_splits(product);
    rt_int row = tile->row, end = tile->end_row, tuple = tile->first_tuple, room = RT_TILE_SIZE;
    rt_int origin = rt_factor_start(factors, row);
    rt_tile_row *live = tile->live;
    for (; row < end; row++) {
        rt_int lead = factor_length(factors, row), longest = rt_max(lead, 1);
        uint64_t tuples = (uint64_t)lead; /* may wrap on its way to an empty list */
        for (int k = 1; k < count; k++) {
            rt_int length = factor_length(&factors[k], row);
            tuples *= (uint64_t)length;
            longest = rt_max(longest, length);
        }
        room -= rt_max((rt_int)tuples, longest);
        if (room < 0)
            break;
        *live = (rt_tile_row){(int32_t)row, (int32_t)(rt_factor_start(factors, row) - origin),
                              (int32_t)lead};
        live += tuples > 0;
        tuple += (rt_int)tuples;
        if (splits)
            splits[row + 1] = (int32_t)tuple;
    }
    tile->rows = row - tile->row;
    tile->live_end = live;
    tile->tuples = tuple - tile->first_tuple;
    for (int k = 0; tile->rows && k < count; k++) {
        rt_int first = rt_factor_start(&factors[k], tile->row);
        move_tile_span(&tile->spans[k], first, rt_factor_end(&factors[k], row - 1) - first);
    }
}

/* Takes the next part of a long row: the last lists whole, a stretch of the one before them, and
 * one value of each of the others. */
static void tile_part_of_row(rt_cross_tile *tile)
{
    const rt_cartesian *product = tile->product;
    rt_int all = tuples_in_row(product, tile->row), digits = tile->done_in_row, tuples = all > 0;
    bool whole = true;
    for (int k = product->count - 1; k >= 0; k--) {
        const rt_factor *factor = &product->factors[k];
        rt_int length = factor_length(factor, tile->row), at = 0, taken = 0;
        if (tuples) {
            at = digits % length;
            digits /= length;
            taken = whole ? rt_min(length - at, RT_TILE_SIZE / tuples) : 1;
        }
        whole &= taken == length;
        tuples *= taken;
        move_tile_span(&tile->spans[k], rt_factor_start(factor, tile->row) + at, taken);
    }
    tile->rows = 1;
    tile->tuples = tuples;
    *tile->live = (rt_tile_row){(int32_t)tile->row, 0, (int32_t)tile->spans[0].count};
    tile->live_end = tile->live + (all > 0);
    tile->done_in_row = tile->done_in_row + tuples < all ? tile->done_in_row + tuples : 0;
    if (product->ragged)
        cartesian_splits(product)[tile->row + 1] = (int32_t)(tile->first_tuple + tuples);
}

bool rt_next_tile(rt_cross_tile *tile)
{
    tile->first_tuple += tile->tuples;
    if (!tile->done_in_row) {
        tile->row += tile->rows;
        if (tile->row == tile->end_row)
            return false;
        const rt_factor *factors = tile->product->factors;
        if (tile->product->count == 2) /* the usual case, with its inputs in registers */
            tile_whole_rows(tile, (rt_factor[]){factors[0], factors[1]}, 2);
        else
            tile_whole_rows(tile, factors, tile->product->count);
        if (tile->rows)
            return true;
    }
    tile_part_of_row(tile);
    return true;
}

/* Tuple i of a row pairs prefix i / length with value i % length. Floats divide exactly at these
 * sizes, and vectorise, so that most rows take one step whatever their lengths. */
RT_INLINE void pair_row(int32_t first, int32_t length, int32_t tuples, rt_pairing *pairings)
{
    const eight_pairings lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    eight_pairings unwrapped = first + lanes;
    eight_quotients middles = __builtin_convertvector(lanes, eight_quotients) + 0.5F;
    eight_quotients reciprocal =
        1 / __builtin_convertvector(length + (eight_pairings){0}, eight_quotients);
    int32_t carry = 0x10000 - length;
    const rt_pairing *end = pairings + tuples;
    do {
        for (int i = 0; i < PAIRINGS_AT_ONCE; i += 8) {
            eight_pairings prefixes = __builtin_convertvector(middles * reciprocal, eight_pairings);
            *(eight_pairings *)(pairings + i) = unwrapped + prefixes * carry;
            unwrapped += 8;
            middles += 8;
        }
        pairings += PAIRINGS_AT_ONCE;
    } while (pairings < end);
}

RT_INLINE rt_int pair_rows_loop(rt_cross_tile *tile, int k, rt_pairing *pairings)
{
    const rt_factor factor = tile->product->factors[k];
    const rt_tile_span span = tile->spans[k];
    int32_t total = 0;
    for (rt_tile_row *live = tile->live, *end = tile->live_end; live < end; live++) {
        rt_int first = rt_max(rt_factor_start(&factor, live->row) - span.first, 0);
        int32_t length = (int32_t)rt_min(factor_length(&factor, live->row), span.count);
        int32_t tuples = live->prefixes * length;
        pair_row(live->first_prefix << 16 | (int32_t)first, length, tuples, pairings + total);
        live->first_prefix = total;
        live->prefixes = tuples;
        total += tuples;
    }
    memset(pairings + total, 0, RT_TILE_SPARE * sizeof *pairings);
    return total;
}

RT_VECTORISED(rt_int, pair_rows, (rt_cross_tile * tile, int k, rt_pairing *pairings),
              (tile, k, pairings))

rt_int rt_pair_tile(rt_cross_tile *tile, int k, rt_pairing *pairings)
{
    return pair_rows(tile, k, pairings);
}
