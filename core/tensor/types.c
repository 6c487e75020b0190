#include "core/tensor/types.h"

#include "core/formats/number.h"
#include "core/simd/scan.h"
#include "core/tensor/shape.h"

#include <math.h>

const char *rt_type_name(rt_type type)
{
    static const char names[][8] = {"empty", "int",     "int",     "int",
                                    "int",   "float32", "float64", "text"};
    return names[type];
}

rt_status rt_convert_long(rt_context *context, rt_type to_type, void *to, rt_type from_type,
                          const void *from, rt_int count)
{
    if (to_type == from_type)
        return rt_move(context, to, from, count * rt_width(to_type));
    for (rt_int first = 0; first < count; first += RT_SCAN_STEP) {
        rt_int step = rt_min(RT_SCAN_STEP, count - first);
        rt_convert(to_type, (char *)to + first * rt_width(to_type), from_type,
                   (const char *)from + first * rt_width(from_type), step);
        RT_TRY(rt_poll(context, step));
    }
    return RT_OK;
}

rt_status rt_convert_in_place(rt_context *context, rt_type to_type, rt_type from_type, void *values,
                              rt_int count)
{
    rt_int to_width = rt_width(to_type), from_width = rt_width(from_type);
    for (rt_int done = 0; done < count; done += RT_BLOCK) {
        rt_int block[RT_BLOCK], step = rt_min(RT_BLOCK, count - done);
        rt_int first = to_width > from_width ? count - done - step : done;
        rt_convert(to_type, block, from_type, (char *)values + first * from_width, step);
        memcpy((char *)values + first * to_width, block, (size_t)(step * to_width));
        RT_TRY(rt_poll(context, step));
    }
    return RT_OK;
}

rt_status rt_common_type(rt_context *context, const rt_tensor *const *tensors, int count,
                         rt_type *type)
{
    /* Among numbers, the later type in rt_type's order holds the earlier. */
    rt_type stored = RT_EMPTY, plain = RT_EMPTY;
    bool text = false;
    for (int i = 0; i < count; i++) {
        const rt_tensor *x = tensors[i];
        rt_type own = x->rank == 0 && x->type == RT_INT64 ? rt_int_type(rt_int_at(x, 0)) : x->type;
        rt_type *widest = x->plain ? &plain : &stored;
        if (own == RT_TEXT)
            text = true;
        else if (own > *widest)
            *widest = own;
    }
    *type = rt_is_float(stored) || stored > plain ? stored : plain;
    if (text && *type != RT_EMPTY)
        return rt_fail(context, "text does not mix with %s values; ragged(x, type) converts",
                       rt_type_name(*type));
    if (text)
        *type = RT_TEXT;
    return RT_OK;
}

static bool is_exact(const rt_tensor *x, rt_int i, rt_type type)
{
    double real = rt_float_at(x, i);
    if (rt_is_int(type))
        return fabs(real) <= RT_MAX_WHOLE && real == (double)(rt_int)real;
    double rounded = type == RT_FLOAT32 ? (float)real : real;
    if (rt_is_int(x->type))
        return rt_compare_int_real(rt_int_at(x, i), rounded) == 0;
    return rounded == real || isnan(real) || (x->plain && isfinite(rounded));
}

rt_status rt_check_exact(rt_context *context, const rt_tensor *x, const char *name, rt_type type)
{
    rt_type widest_exact = type == RT_FLOAT32 ? RT_INT16 : type == RT_FLOAT64 ? RT_INT32 : RT_INT64;
    if (x->type == type || x->type <= widest_exact || (x->type == RT_FLOAT32 && type == RT_FLOAT64))
        return RT_OK;
    for (rt_int i = 0; i < x->count; i++) {
        if (!is_exact(x, i, type))
            return rt_fail(context, "%s%s = %s is not exact as %s", name,
                           rt_path_of(x, x->rank, i).text, rt_number_of(x, i).text,
                           rt_type_name(type));
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

rt_status rt_cast(rt_context *context, const rt_tensor *x, rt_type type, rt_tensor *view)
{
    rt_copy_view(view, x);
    if (x->type == type)
        return RT_OK;
    char *values;
    RT_ALLOC(context, values, x->count * rt_width(type));
    RT_TRY(rt_convert_long(context, type, values, x->type, x->values, x->count));
    view->type = type;
    view->values = values;
    view->limit = values + view->count * rt_width(type) + RT_SLACK;
    return RT_OK;
}

rt_status rt_need_numbers(rt_context *context, const rt_tensor *x, const char *name)
{
    if (x->type != RT_TEXT)
        return RT_OK;
    return rt_fail(context, "%s must hold numbers, not text; ragged(x, type) converts", name);
}

rt_status rt_need_text(rt_context *context, const rt_tensor *x, const char *name)
{
    if (x->type == RT_TEXT || x->type == RT_EMPTY)
        return RT_OK;
    return rt_fail(context, "%s must hold text, not %s; ragged(x, 'text') converts", name,
                   rt_type_name(x->type));
}

rt_status rt_floats_to_ints(rt_context *context, const rt_tensor **x, const char *name)
{
    RT_TRY(rt_need_numbers(context, *x, name));
    RT_TRY(rt_check_exact(context, *x, name, RT_INT64));
    rt_tensor *ints;
    RT_ALLOC(context, ints, 1);
    RT_TRY(rt_cast(context, *x, RT_INT64, ints));
    *x = ints;
    return RT_OK;
}

rt_status rt_need_int(rt_context *context, const rt_tensor *x, const char *name, rt_int *value)
{
    if (x->rank != 0)
        return rt_fail(context, "%s must be one integer, not a list", name);
    RT_TRY(rt_need_ints(context, &x, name));
    *value = rt_int_at(x, 0);
    return RT_OK;
}

rt_status rt_need_string(rt_context *context, const rt_tensor *x, const char *name,
                         rt_string *value)
{
    if (x->rank != 0 || x->type != RT_TEXT)
        return rt_fail(context, "%s must be one string, not %s", name,
                       x->rank ? "a list" : "a number");
    *value = rt_text_at(x, 0);
    return RT_OK;
}

rt_status rt_fit_default(rt_context *context, const rt_tensor *x, const rt_tensor **fill,
                         rt_type *type)
{
    bool whole =
        rt_is_int(x->type) && (x->type != RT_EMPTY || (*fill)->plain) && rt_is_float((*fill)->type);
    for (rt_int i = 0; whole && i < (*fill)->count; i++) {
        whole = is_exact(*fill, i, RT_INT64);
        RT_TRY(rt_poll(context, 1));
    }
    if (whole)
        RT_TRY(rt_floats_to_ints(context, fill, "default"));
    RT_TRY(rt_common_type(context, (const rt_tensor *[]){x, *fill}, 2, type));
    RT_TRY(rt_check_exact(context, x, "x", *type));
    return rt_check_exact(context, *fill, "default", *type);
}

int rt_compare_int_real(rt_int integer, double real)
{
    /* Rounding keeps order, so only a tie needs a closer look. */
    double rounded = (double)integer;
    if (rounded != real)
        return rounded < real ? -1 : 1;
    if (real >= 0x1p63)
        return -1;
    return (integer > (rt_int)real) - (integer < (rt_int)real);
}

int rt_compare_values(const rt_value *a, const rt_value *b)
{
    if (a->kind == RT_INTEGER && b->kind == RT_REAL)
        return rt_compare_int_real(a->integer, b->real);
    if (a->kind == RT_REAL && b->kind == RT_INTEGER)
        return -rt_compare_int_real(b->integer, a->real);
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->kind == RT_INTEGER)
        return (a->integer > b->integer) - (a->integer < b->integer);
    if (a->kind == RT_REAL)
        return (a->real > b->real) - (a->real < b->real);
    return a->kind == RT_NULL ? 0 : rt_compare_strings(a->string, b->string);
}
