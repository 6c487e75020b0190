#include "core/formats/npy.h"

#include "core/formats/dtype.h"
#include "core/formats/escapes.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <stdio.h>

typedef struct npy_file {
    rt_int shape[RT_MAX_RANK];
    char *values; /* aligned for any dtype */
} npy_file;

/* The header is numpy.save's to the byte, with its room for the first size to grow. `length` is
 * the number in the type's code, which for `U` counts characters of 4 bytes. */
static rt_status start_npy_file(rt_context *context, const rt_tensor *x, char kind, rt_int length,
                                npy_file *file, rt_builder *out)
{
    enum { PREFIX = 10, ALIGNMENT = 64, GROWTH_DIGITS = 21 };
    char text[128 + 16 * RT_MAX_RANK];
    rt_int width = kind == 'U' ? 4 * length : length;
    int size =
        snprintf(text, sizeof text, "{'descr': '%c%c%lld', 'fortran_order': False, 'shape': (",
                 width == 1 || kind == 'S' ? '|' : '<', kind, length);
    int growth = 0;
    for (int d = 0; d < x->rank; d++) {
        int digits = snprintf(text + size, sizeof text - (size_t)size, "%s%lld", d ? ", " : "",
                              file->shape[d]);
        growth = d ? growth : GROWTH_DIGITS - digits;
        size += digits;
    }
    size += snprintf(text + size, sizeof text - (size_t)size, "%s), }", x->rank == 1 ? "," : "");
    int header = ((PREFIX + size + growth + 1) / ALIGNMENT + 1) * ALIGNMENT;

    rt_int total = rt_size_sum(header, rt_size_product(x->count, width));
    RT_TRY(rt_check_bytes(context, total));
    char *bytes;
    RT_ALLOC(context, bytes, total);
    uint16_t dictionary = (uint16_t)(header - PREFIX);
    memset(bytes, ' ', (size_t)header);
    memcpy(bytes, RT_NPY_MAGIC "\1", 8);
    memcpy(bytes + 8, &dictionary, sizeof dictionary);
    memcpy(bytes + PREFIX, text, (size_t)size);
    bytes[header - 1] = '\n';
    file->values = bytes + header;
    rt_set_text(out, (rt_string){bytes, total});
    return RT_OK;
}

/* Counts the characters of string i, and stores them if `to` is not NULL. */
static rt_status decode_npy_string(rt_context *context, const rt_tensor *x, rt_int i, uint32_t *to,
                                   rt_int *length)
{
    rt_string text = rt_text_at(x, i);
    *length = 0;
    for (const char *at = text.data, *end = at + text.size; at < end; ++*length) {
        uint32_t code_point = (unsigned char)*at;
        at = code_point < 0x80 ? at + 1 : rt_take_utf8(at, end, &code_point);
        if (!at)
            return rt_fail(context, "x%s is not UTF-8; the dtype 'bytes' takes it",
                           rt_path_of(x, x->rank, i).text);
        if (to)
            to[*length] = code_point;
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

static rt_status write_npy_strings(rt_context *context, const rt_tensor *x, bool unicode,
                                   npy_file *file, rt_builder *out)
{
    RT_TRY(rt_need_text(context, x, "x"));
    rt_int longest = 1, length;
    for (rt_int i = 0; i < x->count; i++) {
        rt_string text = rt_text_at(x, i);
        if (text.size && !text.data[text.size - 1])
            return rt_fail(context, "x%s ends in a NUL byte, which NumPy would drop",
                           rt_path_of(x, x->rank, i).text);
        length = text.size;
        RT_TRY(unicode ? decode_npy_string(context, x, i, NULL, &length) : RT_OK);
        longest = rt_max(longest, length);
        RT_TRY(rt_poll(context, 1));
    }
    RT_TRY(start_npy_file(context, x, unicode ? 'U' : 'S', longest, file, out));
    rt_int width = unicode ? 4 * longest : longest;
    RT_TRY(rt_zero(context, file->values, x->count * width));
    for (rt_int i = 0; i < x->count; i++) {
        rt_string text = rt_text_at(x, i);
        void *to = file->values + i * width;
        RT_TRY(unicode ? decode_npy_string(context, x, i, to, &length)
                       : rt_move(context, to, text.data, text.size));
        RT_TRY(rt_poll(context, 1 + text.size / 8));
    }
    return RT_OK;
}

rt_status rt_to_npy(rt_context *context, const rt_tensor *x, const rt_string *dtype,
                    rt_builder *out)
{
    npy_file file;
    RT_TRY(rt_need_dense(context, x, "x", file.shape));
    bool unicode = dtype ? rt_is_word(*dtype, "str") : x->type == RT_TEXT;
    if (unicode || (dtype && rt_is_word(*dtype, "bytes")))
        return write_npy_strings(context, x, unicode, &file, out);
    if (x->type == RT_TEXT)
        return rt_fail(context, "x holds text, so dtype must be str or bytes, not '%.*s'",
                       rt_quoted_size(*dtype), dtype->data);

    rt_dtype number = rt_default_dtype(x->type);
    if (dtype)
        RT_TRY(rt_find_dtype(context, *dtype, &number));
    RT_TRY(rt_fit_dtype(context, &x, "x", number));
    RT_TRY(start_npy_file(context, x, rt_dtypes[number].kind, rt_dtypes[number].width, &file, out));
    return rt_write_raw(context, x, number, file.values);
}
