/* Arenas and growing buffers. Whoever made an arena releases it whole, so ops never clean up. */
#ifndef RT_MEMORY_H
#define RT_MEMORY_H

#include "core/tensor/base.h"

/* Bytes past the end of every allocation that a kernel may read or overwrite. */
#define RT_SLACK 128

#define RT_CACHE_LINE 64

/* Checking builds set this to 0, so that each allocation can fail and has its own bounds. */
#ifndef RT_INLINE_MEMORY
#define RT_INLINE_MEMORY 1
#endif

typedef struct rt_allocator {
    void *(*resize)(void *block, uint64_t bytes); /* as realloc */
    void (*release)(void *block);
} rt_allocator;

typedef struct rt_arena {
    const rt_allocator *allocator; /* NULL: only the inline memory is there */
    char *cursor, *end;            /* inline memory, which is used first */
    struct rt_heap_block *blocks;
} rt_arena;

/* `memory` is 8-aligned, and may be NULL if `bytes` is 0. */
static inline void rt_arena_init(rt_arena *arena, const rt_allocator *allocator, void *memory,
                                 size_t bytes)
{
    bool used = bytes && (RT_INLINE_MEMORY || !allocator);
    *arena = (rt_arena){allocator, memory, used ? (char *)memory + bytes : memory, NULL};
}

/* Frees every heap block. */
void rt_arena_release(rt_arena *arena);

void *rt_alloc_on_heap(rt_arena *arena, rt_int bytes);

/* Uninitialised 8-aligned memory, or NULL. */
static inline void *rt_alloc(rt_arena *arena, rt_int bytes)
{
    if (bytes > arena->end - arena->cursor - RT_SLACK - 8)
        return rt_alloc_on_heap(arena, bytes);
    char *memory = arena->cursor;
    arena->cursor += (bytes + RT_SLACK + 7) & ~7LL;
    return memory;
}

/* The same from the heap, with the word that holds byte `offset` first in a cache line. */
void *rt_alloc_aligned(rt_arena *arena, rt_int bytes, rt_int offset);

/* Points `pointer` at `count` new elements, or returns RT_NOMEM from the calling function. */
#define RT_ALLOC_IN(arena, pointer, count)                                                         \
    do {                                                                                           \
        (pointer) = rt_alloc(arena, rt_size_product(count, (rt_int)sizeof *(pointer)));            \
        if (!(pointer))                                                                            \
            return RT_NOMEM;                                                                       \
    } while (0)

/* As realloc, given how many bytes to keep. */
void *rt_resize(rt_arena *arena, void *memory, rt_int kept_bytes, rt_int bytes);

/* Gives large scratch back early, to lower the peak. */
void rt_free(rt_arena *arena, const void *memory);

/* Takes `memory` out of the arena if it is a heap block. The new owner frees it. */
bool rt_detach(rt_arena *arena, const void *memory);
void rt_free_detached(void *memory);

/* Moves `memory` to another arena if it is a heap block. */
bool rt_transfer(rt_arena *from, rt_arena *to, const void *memory);

/* Bytes that grow at the end. `(rt_buffer){.arena = arena}` is an empty one. */
typedef struct rt_buffer {
    rt_arena *arena;
    char *data;
    rt_int size, capacity;
} rt_buffer;

rt_status rt_buffer_grow(rt_buffer *buffer, rt_int more);

/* Makes room for `more` bytes at data + size. The caller writes them and adds to `size`. */
static inline rt_status rt_buffer_reserve(rt_buffer *buffer, rt_int more)
{
    return more < buffer->capacity - buffer->size ? RT_OK : rt_buffer_grow(buffer, more);
}

static inline rt_status rt_buffer_append(rt_buffer *buffer, const void *bytes, rt_int size)
{
    RT_TRY(rt_buffer_reserve(buffer, size));
    memcpy(buffer->data + buffer->size, bytes, (size_t)size);
    buffer->size += size;
    return RT_OK;
}

/* Lets an op keep what it derives from an argument, for as long as the argument stays the same.
 * Different functions may be given the same memo, so each kind of index has its own field. */
typedef struct rt_memo {
    rt_arena *arena;
    struct rt_index *index;
    struct rt_boundary_index *boundaries;
} rt_memo;

#endif
