/* The one door from untrusted bytes to a view. docs/format.md describes the bytes. */
#ifndef RT_BLOB_H
#define RT_BLOB_H

#include "core/tensor/tensor.h"

#define RT_MAGIC 0x9E
#define RT_FORMAT_VERSION 1

static inline bool rt_has_magic(rt_string bytes)
{
    return bytes.size > 0 && (unsigned char)bytes.data[0] == RT_MAGIC;
}

/* The first four bytes. `layout` is the rank, with a bit for a sparse tensor. */
static inline uint32_t rt_first_word(rt_type type, int layout)
{
    return RT_MAGIC | RT_FORMAT_VERSION << 8 | (uint32_t)type << 16 | (uint32_t)layout << 24;
}

rt_status rt_open_any_blob(rt_context *context, rt_string blob, const char *name, rt_tensor *view);

/* Checks all that kernels rely on. The view points into `blob`, or into a copy if misaligned. */
static inline rt_status rt_open_blob(rt_context *context, rt_string blob, const char *name,
                                     rt_tensor *view)
{
    /* A flat list of numbers is the common case, and one header word tells all about it. */
    if (blob.size >= 8 && (uintptr_t)blob.data % 8 == 0) {
        const uint32_t *words = (const uint32_t *)blob.data;
        rt_type type = (rt_type)(words[0] >> 16 & 7);
        if (words[0] == rt_first_word(type, 1) && type != RT_EMPTY && type != RT_TEXT &&
            blob.size == 8 + words[1] * rt_width(type)) {
            rt_view_numbers(view, type, words + 2, words[1]);
            return RT_OK;
        }
    }
    return rt_open_any_blob(context, blob, name, view);
}

#endif
