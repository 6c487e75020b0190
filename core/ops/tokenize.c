#include "core/ops/tokenize.h"

#include "core/ops/cut_bytes.h"
#include "core/simd/dispatch.h"
#include "core/tensor/types.h"

RT_INLINE void lower_bytes_loop(char *bytes, rt_int count)
{
    for (rt_int i = 0; i < count; i++)
        bytes[i] = rt_lower(bytes[i]);
}
RT_VECTORISED_VOID(lower_bytes, (char *bytes, rt_int count), (bytes, count))

rt_status rt_tokenize(rt_context *context, const rt_tensor *text, rt_builder *out)
{
    RT_TRY(rt_need_text(context, text, "text"));
    RT_TRY(rt_cut_bytes(context, text, RT_CUT_INTO_WORDS, out));
    rt_int bytes = rt_value_bytes(&out->tensor);
    for (rt_int done = 0; done < bytes; done += RT_MOVE_STEP) {
        rt_int step = rt_min(bytes - done, RT_MOVE_STEP);
        lower_bytes((char *)out->values + done, step);
        RT_TRY(rt_poll(context, step / 8));
    }
    return RT_OK;
}
