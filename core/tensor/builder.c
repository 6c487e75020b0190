/* Reserving a result, and widening it. finish.c makes it canonical. */
#include "core/tensor/builder.h"

#include "core/simd/scan.h"
#include "core/tensor/blocks.h"
#include "core/tensor/layout.h"
#include "core/tensor/types.h"

#define ALIGNED_BYTES (1 << 14) /* from here on, vector stores are kept within cache lines */

void rt_start_sparse(rt_builder *out, rt_type type, int rank, const rt_int *shape, rt_int entries)
{
    rt_start(out, type);
    out->tensor.sparse = true;
    for (int d = 0; d < rank; d++)
        rt_add_dim(out, (rt_dim){{NULL}, shape[d], entries});
}

rt_status rt_check_shape(rt_context *context, const rt_builder *out)
{
    const rt_tensor *x = &out->tensor;
    if (out->extra_dims)
        return rt_fail(context, "the result would have rank %d, and the limit is %d",
                       x->rank + out->extra_dims, RT_MAX_RANK);
    rt_int most = x->count;
    for (int d = 0; d < x->rank && !x->sparse; d++)
        most = rt_max(most, rt_max(x->dims[d].items, x->dims[d].size));
    return rt_check_items(context, most);
}

RT_INLINE rt_status plan_result(rt_context *context, const rt_builder *out, rt_int text_bytes,
                                rt_layout *layout)
{
    RT_TRY(rt_check_shape(context, out));
    RT_TRY(rt_check_bytes(context, text_bytes));
    rt_plan_layout(&out->tensor, out->own_splits | rt_ragged_dims(&out->tensor), text_bytes,
                   layout);
    /* A scalar leaves as a plain SQL value, with no header. */
    return out->tensor.rank == 0 ? RT_OK : rt_check_bytes(context, layout->bytes);
}

rt_status rt_check_result(rt_context *context, const rt_builder *out, rt_int text_bytes)
{
    rt_layout layout;
    return plan_result(context, out, text_bytes, &layout);
}

static bool is_writable(const rt_builder *out, const rt_section *section)
{
    return section->dimension < 0 || out->tensor.sparse ||
           out->own_splits >> section->dimension & 1;
}

/* Borrowed splits have room in the blob too, but get there only in rt_finish. */
RT_INLINE void point_at_room(rt_builder *out, const rt_layout *layout, char *blob)
{
    out->blob = blob;
    out->tensor.values = out->values = blob + layout->values_start;
    out->tensor.limit = blob + layout->bytes + RT_SLACK;
    for (int i = 0; i < layout->section_count; i++) {
        const rt_section *section = &layout->sections[i];
        if (!is_writable(out, section))
            continue;
        rt_point_section(&out->tensor, section, blob);
        if (section->dimension < 0)
            out->offsets = (int32_t *)(blob + section->start);
        else
            out->coords[section->dimension] = blob + section->start;
    }
}

rt_status rt_reserve(rt_context *context, rt_builder *out, rt_int text_bytes)
{
    rt_tensor *x = &out->tensor;
    if (x->type == RT_EMPTY && x->count)
        x->type = RT_INT8;
    rt_layout layout;
    RT_TRY(plan_result(context, out, text_bytes, &layout));
    char *blob = layout.bytes < ALIGNED_BYTES || !RT_INLINE_MEMORY
                     ? rt_alloc(&context->arena, layout.bytes)
                     : rt_alloc_aligned(&context->arena, layout.bytes, layout.values_start);
    if (!blob)
        return RT_NOMEM;
    point_at_room(out, &layout, blob);

    if (x->type == RT_TEXT)
        out->offsets[0] = 0;
    if (out->own_splits & 1)
        x->dims[0].splits = out->splits[0] = out->scalar.offsets;
    for (int d = 0; out->own_splits >> d; d++)
        if (out->own_splits >> d & 1)
            out->splits[d][0] = 0;
    return RT_OK;
}

rt_status rt_reserve_copy(rt_context *context, rt_builder *out, const rt_tensor *x)
{
    bool text = x->type == RT_TEXT;
    RT_TRY(rt_reserve(context, out, text ? rt_value_bytes(x) : 0));
    out->verbatim = true;
    RT_TRY(rt_move(context, out->values, x->values, rt_value_bytes(x)));
    return text ? rt_move(context, out->offsets, x->offsets, 4 * (x->count + 1)) : RT_OK;
}

static rt_status widen_result(rt_context *context, rt_builder *out, rt_type type, rt_int written)
{
    rt_type old_type = out->tensor.type;
    rt_layout before, after;
    RT_TRY(plan_result(context, out, 0, &before));
    out->tensor.type = type;
    RT_TRY(plan_result(context, out, 0, &after));
    char *blob = rt_resize(&context->arena, out->blob, before.bytes, after.bytes);
    if (!blob)
        return RT_NOMEM;
    for (int i = (int)rt_min(before.section_count, after.section_count) - 1; i >= 0; i--)
        if (is_writable(out, &after.sections[i]))
            RT_TRY(rt_move(context, blob + after.sections[i].start, blob + before.sections[i].start,
                           after.sections[i].bytes));
    point_at_room(out, &after, blob);
    return rt_convert_in_place(context, type, old_type, out->values, written);
}

rt_status rt_put_ints(rt_context *context, rt_builder *out, rt_int first, const rt_int *values,
                      rt_int count)
{
    if (count && out->tensor.type != RT_INT64) {
        rt_type needed = rt_narrowest(RT_INT64, values, count);
        if (needed > out->tensor.type)
            RT_TRY(widen_result(context, out, needed, first));
    }
    rt_store(out, first, count, RT_INT64, values);
    return rt_poll(context, count);
}

void rt_settle(rt_builder *out)
{
    rt_tensor *x = &out->tensor;
    rt_int items = x->sparse ? x->count : 1;
    for (int d = 0; d < x->rank; d++) {
        if (!x->sparse)
            items = rt_split(&x->dims[d], items);
        x->dims[d].items = items;
    }
    x->count = items;
    if (x->rank && !x->sparse)
        x->dims[0] = (rt_dim){{NULL}, x->dims[0].items, x->dims[0].items};
}
