/* Where each part of a tensor lies in its blob (docs/format.md). The door and the builder share it,
 * and it is inline because it is much of the cost of a small call. */
#ifndef RT_LAYOUT_H
#define RT_LAYOUT_H

#include "core/tensor/blob.h"

#define RT_RANK_BITS 0x1F
#define RT_SPARSE_BIT 0x20
#define RT_RAGGED_BIT 0x80000000U

/* After the values come the sections: the offsets of text, and then each dimension's splits or
 * coordinates. */
typedef struct rt_section {
    int dimension; /* -1: the offsets */
    rt_int start, bytes;
} rt_section;

typedef struct rt_layout {
    rt_int values_start, value_bytes, bytes;
    int section_count;
    rt_section sections[RT_MAX_RANK + 1];
} rt_layout;

static inline rt_int rt_align(rt_int position, rt_int alignment)
{
    return (position + alignment - 1) & -alignment;
}

/* The 32-bit sizes that follow the first four bytes. */
static inline int rt_header_words(const rt_tensor *x)
{
    return (x->sparse ? 1 : x->rank) + (x->type == RT_TEXT);
}

/* A sparse tensor's shape ends here. */
static inline rt_int rt_values_start(const rt_tensor *x)
{
    rt_int words_end = 4 + 4LL * rt_header_words(x);
    if (x->sparse)
        return rt_align(words_end, 8) + 8LL * x->rank;
    return x->type == RT_TEXT ? words_end : rt_align(words_end, 8);
}

static inline void rt_plan_section(rt_layout *layout, int dimension, rt_int count, rt_int width)
{
    rt_int start = rt_align(layout->bytes, width);
    layout->sections[layout->section_count++] = (rt_section){dimension, start, count * width};
    layout->bytes = start + count * width;
}

/* The counts of x, and `text_bytes`, are within the limits. */
RT_INLINE void rt_plan_layout(const rt_tensor *x, unsigned ragged, rt_int text_bytes,
                              rt_layout *layout)
{
    layout->values_start = rt_values_start(x);
    layout->value_bytes = x->type == RT_TEXT ? text_bytes : x->count * rt_width(x->type);
    layout->bytes = layout->values_start + layout->value_bytes;
    layout->section_count = 0;
    if (x->type == RT_TEXT)
        rt_plan_section(layout, -1, x->count + 1, 4);
    for (int d = 0; d < x->rank; d++) {
        if (x->sparse)
            rt_plan_section(layout, d, x->count, rt_width(rt_coord_type(x->dims[d].size)));
        else if (d > 0 && ragged >> d & 1)
            rt_plan_section(layout, d, rt_items(x, d) + 1, 4);
    }
}

/* The end of what comes before section i. */
static inline rt_int rt_end_before(const rt_layout *layout, int i)
{
    return i ? layout->sections[i - 1].start + layout->sections[i - 1].bytes
             : layout->values_start + layout->value_bytes;
}

static inline const void *rt_section_of(const rt_tensor *x, const rt_section *section)
{
    return section->dimension < 0 ? x->offsets : x->dims[section->dimension].coords;
}

static inline void rt_point_section(rt_tensor *x, const rt_section *section, const char *blob)
{
    if (section->dimension < 0)
        x->offsets = (const int32_t *)(blob + section->start);
    else
        x->dims[section->dimension].coords = blob + section->start;
}

static inline void rt_point_into(rt_tensor *x, const rt_layout *layout, const char *blob)
{
    x->values = blob + layout->values_start;
    x->limit = blob + layout->bytes;
    for (int i = 0; i < layout->section_count; i++)
        rt_point_section(x, &layout->sections[i], blob);
}

#endif
