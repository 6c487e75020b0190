/* What sqlite_ragged/_bridge.py calls through ctypes, so that Python never reads or writes the blob
 * format itself, and needs no connection to convert. Only the package's library has this file. */
#include "core/formats/dtype.h"
#include "core/ops/partition.h"
#include "core/ops/sparse_parts.h"
#include "core/ops/stack.h"
#include "core/tensor/blob.h"
#include "ext/ragged.h"

#include <stdlib.h>

#define BRIDGE_EXPORT __attribute__((visibility("default")))

/* The caller reads the first three fields, and then gives it to ragged_bridge_release. */
typedef struct bridge_reply {
    rt_int status;
    const char *data; /* the result, or the error's message */
    rt_int size;
    rt_context context;
} bridge_reply;

/* Each returns NULL if memory runs out at once. */
BRIDGE_EXPORT bridge_reply *ragged_bridge_locate(const char *blob, rt_int size);
BRIDGE_EXPORT bridge_reply *ragged_bridge_stack(const char *blobs, const rt_int *sizes,
                                                rt_int count);
BRIDGE_EXPORT bridge_reply *ragged_bridge_pack(const char *dtype, const char *values, rt_int size,
                                               const rt_int *lists, rt_int levels);
BRIDGE_EXPORT bridge_reply *ragged_bridge_sparse(const char *blobs, const rt_int *sizes);
BRIDGE_EXPORT void ragged_bridge_release(bridge_reply *reply);
BRIDGE_EXPORT const char *ragged_bridge_version(void);

static void *bridge_resize(void *block, uint64_t bytes)
{
    return bytes > SIZE_MAX ? NULL : realloc(block, (size_t)bytes);
}

static bool bridge_interrupted(rt_host *host)
{
    (void)host;
    return false;
}

static int bridge_threads(rt_host *host)
{
    (void)host;
    return 0;
}

static const rt_allocator bridge_allocator = {bridge_resize, free};
static const rt_host bridge_host = {bridge_interrupted, bridge_threads};

static bridge_reply *bridge_begin(void)
{
    bridge_reply *reply = calloc(1, sizeof *reply);
    if (reply) {
        rt_arena_init(&reply->context.arena, &bridge_allocator, NULL, 0);
        reply->context.host = (rt_host *)&bridge_host;
        reply->context.max_bytes = INT32_MAX;
    }
    return reply;
}

static bridge_reply *bridge_end(bridge_reply *reply, rt_status status, rt_string result)
{
    if (status != RT_OK)
        result = rt_string_of(reply->context.message);
    reply->status = status;
    reply->data = result.data;
    reply->size = result.size;
    return reply;
}

/* Makes a reply of `work(context, ..., &result)`. */
#define BRIDGE_RUN(work, ...)                                                                      \
    bridge_reply *reply = bridge_begin();                                                          \
    if (!reply)                                                                                    \
        return NULL;                                                                               \
    rt_string result = {"", 0};                                                                    \
    rt_status status = work(&reply->context, __VA_ARGS__, &result);                                \
    return bridge_end(reply, status, result)

static rt_int bridge_position(rt_string blob, const void *section)
{
    return section ? (const char *)section - blob.data : 0;
}

static rt_status bridge_locate(rt_context *context, rt_string blob, rt_string *result)
{
    if ((uintptr_t)blob.data % 8)
        return rt_fail(context, "the blob is not aligned to 8 bytes");
    rt_tensor x;
    RT_TRY(rt_open_blob(context, blob, "the value", &x));
    rt_int *numbers;
    RT_ALLOC(context, numbers, 5 + 4 * RT_MAX_RANK);
    rt_int *next = numbers;
    *next++ = x.type;
    *next++ = x.sparse;
    *next++ = x.count;
    *next++ = bridge_position(blob, x.values);
    *next++ = x.type == RT_TEXT ? bridge_position(blob, x.offsets) : 0;
    for (int d = 0; d < x.rank; d++) {
        *next++ = x.dims[d].size;
        *next++ = x.sparse ? x.count : x.dims[d].items;
        *next++ = bridge_position(blob, x.dims[d].coords);
        *next++ = x.sparse ? rt_coord_type(x.dims[d].size) : RT_INT32;
    }
    *result = (rt_string){(const char *)numbers, 8 * (next - numbers)};
    return RT_OK;
}

/* Checks a blob, and says where its arrays lie. The result is int64s: the type, whether it is
 * sparse, the count, and the positions of the values and of text's offsets. Each dimension adds its
 * size, its items, and the position (0: none) and type of its splits or coordinates. */
bridge_reply *ragged_bridge_locate(const char *blob, rt_int size)
{
    BRIDGE_RUN(bridge_locate, (rt_string){blob, size});
}

static rt_status bridge_push(rt_context *context, rt_arena *memory, rt_stack *stack, rt_string blob)
{
    rt_tensor item;
    if (blob.size >= 0)
        RT_TRY(rt_open_blob(context, blob, "a value", &item));
    return rt_stack_push(context, memory, stack, blob.size >= 0 ? &item : NULL, NULL, 0);
}

static rt_status bridge_stack(rt_context *context, const char *blobs, const rt_int *sizes,
                              rt_int count, rt_string *result)
{
    rt_stack stack = {0};
    rt_context row = *context;
    rt_int scratch[512]; /* for the aligned copy of a short row */
    for (rt_int i = 0; i < count; i++) {
        rt_arena_init(&row.arena, &bridge_allocator, scratch, sizeof scratch);
        rt_status status = bridge_push(&row, &context->arena, &stack, (rt_string){blobs, sizes[i]});
        rt_arena_release(&row.arena);
        if (status != RT_OK) {
            rt_explain(context, "%s", row.message);
            return status;
        }
        blobs += rt_max(sizes[i], 0);
    }
    rt_builder out;
    RT_TRY(rt_stacked(context, &stack, false, true, &out));
    return rt_finish(context, &out, result);
}

/* ragged_stack of blobs that lie end to end. A size of -1 is NULL. */
bridge_reply *ragged_bridge_stack(const char *blobs, const rt_int *sizes, rt_int count)
{
    BRIDGE_RUN(bridge_stack, blobs, sizes, count);
}

static rt_tensor bridge_next_list(const rt_int **lists)
{
    rt_tensor list;
    rt_view_numbers(&list, RT_INT64, *lists + 1, **lists);
    *lists += 1 + **lists;
    return list;
}

static rt_status bridge_strings(rt_context *context, rt_string bytes, const rt_tensor *offsets,
                                rt_builder *out)
{
    rt_tensor letters;
    rt_builder words;
    RT_TRY(rt_check_bytes(context, bytes.size));
    rt_view_numbers(&letters, RT_INT8, bytes.data, bytes.size);
    RT_TRY(rt_from_row_splits(context, &letters, offsets, &words));
    letters.type = RT_TEXT;
    letters.offsets = words.splits[1];
    rt_start(out, RT_TEXT);
    rt_add_uniform(out, offsets->count - 1);
    rt_borrow_values(out, &letters);
    return RT_OK;
}

static rt_status bridge_scalars(rt_context *context, rt_string dtype, rt_string bytes,
                                const rt_int **lists, rt_builder *out)
{
    if (rt_is_word(dtype, "text")) {
        rt_tensor offsets = bridge_next_list(lists);
        return bridge_strings(context, bytes, &offsets, out);
    }
    if (rt_is_word(dtype, "empty")) {
        rt_start(out, RT_EMPTY);
        rt_add_uniform(out, 0);
        return RT_OK;
    }
    rt_dtype found;
    RT_TRY(rt_find_dtype(context, dtype, &found));
    return rt_from_bytes(context, bytes, found, NULL, out);
}

static rt_status bridge_pack(rt_context *context, rt_string dtype, rt_string bytes,
                             const rt_int *lists, rt_int levels, rt_string *result)
{
    rt_builder flat, nested[2], *out = nested;
    RT_TRY(bridge_scalars(context, dtype, bytes, &lists, &flat));
    rt_tensor shape = bridge_next_list(&lists);
    rt_start(out, flat.tensor.type);
    for (rt_int d = 0; d < shape.count; d++)
        rt_add_uniform(out, rt_int_at(&shape, d));
    RT_TRY(rt_check_shape(context, out));
    if (out->tensor.count != flat.tensor.count)
        return rt_fail(context, "the shape has room for %lld values, but there are %lld",
                       out->tensor.count, flat.tensor.count);
    rt_borrow_values(out, &flat.tensor);
    for (rt_int level = 1; level <= levels; level++) {
        rt_tensor splits = bridge_next_list(&lists);
        RT_TRY(rt_from_row_splits(context, &out->tensor, &splits, &nested[level % 2]));
        out = &nested[level % 2];
        rt_settle(out);
    }
    out->verbatim = false;
    return rt_finish(context, out, result);
}

/* A blob from raw values. `dtype` is NumPy's name, "text" or "empty". `lists` holds lists, each
 * after its length: text's offsets, the values' shape, and `levels` row splits, innermost first. */
bridge_reply *ragged_bridge_pack(const char *dtype, const char *values, rt_int size,
                                 const rt_int *lists, rt_int levels)
{
    BRIDGE_RUN(bridge_pack, rt_string_of(dtype), (rt_string){values, size}, lists, levels);
}

static rt_status bridge_sparse(rt_context *context, const char *blobs, const rt_int *sizes,
                               rt_string *result)
{
    rt_tensor parts[3];
    for (int i = 0; i < 3; blobs += sizes[i++])
        RT_TRY(rt_open_blob(context, (rt_string){blobs, sizes[i]}, "a part", &parts[i]));
    rt_builder out;
    RT_TRY(rt_sparse_from_parts(context, &parts[0], &parts[1], &parts[2], &out));
    return rt_finish(context, &out, result);
}

/* ragged_sparse of three blobs that lie end to end. */
bridge_reply *ragged_bridge_sparse(const char *blobs, const rt_int *sizes)
{
    BRIDGE_RUN(bridge_sparse, blobs, sizes);
}

void ragged_bridge_release(bridge_reply *reply)
{
    rt_arena_release(&reply->context.arena);
    free(reply);
}

const char *ragged_bridge_version(void)
{
    return RAGGED_VERSION;
}
