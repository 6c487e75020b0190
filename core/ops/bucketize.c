/* Values and boundaries of any type become 64-bit keys of the same order, so one search serves. */
#include "core/ops/bucketize.h"

#include <math.h>

#include "core/formats/number.h"
#include "core/simd/dispatch.h"
#include "core/tensor/blocks.h"
#include "core/tensor/checks.h"
#include "core/tensor/types.h"

#define FEW_BOUNDARIES 32

/* For each boundary that a value can reach, the key of the least value that does. */
typedef struct boundary_keys {
    rt_int *keys;
    rt_int count;
} boundary_keys;

typedef struct rt_boundary_index {
    boundary_keys for_type[3]; /* int, float32 and float64 values */
} rt_boundary_index;

RT_INLINE rt_int bucket_key_of(double value)
{
    rt_int bits;
    memcpy(&bits, &value, sizeof bits);
    rt_int magnitude = bits & LLONG_MAX;
    return isnan(value) ? LLONG_MAX : bits < 0 ? -magnitude : magnitude;
}

/* False if no value of `type` reaches the boundary. */
static bool least_key_reaching(rt_value boundary, rt_type type, rt_int *key)
{
    bool whole = boundary.kind == RT_INTEGER;
    if (type == RT_FLOAT32) {
        *key = bucket_key_of(whole ? (float)boundary.integer : (float)boundary.real);
    } else if (type == RT_FLOAT64) {
        double nearest = whole ? (double)boundary.integer : boundary.real;
        *key = bucket_key_of(nearest);
        *key += whole && rt_compare_int_real(boundary.integer, nearest) > 0;
    } else if (whole) {
        *key = boundary.integer;
    } else if (boundary.real < 0x1p63) {
        *key = boundary.real > -0x1p63 ? (rt_int)ceil(boundary.real) : LLONG_MIN;
    } else {
        return false;
    }
    return true;
}

static rt_status make_boundary_keys(rt_context *context, const rt_tensor *boundaries, rt_type type,
                                    rt_arena *arena, boundary_keys *made)
{
    RT_TRY(rt_need_numbers(context, boundaries, "boundaries"));
    RT_TRY(rt_need_flat_list(context, boundaries, "boundaries"));
    rt_int *keys, count = 0;
    RT_ALLOC_IN(arena, keys, boundaries->count);
    for (rt_int i = 0; i < boundaries->count; i++) {
        rt_value boundary = rt_value_at(boundaries, i), before = rt_value_at(boundaries, i - !!i);
        if (boundary.kind == RT_REAL && isnan(boundary.real))
            return rt_fail(context, "boundaries[%lld] is NaN", i);
        if (rt_compare_values(&boundary, &before) < 0)
            return rt_fail(context,
                           "boundaries must not decrease, but boundaries[%lld] is %s after %s", i,
                           rt_number_of(boundaries, i).text, rt_number_of(boundaries, i - 1).text);
        count += least_key_reaching(boundary, type, &keys[count]);
        RT_TRY(rt_poll(context, 4));
    }
    *made = (boundary_keys){keys, count};
    return RT_OK;
}

static rt_status find_boundary_keys(rt_context *context, const rt_tensor *boundaries, rt_type type,
                                    rt_memo *memo, const boundary_keys **found)
{
    rt_boundary_index *index = memo->boundaries;
    if (!index) {
        RT_ALLOC_IN(memo->arena, index, 1);
        *index = (rt_boundary_index){0};
        memo->boundaries = index;
    }
    boundary_keys *keys = &index->for_type[rt_is_int(type) ? 0 : type - RT_INT64];
    *found = keys;
    return keys->keys ? RT_OK : make_boundary_keys(context, boundaries, type, memo->arena, keys);
}

/* Bisects for all the values in step, so that no branch depends on one and their loads overlap. */
static void bisect_boundaries(const boundary_keys *boundaries, const rt_int *values, rt_int count,
                              int32_t *buckets)
{
    const rt_int *keys = boundaries->keys;
    memset(buckets, 0, (size_t)count * sizeof *buckets);
    for (rt_int candidates = boundaries->count + 1; candidates > 1;) {
        int32_t half = (int32_t)(candidates / 2);
        for (rt_int i = 0; i < count; i++)
            buckets[i] += half & -(keys[buckets[i] + half - 1] <= values[i]);
        candidates -= half;
    }
}

/* A few boundaries are quicker to count than to bisect, as that vectorises. */
RT_INLINE void count_boundaries(const boundary_keys *boundaries, const rt_int *values, rt_int count,
                                int32_t *buckets)
{
    rt_int above[RT_BLOCK];
    memset(above, 0, (size_t)count * sizeof *above);
    for (rt_int b = 0; b < boundaries->count; b++)
        for (rt_int i = 0; i < count; i++)
            above[i] += boundaries->keys[b] > values[i];
    for (rt_int i = 0; i < count; i++)
        buckets[i] = (int32_t)(boundaries->count - above[i]);
}

RT_INLINE const rt_int *load_bucket_keys(const rt_tensor *x, rt_int first, rt_int count,
                                         rt_int *keys)
{
    if (rt_is_int(x->type))
        return rt_load(x, first, count, RT_INT64, keys);
    double block[RT_BLOCK];
    const double *values = rt_load(x, first, count, RT_FLOAT64, block);
    for (rt_int i = 0; i < count; i++)
        keys[i] = bucket_key_of(values[i]);
    return keys;
}

RT_INLINE void find_buckets_loop(const boundary_keys *keys, const rt_tensor *x, rt_int first,
                                 rt_int count, int32_t *buckets)
{
    rt_int block[RT_BLOCK];
    const rt_int *values = load_bucket_keys(x, first, count, block);
    if (keys->count <= FEW_BOUNDARIES && count > FEW_BOUNDARIES)
        count_boundaries(keys, values, count, buckets);
    else
        bisect_boundaries(keys, values, count, buckets);
}
RT_VECTORISED_VOID(find_buckets,
                   (const boundary_keys *keys, const rt_tensor *x, rt_int first, rt_int count,
                    int32_t *buckets),
                   (keys, x, first, count, buckets))

rt_status rt_bucketize(rt_context *context, const rt_tensor *x, const rt_tensor *boundaries,
                       rt_memo *memo, rt_builder *out)
{
    const boundary_keys *keys;
    rt_memo for_this_call = {&context->arena, NULL};
    RT_TRY(rt_need_numbers(context, x, "x"));
    RT_TRY(find_boundary_keys(context, boundaries, x->type, memo ? memo : &for_this_call, &keys));

    rt_start(out, rt_int_type(keys->count));
    rt_add_dims(out, x, 0, x->rank);
    RT_TRY(rt_reserve(context, out, 0));
    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        rt_int count = rt_min(x->count - first, RT_BLOCK);
        int32_t buckets[RT_BLOCK];
        find_buckets(keys, x, first, count, buckets);
        rt_store(out, first, count, RT_INT32, buckets);
        RT_TRY(rt_poll(context, 8 * count));
    }
    return RT_OK;
}
