#include "core/ops/vocab.h"

#include "core/ops/sort.h"
#include "core/tensor/checks.h"
#include "core/tensor/copier.h"

rt_status rt_vocab(rt_context *context, const rt_tally *tally, rt_int max_tokens, rt_int min_count,
                   rt_builder *out)
{
    if (max_tokens != RT_UNSET)
        RT_TRY(rt_need_at_least(context, max_tokens, "max_tokens", 0));
    RT_TRY(rt_need_at_least(context, min_count, "min_count", 0));
    rt_totals totals;
    RT_TRY(rt_tally_totals(context, tally, min_count, &totals));
    rt_int count = totals.values.count, size = max_tokens < 0 ? count : rt_min(count, max_tokens);
    int32_t *by_value, *by_count;
    RT_ALLOC(context, by_value, count);
    RT_ALLOC(context, by_count, count);
    RT_TRY(rt_order_values(context, &totals.values, true, by_value));

    rt_builder counts;
    rt_start(&counts, RT_INT64);
    rt_add_uniform(&counts, count);
    RT_TRY(rt_take(context, &totals.counts, 1, by_value, &counts));
    RT_TRY(rt_order_values(context, &counts.tensor, true, by_count));
    for (rt_int i = 0; i < size; i++) {
        by_count[i] = by_value[by_count[i]];
        RT_TRY(rt_poll(context, 4));
    }
    rt_start(out, tally->type);
    rt_add_uniform(out, size);
    return rt_take(context, &totals.values, 1, by_count, out);
}
