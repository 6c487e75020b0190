#include "core/ops/zip.h"

#include "core/ops/spread.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"

rt_status rt_zip_align(rt_context *context, rt_zip *zip)
{
    int frame = rt_deepest(zip->operands, zip->count);
    zip->frame = zip->operands[frame];
    for (int i = 0; i < zip->count; i++) {
        int left = i < frame ? i : frame, right = i < frame ? frame : i;
        if (i != frame && zip->operands[i]->rank)
            RT_TRY(rt_need_same_nesting(context, zip->operands[left], zip->names[left],
                                        zip->operands[right], zip->names[right],
                                        zip->operands[i]->rank));
    }
    return RT_OK;
}

/* Sets *failed to -1 if all fits. Otherwise, at 64 bits, it is the first scalar that does not. */
static rt_status zip_blocks(rt_context *context, const rt_zip *zip, rt_builder *out, rt_int *failed)
{
    const rt_tensor *frame = zip->frame;
    int operands = zip->count;
    rt_spread spreads[RT_ZIP_OPERANDS];
    const void *blocks[RT_ZIP_OPERANDS];
    for (int i = 0; i < operands; i++)
        rt_start_spread(&spreads[i], zip->operands[i], frame, frame->rank, zip->types[i]);

    *failed = -1;
    for (rt_int first = 0; first < frame->count; first += RT_BLOCK) {
        rt_int count = rt_min(RT_BLOCK, frame->count - first);
        char *results = (char *)out->values + first * rt_width(out->tensor.type);
        for (int i = 0; i < operands; i++)
            RT_TRY(rt_spread_block(context, &spreads[i], first, count, &blocks[i]));
        if (!zip->kernel(zip, blocks, count, results)) {
            while (out->tensor.type == RT_INT64 && !zip->kernel(zip, blocks, count - 1, results))
                count--;
            *failed = first + count - 1;
            return RT_OK;
        }
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}

rt_status rt_zip_numbers(rt_context *context, rt_zip *zip, rt_type type, rt_builder *out)
{
    const rt_tensor *frame = zip->frame;
    for (;;) {
        rt_int failed;
        rt_start(out, type);
        rt_add_dims(out, frame, 0, frame->rank);
        RT_TRY(rt_reserve(context, out, 0));
        out->verbatim = true;
        RT_TRY(zip_blocks(context, zip, out, &failed));
        if (failed < 0)
            return RT_OK;
        if (type == RT_INT64)
            return rt_fail_overflow(context, frame, frame->rank, failed);
        if (out->blob)
            rt_free(&context->arena, out->blob);
        type++;
        for (int i = 0; i < zip->count; i++)
            zip->types[i] = type;
    }
}
