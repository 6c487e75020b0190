#include "core/ops/index.h"

#include <math.h>

#include "core/formats/words.h"
#include "core/ops/fingerprint.h"
#include "core/simd/dispatch.h"
#include "core/simd/scan.h"
#include "core/tensor/comparable.h"

#define SPELT_BYTES 15           /* text of up to this size is its own code */
#define DIGEST_TAIL UINT64_MAX   /* longer text has a digest, which alone does not prove it equal */
#define CACHED_ENTRIES (1 << 13) /* more are worth fetching ahead */
#define ROOMY_INDEX_ENTRIES (1 << 17) /* up to here, spare slots are cheaper than collisions */

/* Calls `kernel(type, ...)` with a constant type, of which RT_FLOAT64 stands for both floats. */
#define FOR_CODED_TYPE(type, kernel, ...)                                                          \
    ((type) == RT_TEXT   ? kernel(RT_TEXT, __VA_ARGS__)                                            \
     : rt_is_float(type) ? kernel(RT_FLOAT64, __VA_ARGS__)                                         \
                         : RT_FOR_INT_TYPE(type, kernel, __VA_ARGS__))

/* A number has only a head. Short text fills both words, and ends with its size. */
typedef struct value_code {
    uint64_t head, tail;
} value_code;

RT_INLINE value_code spelt_code(const rt_tensor *x, rt_string text)
{
    static const signed char keep[32] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                         -1, -1, -1, -1, -1, -1, -1, -1};
    uint64_t words[2], masks[2];
    if (x->limit - text.data >= 16) {
        memcpy(words, text.data, 16);
    } else {
        const char *end = text.data + text.size;
        words[0] = rt_peek_word(text.data, end);
        words[1] = text.size > 8 ? rt_peek_word(text.data + 8, end) : 0;
    }
    memcpy(masks, keep + 16 - text.size, 16);
    return (value_code){words[0] & masks[0], (words[1] & masks[1]) | (uint64_t)text.size << 56};
}

RT_INLINE rt_status code_of(rt_type type, rt_context *context, const rt_tensor *x, rt_int i,
                            value_code *code)
{
    uint64_t head;
    if (type == RT_TEXT) {
        rt_string text = rt_text_at(x, i);
        if (text.size <= SPELT_BYTES) {
            *code = spelt_code(x, text);
            return RT_OK;
        }
        RT_TRY(rt_fingerprint(context, text, &head));
    } else if (type == RT_FLOAT64) {
        double value = rt_float_at(x, i) + 0.0; /* which turns -0.0 into 0 */
        memcpy(&head, &value, sizeof head);
        head = isnan(value) ? 0x7ff8ULL << 48 : head;
    } else {
        head = (uint64_t)rt_read_int(type, x->values, i);
    }
    *code = (value_code){head, type == RT_TEXT ? DIGEST_TAIL : 0};
    return RT_OK;
}

RT_INLINE value_code stored_code(bool text, const rt_index *index, size_t entry)
{
    return text ? (value_code){index->codes[2 * entry], index->codes[2 * entry + 1]}
                : (value_code){index->codes[entry], 0};
}

/* The slots' address is the seed, so that no fixed choice of numbers crowds one slot. */
RT_INLINE size_t home_slot(const rt_index *index, value_code code)
{
    uint64_t mixed = (code.head ^ (uintptr_t)index->slots) * 0x9e3779b97f4a7c15ULL;
    mixed ^= mixed >> 32 ^ code.tail;
    return (size_t)(mixed * 0xd6e8feb86659fd93ULL >> (64 - index->slot_bits));
}

typedef struct coded_block {
    const rt_tensor *x;
    rt_int first;
    int count;
    uint64_t heads[RT_BLOCK], tails[RT_BLOCK];
    size_t homes[RT_BLOCK];
} coded_block;

RT_INLINE rt_status code_values(rt_type type, rt_context *context, rt_index index,
                                coded_block *restrict block)
{
    for (int i = 0; i < block->count; i++) {
        value_code code;
        RT_TRY(code_of(type, context, block->x, block->first + i, &code));
        block->heads[i] = code.head;
        block->tails[i] = code.tail;
        block->homes[i] = home_slot(&index, code);
        RT_PREFETCH(index.slots + block->homes[i]);
    }
    return rt_poll(context, 4LL * block->count);
}

/* Codes are made for a whole block before any is sought, so that cache misses overlap. */
RT_INLINE rt_status code_block(rt_context *context, const rt_index *index, const rt_tensor *x,
                               rt_int first, int count, coded_block *block)
{
    block->x = x;
    block->first = first;
    block->count = count;
    RT_TRY(FOR_CODED_TYPE(x->type, code_values, context, *index, block));
    for (int i = 0; index->count > CACHED_ENTRIES && i < count; i++) {
        rt_int entry = rt_max((rt_int)index->slots[block->homes[i]] - index->forgotten - 1, 0);
        RT_PREFETCH(index->codes + (entry << (x->type == RT_TEXT)));
    }
    return RT_OK;
}

/* Finds the slot of value i of the block, and gives its entry, or -1 if it is free. Hits and misses
 * take the same branches, as nothing predicts which comes next. */
RT_INLINE rt_int probe_slots(bool text, const rt_index *index, const rt_tensor *keys,
                             const coded_block *block, int i, size_t *slot)
{
    value_code code = {block->heads[i], text ? block->tails[i] : 0};
    for (*slot = block->homes[i];; *slot = (*slot + 1) & (((size_t)1 << index->slot_bits) - 1)) {
        rt_int entry = (rt_int)index->slots[*slot] - index->forgotten - 1, vacant = entry >> 63;
        value_code held = stored_code(text, index, (size_t)(entry & ~vacant));
        if (((held.head ^ code.head) | (held.tail ^ code.tail)) & ~(uint64_t)vacant)
            continue;
        if (!text || code.tail != DIGEST_TAIL || vacant ||
            rt_same_string(rt_text_at(keys, index->positions[entry]),
                           rt_text_at(block->x, block->first + i)))
            return entry | vacant;
    }
}

void rt_index_free(rt_index *index)
{
    if (index->capacity) {
        rt_free(index->arena, index->slots);
        rt_free(index->arena, index->positions);
        rt_free(index->arena, index->codes);
    }
    *index = (rt_index){.arena = index->arena};
}

static rt_status grow_index(rt_context *context, rt_index *index, rt_int entries, bool text)
{
    rt_index grown = {.arena = index->arena, .count = index->count};
    int bits = 64 - __builtin_clzll((uint64_t)rt_max(entries, 16) - 1);
    grown.capacity = 1LL << bits;
    grown.slot_bits =
        bits + 1 + (grown.capacity <= ROOMY_INDEX_ENTRIES) + (grown.capacity <= CACHED_ENTRIES);
    if (index->capacity)
        rt_free(index->arena, index->slots);
    RT_ALLOC_IN(index->arena, grown.codes, grown.capacity << text);
    RT_ALLOC_IN(index->arena, grown.positions, grown.capacity);
    if (index->capacity) {
        RT_TRY(rt_move(context, grown.codes, index->codes, index->count * 8 << text));
        RT_TRY(rt_move(context, grown.positions, index->positions, index->count * 4));
        rt_free(index->arena, index->positions);
        rt_free(index->arena, index->codes);
    }
    RT_ALLOC_IN(index->arena, grown.slots, 1LL << grown.slot_bits);
    RT_TRY(rt_zero(context, grown.slots, 4LL << grown.slot_bits));
    size_t mask = ((size_t)1 << grown.slot_bits) - 1;
    for (rt_int entry = 0; entry < grown.count; entry++) {
        size_t slot = home_slot(&grown, stored_code(text, &grown, (size_t)entry));
        while (grown.slots[slot])
            slot = (slot + 1) & mask;
        grown.slots[slot] = (uint32_t)entry + 1;
        RT_TRY(rt_poll(context, 8));
    }
    *index = grown;
    return RT_OK;
}

/* Gives the new count of entries. */
RT_INLINE rt_int add_to_index(bool text, rt_index index, const coded_block *block, int32_t *entries)
{
    for (int i = 0, count = block->count; i < count; i++) {
        size_t slot;
        index.codes[index.count << text] = block->heads[i];
        if (text)
            index.codes[2 * index.count + 1] = block->tails[i];
        index.positions[index.count] = (int32_t)(block->first + i);
        rt_int entry = probe_slots(text, &index, block->x, block, i, &slot), vacant = entry >> 63;
        entry += (index.count + 1) & vacant;
        index.slots[slot] = index.forgotten + 1 + (uint32_t)entry;
        index.count -= vacant;
        entries[i] = (int32_t)entry;
    }
    return index.count;
}

rt_status rt_index_add(rt_context *context, rt_index *index, const rt_tensor *x, rt_int first,
                       rt_int count, int32_t *entries)
{
    int32_t unwanted[RT_BLOCK];
    for (rt_int done = 0; done < count; done += RT_BLOCK) {
        int size = (int)rt_min(count - done, RT_BLOCK);
        if (index->count + size > index->capacity)
            RT_TRY(grow_index(context, index, index->count + size, x->type == RT_TEXT));
        int32_t *to = entries ? entries + done : unwanted;
        coded_block block;
        RT_TRY(code_block(context, index, x, first + done, size, &block));
        index->count = x->type == RT_TEXT ? add_to_index(true, *index, &block, to)
                                          : add_to_index(false, *index, &block, to);
    }
    return RT_OK;
}

static rt_status fill_table(rt_context *context, rt_index *index, const rt_tensor *keys)
{
    RT_ALLOC_IN(index->arena, index->table, index->span + 1);
    RT_TRY(rt_zero(context, index->table, (index->span + 1) * 4));
    RT_ALLOC_IN(index->arena, index->present, index->span / 32 + 1);
    RT_TRY(rt_zero(context, index->present, (index->span / 32 + 1) * 4));
    for (rt_int i = keys->count; i > 0; i--) {
        rt_int cell = rt_int_at(keys, i - 1) - index->lowest + 1;
        index->count += !index->table[cell];
        index->table[cell] = (int32_t)i;
        index->present[cell / 32] |= 1U << cell % 32;
        RT_TRY(rt_poll(context, 2));
    }
    return RT_OK;
}

rt_status rt_index_all(rt_context *context, const rt_tensor *keys, rt_memo *memo, rt_int probes,
                       rt_index *room, const rt_index **index)
{
    *index = memo ? memo->index : NULL;
    if (*index)
        return RT_OK;
    if (memo)
        RT_ALLOC_IN(memo->arena, room, 1);
    *room = (rt_index){.arena = memo ? memo->arena : &context->arena};
    if (rt_is_int(keys->type) && keys->count) {
        rt_bounds range;
        RT_TRY(rt_bounds_of(context, keys, &range));
        uint64_t gap = (uint64_t)range.highest - (uint64_t)range.lowest;
        room->lowest = range.lowest;
        if (memo) /* more calls are to come */
            probes += 16 * keys->count;
        if (gap < (uint64_t)(rt_min(6 * keys->count + rt_min(probes, 1 << 18), RT_MAX_ITEMS)))
            room->span = (rt_int)gap + 1;
    }
    if (!room->span && keys->count)
        RT_TRY(grow_index(context, room, rt_min(keys->count, ROOMY_INDEX_ENTRIES),
                          keys->type == RT_TEXT));
    RT_TRY(room->span ? fill_table(context, room, keys)
                      : rt_index_add(context, room, keys, 0, keys->count, NULL));
    if (memo)
        memo->index = room;
    *index = room;
    return RT_OK;
}

RT_INLINE uint64_t table_cell(const rt_index *index, rt_int value)
{
    uint64_t distance = (uint64_t)value - (uint64_t)index->lowest;
    return (distance + 1) & -(uint64_t)(distance < (uint64_t)index->span);
}

RT_INLINE void find_in_table(rt_type type, rt_index index, const void *values, int count,
                             int32_t *found)
{
    for (int i = 0; i < count; i++)
        found[i] = index.table[table_cell(&index, rt_read_int(type, values, i))] - 1;
}

RT_INLINE void flag_present_as(rt_type type, rt_index index, const void *values, int count,
                               int8_t *restrict flags)
{
    uint32_t cells[RT_BLOCK], words[RT_BLOCK];
    bool narrow = type <= RT_INT32 && rt_int_type(index.lowest) <= RT_INT32 &&
                  rt_int_type(index.lowest + (index.span - 1)) <= RT_INT32;
    for (int i = 0; narrow && i < count; i++) { /* twice as many to a vector */
        uint32_t distance = (uint32_t)rt_read_int(type, values, i) - (uint32_t)index.lowest;
        cells[i] = distance < (uint32_t)index.span ? distance + 1 : 0;
    }
    for (int i = 0; !narrow && i < count; i++)
        cells[i] = (uint32_t)table_cell(&index, rt_read_int(type, values, i));
#pragma GCC unroll 4
    for (rt_int i = 0; i < count; i++) {
        uint32_t word = cells[i] / 32;
        RT_OPAQUE(word);
        words[i] = index.present[word];
    }
    for (int i = 0; i < count; i++)
        flags[i] = (int8_t)(words[i] >> cells[i] % 32 & 1);
}

RT_INLINE void flag_present_loop(const rt_index *index, const rt_tensor *x, rt_int first, int count,
                                 int8_t *flags)
{
    RT_FOR_INT_TYPE(x->type, flag_present_as, *index, rt_values_from(x, first), count, flags);
}

RT_VECTORISED_VOID(flag_present,
                   (const rt_index *index, const rt_tensor *x, rt_int first, int count,
                    int8_t *flags),
                   (index, x, first, count, flags))

RT_INLINE void find_in_slots(bool text, rt_index index, const rt_tensor *keys,
                             const coded_block *block, int32_t *restrict found)
{
    for (int i = 0; i < block->count; i++) {
        size_t slot;
        rt_int entry = probe_slots(text, &index, keys, block, i, &slot), vacant = entry >> 63;
        found[i] = index.positions[entry & ~vacant] | (int32_t)vacant;
    }
}

static rt_status find_alike(rt_context *context, const rt_index *index, const rt_tensor *keys,
                            const rt_tensor *x, rt_int first, int count, int32_t *found)
{
    if (index->table) {
        RT_FOR_INT_TYPE(x->type, find_in_table, *index, rt_values_from(x, first), count, found);
        return RT_OK;
    }
    coded_block block;
    RT_TRY(code_block(context, index, x, first, count, &block));
    if (x->type == RT_TEXT)
        find_in_slots(true, *index, keys, &block, found);
    else
        find_in_slots(false, *index, keys, &block, found);
    return RT_OK;
}

/* Ints among floats, or floats among ints. */
static rt_status find_converted(rt_context *context, const rt_index *index, const rt_tensor *keys,
                                const rt_tensor *x, rt_int first, int count, int32_t *found)
{
    bool ints = rt_is_int(keys->type);
    rt_scalar number;
    rt_tensor view;
    rt_view_numbers(&view, ints ? RT_INT64 : RT_FLOAT64, &number, 1);
    for (int i = 0; i < count; i++) {
        found[i] = -1;
        if (ints ? rt_exact_int(x, first + i, &number.integer)
                 : rt_exact_double(x, first + i, &number.real))
            RT_TRY(find_alike(context, index, keys, &view, 0, 1, &found[i]));
    }
    return RT_OK;
}

rt_status rt_index_find(rt_context *context, const rt_index *index, const rt_tensor *keys,
                        const rt_tensor *x, rt_int first, int count, int32_t *found)
{
    if (!index->count)
        memset(found, -1, (size_t)count * sizeof *found);
    else if (rt_is_int(keys->type) != rt_is_int(x->type))
        RT_TRY(find_converted(context, index, keys, x, first, count, found));
    else
        RT_TRY(find_alike(context, index, keys, x, first, count, found));
    return rt_poll(context, 4LL * count);
}

rt_status rt_index_has(rt_context *context, const rt_index *index, const rt_tensor *keys,
                       const rt_tensor *x, rt_int first, int count, int8_t *flags)
{
    if (index->table && rt_is_int(x->type)) {
        flag_present(index, x, first, count, flags);
        return rt_poll(context, count);
    }
    int32_t found[RT_BLOCK];
    RT_TRY(rt_index_find(context, index, keys, x, first, count, found));
    for (int i = 0; i < count; i++)
        flags[i] = (int8_t)(found[i] >= 0);
    return RT_OK;
}
