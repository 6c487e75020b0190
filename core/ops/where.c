#include "core/ops/elementwise.h"

#include "core/ops/spread.h"
#include "core/ops/zip.h"
#include "core/tensor/copier.h"

RT_INLINE bool where_kernel_loop(const rt_zip *zip, const void *const *blocks, rt_int count,
                                 void *results)
{
    const int8_t *mask = blocks[0];
    const void *yes = blocks[1], *no = blocks[2];
#define WHERE_AS(TYPE, T)                                                                          \
    if (zip->types[1] == (TYPE))                                                                   \
        for (rt_int i = 0; i < count; i++) {                                                       \
            T a = ((const T *)yes)[i], b = ((const T *)no)[i];                                     \
            ((T *)results)[i] = mask[i] ? a : b;                                                   \
        }
    RT_EACH_NUMBER_TYPE(WHERE_AS)
    return true;
}
RT_DEFINE_ZIP_KERNEL(where_kernel)

static rt_status where_select_text(rt_copier *copier, const void *job)
{
    const rt_zip *zip = job;
    rt_spread spreads[RT_ZIP_OPERANDS];
    for (int k = 0; k < RT_ZIP_OPERANDS; k++)
        rt_start_spread(&spreads[k], zip->operands[k], zip->frame, zip->frame->rank, RT_TEXT);
    const int8_t *mask = zip->operands[0]->values;
    for (rt_int i = 0; i < zip->frame->count; i++) {
        for (int k = 0; k < RT_ZIP_OPERANDS; k++)
            RT_TRY(rt_spread_to(copier->context, &spreads[k], i));
        const rt_spread *chosen = &spreads[mask[spreads[0].at] ? 1 : 2];
        RT_TRY(rt_pick(copier, chosen->operand, chosen->at, 1));
    }
    return RT_OK;
}

/* Makes bytes of a mask of any other width. */
static rt_status where_narrow_mask(rt_context *context, const rt_tensor *mask, rt_builder *out)
{
    rt_tensor zero;
    rt_scalar room;
    rt_view_value(&zero, &room, &(rt_value){RT_INTEGER, .integer = 0});
    return rt_compare(context, mask, rt_string_of("!="), &zero, out);
}

rt_status rt_where(rt_context *context, const rt_tensor *mask, const rt_tensor *a,
                   const rt_tensor *b, rt_builder *out)
{
    static const char *const names[] = {"mask", "a", "b"};
    rt_zip zip = {3, {mask, a, b}, names, .kernel = where_kernel};
    rt_builder bytes;
    RT_TRY(rt_need_numbers(context, mask, "mask"));
    if (mask->type > RT_INT8) {
        RT_TRY(where_narrow_mask(context, mask, &bytes));
        zip.operands[0] = &bytes.tensor;
    }
    RT_TRY(rt_zip_align(context, &zip));

    rt_type type;
    RT_TRY(rt_common_type(context, zip.operands + 1, 2, &type));
    if (type == RT_TEXT || type == RT_EMPTY) {
        rt_start(out, type);
        rt_add_dims(out, zip.frame, 0, zip.frame->rank);
        rt_copy_plan plan = {zip.operands + 1, 2, 0, where_select_text, &zip};
        return rt_copy_items(context, &plan, out);
    }
    type = rt_zip_mix(a, b);
    RT_TRY(rt_check_exact(context, a, "a", type));
    RT_TRY(rt_check_exact(context, b, "b", type));
    zip.types[0] = RT_INT8;
    zip.types[1] = zip.types[2] = type;
    return rt_zip_numbers(context, &zip, type, out);
}
