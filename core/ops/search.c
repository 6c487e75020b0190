#include "core/ops/search.h"

#include <float.h>
#include <math.h>

#include "core/ops/text_head.h"
#include "core/simd/dispatch.h"
#include "core/simd/scan.h"
#include "core/tensor/comparable.h"
#include "core/tensor/shape.h"

#define SEARCH_STRIDE 32 /* numbers that are compared before each branch */

/* The value to look for, in the type of the lists. */
typedef struct needle {
    bool possible; /* false if no value of that type equals it */
    rt_int integer;
    double real;
    rt_string text;
    uint64_t head;
} needle;

RT_INLINE needle needle_for(const rt_tensor *x, const rt_tensor *v, rt_int i)
{
    needle n = {.possible = x->count > 0};
    if (!n.possible)
        return n;
    if (x->type == RT_TEXT) {
        n.text = rt_text_at(v, i);
        n.head = rt_text_head(v, n.text);
    } else if (rt_is_int(x->type)) {
        n.possible = rt_exact_int(v, i, &n.integer) && rt_int_type(n.integer) <= x->type;
    } else {
        n.possible = rt_exact_double(v, i, &n.real) &&
                     (x->type == RT_FLOAT64 || !isfinite(n.real) ||
                      (fabs(n.real) <= FLT_MAX && (float)n.real == n.real));
    }
    return n;
}

RT_INLINE bool is_needle(rt_type type, const void *values, rt_int i, const needle *n)
{
    if (type == RT_FLOAT32 || type == RT_FLOAT64) {
        double value =
            type == RT_FLOAT32 ? ((const float *)values)[i] : ((const double *)values)[i];
        return (value == n->real) | ((value != value) & (n->real != n->real));
    }
    return type == RT_INT64   ? ((const rt_int *)values)[i] == n->integer
           : type == RT_INT32 ? ((const int32_t *)values)[i] == (int32_t)n->integer
           : type == RT_INT16 ? ((const int16_t *)values)[i] == (int16_t)n->integer
                              : ((const int8_t *)values)[i] == (int8_t)n->integer;
}

RT_INLINE rt_int next_number(rt_type type, const void *values, rt_int i, rt_int end, needle n)
{
    for (; i + SEARCH_STRIDE <= end; i += SEARCH_STRIDE) {
        int nearest = SEARCH_STRIDE;
        for (int lane = 0; lane < SEARCH_STRIDE; lane++) {
            int place = lane | ((is_needle(type, values, i + lane, &n) - 1) & SEARCH_STRIDE);
            nearest = place < nearest ? place : nearest;
        }
        if (nearest < SEARCH_STRIDE)
            return i + nearest;
    }
    while (i < end && !is_needle(type, values, i, &n))
        i++;
    return i;
}

/* The position of the first match in [i, end), or else `end`. */
RT_INLINE rt_int next_match_loop(const rt_tensor *x, rt_int i, rt_int end, const needle *n)
{
    if (x->type == RT_FLOAT32)
        return next_number(RT_FLOAT32, x->values, i, end, *n);
    if (x->type == RT_FLOAT64)
        return next_number(RT_FLOAT64, x->values, i, end, *n);
    if (x->type != RT_TEXT)
        return RT_FOR_INT_TYPE(x->type, next_number, x->values, i, end, *n);
    for (; i < end; i++) {
        rt_string text = rt_text_at(x, i);
        if (!((rt_text_head(x, text) ^ n->head) | (uint64_t)(text.size ^ n->text.size)) &&
            (text.size <= RT_HEAD_BYTES || rt_same_string(text, n->text)))
            break;
    }
    return i;
}

RT_VECTORISED(rt_int, next_match, (const rt_tensor *x, rt_int i, rt_int end, const needle *n),
              (x, i, end, n))

RT_INLINE rt_status find_needle(rt_context *context, const rt_tensor *x, const needle *n,
                                rt_int first, rt_int end, rt_int *match)
{
    *match = n->possible ? first : end;
    for (rt_int stop = first; *match == stop && stop < end;) {
        rt_int start = stop;
        stop = rt_min(end, start + RT_SCAN_STEP);
        *match = next_match(x, start, stop, n);
        RT_TRY(rt_poll(context, *match - start));
    }
    return RT_OK;
}

/* One needle is sought across the ends of lists, so those without it cost next to nothing. */
static rt_status search_lists(rt_context *context, rt_search_op op, const rt_tensor *x,
                              const rt_tensor *v, rt_builder *out)
{
    const rt_dim *dim = &x->dims[x->rank - 1];
    needle n = v->rank ? (needle){0} : needle_for(x, v, 0);
    rt_int lists = out->tensor.count, match = -1, results[RT_BLOCK];
    for (rt_int first = 0; first < lists; first += RT_BLOCK) {
        int count = (int)rt_min(lists - first, RT_BLOCK);
        for (int i = 0; i < count; i++) {
            rt_int start = rt_split(dim, first + i), end = rt_split(dim, first + i + 1);
            if (v->rank)
                n = needle_for(x, v, first + i);
            if (v->rank || match < start)
                RT_TRY(find_needle(context, x, &n, start, v->rank ? end : x->count, &match));
            results[i] =
                op == RT_CONTAINS ? match < end : (match - start) | -(rt_int)(match >= end);
        }
        RT_TRY(rt_put_ints(context, out, first, results, count));
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

rt_status rt_search(rt_context *context, rt_search_op op, const rt_tensor *x, const rt_tensor *v,
                    rt_builder *out)
{
    RT_TRY(rt_need_list(context, x, "x"));
    RT_TRY(rt_need_comparable(context, x, "x", &v, "v"));
    rt_tensor deeper_x, deeper_v;
    if (v->rank) {
        x = rt_deepen(x, v->rank + 1, &deeper_x);
        v = rt_deepen(v, x->rank - 1, &deeper_v);
        if (v->rank != x->rank - 1)
            return rt_fail(context,
                           "v has rank %d and x has rank %d, but v must be one value or have a "
                           "value for each list of x; ragged_has_any looks for several",
                           v->rank, x->rank);
        RT_TRY(rt_need_same_nesting(context, x, "x", v, "v", v->rank));
    }
    if (x->rank == 1) {
        needle n = needle_for(x, v, 0);
        rt_int match;
        RT_TRY(find_needle(context, x, &n, 0, x->count, &match));
        rt_set_int(out, op == RT_CONTAINS ? match < x->count : match < x->count ? match : -1);
        return RT_OK;
    }
    rt_start(out, RT_INT8);
    rt_add_dims(out, x, 0, x->rank - 1);
    RT_TRY(rt_reserve(context, out, 0));
    return search_lists(context, op, x, v, out);
}
