#include "core/tensor/checks.h"

#include "core/formats/number.h"
#include "core/simd/scan.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

rt_status rt_need_sparse(rt_context *context, const rt_tensor *x, const char *name)
{
    if (x->sparse)
        return RT_OK;
    return rt_fail(context, "%s must be a sparse tensor, as ragged_to_sparse makes", name);
}

rt_status rt_need_flat_list(rt_context *context, const rt_tensor *x, const char *name)
{
    if (x->rank == 1)
        return RT_OK;
    return rt_fail(context, "%s must be a flat list, but has rank %d", name, x->rank);
}

rt_status rt_need_int_list(rt_context *context, const rt_tensor **x, const char *name)
{
    RT_TRY(rt_need_flat_list(context, *x, name));
    return rt_need_ints(context, x, name);
}

rt_status rt_need_same_rank(rt_context *context, const rt_tensor **a, const char *a_name,
                            const rt_tensor **b, const char *b_name, rt_tensor *room)
{
    *a = rt_deepen(*a, (*b)->rank, room);
    *b = rt_deepen(*b, (*a)->rank, room);
    if ((*a)->rank == (*b)->rank)
        return RT_OK;
    return rt_fail(context, "%s has rank %d, but %s has rank %d", a_name, (*a)->rank, b_name,
                   (*b)->rank);
}

rt_status rt_find_outside(rt_context *context, const rt_tensor *x, rt_int lowest, rt_int highest,
                          rt_int *position)
{
    *position = -1;
    for (rt_int first = 0; first < x->count && *position < 0; first += RT_SCAN_STEP) {
        rt_int count = rt_min(x->count - first, RT_SCAN_STEP);
        rt_bounds bounds = rt_int_bounds(x->type, rt_values_from(x, first), count);
        if (bounds.lowest < lowest || bounds.highest > highest) {
            *position = first;
            while (rt_int_at(x, *position) >= lowest && rt_int_at(x, *position) <= highest)
                ++*position;
        }
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

rt_status rt_need_below(rt_context *context, const rt_tensor *x, const char *name, rt_int size,
                        const char *unit)
{
    rt_int i;
    RT_TRY(rt_find_outside(context, x, 0, size - 1, &i));
    if (i < 0)
        return RT_OK;
    return rt_fail(context, "%s%s = %lld is outside the %lld %s", name,
                   rt_path_of(x, x->rank, i).text, rt_int_at(x, i), size, unit);
}

rt_status rt_fail_overflow(rt_context *context, const rt_tensor *x, int depth, rt_int item)
{
    return rt_fail(context, "result%s does not fit in a 64-bit integer",
                   rt_path_of(x, depth, item).text);
}

/* Calls that succeed make names too, and snprintf would be most of a small one's time. */
rt_name rt_numbered(const char *word, int index)
{
    rt_name name;
    size_t size = strlen(word);
    memcpy(name.text, word, size + 1);
    name.text[size] = ' ';
    char *digits = name.text + size + 1;
    digits[rt_print_int(index + 1, digits)] = 0;
    return name;
}
