#include "core/formats/protobuf.h"

#include "core/simd/dispatch.h"
#include "core/tensor/types.h"

#define WIRE_MORE_BITS 0x8080808080808080ULL /* "another byte follows", in each of 8 bytes */

static rt_status wire_too_long(rt_context *context)
{
    return rt_fail(context, "blob is damaged: a number is longer than 10 bytes");
}

rt_status rt_take_long_varint(rt_context *context, rt_string *rest, rt_int *value)
{
    uint64_t bits = 0;
    for (int i = 0; i < 10; i++) {
        if (i == rest->size)
            return rt_fail(context, "blob is damaged: it ends inside a number");
        bits |= (uint64_t)(rest->data[i] & 0x7f) << (7 * i);
        if (!(rest->data[i] & 0x80)) {
            *value = (rt_int)bits;
            *rest = (rt_string){rest->data + i + 1, rest->size - i - 1};
            return RT_OK;
        }
    }
    return wire_too_long(context);
}

rt_status rt_take_bytes(rt_context *context, rt_string *rest, rt_int size, rt_string *bytes)
{
    if (size < 0 || size > rest->size)
        return rt_fail(context, "blob is damaged: a field needs %llu bytes, but %lld are left",
                       (unsigned long long)size, rest->size);
    *bytes = (rt_string){rest->data, size};
    *rest = (rt_string){rest->data + size, rest->size - size};
    return RT_OK;
}

rt_status rt_take_field(rt_context *context, rt_string *rest, rt_wire_field *field)
{
    rt_int tag;
    RT_TRY(rt_poll(context, 4));
    RT_TRY(rt_take_varint(context, rest, &tag));
    if (tag < 8 || tag > UINT32_MAX || !(0x27 >> (tag & 7) & 1))
        return rt_fail(context, "blob is damaged, or is no protobuf: %llu is not a field's tag",
                       (unsigned long long)tag);
    *field = (rt_wire_field){tag >> 3, (rt_wire_kind)(tag & 7), 0, *rest};
    if (field->kind == RT_WIRE_FIXED32 || field->kind == RT_WIRE_FIXED64)
        return rt_take_bytes(context, rest, field->kind == RT_WIRE_FIXED32 ? 4 : 8, &field->bytes);
    RT_TRY(rt_take_varint(context, rest, &field->varint));
    if (field->kind == RT_WIRE_BYTES)
        return rt_take_bytes(context, rest, field->varint, &field->bytes);
    field->bytes.size -= rest->size;
    return RT_OK;
}

RT_INLINE int wire_varint_ends_loop(const char *bytes, int size)
{
    int ends = 0;
    for (int i = 0; i < size; i++)
        ends += !(bytes[i] & 0x80);
    return ends;
}
RT_VECTORISED(int, wire_varint_ends, (const char *bytes, int size), (bytes, size))

static rt_status wire_count_varints(rt_context *context, rt_string bytes, rt_int *count)
{
    if (bytes.size && (bytes.data[bytes.size - 1] & 0x80))
        return rt_fail(context, "blob is damaged: it ends inside a number");
    for (rt_int done = 0; done < bytes.size; done += RT_POLL_INTERVAL) {
        int size = (int)rt_min(bytes.size - done, RT_POLL_INTERVAL);
        *count += wire_varint_ends(bytes.data + done, size);
        RT_TRY(rt_poll(context, size));
    }
    return RT_OK;
}

rt_status rt_count_repeated(rt_context *context, rt_string message, int number, rt_type type,
                            rt_wire_tally *tally)
{
    rt_wire_kind unpacked = rt_is_int(type)      ? RT_WIRE_VARINT
                            : type == RT_FLOAT32 ? RT_WIRE_FIXED32
                            : type == RT_FLOAT64 ? RT_WIRE_FIXED64
                                                 : RT_WIRE_BYTES;
    while (message.size) {
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &message, &field));
        if (field.number != number)
            continue;
        if ((field.kind != RT_WIRE_BYTES && field.kind != unpacked) ||
            (rt_is_float(type) && field.bytes.size % rt_width(type)))
            return rt_fail(context, "blob is damaged: field %d does not hold %s values", number,
                           rt_type_name(type));
        if (rt_is_int(type)) {
            RT_TRY(wire_count_varints(context, field.bytes, &tally->count));
        } else if (type == RT_TEXT) {
            tally->count++;
            tally->text_bytes += field.bytes.size;
        } else {
            tally->count += field.bytes.size / rt_width(type);
        }
    }
    return RT_OK;
}

/* Decodes the varints that end in the next 64 bytes, and returns how many. Their ends are found
 * first, as bits, so that no varint waits for the length of the one before. `window` has 8 bytes
 * more. Stops at one that is too long. */
RT_INLINE int wire_read_window_loop(const char *window, rt_int *restrict values, int *used)
{
    uint64_t ends = 0, word;
    for (int i = 0; i < 64; i += 8) {
        memcpy(&word, window + i, 8);
        ends |= ((~word & WIRE_MORE_BITS) * 0x0002040810204081ULL) >> 56 << i;
    }
    uint64_t tops[64]; /* bytes 9 and 10 */
    int count = 0, start = 0;
    for (; ends; ends &= ends - 1) {
        int end = __builtin_ctzll(ends), extra = end - start;
        memcpy(&word, window + start, 8);
        tops[count] = 0;
        if (__builtin_expect(extra < 8, 1))
            word &= UINT64_MAX >> (56 - 8 * extra);
        else if (extra < 10)
            tops[count] = (uint64_t)((window[start + 8] & 0x7f) | (window[end] & (extra - 8)) << 7);
        else
            break;
        values[count++] = (rt_int)word;
        start = end + 1;
    }
    for (int i = 0; i < count; i++) {
        word = (uint64_t)values[i];
        word = (word & 0x007f007f007f007fULL) | (word & 0x7f007f007f007f00ULL) >> 1;
        word = (word & 0x00003fff00003fffULL) | (word & 0x3fff00003fff0000ULL) >> 2;
        values[i] = (rt_int)((word & 0x0fffffff) | (word >> 32) << 28 | tops[i] << 56);
    }
    *used = start;
    return count;
}
RT_VECTORISED(int, wire_read_window, (const char *window, rt_int *values, int *used),
              (window, values, used))

static rt_status wire_read_varints(rt_context *context, rt_string bytes, rt_builder *out,
                                   rt_int *filled)
{
    while (bytes.size) {
        rt_int block[RT_BLOCK];
        int count = 0;
        while (count <= RT_BLOCK - 64 && bytes.size) {
            char padded[72];
            const char *window = bytes.data;
            if (bytes.size < 72)
                window = memcpy(memset(padded, 0x80, 72), bytes.data, (size_t)bytes.size);
            int used;
            count += wire_read_window(window, block + count, &used);
            if (!used)
                return wire_too_long(context);
            bytes = (rt_string){bytes.data + used, bytes.size - used};
        }
        RT_TRY(rt_put_ints(context, out, *filled, block, count));
        *filled += count;
    }
    return RT_OK;
}

rt_status rt_read_repeated(rt_context *context, rt_string message, int number, rt_builder *out,
                           rt_int *filled)
{
    while (message.size) {
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &message, &field));
        if (field.number != number)
            continue;
        rt_type type = out->tensor.type;
        if (rt_is_int(type)) {
            RT_TRY(wire_read_varints(context, field.bytes, out, filled));
            continue;
        }
        rt_int start = type == RT_TEXT ? out->offsets[*filled] : *filled * rt_width(type);
        RT_TRY(rt_move(context, (char *)out->values + start, field.bytes.data, field.bytes.size));
        RT_TRY(rt_poll(context, field.bytes.size / 8));
        if (type == RT_TEXT)
            out->offsets[++*filled] = (int32_t)(start + field.bytes.size);
        else
            *filled += field.bytes.size / rt_width(type);
    }
    return RT_OK;
}

/* Ints are sized by comparisons, which vectorise. */
RT_INLINE int wire_size_ints(rt_type type, const void *values, int count)
{
    int size = 0;
    for (int i = 0; i < count; i++) {
        rt_int value = rt_read_int(type, values, i);
        for (int bits = 7; bits < 8 * rt_width(type); bits += 7)
            size +=
                type == RT_INT64 ? bits < 63 && value >= 1LL << bits : (int32_t)value >= 1 << bits;
        size += value < 0 ? 10 : 1;
    }
    return size;
}

RT_INLINE int wire_varints_size_loop(rt_type type, const void *values, int count)
{
    return RT_FOR_INT_TYPE(type, wire_size_ints, values, count);
}
RT_VECTORISED(int, wire_varints_size, (rt_type type, const void *values, int count),
              (type, values, count))

int rt_varints_size(rt_type type, const void *values, int count)
{
    return wire_varints_size(type, values, count);
}

rt_status rt_size_repeated(rt_context *context, rt_repeated *field)
{
    const rt_tensor *x = field->x;
    rt_int tag_size = rt_varint_size(field->number * 8LL), end = field->first + field->count;
    rt_int payload = rt_is_float(field->type) ? field->count * rt_width(field->type) : 0;
    for (rt_int first = field->first; first < end && !rt_is_float(field->type); first += 4096) {
        int count = (int)rt_min(end - first, 4096);
        if (field->type == RT_TEXT) {
            for (rt_int i = first; i < first + count; i++)
                payload += tag_size - 1 + rt_field_size(rt_text_at(x, i).size);
        } else {
            payload += wire_varints_size(x->type, rt_values_from(x, first), count);
        }
        RT_TRY(rt_poll(context, count));
    }
    field->payload = payload;
    field->size =
        field->type == RT_TEXT || !payload ? payload : tag_size - 1 + rt_field_size(payload);
    return RT_OK;
}

/* Spreads a value over one word, 7 bits to a byte, so that its length takes no branch. */
static char *wire_put_wide(rt_type type, const void *values, int count, char *to)
{
    for (int i = 0; i < count; i++) {
        rt_int value = rt_read_int(type, values, i);
        uint64_t bits = (uint64_t)value;
        uint64_t word = (bits & 0x0fffffff) | (bits & 0x00fffffff0000000ULL) << 4;
        word = (word & 0x00003fff00003fffULL) | (word & 0x0fffc0000fffc000ULL) << 2;
        word = (word & 0x007f007f007f007fULL) | (word & 0x3f803f803f803f80ULL) << 1;
        int size = rt_varint_size(value);
        word |= WIRE_MORE_BITS;
        memcpy(to, &word, 8);
        to[8] = (char)(bits >> 56);
        to[9] = 1;
        to += size;
        to[-1] &= 0x7f;
    }
    return to;
}

/* The same in vector lanes, for values from 0 to 2^28. Returns NULL if there are others. */
RT_INLINE char *wire_put_narrow(rt_type type, const void *values, int count, char *to)
{
    uint32_t words[RT_BLOCK], sizes[RT_BLOCK], beyond = 0;
    for (int i = 0; i < count; i++) {
        rt_int wide = rt_read_int(type, values, i);
        int32_t value = (int32_t)wide;
        uint32_t bits = (uint32_t)value, two = value >= 1 << 7, three = value >= 1 << 14;
        uint32_t four = value >= 1 << 21;
        beyond |= bits >> 28 | (type == RT_INT64 ? (uint32_t)((uint64_t)wide >> 32) : 0);
        bits += (bits & ~0x3fffU) * 3;
        words[i] = (bits + (bits & 0x3f803f80)) | two << 7 | three << 15 | four << 23;
        sizes[i] = 1 + two + three + four;
    }
    if (beyond)
        return NULL;
#pragma GCC unroll 4
    for (int i = 0; i < count; i++) {
        memcpy(to, &words[i], 4);
        to += sizes[i];
    }
    return to;
}

RT_INLINE char *wire_put_varints_loop(rt_type type, const void *values, int count, char *to)
{
    return RT_FOR_INT_TYPE(type, wire_put_narrow, values, count, to);
}
RT_VECTORISED(char *, wire_put_varints, (rt_type type, const void *values, int count, char *to),
              (type, values, count, to))

char *rt_put_varints(char *to, rt_type type, const void *values, int count)
{
    char *end = wire_put_varints(type, values, count, to);
    return end ? end : wire_put_wide(type, values, count, to);
}

static rt_status wire_put_strings(rt_context *context, const rt_repeated *field, char **end)
{
    char *to = *end;
    for (rt_int i = field->first; i < field->first + field->count; i++) {
        rt_string text = rt_text_at(field->x, i);
        to = rt_put_field(to, field->number, RT_WIRE_BYTES, text.size);
        if (text.size <= 32 && field->x->limit - text.data >= 32)
            memcpy(to, text.data, 32);
        else
            RT_TRY(rt_move(context, to, text.data, text.size));
        to += text.size;
        RT_TRY(rt_poll(context, 1 + text.size / 8));
    }
    *end = to;
    return RT_OK;
}

rt_status rt_put_repeated(rt_context *context, const rt_repeated *field, char **to)
{
    const rt_tensor *x = field->x;
    if (field->type == RT_TEXT || !field->count)
        return wire_put_strings(context, field, to);
    *to = rt_put_field(*to, field->number, RT_WIRE_BYTES, field->payload);
    for (rt_int done = 0; done < field->count; done += RT_BLOCK) {
        rt_int first = field->first + done, count = rt_min(field->count - done, RT_BLOCK);
        if (rt_is_int(field->type)) {
            *to = rt_put_varints(*to, x->type, rt_values_from(x, first), (int)count);
        } else {
            union {
                float narrow[RT_BLOCK];
                double wide[RT_BLOCK];
            } block;
            rt_int bytes = count * rt_width(field->type);
            memcpy(*to, rt_load(x, first, count, field->type, &block), (size_t)bytes);
            *to += bytes;
        }
        RT_TRY(rt_poll(context, count));
    }
    return RT_OK;
}
