#include "core/tensor/memory.h"

typedef struct rt_heap_block {
    struct rt_heap_block *next;
    const rt_allocator *allocator;
    rt_int lead; /* bytes of the allocation that come before this header */
    rt_int memory[];
} rt_heap_block;

static void *allocation_of(rt_heap_block *block)
{
    return (char *)block - block->lead;
}

/* The link that points at the block of `memory`, or at NULL if it is not on the heap. */
static rt_heap_block **link_to(rt_arena *arena, const void *memory)
{
    rt_heap_block **link = &arena->blocks;
    while (*link && (*link)->memory != memory)
        link = &(*link)->next;
    return link;
}

static char *resize_allocation(const rt_arena *arena, void *allocation, rt_int lead, rt_int bytes)
{
    if (!arena->allocator)
        return NULL;
    return arena->allocator->resize(allocation,
                                    sizeof(rt_heap_block) + (uint64_t)bytes + RT_SLACK + lead);
}

static void *link_block(rt_arena *arena, char *allocation, rt_int lead)
{
    rt_heap_block *block = (rt_heap_block *)(allocation + lead);
    *block = (rt_heap_block){arena->blocks, arena->allocator, lead};
    arena->blocks = block;
    return block->memory;
}

__attribute__((noinline)) void *rt_alloc_on_heap(rt_arena *arena, rt_int bytes)
{
    char *allocation = resize_allocation(arena, NULL, 0, bytes);
    return allocation ? link_block(arena, allocation, 0) : NULL;
}

void *rt_alloc_aligned(rt_arena *arena, rt_int bytes, rt_int offset)
{
    char *allocation = resize_allocation(arena, NULL, RT_CACHE_LINE - 8, bytes);
    uintptr_t unaligned = (uintptr_t)allocation + sizeof(rt_heap_block) + (uintptr_t)(offset & -8);
    rt_int lead = (rt_int)(-unaligned & (RT_CACHE_LINE - 8));
    return allocation ? link_block(arena, allocation, lead) : NULL;
}

void *rt_resize(rt_arena *arena, void *memory, rt_int kept_bytes, rt_int bytes)
{
    rt_heap_block **link = link_to(arena, memory);
    if (!*link) {
        void *moved = rt_alloc(arena, bytes);
        return moved && kept_bytes ? memcpy(moved, memory, (size_t)kept_bytes) : moved;
    }
    rt_int lead = (*link)->lead;
    char *allocation = resize_allocation(arena, allocation_of(*link), lead, bytes);
    if (!allocation)
        return NULL;
    *link = (rt_heap_block *)(allocation + lead);
    return (*link)->memory;
}

bool rt_detach(rt_arena *arena, const void *memory)
{
    rt_heap_block **link = link_to(arena, memory);
    if (!*link)
        return false;
    *link = (*link)->next;
    return true;
}

bool rt_transfer(rt_arena *from, rt_arena *to, const void *memory)
{
    rt_heap_block *block = *link_to(from, memory);
    if (!rt_detach(from, memory))
        return false;
    block->next = to->blocks;
    to->blocks = block;
    return true;
}

void rt_free_detached(void *memory)
{
    rt_heap_block *block = (rt_heap_block *)((char *)memory - offsetof(rt_heap_block, memory));
    block->allocator->release(allocation_of(block));
}

void rt_free(rt_arena *arena, const void *memory)
{
    if (rt_detach(arena, memory))
        rt_free_detached((void *)memory);
}

void rt_arena_release(rt_arena *arena)
{
    while (arena->blocks) {
        rt_heap_block *block = arena->blocks;
        arena->blocks = block->next;
        arena->allocator->release(allocation_of(block));
    }
}

rt_status rt_buffer_grow(rt_buffer *buffer, rt_int more)
{
    /* A large block grows by remapping pages, so small steps cost little and waste little. */
    rt_int spare = buffer->size < (1 << 18) ? buffer->size + 128 : buffer->size / 4;
    rt_int capacity = rt_size_sum(buffer->size + 1, rt_max(more, spare));
    char *data = rt_resize(buffer->arena, buffer->data, buffer->size, capacity);
    if (!data)
        return RT_NOMEM;
    buffer->data = data;
    buffer->capacity = capacity;
    return RT_OK;
}
