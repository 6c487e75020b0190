#include "core/formats/protobuf.h"

#include "core/simd/dispatch.h"
#include "core/tensor/types.h"

#define WIRE_MORE_BITS 0x8080808080808080ULL /* "another byte follows", in each of 8 bytes */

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
    return rt_fail(context, "blob is damaged: a number is longer than 10 bytes");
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

/* Varints of mixed lengths defeat the branch predictor, so up to 8 bytes are read as one word. */
static rt_status wire_read_varints(rt_context *context, rt_string bytes, rt_builder *out,
                                   rt_int *filled)
{
    while (bytes.size) {
        rt_int block[RT_BLOCK];
        int count = 0;
        for (; count < RT_BLOCK && bytes.size; count++) {
            uint64_t word = WIRE_MORE_BITS;
            if (bytes.size >= 8)
                memcpy(&word, bytes.data, 8);
            uint64_t ends = ~word & WIRE_MORE_BITS;
            if (!ends) {
                rt_string rest = bytes; /* a copy, so that `bytes` can stay in registers */
                RT_TRY(rt_take_long_varint(context, &rest, &block[count]));
                bytes = rest;
                continue;
            }
            int size = (__builtin_ctzll(ends) >> 3) + 1;
            bytes = (rt_string){bytes.data + size, bytes.size - size};
            word &= ends ^ (ends - 1);
            word = (word & 0x007f007f007f007fULL) | (word & 0x7f007f007f007f00ULL) >> 1;
            word = (word & 0x00003fff00003fffULL) | (word & 0x3fff00003fff0000ULL) >> 2;
            block[count] = (rt_int)((word & 0x0fffffff) | (word >> 32) << 28);
        }
        RT_TRY(rt_put_ints(context, out, *filled, block, count));
        RT_TRY(rt_poll(context, count));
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

/* Narrow ints are sized by comparisons, which vectorise. */
RT_INLINE int wire_size_ints(rt_type type, const void *values, int count)
{
    int size = 0;
    for (int i = 0; i < count; i++) {
        if (type == RT_INT64) {
            size += rt_varint_size(rt_read_int(type, values, i));
        } else {
            int32_t v = (int32_t)rt_read_int(type, values, i);
            size += 1 + (v >= 1 << 7) + (v >= 1 << 14) + (v >= 1 << 21) + (v >= 1 << 28);
            size += v < 0 ? 9 : 0;
        }
    }
    return size;
}

RT_INLINE int wire_varints_size_loop(rt_type type, const void *values, int count)
{
    return RT_FOR_INT_TYPE(type, wire_size_ints, values, count);
}
RT_VECTORISED(int, wire_varints_size, (rt_type type, const void *values, int count),
              (type, values, count))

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
RT_INLINE char *wire_put_ints(rt_type type, const void *values, rt_int count, char *to)
{
    for (rt_int i = 0; i < count; i++) {
        rt_int value = rt_read_int(type, values, i);
        uint64_t bits = (uint64_t)value;
        uint64_t word = (bits & 0x0fffffff) | (bits & 0x00fffffff0000000ULL) << 4;
        word = (word & 0x00003fff00003fffULL) | (word & 0x0fffc0000fffc000ULL) << 2;
        word = (word & 0x007f007f007f007fULL) | (word & 0x3f803f803f803f80ULL) << 1;
        int size = rt_varint_size(value);
        if (size <= 8) {
            word |= 0x0080808080808080ULL >> (64 - 8 * size);
        } else {
            word |= WIRE_MORE_BITS;
            to[8] = (char)(bits >> 56);
            to[9] = 1;
        }
        memcpy(to, &word, 8);
        to += size;
    }
    return to;
}

RT_INLINE char *wire_put_varints_loop(rt_type type, const void *values, rt_int count, char *to)
{
    return RT_FOR_INT_TYPE(type, wire_put_ints, values, count, to);
}
RT_VECTORISED(char *, wire_put_varints, (rt_type type, const void *values, rt_int count, char *to),
              (type, values, count, to))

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
            *to = wire_put_varints(x->type, rt_values_from(x, first), count, *to);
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
