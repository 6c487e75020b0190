#include "core/formats/protobuf.h"
#include "core/formats/variant.h"
#include "core/tensor/shape.h"
#include "core/tensor/splits.h"
#include "core/tensor/types.h"

const rt_tf_dtype rt_tf_dtypes[] = {
    {7, 8, RT_DTYPE_COUNT, RT_TEXT},      {9, 10, RT_DTYPE_INT64, RT_INT8},
    {3, 7, RT_DTYPE_INT32, RT_INT8},      {1, 5, RT_DTYPE_FLOAT32, RT_FLOAT32},
    {2, 6, RT_DTYPE_FLOAT64, RT_FLOAT64}, {10, 11, RT_DTYPE_BOOL, RT_INT8},
    {6, 7, RT_DTYPE_INT8, RT_INT8},       {5, 7, RT_DTYPE_INT16, RT_INT8},
    {4, 7, RT_DTYPE_UINT8, RT_INT8},      {17, 7, RT_DTYPE_UINT16, RT_INT8},
    {22, 16, RT_DTYPE_UINT32, RT_INT8},   {23, 17, RT_DTYPE_UINT64, RT_INT8}};

typedef struct variant_writer {
    rt_context *context;
    const rt_tensor *x;
    const rt_tf_dtype *values_dtype, *splits_dtype;
    int depth;                     /* of the items that become elements: 1 if batched, else 0 */
    int flat_depth;                /* of the items that the values tensor lists */
    rt_int shape[RT_MAX_RANK + 1]; /* from `flat_depth` on, the sizes within such an item */
} variant_writer;

/* One element, measured. Its splits for dimension d are at index d. */
typedef struct variant_plan {
    rt_int first[RT_MAX_RANK + 1], count[RT_MAX_RANK + 1]; /* its items at each depth */
    rt_int splits_payload[RT_MAX_RANK];
    rt_repeated values;
    rt_int size;
} variant_plan;

/* The dtype and shape that start a TensorProto. */
typedef struct variant_head {
    char bytes[5 + 8 * RT_MAX_RANK]; /* a size takes 5 bytes at most, and its wrapping 3 */
    rt_int size;
} variant_head;

static rt_int variant_dim_size(rt_int size)
{
    return size ? 1 + rt_varint_size(size) : 0;
}

/* The shape is `length`, unless that is negative, and then `inner_rank` sizes. */
static void variant_describe(variant_head *head, int code, rt_int length, const rt_int *inner,
                             int inner_rank)
{
    rt_int shape_size = 0;
    for (int d = length < 0 ? 0 : -1; d < inner_rank; d++)
        shape_size += 2 + variant_dim_size(d < 0 ? length : inner[d]);
    char *to = rt_put_field(head->bytes, RT_TF_TENSOR_DTYPE, RT_WIRE_VARINT, code);
    to = rt_put_field(to, RT_TF_TENSOR_SHAPE, RT_WIRE_BYTES, shape_size);
    for (int d = length < 0 ? 0 : -1; d < inner_rank; d++) {
        rt_int size = d < 0 ? length : inner[d];
        to = rt_put_field(to, RT_TF_SHAPE_DIM, RT_WIRE_BYTES, variant_dim_size(size));
        if (size)
            to = rt_put_field(to, RT_TF_DIM_SIZE, RT_WIRE_VARINT, size);
    }
    head->size = to - head->bytes;
}

/* Describes the element's tensor for dimension d, or its values at `flat_depth`. Returns the size
 * of that whole tensor. */
static rt_int variant_tensor_head(const variant_writer *writer, const variant_plan *plan, int d,
                                  variant_head *head)
{
    if (d < writer->flat_depth) {
        variant_describe(head, writer->splits_dtype->code, plan->count[d] + 1, NULL, 0);
        return head->size + rt_field_size(plan->splits_payload[d]);
    }
    /* A row of a dense tensor is itself the values, with no dimension that lists it. */
    variant_describe(head, writer->values_dtype->code, d > writer->depth ? plan->count[d] : -1,
                     writer->shape + d, writer->x->rank - d);
    return head->size + plan->values.size;
}

static int variant_first_tensor(const variant_writer *writer)
{
    return (int)rt_min(writer->depth + 1, writer->flat_depth);
}

/* Writes one dimension's splits, rebased to 0, or only adds up their size if `to` is NULL. */
static rt_status variant_splits(const variant_writer *writer, variant_plan *plan, int d, char *to)
{
    const rt_dim dim = writer->x->dims[d];
    if (!to)
        plan->splits_payload[d] = 0;
    for (rt_int done = 0; done <= plan->count[d]; done += RT_BLOCK) {
        int32_t block[RT_BLOCK];
        int count = (int)rt_min(plan->count[d] + 1 - done, RT_BLOCK);
        for (int i = 0; i < count; i++)
            block[i] = (int32_t)(rt_split(&dim, plan->first[d] + done + i) - plan->first[d + 1]);
        if (to)
            to = rt_put_varints(to, RT_INT32, block, count);
        else
            plan->splits_payload[d] += rt_varints_size(RT_INT32, block, count);
        RT_TRY(rt_poll(writer->context, count));
    }
    return RT_OK;
}

static rt_status variant_measure(const variant_writer *writer, rt_int element, variant_plan *plan)
{
    const rt_tensor *x = writer->x;
    rt_int first = element, last = element + 1;
    for (int d = writer->depth;; d++) {
        plan->first[d] = first;
        plan->count[d] = last - first;
        if (d == x->rank)
            break;
        first = rt_split(&x->dims[d], first);
        last = rt_split(&x->dims[d], last);
    }
    plan->values = (rt_repeated){x, first, last - first, writer->values_dtype->type,
                                 writer->values_dtype->field};
    RT_TRY(rt_size_repeated(writer->context, &plan->values));
    plan->size = rt_field_size(sizeof RT_VARIANT_NAME - 1);
    for (int d = variant_first_tensor(writer); d <= writer->flat_depth; d++) {
        variant_head head;
        if (d < writer->flat_depth)
            RT_TRY(variant_splits(writer, plan, d, NULL));
        plan->size += rt_field_size(variant_tensor_head(writer, plan, d, &head));
    }
    return rt_poll(writer->context, 32);
}

static rt_status variant_put_element(const variant_writer *writer, variant_plan *plan, char *to)
{
    to = rt_put_field(to, RT_TF_ELEMENT_NAME, RT_WIRE_BYTES, sizeof RT_VARIANT_NAME - 1);
    memcpy(to, RT_VARIANT_NAME, sizeof RT_VARIANT_NAME - 1);
    to += sizeof RT_VARIANT_NAME - 1;
    for (int d = variant_first_tensor(writer);; d++) {
        variant_head head;
        rt_int size = variant_tensor_head(writer, plan, d, &head);
        to = rt_put_field(to, RT_TF_ELEMENT_TENSOR, RT_WIRE_BYTES, size);
        memcpy(to, head.bytes, (size_t)head.size);
        to += head.size;
        if (d == writer->flat_depth)
            return rt_put_repeated(writer->context, &plan->values, &to);
        to = rt_put_field(to, writer->splits_dtype->field, RT_WIRE_BYTES, plan->splits_payload[d]);
        RT_TRY(variant_splits(writer, plan, d, to));
        to += plan->splits_payload[d];
    }
}

static const rt_tf_dtype *variant_tf_dtype(rt_dtype dtype)
{
    for (int i = 0; i < RT_COUNT_OF(rt_tf_dtypes); i++)
        if (rt_tf_dtypes[i].dtype == dtype)
            return &rt_tf_dtypes[i];
    return NULL;
}

static rt_status variant_choose_dtype(variant_writer *writer, const char *name)
{
    rt_context *context = writer->context;
    if (*name ? strcmp(name, "string") == 0 : writer->x->type == RT_TEXT) {
        writer->values_dtype = &rt_tf_dtypes[0];
        return rt_need_text(context, writer->x, "x");
    }
    rt_dtype dtype = rt_default_dtype(writer->x->type);
    if (*name)
        RT_TRY(rt_find_dtype(context, rt_string_of(name), &dtype));
    writer->values_dtype = variant_tf_dtype(dtype);
    if (!writer->values_dtype)
        return rt_fail(context, "dtype %s is not supported in a variant", name);
    return rt_fit_dtype(context, &writer->x, "x", dtype);
}

static rt_status variant_choose_rank(variant_writer *writer, rt_int ragged_rank)
{
    const rt_tensor *x = writer->x;
    if (ragged_rank < 0 || ragged_rank >= x->rank)
        return rt_fail(writer->context, "ragged_rank must be from 0 to %d for rank %d, not %lld",
                       x->rank - 1, x->rank, ragged_rank);
    writer->flat_depth = (int)ragged_rank + 1;
    for (int d = writer->flat_depth; d < x->rank; d++) {
        writer->shape[d] = rt_common_length(x, d);
        if (writer->shape[d] < 0)
            return rt_fail(writer->context,
                           "ragged_rank is %lld, but the lists of dimension %d differ in length",
                           ragged_rank, d);
    }
    return RT_OK;
}

/* Refuses a huge shape before its elements and splits are walked. */
static rt_status variant_check_least_size(const variant_writer *writer)
{
    rt_int least = rt_items(writer->x, writer->depth) * (rt_int)sizeof RT_VARIANT_NAME;
    for (int d = variant_first_tensor(writer); d < writer->flat_depth; d++)
        least += rt_items(writer->x, d);
    if (least <= writer->context->max_bytes)
        return RT_OK;
    return rt_refuse(writer->context,
                     "the result would take over %lld bytes, and the limit is %lld", least,
                     writer->context->max_bytes);
}

rt_status rt_to_variant(rt_context *context, const rt_tensor *x, const rt_variant_options *options,
                        rt_builder *out)
{
    rt_tensor deeper;
    RT_TRY(rt_need_list(context, x, "x"));
    rt_int ragged_rank = options->ragged_rank == RT_UNSET ? x->rank - 1 : options->ragged_rank;
    variant_writer writer = {context, rt_deepen(x, rt_min(ragged_rank, RT_MAX_RANK) + 1, &deeper)};
    writer.splits_dtype = variant_tf_dtype(options->int32_splits ? RT_DTYPE_INT32 : RT_DTYPE_INT64);
    writer.depth = options->batched;
    RT_TRY(variant_choose_dtype(&writer, options->dtype));
    RT_TRY(variant_choose_rank(&writer, ragged_rank));
    RT_TRY(variant_check_least_size(&writer));

    variant_plan plan;
    rt_int elements = rt_items(x, writer.depth), lengths_size = 0, content_size = 0;
    for (rt_int i = 0; i < elements; i++) {
        RT_TRY(variant_measure(&writer, i, &plan));
        lengths_size += rt_varint_size(plan.size);
        content_size += rt_varint_size(plan.size) + plan.size;
    }
    variant_head head;
    variant_describe(&head, RT_TF_VARIANT, options->batched ? elements : -1, NULL, 0);
    rt_int size = head.size + (elements ? rt_field_size(content_size) : 0);
    char *blob;
    RT_TRY(rt_check_bytes(context, size));
    RT_ALLOC(context, blob, size);
    rt_set_text(out, (rt_string){blob, size});

    memcpy(blob, head.bytes, (size_t)head.size);
    char *lengths =
        rt_put_field(blob + head.size, RT_TF_TENSOR_CONTENT, RT_WIRE_BYTES, content_size);
    char *to = lengths + lengths_size;
    for (rt_int i = 0; i < elements; i++, to += plan.size) {
        if (elements > 1)
            RT_TRY(variant_measure(&writer, i, &plan));
        lengths = rt_put_varint(lengths, plan.size);
        RT_TRY(variant_put_element(&writer, &plan, to));
    }
    return RT_OK;
}
