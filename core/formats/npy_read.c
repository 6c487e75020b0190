#include "core/formats/npy.h"

#include "core/formats/compression.h"
#include "core/formats/dtype.h"
#include "core/formats/escapes.h"
#include "core/formats/list_text.h"
#include "core/formats/number.h"

typedef struct npy_array {
    rt_string descr, values;
    char kind;
    rt_int width;
    bool swapped, fortran;

    /* Walks the elements in row-major order. */
    int rank;
    rt_int shape[RT_MAX_RANK], strides[RT_MAX_RANK], indices[RT_MAX_RANK], position;
} npy_array;

static rt_status refuse_npy_header(rt_context *context, const char *key)
{
    return rt_fail(context, "blob is damaged: its header has no valid '%s'", key);
}

/* What follows `'key':` in the header, or nothing. */
static rt_string npy_header_value(rt_string header, const char *key)
{
    rt_string name = rt_string_of(key);
    for (rt_int i = 1; i + name.size < header.size; i++) {
        const char *at = header.data + i;
        if ((at[-1] != '\'' && at[-1] != '"') || at[name.size] != at[-1] ||
            !rt_same_string((rt_string){at, name.size}, name))
            continue;
        rt_string rest = rt_trim((rt_string){at + name.size + 1, header.size - i - name.size - 1});
        if (rest.size && *rest.data == ':')
            return rt_trim((rt_string){rest.data + 1, rest.size - 1});
    }
    return rt_string_of("");
}

/* Splits the file into its header and array->values. */
static rt_status find_npy_header(rt_context *context, rt_string file, rt_string *header,
                                 npy_array *array)
{
    RT_TRY(rt_need_uncompressed(context, file));
    if (!rt_starts_with(file, RT_NPY_MAGIC))
        return rt_fail(context, "blob is not a .npy file; ragged_from_bytes reads raw numbers");
    int version = file.size > 6 ? (unsigned char)file.data[6] : 1, prefix = version == 1 ? 10 : 12;
    if (version < 1 || version > 3)
        return rt_fail(context, "blob is a .npy file of version %d, and 1 to 3 are known", version);
    uint32_t size = 0;
    if (file.size >= prefix)
        memcpy(&size, file.data + 8, (size_t)prefix - 8);
    if (file.size - prefix < size)
        return rt_fail(context, "blob is damaged: it ends inside its header");
    /* NumPy itself reads no more than this. */
    *header = (rt_string){file.data + prefix, rt_min(size, 10000)};
    array->values = (rt_string){header->data + size, file.size - prefix - size};
    return RT_OK;
}

static rt_status read_npy_descr(rt_context *context, rt_string text, npy_array *array)
{
    if (rt_starts_with(text, "["))
        return rt_fail(context, "blob holds a structured array; save each field by itself");
    const char *end =
        text.size > 1 ? memchr(text.data + 1, *text.data, (size_t)text.size - 1) : NULL;
    if (!end || end - text.data < 3 || !strchr("<>|=", text.data[1]))
        return refuse_npy_header(context, "descr");
    array->descr = (rt_string){text.data + 1, end - text.data - 1};
    array->swapped = text.data[1] == '>';
    array->kind = text.data[2];
    if (array->kind == 'O')
        return rt_fail(context, "blob holds pickled Python objects, not numbers or strings");
    rt_value length;
    if (!rt_parse_number((rt_string){text.data + 3, end - text.data - 3}, &length) ||
        length.kind != RT_INTEGER || length.integer < 0)
        array->kind = 0;
    array->width = array->kind ? rt_size_product(length.integer, array->kind == 'U' ? 4 : 1) : 0;
    return RT_OK;
}

static rt_status read_npy_shape(rt_context *context, rt_string text, npy_array *array,
                                rt_builder *out)
{
    const char *end = memchr(text.data, ')', (size_t)text.size);
    if (!end || *text.data != '(')
        return refuse_npy_header(context, "shape");
    rt_builder shape;
    RT_TRY(rt_read_list_text(context, (rt_string){text.data, end + 1 - text.data},
                             "the shape in blob", &(rt_read_options){RT_INT64}, &shape));
    if (shape.tensor.count > RT_MAX_RANK)
        return rt_fail(context, "blob has rank %lld, and the limit is %d", shape.tensor.count,
                       RT_MAX_RANK);
    rt_start(out, RT_TEXT);
    array->rank = (int)shape.tensor.count;
    for (int d = 0; d < array->rank; d++) {
        array->shape[d] = rt_int_at(&shape.tensor, d);
        if (array->shape[d] < 0)
            return refuse_npy_header(context, "shape");
        rt_add_uniform(out, array->shape[d]);
    }
    rt_int bytes = array->width;
    for (int i = 0; i < array->rank; i++) {
        int d = array->fortran ? i : array->rank - 1 - i;
        array->strides[d] = bytes;
        bytes = rt_size_product(bytes, array->shape[d]);
    }
    if (bytes != array->values.size)
        return rt_fail(context,
                       "blob is damaged: its shape needs %lld bytes of values, and it has %lld",
                       bytes, array->values.size);
    return RT_OK;
}

/* After the last element it starts again. */
static inline const char *next_npy_element(npy_array *array)
{
    const char *element = array->values.data + array->position;
    for (int d = array->rank - 1; d >= 0; d--) {
        array->position += array->strides[d];
        if (++array->indices[d] < array->shape[d])
            break;
        array->position -= array->shape[d] * array->strides[d];
        array->indices[d] = 0;
    }
    return element;
}

RT_INLINE void gather_npy_elements(size_t width, npy_array *array, rt_int count, char *to)
{
    for (rt_int i = 0; i < count; i++, to += width) {
        uint64_t bits = 0;
        memcpy(&bits, next_npy_element(array), width);
        bits = array->swapped ? __builtin_bswap64(bits) >> (64 - 8 * width) : bits;
        memcpy(to, &bits, width);
    }
}

static rt_status read_npy_numbers(rt_context *context, npy_array *array, rt_dtype dtype,
                                  rt_builder *out)
{
    if (!array->swapped && !array->fortran)
        return rt_read_raw(context, dtype, array->values.data, out);
    RT_TRY(rt_reserve_raw(context, dtype, out));
    for (rt_int first = 0; first < out->tensor.count; first += RT_BLOCK) {
        char block[8 * RT_BLOCK];
        rt_int count = rt_min(RT_BLOCK, out->tensor.count - first);
        if (array->width == 8)
            gather_npy_elements(8, array, count, block);
        else if (array->width == 4)
            gather_npy_elements(4, array, count, block);
        else
            gather_npy_elements((size_t)array->width, array, count, block);
        RT_TRY(rt_put_raw(context, dtype, block, first, count, out));
    }
    return RT_OK;
}

/* Adds the next string's size to *size, and writes it at `text` + *size unless that is NULL. */
static rt_status read_npy_string(rt_context *context, npy_array *array, char *text, rt_int *size)
{
    const char *at = next_npy_element(array), *end = at + array->width;
    for (; end > at && !end[-1]; end--)
        RT_TRY(rt_poll(context, 1));
    if (array->kind == 'S') {
        *size += end - at;
        return text ? rt_move(context, text + *size - (end - at), at, end - at) : RT_OK;
    }
    for (; at < end; at += 4) {
        uint32_t code_point;
        memcpy(&code_point, at, sizeof code_point);
        code_point = array->swapped ? __builtin_bswap32(code_point) : code_point;
        if (code_point > 0x10ffff)
            return rt_fail(context, "blob is damaged: %#x is not a character",
                           (unsigned)code_point);
        char scratch[4], *to = text ? text + *size : scratch;
        *size += rt_put_utf8(code_point, to) - to;
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

static rt_status read_npy_strings(rt_context *context, npy_array *array, rt_builder *out)
{
    RT_TRY(rt_check_result(context, out, 0));
    rt_int size = 0;
    for (rt_int i = 0; i < out->tensor.count; i++) {
        RT_TRY(read_npy_string(context, array, NULL, &size));
        RT_TRY(rt_poll(context, 4));
    }
    RT_TRY(rt_reserve(context, out, size));
    size = 0;
    for (rt_int i = 0; i < out->tensor.count; i++) {
        RT_TRY(read_npy_string(context, array, out->values, &size));
        out->offsets[i + 1] = (int32_t)size;
        RT_TRY(rt_poll(context, 4 + array->width / 8));
    }
    return RT_OK;
}

rt_status rt_from_npy(rt_context *context, rt_string file, rt_builder *out)
{
    npy_array array = {0};
    rt_string header;
    RT_TRY(find_npy_header(context, file, &header, &array));
    RT_TRY(read_npy_descr(context, npy_header_value(header, "descr"), &array));
    bool strings = array.kind == 'U' || array.kind == 'S';
    int dtype = 0;
    while (dtype < RT_DTYPE_COUNT &&
           (rt_dtypes[dtype].kind != array.kind || rt_dtypes[dtype].width != array.width))
        dtype++;
    if (dtype == RT_DTYPE_COUNT && !strings)
        return rt_fail(context,
                       "blob has the dtype '%.*s', which is not bool, an int, a float of up "
                       "to 64 bits or a string",
                       rt_quoted_size(array.descr), array.descr.data);

    rt_string order = npy_header_value(header, "fortran_order");
    array.fortran = rt_starts_with(order, "True");
    if (!array.fortran && !rt_starts_with(order, "False"))
        return refuse_npy_header(context, "fortran_order");
    RT_TRY(read_npy_shape(context, npy_header_value(header, "shape"), &array, out));
    return strings ? read_npy_strings(context, &array, out)
                   : read_npy_numbers(context, &array, (rt_dtype)dtype, out);
}
