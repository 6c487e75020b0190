#include "core/ops/rows_grad.h"

#include "core/ops/alike.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

/* Fills rows [first, last), which are all given or all left to be zeros. */
static rt_status rows_grad_fill(rt_context *context, const rt_tensor *x, const rt_tensor *grads,
                                rt_int first, rt_int last, bool given, rt_builder *out)
{
    rt_int width = rt_width(out->tensor.type), start = rt_descend(x, 1, x->rank, first);
    rt_int count = rt_descend(x, 1, x->rank, last) - start;
    char *to = (char *)out->values + start * width;
    RT_TRY(rt_poll(context, count));
    if (!given)
        return rt_zero(context, to, count * width);
    rt_item_run shape = {x, 1, first}, from = {grads, 1, first};
    RT_TRY(rt_descend_alike(context, &shape, &from, last - first));
    if (shape.depth < x->rank)
        return rt_fail(context, "grads%s has %lld items, but x%s has %lld",
                       rt_path_of(grads, from.depth, from.first).text,
                       rt_length(&grads->dims[from.depth], from.first),
                       rt_path_of(x, shape.depth, shape.first).text,
                       rt_length(&x->dims[shape.depth], shape.first));
    return rt_move(context, to, (const char *)grads->values + from.first * width, count * width);
}

rt_status rt_rows_grad(rt_context *context, const rt_tensor *x, const rt_tensor *grads,
                       rt_builder *out)
{
    rt_tensor deeper;
    RT_TRY(rt_need_list(context, x, "x"));
    RT_TRY(rt_need_numbers(context, grads, "grads"));
    RT_TRY(rt_need_same_rank(context, &grads, "grads", &x, "x", &deeper));
    RT_TRY(rt_need_same_nesting(context, grads, "grads", x, "x", 1));
    if (x->rank == 1) {
        rt_borrow(out, grads);
        return RT_OK;
    }
    rt_start(out, grads->type == RT_EMPTY && rt_is_float(x->type) ? x->type : grads->type);
    rt_add_dims(out, x, 0, x->rank);
    RT_TRY(rt_reserve(context, out, 0));
    out->verbatim = true;

    const rt_dim *dim = &grads->dims[1];
    rt_int rows = x->dims[0].size;
    for (rt_int first = 0, last; first < rows; first = last) {
        bool given = rt_length(dim, first) > 0;
        rt_int most = dim->splits ? rt_min(rows, first + RT_POLL_INTERVAL) : rows;
        last = dim->splits ? first + 1 : rows;
        /* A row that is empty on both sides fits a run of either kind. */
        while (last < most && ((rt_length(dim, last) > 0) == given ||
                               !(rt_length(dim, last) | rt_length(&x->dims[1], last))))
            last++;
        RT_TRY(rt_poll(context, rt_min(last - first, RT_POLL_INTERVAL)));
        RT_TRY(rows_grad_fill(context, x, grads, first, last, given, out));
    }
    return RT_OK;
}
