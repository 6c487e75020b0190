#include "core/tensor/blob.h"

#include "core/simd/scan.h"
#include "core/tensor/layout.h"
#include "core/tensor/types.h"

static rt_status damaged(rt_context *context, const char *name, const char *cause)
{
    return rt_fail(context, "%s is a damaged tensor: %s", name, cause);
}

static bool is_zero(const char *blob, rt_int first, rt_int last)
{
    char bits = 0;
    for (rt_int i = first; i < last; i++)
        bits = (char)(bits | blob[i]);
    return !bits;
}

static rt_status read_first_bytes(rt_context *context, rt_string blob, const char *name,
                                  rt_tensor *x)
{
    if (!rt_has_magic(blob))
        return rt_fail(context,
                       "%s is a blob but not a tensor; ragged_from_bytes reads raw numbers", name);
    if (blob.size < 8)
        return damaged(context, name, "its header is cut short");
    const unsigned char *bytes = (const unsigned char *)blob.data;
    if (bytes[1] != RT_FORMAT_VERSION)
        return rt_fail(context, "%s has format version %d, and this release reads version %d", name,
                       bytes[1], RT_FORMAT_VERSION);
    if (bytes[2] > RT_TEXT || bytes[3] & ~(RT_RANK_BITS | RT_SPARSE_BIT))
        return damaged(context, name, "its header uses a reserved code");
    x->type = (rt_type)bytes[2];
    x->rank = bytes[3] & RT_RANK_BITS;
    x->sparse = bytes[3] & RT_SPARSE_BIT;
    x->plain = false;
    x->offsets = NULL;
    if (x->rank > RT_MAX_RANK || x->rank < x->sparse)
        return damaged(context, name, "its rank is out of range");
    if (blob.size < rt_values_start(x))
        return damaged(context, name, "its header is cut short");
    return RT_OK;
}

/* Reads the sizes into x, and says whether they are within the limits. */
static bool read_sizes(const char *blob, rt_tensor *x, unsigned *ragged)
{
    const uint32_t *words = (const uint32_t *)(blob + 4);
    *ragged = 0;
    if (x->sparse) {
        const rt_int *shape = (const rt_int *)(blob + rt_values_start(x)) - x->rank;
        rt_int signs = 0;
        x->count = words[0];
        for (int d = 0; d < x->rank; d++) {
            x->dims[d] = (rt_dim){{NULL}, shape[d], x->count};
            signs |= shape[d];
        }
        return signs >= 0 && x->count <= RT_MAX_ITEMS;
    }
    x->count = 1;
    for (int d = 0; d < x->rank; d++) {
        if (words[d] & RT_RAGGED_BIT) {
            *ragged |= 1U << d;
            x->count = words[d] & ~RT_RAGGED_BIT;
            x->dims[d] = (rt_dim){{NULL}, 0, x->count};
        } else {
            x->count *= words[d];
            x->dims[d] = (rt_dim){{NULL}, words[d], x->count};
        }
        if (x->count > RT_MAX_ITEMS)
            return false;
    }
    return !(*ragged & 1);
}

static rt_status check_splits(rt_context *context, const char *name, const int32_t *splits,
                              rt_int lists, rt_int items)
{
    if (splits[0] != 0 || splits[lists] != items)
        return damaged(context, name, "its splits do not cover its items");
    for (rt_int first = 0; first < lists; first += RT_SCAN_STEP) {
        rt_int count = rt_min(RT_SCAN_STEP, lists - first);
        if (!rt_never_falls(splits + first, count))
            return damaged(context, name, "its splits decrease");
        RT_TRY(rt_poll(context, count / 4));
    }
    return RT_OK;
}

/* Each block overlaps the one before by an entry, so that every neighbouring pair is compared. */
static rt_status check_coords(rt_context *context, const char *name, const rt_tensor *x)
{
    int8_t order[4096];
    for (rt_int first = 0; first < x->count; first += RT_COUNT_OF(order)) {
        rt_int count = rt_min(RT_COUNT_OF(order) + 1, x->count - first);
        memset(order, 0, (size_t)count - 1);
        for (int d = 0; d < x->rank; d++) {
            rt_type type = rt_coord_type(x->dims[d].size);
            const char *coords = (const char *)x->dims[d].coords + first * rt_width(type);
            rt_bounds bounds = rt_int_bounds(type, coords, count);
            if (bounds.lowest < 0 || bounds.highest >= x->dims[d].size)
                return damaged(context, name, "a coordinate is outside its shape");
            rt_break_ties(type, coords, count - 1, order);
        }
        if (rt_int_bounds(RT_INT8, order, count - 1).lowest <= 0)
            return damaged(context, name, "its entries are out of order");
        RT_TRY(rt_poll(context, count * x->rank));
    }
    return RT_OK;
}

static rt_status check_sections(rt_context *context, const char *name, const rt_tensor *x,
                                const rt_layout *layout, const char *blob)
{
    for (int i = 0; i < layout->section_count; i++) {
        const rt_section *section = &layout->sections[i];
        int d = section->dimension;
        if (!is_zero(blob, rt_end_before(layout, i), section->start))
            return damaged(context, name, "its padding is not zero");
        if (d < 0 || !x->sparse)
            RT_TRY(check_splits(context, name, rt_section_of(x, section), section->bytes / 4 - 1,
                                d < 0 ? layout->value_bytes : x->dims[d].items));
    }
    return x->sparse ? check_coords(context, name, x) : RT_OK;
}

/* A sound flat list of strings, which is nearly as common as one of numbers. It takes no branch on
 * the sizes, and leaves every fault for the general path to name. */
static bool open_flat_text(rt_string blob, rt_tensor *view)
{
    const uint32_t *words = (const uint32_t *)blob.data;
    if (blob.size < 16 || (uintptr_t)words % 8 || words[0] != rt_first_word(RT_TEXT, 1))
        return false;
    rt_int count = words[1], bytes = words[2], text_words = (bytes + 3) / 4;
    if (count > RT_SCAN_STEP || blob.size != 4 * (3 + text_words + count + 1))
        return false;
    const int32_t *offsets = (const int32_t *)words + 3 + text_words;
    uint64_t padding = (uint64_t)words[2 + text_words] >> (32 - 8 * (-bytes & 3));
    if (padding || offsets[0] || offsets[count] != bytes || !rt_never_falls(offsets, count))
        return false;
    rt_view_numbers(view, RT_TEXT, words + 3, count);
    view->offsets = offsets;
    view->limit = blob.data + blob.size;
    return true;
}

rt_status rt_open_any_blob(rt_context *context, rt_string blob, const char *name, rt_tensor *view)
{
    if (open_flat_text(blob, view))
        return RT_OK;
    RT_TRY(read_first_bytes(context, blob, name, view));
    if ((uintptr_t)blob.data % 8) {
        char *copy;
        RT_ALLOC(context, copy, blob.size);
        RT_TRY(rt_move(context, copy, blob.data, blob.size));
        blob.data = copy;
    }

    unsigned ragged;
    if (!read_sizes(blob.data, view, &ragged))
        return damaged(context, name, "a size is out of range");
    if (view->type == RT_EMPTY && view->count)
        return damaged(context, name, "it has values but no type");
    rt_int words = rt_header_words(view);
    rt_int text_bytes = view->type == RT_TEXT ? ((const uint32_t *)blob.data)[words] : 0;

    rt_layout layout;
    rt_plan_layout(view, ragged, text_bytes, &layout);
    if (layout.bytes != blob.size)
        return rt_fail(context, "%s is a damaged tensor: it has %lld bytes, and should have %lld",
                       name, blob.size, layout.bytes);
    if (!is_zero(blob.data, 4 + 4 * words,
                 layout.values_start - (view->sparse ? 8LL * view->rank : 0)))
        return damaged(context, name, "its padding is not zero");
    rt_point_into(view, &layout, blob.data);
    return check_sections(context, name, view, &layout, blob.data);
}
