/* The stored form of a tensor (docs/format.md), and the one door from untrusted bytes to a view. */
#ifndef RT_BLOB_H
#define RT_BLOB_H

#include "core/tensor/tensor.h"

#define RT_MAGIC 0x9E
#define RT_FORMAT_VERSION 1

static inline bool rt_has_magic(rt_string bytes)
{
    return bytes.size > 0 && (unsigned char)bytes.data[0] == RT_MAGIC;
}

/* Checks all that kernels rely on. The view points into `blob`, or into a copy if misaligned. */
rt_status rt_open_blob(rt_context *context, rt_string blob, const char *name, rt_tensor *view);

/* Whether `blob` opens, and is the one encoding of its tensor. */
rt_status rt_is_canonical(rt_context *context, rt_string blob, bool *canonical);

/* The rest is for the builder. After the values come the sections: the offsets of text, and then
 * each dimension's splits or coordinates. */
typedef struct rt_section {
    int dimension; /* -1: the offsets */
    rt_int start, bytes;
} rt_section;

typedef struct rt_layout {
    rt_int values_start, value_bytes, bytes;
    int section_count;
    rt_section sections[RT_MAX_RANK + 1];
} rt_layout;

/* `ragged` has a bit for each dimension that stores splits. */
void rt_plan_layout(const rt_tensor *x, unsigned ragged, rt_int text_bytes, rt_layout *layout);

void rt_write_header(const rt_tensor *x, rt_int text_bytes, char *blob);

/* Points the view's values and sections into `blob`. */
void rt_point_into(rt_tensor *x, const rt_layout *layout, const char *blob);

/* The type that the values of x have in its canonical blob. */
rt_status rt_tightest_type(rt_context *context, const rt_tensor *x, rt_type *type);

#endif
