#include "core/ops/equal.h"

#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

static bool same_number(rt_value a, rt_value b)
{
    bool a_nan = a.kind == RT_REAL && isnan(a.real), b_nan = b.kind == RT_REAL && isnan(b.real);
    return a_nan || b_nan ? a_nan == b_nan : rt_compare_values(&a, &b) == 0;
}

/* Ints of two widths are compared as the wider, and anything else where the bytes differ. */
static rt_status same_numbers(rt_context *context, const rt_tensor *a, const rt_tensor *b,
                              bool *same)
{
    bool ints = rt_is_int(a->type) && rt_is_int(b->type);
    rt_type type = a->type > b->type ? a->type : b->type;
    *same = true;
    for (rt_int first = 0; first < a->count && *same; first += RT_BLOCK) {
        rt_int ours[RT_BLOCK], theirs[RT_BLOCK], count = rt_min(RT_BLOCK, a->count - first);
        RT_TRY(rt_poll(context, count));
        if ((ints || a->type == b->type) &&
            memcmp(rt_load(a, first, count, type, ours), rt_load(b, first, count, type, theirs),
                   (size_t)(count * rt_width(type))) == 0)
            continue;
        for (rt_int i = first; i < first + count && *same; i++)
            *same = same_number(rt_value_at(a, i), rt_value_at(b, i));
    }
    return RT_OK;
}

static rt_status same_arrays(rt_context *context, rt_type type, const void *a, const void *b,
                             rt_int count, bool *same)
{
    rt_tensor ours, theirs;
    rt_view_numbers(&ours, type, a, count);
    rt_view_numbers(&theirs, type, b, count);
    return *same ? same_numbers(context, &ours, &theirs, same) : RT_OK;
}

rt_status rt_equal(rt_context *context, const rt_tensor *a, const rt_tensor *b, bool *equal)
{
    rt_type type;
    RT_TRY(rt_common_type(context, (const rt_tensor *[]){a, b}, 2, &type));
    rt_tensor room;
    if (a->rank < b->rank)
        a = rt_deepen(a, b->rank, &room);
    else
        b = rt_deepen(b, a->rank, &room);

    *equal = a->sparse == b->sparse && a->rank == b->rank && a->count == b->count;
    for (int d = 0; d < a->rank && *equal && !(a->sparse && d && a->dims[d - 1].size == 0); d++) {
        const rt_dim *ours = &a->dims[d], *theirs = &b->dims[d];
        *equal = a->sparse ? ours->size == theirs->size : rt_first_mismatch(a, b, d) < 0;
        if (a->sparse)
            RT_TRY(same_arrays(context, rt_coord_type(ours->size), ours->coords, theirs->coords,
                               a->count, equal));
    }
    if (!*equal || a->count == 0)
        return RT_OK;
    if (type != RT_TEXT)
        return same_numbers(context, a, b, equal);
    RT_TRY(same_arrays(context, RT_INT32, a->offsets, b->offsets, a->count + 1, equal));
    return same_arrays(context, RT_INT8, a->values, b->values, rt_value_bytes(a), equal);
}
