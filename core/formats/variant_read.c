/* The elements are walked twice: to check and count them, and then to copy them. */
#include "core/formats/protobuf.h"
#include "core/formats/variant.h"
#include "core/simd/scan.h"

/* A TensorProto. Its values are either raw `content`, or a repeated field of `message`. */
typedef struct variant_tensor {
    rt_string message, content;
    rt_int code, count;
    const rt_tf_dtype *dtype; /* NULL if we have no such type */
    int rank;
    rt_int shape[RT_MAX_RANK];
} variant_tensor;

typedef struct variant_element {
    int levels; /* how many splits precede the values */
    variant_tensor tensors[RT_MAX_RANK];
} variant_element;

typedef struct variant_reader {
    rt_context *context;
    rt_string lengths, elements;
    rt_int index;              /* of the current element */
    rt_int items[RT_MAX_RANK]; /* so far, that each of the elements' tensors describes */
    rt_int values, text_bytes; /* so far */
    rt_int longest_splits;
    int levels; /* of the first element, which the others must match */
    variant_tensor first_values;
} variant_reader;

static rt_status variant_damaged(const variant_reader *reader, const char *fault)
{
    return rt_fail(reader->context, "blob is damaged: element %lld %s", reader->index, fault);
}

static rt_status variant_parse_shape(rt_context *context, rt_string shape, variant_tensor *tensor)
{
    while (shape.size) {
        rt_wire_field dim, field;
        rt_int size = 0;
        RT_TRY(rt_take_field(context, &shape, &dim));
        if (!rt_is_field(&dim, RT_TF_SHAPE_DIM, RT_WIRE_BYTES))
            continue;
        while (dim.bytes.size) {
            RT_TRY(rt_take_field(context, &dim.bytes, &field));
            if (rt_is_field(&field, RT_TF_DIM_SIZE, RT_WIRE_VARINT))
                size = field.varint;
        }
        if (size < 0)
            return rt_fail(context, "blob is damaged: a dimension has size %lld", size);
        if (tensor->rank == RT_MAX_RANK)
            return rt_fail(context, "blob holds a tensor of rank over %d", RT_MAX_RANK);
        RT_TRY(rt_check_items(context, size));
        tensor->shape[tensor->rank++] = size;
        tensor->count = rt_size_product(tensor->count, size);
    }
    return RT_OK;
}

static rt_status variant_parse_tensor(rt_context *context, rt_string message,
                                      variant_tensor *tensor)
{
    tensor->message = message;
    tensor->content = (rt_string){message.data, 0};
    tensor->code = tensor->rank = 0;
    tensor->count = 1;
    while (message.size) {
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &message, &field));
        if (rt_is_field(&field, RT_TF_TENSOR_DTYPE, RT_WIRE_VARINT))
            tensor->code = field.varint;
        else if (rt_is_field(&field, RT_TF_TENSOR_SHAPE, RT_WIRE_BYTES))
            RT_TRY(variant_parse_shape(context, field.bytes, tensor));
        else if (rt_is_field(&field, RT_TF_TENSOR_CONTENT, RT_WIRE_BYTES))
            tensor->content = field.bytes;
    }
    tensor->dtype = NULL;
    for (int i = 0; !tensor->dtype && i < RT_COUNT_OF(rt_tf_dtypes); i++)
        if (rt_tf_dtypes[i].code == tensor->code)
            tensor->dtype = &rt_tf_dtypes[i];
    return RT_OK;
}

static rt_status variant_take_element(variant_reader *reader, variant_element *element)
{
    rt_context *context = reader->context;
    rt_int size;
    rt_string message, name = {"", 0};
    RT_TRY(rt_take_varint(context, &reader->lengths, &size));
    RT_TRY(rt_take_bytes(context, &reader->elements, size, &message));
    element->levels = -1;
    while (message.size) {
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &message, &field));
        if (rt_is_field(&field, RT_TF_ELEMENT_NAME, RT_WIRE_BYTES))
            name = field.bytes;
        if (!rt_is_field(&field, RT_TF_ELEMENT_TENSOR, RT_WIRE_BYTES))
            continue;
        if (++element->levels == RT_MAX_RANK)
            return rt_fail(context, "blob holds a tensor of rank over %d", RT_MAX_RANK);
        RT_TRY(variant_parse_tensor(context, field.bytes, &element->tensors[element->levels]));
    }
    if (!rt_same_string(name, rt_string_of(RT_VARIANT_NAME)))
        return rt_fail(context, "element %lld of blob is no " RT_VARIANT_NAME, reader->index);
    return element->levels < 0 ? variant_damaged(reader, "has no values") : RT_OK;
}

/* How many items one of an element's tensors describes: rows for splits, or else its length. */
static rt_int variant_items(const variant_element *element, int level)
{
    const variant_tensor *tensor = &element->tensors[level];
    return level < element->levels ? tensor->count - 1 : tensor->rank ? tensor->shape[0] : 1;
}

static rt_status variant_check_tensor(variant_reader *reader, const variant_tensor *tensor)
{
    const rt_tf_dtype *dtype = tensor->dtype;
    if (!dtype)
        return rt_fail(reader->context, "element %lld of blob has TensorFlow's dtype %lld, %s",
                       reader->index, tensor->code,
                       "but only bool, ints, float32, float64 and string can be read");
    rt_wire_tally tally = {0, 0};
    if (!tensor->content.size)
        RT_TRY(
            rt_count_repeated(reader->context, tensor->message, dtype->field, dtype->type, &tally));
    else if (dtype->type == RT_TEXT || tensor->content.size % rt_dtypes[dtype->dtype].width)
        return variant_damaged(reader, "has raw bytes that do not suit their dtype");
    else
        tally.count = tensor->content.size / rt_dtypes[dtype->dtype].width;
    if (tally.count != tensor->count)
        return rt_fail(reader->context,
                       "blob is damaged: element %lld has %lld values where its shape needs %lld",
                       reader->index, tally.count, tensor->count);
    reader->text_bytes += tally.text_bytes;
    return RT_OK;
}

static rt_status variant_check_element(variant_reader *reader, const variant_element *element)
{
    const variant_tensor *values = &element->tensors[element->levels];
    const variant_tensor *first = &reader->first_values;
    if (reader->index == 0) {
        reader->levels = element->levels;
        reader->first_values = *values;
    }
    bool alike = element->levels == reader->levels && values->code == first->code &&
                 values->rank == first->rank;
    for (int d = 1; alike && d < values->rank; d++)
        alike = values->shape[d] == first->shape[d];
    if (!alike)
        return rt_fail(reader->context,
                       "element %lld of blob differs from the first in dtype, rank or inner shape",
                       reader->index);
    for (int level = 0; level <= element->levels; level++) {
        const variant_tensor *tensor = &element->tensors[level];
        RT_TRY(variant_check_tensor(reader, tensor));
        if (level < element->levels) {
            if (tensor->rank != 1 || !tensor->count || !rt_is_int(tensor->dtype->type))
                return variant_damaged(reader, "has splits that are no list of ints");
            if (!values->rank)
                return variant_damaged(reader, "has splits over a scalar");
            reader->longest_splits = rt_max(reader->longest_splits, tensor->count);
        }
        reader->items[level] += variant_items(element, level);
    }
    return RT_OK;
}

static rt_status variant_read_values(rt_context *context, const variant_tensor *tensor,
                                     rt_builder *out, rt_int *filled)
{
    if (!tensor->content.size)
        return rt_read_repeated(context, tensor->message, tensor->dtype->field, out, filled);
    rt_dtype dtype = tensor->dtype->dtype;
    for (rt_int done = 0; done < tensor->count; done += RT_BLOCK)
        RT_TRY(rt_put_raw(context, dtype, tensor->content.data + done * rt_dtypes[dtype].width,
                          *filled + done, rt_min(tensor->count - done, RT_BLOCK), out));
    *filled += tensor->count;
    return RT_OK;
}

/* Appends an element's splits to those of the result, which end at `to`. */
static rt_status variant_read_splits(const variant_reader *reader, const variant_element *element,
                                     int level, rt_builder *scratch, int32_t *to)
{
    rt_int count = 0, items = variant_items(element, level + 1), previous = 0;
    RT_TRY(variant_read_values(reader->context, &element->tensors[level], scratch, &count));
    for (rt_int i = 0; i < count; i++) {
        rt_int split = rt_int_at(&scratch->tensor, i);
        if (split < previous || split > (i ? items : 0) || (i + 1 == count && split != items))
            return variant_damaged(reader, "has splits that do not rise from 0 to its length");
        to[i] = (int32_t)(reader->items[level + 1] + split);
        previous = split;
        RT_TRY(rt_poll(reader->context, 1));
    }
    return RT_OK;
}

/* `reader` starts afresh. The elements' own first dimension is dimension `top` of the result. */
static rt_status variant_copy(variant_reader *reader, const variant_tensor *outer, rt_builder *out)
{
    rt_builder scratch;
    rt_start(&scratch, RT_INT32);
    rt_add_uniform(&scratch, reader->longest_splits);
    RT_TRY(rt_reserve(reader->context, &scratch, 0));
    for (int top = outer->rank; reader->index < outer->count; reader->index++) {
        variant_element element;
        RT_TRY(variant_take_element(reader, &element));
        const variant_tensor *values = &element.tensors[element.levels];
        RT_TRY(variant_read_values(reader->context, values, out, &reader->values));
        for (int level = 0; level < element.levels; level++)
            RT_TRY(variant_read_splits(reader, &element, level, &scratch,
                                       out->splits[top + 1 + level] + reader->items[level]));
        for (int level = 0; level <= element.levels; level++)
            reader->items[level] += variant_items(&element, level);
        if (values->rank)
            out->splits[top][reader->index + 1] = (int32_t)reader->items[0];
    }
    return RT_OK;
}

/* A uint64 past 2^63 - 1 has come out negative, so this refuses it too. */
static rt_status variant_check_range(rt_context *context, const rt_tensor *x, rt_dtype dtype)
{
    rt_bounds bounds;
    RT_TRY(rt_bounds_of(context, x, &bounds));
    const rt_dtype_info *info = &rt_dtypes[dtype];
    if (bounds.lowest >= info->lowest && bounds.highest <= info->highest)
        return RT_OK;
    return rt_fail(context, "blob holds a %s that is not from %lld to %lld", info->name,
                   info->lowest, info->highest);
}

static rt_status variant_open(variant_reader *reader, rt_string blob, variant_tensor *outer)
{
    RT_TRY(variant_parse_tensor(reader->context, blob, outer));
    if (outer->code != RT_TF_VARIANT)
        return rt_fail(reader->context,
                       "blob is no serialized variant tensor: its dtype is %lld, not %d",
                       outer->code, RT_TF_VARIANT);
    reader->lengths = reader->elements = outer->content;
    rt_int total = 0;
    for (rt_int i = 0; i < outer->count; i++) {
        rt_int size;
        RT_TRY(rt_take_varint(reader->context, &reader->elements, &size));
        total = size < 0 ? LLONG_MAX : rt_size_sum(total, size);
        RT_TRY(rt_poll(reader->context, 1));
    }
    if (total != reader->elements.size)
        return rt_fail(reader->context,
                       "blob is damaged: its elements should have %lld bytes, but have %lld", total,
                       reader->elements.size);
    return RT_OK;
}

rt_status rt_from_variant(rt_context *context, rt_string blob, rt_builder *out)
{
    variant_tensor outer;
    variant_reader reader = {context};
    RT_TRY(variant_open(&reader, blob, &outer));
    variant_reader counted = reader;
    for (; counted.index < outer.count; counted.index++) {
        variant_element element;
        RT_TRY(variant_take_element(&counted, &element));
        RT_TRY(variant_check_element(&counted, &element));
    }

    const variant_tensor *values = &counted.first_values;
    const rt_tf_dtype *dtype = values->dtype; /* NULL if there are no elements */
    rt_start(out, dtype ? dtype->type : RT_EMPTY);
    for (int d = 0; d < outer.rank; d++)
        rt_add_uniform(out, outer.shape[d]);
    for (int level = 0; values->rank && level <= counted.levels; level++)
        rt_add_ragged(out, counted.items[level]);
    for (int d = 1; d < values->rank; d++)
        rt_add_uniform(out, values->shape[d]);
    RT_TRY(rt_reserve(context, out, counted.text_bytes));
    reader.longest_splits = counted.longest_splits;
    RT_TRY(variant_copy(&reader, &outer, out));
    if (!dtype || !rt_is_int(out->tensor.type) || dtype->dtype == RT_DTYPE_INT64)
        return RT_OK;
    return variant_check_range(context, &out->tensor, dtype->dtype);
}
