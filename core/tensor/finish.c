/* The one place that picks storage, so that the same tensor always has the same bytes. */
#include "core/simd/scan.h"
#include "core/tensor/builder.h"
#include "core/tensor/layout.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

/* Stops as soon as a value needs the width that they all have, which is usually at once. */
RT_INLINE rt_status tightest_type(rt_context *context, const rt_tensor *x, rt_type *type)
{
    *type = x->type == RT_EMPTY && x->count ? RT_INT8 : x->type;
    if (x->type <= RT_INT8 || x->type > RT_INT64)
        return RT_OK;
    *type = RT_INT8;
    for (rt_int first = 0; first < x->count && *type < x->type; first += RT_BLOCK) {
        rt_int count = rt_min(RT_BLOCK, x->count - first);
        *type = (rt_type)rt_max(*type, rt_narrowest(x->type, rt_values_from(x, first), count));
        RT_TRY(rt_poll(context, count / 4));
    }
    return RT_OK;
}

/* Writes the one NaN over every other. With NULL `values`, only finds whether there is another. */
static rt_status mend_nans(rt_context *context, const rt_tensor *x, char *values, bool *found)
{
    *found = false;
    for (rt_int first = 0; first < x->count; first += RT_BLOCK) {
        rt_int count = rt_min(RT_BLOCK, x->count - first);
        if (rt_has_other_nan(x->type, rt_values_from(x, first), count)) {
            *found = true;
            if (values)
                rt_mend_nans(x->type, values + first * rt_width(x->type), count);
        }
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

static void drop_even_splits(rt_tensor *x)
{
    for (int d = 1; d < x->rank && !x->sparse; d++) {
        rt_dim *dim = &x->dims[d];
        rt_int length = dim->splits ? rt_even_length(dim->splits, rt_items(x, d)) : -1;
        if (length >= 0)
            *dim = (rt_dim){{NULL}, length, dim->items};
    }
}

static void write_header(const rt_tensor *x, const rt_layout *layout, char *blob)
{
    uint32_t *words = (uint32_t *)blob;
    int word_count = rt_header_words(x);
    if (4 + 4LL * word_count < layout->values_start)
        words[word_count + 1] = 0;
    words[0] = rt_first_word(x->type, x->rank | (x->sparse ? RT_SPARSE_BIT : 0));
    for (int d = 0; d < x->rank; d++) {
        const rt_dim *dim = &x->dims[d];
        if (x->sparse)
            memcpy(blob + layout->values_start - 8LL * (x->rank - d), &dim->size, 8);
        else
            words[d + 1] = dim->splits ? (uint32_t)dim->items | RT_RAGGED_BIT : (uint32_t)dim->size;
    }
    if (x->sparse)
        words[1] = (uint32_t)x->count;
    if (x->type == RT_TEXT)
        words[word_count] = (uint32_t)layout->value_bytes;
}

/* Tightening only ever moves a section towards the start, so ascending order is safe in place. */
static rt_status place_sections(rt_context *context, const rt_tensor *x, const rt_layout *layout,
                                char *blob)
{
    for (int i = 0; i < layout->section_count; i++) {
        const rt_section *section = &layout->sections[i];
        for (rt_int gap = rt_end_before(layout, i); gap < section->start; gap++)
            blob[gap] = 0;
        if (rt_section_of(x, section) != blob + section->start)
            RT_TRY(
                rt_move(context, blob + section->start, rt_section_of(x, section), section->bytes));
    }
    return RT_OK;
}

rt_status rt_finish(rt_context *context, rt_builder *out, rt_string *result)
{
    rt_tensor *x = &out->tensor;
    char *blob = out->blob;
    bool in_place = blob && x->values == blob + rt_values_start(x);
    if (!in_place)
        RT_TRY(rt_check_shape(context, out));
    rt_settle(out);
    drop_even_splits(x);
    rt_type written = x->type, type;
    RT_TRY(tightest_type(context, x, &type));
    x->type = type;

    rt_layout layout;
    rt_plan_layout(x, rt_ragged_dims(x), type == RT_TEXT ? x->offsets[x->count] : 0, &layout);
    RT_TRY(rt_check_bytes(context, layout.bytes));
    if (out->spent == x->values && type == written) {
        blob = rt_resize(&context->arena, out->spent, layout.value_bytes, layout.bytes);
        if (!blob)
            return RT_NOMEM;
        RT_TRY(rt_move(context, blob + layout.values_start, blob, layout.value_bytes));
    } else if (!in_place) {
        RT_ALLOC(context, blob, layout.bytes);
        RT_TRY(rt_convert_long(context, type, blob + layout.values_start, written, x->values,
                               type == RT_TEXT ? layout.value_bytes : x->count));
    } else if (type != written) {
        RT_TRY(rt_convert_in_place(context, type, written, blob + layout.values_start, x->count));
    }
    RT_TRY(place_sections(context, x, &layout, blob));
    write_header(x, &layout, blob);

    /* A reserve that was far too large would otherwise stay with the value. */
    if (in_place && x->limit - blob > 2 * layout.bytes + (1 << 16))
        blob = rt_resize(&context->arena, blob, layout.bytes, layout.bytes);
    if (!blob)
        return RT_NOMEM;
    rt_point_into(x, &layout, blob);
    out->blob = out->spent = NULL;
    *result = (rt_string){blob, layout.bytes};

    bool mended;
    if (rt_is_float(type) && !out->verbatim)
        return mend_nans(context, x, blob + layout.values_start, &mended);
    return RT_OK;
}

rt_status rt_is_canonical(rt_context *context, const rt_tensor *x, bool *canonical)
{
    rt_tensor tight;
    rt_copy_view(&tight, x);
    drop_even_splits(&tight);
    RT_TRY(tightest_type(context, x, &tight.type));
    bool other_nan = false;
    if (rt_is_float(x->type))
        RT_TRY(mend_nans(context, x, NULL, &other_nan));
    *canonical = tight.type == x->type && rt_ragged_dims(&tight) == rt_ragged_dims(x) && !other_nan;
    return RT_OK;
}
