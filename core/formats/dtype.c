#include "core/formats/dtype.h"

#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

const rt_dtype_info rt_dtypes[RT_DTYPE_COUNT] = {
    {"bool", 'b', 1, RT_INT8, 0, 1},
    {"int8", 'i', 1, RT_INT8, INT8_MIN, INT8_MAX},
    {"int16", 'i', 2, RT_INT16, INT16_MIN, INT16_MAX},
    {"int32", 'i', 4, RT_INT32, INT32_MIN, INT32_MAX},
    {"int64", 'i', 8, RT_INT64, LLONG_MIN, LLONG_MAX},
    {"uint8", 'u', 1, RT_INT16, 0, UINT8_MAX},
    {"uint16", 'u', 2, RT_INT32, 0, UINT16_MAX},
    {"uint32", 'u', 4, RT_INT64, 0, UINT32_MAX},
    {"uint64", 'u', 8, RT_INT64, 0, LLONG_MAX},
    {"float16", 'f', 2, RT_FLOAT32, LLONG_MIN, LLONG_MAX},
    {"float32", 'f', 4, RT_FLOAT32, LLONG_MIN, LLONG_MAX},
    {"float64", 'f', 8, RT_FLOAT64, LLONG_MIN, LLONG_MAX},
};

rt_status rt_find_dtype(rt_context *context, rt_string name, rt_dtype *dtype)
{
    for (int i = 0; i < RT_DTYPE_COUNT; i++) {
        *dtype = (rt_dtype)i;
        if (rt_is_word(name, rt_dtypes[i].name))
            return RT_OK;
    }
    return rt_fail(context,
                   "dtype must be bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, "
                   "float16, float32 or float64, not '%.*s'",
                   rt_quoted_size(name), name.data);
}

/* The type whose elements have the same bytes, for values that fit both. */
static rt_type same_width_type(const rt_dtype_info *info)
{
    return info->kind == 'f' ? info->type : (rt_type)(RT_INT8 + __builtin_ctz(info->width));
}

static float widen_half(uint16_t half)
{
    uint32_t magnitude = half & 0x7fffU;
    uint32_t bits = (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    float value;
    memcpy(&value, &bits, sizeof value);
    if (magnitude < 0x400)
        value = (float)magnitude * 0x1p-24F;
    return half >> 15 ? -value : value;
}

/* Rounds to nearest, ties to even. */
static uint16_t round_to_half(double value)
{
    if (isnan(value))
        return 0x7e00;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    rt_int exponent = (rt_int)(bits >> 52 & 0x7ff) - 1009; /* 0 for the smallest normal half */
    uint64_t significand = 1ULL << 52 | (bits & ((1ULL << 52) - 1));
    int shift = 42 + (int)rt_min(rt_max(-exponent, 0), 20);
    significand += (1ULL << (shift - 1)) - 1 + (significand >> shift & 1);
    rt_int magnitude = (rt_max(exponent, 0) << 10) + (rt_int)(significand >> shift);
    return (uint16_t)((bits >> 48 & 0x8000) | (uint64_t)rt_min(magnitude, 0x7c00));
}

rt_status rt_reserve_raw(rt_context *context, rt_dtype dtype, rt_builder *out)
{
    out->tensor.type = rt_dtypes[dtype].kind == 'f' ? rt_dtypes[dtype].type : RT_INT8;
    return rt_reserve(context, out, 0);
}

static rt_status put_raw_ints(rt_context *context, const rt_dtype_info *info, const void *aligned,
                              rt_int first, rt_int count, rt_builder *out)
{
    rt_int ints[RT_BLOCK];
    rt_convert(RT_INT64, ints, same_width_type(info), aligned, count);
    if (info->kind == 'b') {
        for (rt_int i = 0; i < count; i++)
            ints[i] = ints[i] != 0;
    } else if (info->kind == 'u' && info->width < 8) {
        for (rt_int i = 0; i < count; i++)
            ints[i] &= info->highest;
    } else if (info->kind == 'u') {
        for (rt_int i = 0; i < count; i++)
            if (ints[i] < 0)
                return rt_fail(context, "value %lld is %llu, which is beyond a signed 64-bit int",
                               first + i, (unsigned long long)ints[i]);
    }
    return rt_put_ints(context, out, first, ints, count);
}

rt_status rt_put_raw(rt_context *context, rt_dtype dtype, const void *bytes, rt_int first,
                     rt_int count, rt_builder *out)
{
    const rt_dtype_info *info = &rt_dtypes[dtype];
    union {
        rt_int ints[RT_BLOCK];
        uint16_t halves[RT_BLOCK];
    } aligned;
    bool verbatim = dtype > RT_DTYPE_FLOAT16;
    memcpy(verbatim ? (char *)out->values + first * info->width : (char *)&aligned, bytes,
           (size_t)(count * info->width));
    if (dtype == RT_DTYPE_FLOAT16)
        for (rt_int i = 0; i < count; i++)
            ((float *)out->values)[first + i] = widen_half(aligned.halves[i]);
    else if (!verbatim)
        RT_TRY(put_raw_ints(context, info, &aligned, first, count, out));
    return rt_poll(context, count);
}

static bool is_native_dtype(rt_dtype dtype)
{
    return rt_dtypes[dtype].kind == 'i' || dtype > RT_DTYPE_FLOAT16;
}

rt_status rt_read_raw(rt_context *context, rt_dtype dtype, const void *bytes, rt_builder *out)
{
    const rt_dtype_info *info = &rt_dtypes[dtype];
    rt_int count = out->tensor.count;
    if (is_native_dtype(dtype) && ((uintptr_t)bytes & (uintptr_t)(info->width - 1)) == 0) {
        rt_tensor values;
        rt_view_numbers(&values, info->type, bytes, count);
        rt_borrow_values(out, &values);
        out->verbatim = false;
        return RT_OK;
    }
    RT_TRY(rt_reserve_raw(context, dtype, out));
    for (rt_int first = 0; first < count; first += RT_BLOCK)
        RT_TRY(rt_put_raw(context, dtype, (const char *)bytes + first * info->width, first,
                          rt_min(RT_BLOCK, count - first), out));
    return RT_OK;
}

rt_status rt_fit_dtype(rt_context *context, const rt_tensor **x, const char *name, rt_dtype dtype)
{
    const rt_dtype_info *info = &rt_dtypes[dtype];
    RT_TRY(rt_need_numbers(context, *x, name));
    if (info->kind == 'f')
        return RT_OK;
    RT_TRY(rt_need_ints(context, x, name));
    const rt_tensor *ints = *x;
    if (info->kind == 'i' && ints->type <= info->type)
        return RT_OK;
    rt_int i;
    RT_TRY(rt_find_outside(context, ints, info->lowest, info->highest, &i));
    if (i < 0)
        return RT_OK;
    return rt_fail(context, "%s%s = %lld does not fit %s", name,
                   rt_path_of(ints, ints->rank, i).text, rt_int_at(ints, i), info->name);
}

rt_status rt_write_raw(rt_context *context, const rt_tensor *x, rt_dtype dtype, void *to)
{
    if (dtype != RT_DTYPE_FLOAT16)
        return rt_convert_long(context, same_width_type(&rt_dtypes[dtype]), to, x->type, x->values,
                               x->count);
    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        double block[RT_BLOCK];
        rt_int count = rt_min(RT_BLOCK, x->count - first);
        const double *values = rt_load(x, first, count, RT_FLOAT64, block);
        for (rt_int i = 0; i < count; i++)
            ((uint16_t *)to)[first + i] = round_to_half(values[i]);
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

static rt_status add_raw_shape(rt_context *context, const rt_tensor *shape, rt_int count,
                               rt_builder *out)
{
    RT_TRY(rt_need_ints(context, &shape, "shape"));
    if (shape->rank > 1 || shape->count > RT_MAX_RANK)
        return rt_fail(context, "shape must be a flat list of at most %d sizes", RT_MAX_RANK);
    rt_int known = 1;
    bool open = false;
    for (int d = 0; d < shape->count; d++) {
        rt_int size = rt_int_at(shape, d);
        if (size < -1 || (size == -1 && open))
            return rt_fail(context, "shape[%d] = %lld, but only one size may be negative, as -1", d,
                           size);
        open |= size == -1;
        known = rt_size_product(known, size == -1 ? 1 : size);
    }
    if (open ? known == 0 || count % known != 0 : known != count)
        return rt_fail(context, "blob has %lld values, but shape needs %s%lld", count,
                       open ? "rows of " : "", known);
    for (int d = 0; d < shape->count; d++)
        rt_add_uniform(out, rt_int_at(shape, d) == -1 ? count / known : rt_int_at(shape, d));
    return RT_OK;
}

rt_status rt_from_bytes(rt_context *context, rt_string bytes, rt_dtype dtype,
                        const rt_tensor *shape, rt_builder *out)
{
    const rt_dtype_info *info = &rt_dtypes[dtype];
    if (bytes.size % info->width)
        return rt_fail(context, "blob has %lld bytes, which is not a multiple of the %d of %s",
                       bytes.size, info->width, info->name);
    rt_start(out, info->type);
    if (shape)
        RT_TRY(add_raw_shape(context, shape, bytes.size / info->width, out));
    else
        rt_add_uniform(out, bytes.size / info->width);
    return rt_read_raw(context, dtype, bytes.data, out);
}

rt_status rt_to_bytes(rt_context *context, const rt_tensor *x, rt_dtype dtype, rt_builder *out)
{
    rt_int size = x->count * rt_dtypes[dtype].width;
    RT_TRY(rt_check_bytes(context, size));
    RT_TRY(rt_fit_dtype(context, &x, "x", dtype));
    char *bytes;
    RT_ALLOC(context, bytes, size);
    RT_TRY(rt_write_raw(context, x, dtype, bytes));
    rt_set_text(out, (rt_string){bytes, size});
    return RT_OK;
}
