/* The protobuf wire format, as much of it as TensorFlow's messages use. A message is an rt_string;
 * taking something from it moves its start. Errors call the damaged bytes `blob`. */
#ifndef RT_PROTOBUF_H
#define RT_PROTOBUF_H

#include "core/tensor/builder.h"

typedef enum {
    RT_WIRE_VARINT = 0,
    RT_WIRE_FIXED64 = 1,
    RT_WIRE_BYTES = 2,
    RT_WIRE_FIXED32 = 5
} rt_wire_kind;

typedef struct rt_wire_field {
    rt_int number;
    rt_wire_kind kind;
    rt_int varint;   /* RT_WIRE_VARINT */
    rt_string bytes; /* of any kind, so that one number reads like a packed run of one */
} rt_wire_field;

rt_status rt_take_long_varint(rt_context *context, rt_string *rest, rt_int *value);

static inline rt_status rt_take_varint(rt_context *context, rt_string *rest, rt_int *value)
{
    if (!rest->size || (*rest->data & 0x80))
        return rt_take_long_varint(context, rest, value);
    *value = (unsigned char)*rest->data++;
    rest->size--;
    return RT_OK;
}

rt_status rt_take_bytes(rt_context *context, rt_string *rest, rt_int size, rt_string *bytes);

/* Takes the next field, while rest->size is not 0. It polls. */
rt_status rt_take_field(rt_context *context, rt_string *rest, rt_wire_field *field);

static inline bool rt_is_field(const rt_wire_field *field, int number, rt_wire_kind kind)
{
    return field->number == number && field->kind == kind;
}

/* The values of a repeated field, packed or not: varints for an int `type`, else floats or strings.
 * Count them, which adds to `tally`; reserve the result (ints as RT_INT8); then read them, which
 * adds to `filled`. */
typedef struct rt_wire_tally {
    rt_int count, text_bytes;
} rt_wire_tally;

rt_status rt_count_repeated(rt_context *context, rt_string message, int number, rt_type type,
                            rt_wire_tally *tally);
rt_status rt_read_repeated(rt_context *context, rt_string message, int number, rt_builder *out,
                           rt_int *filled);

/* A writer sizes its message, allocates it from an arena, and writes it from front to back, since
 * each step may spoil a few bytes after its own. */

static inline int rt_varint_size(rt_int value)
{
    return ((63 - __builtin_clzll((uint64_t)value | 1)) * 9 + 73) >> 6; /* bits / 7, rounded up */
}

/* Of a field numbered below 16 that holds `size` bytes. */
static inline rt_int rt_field_size(rt_int size)
{
    return rt_size_sum(1 + rt_varint_size(size), size);
}

/* These return the end of what they wrote. */
static inline char *rt_put_varint(char *to, rt_int value)
{
    uint64_t bits = (uint64_t)value;
    for (; bits > 0x7f; bits >>= 7)
        *to++ = (char)(bits | 0x80);
    *to++ = (char)bits;
    return to;
}

/* A varint field, or the head of a field that holds `value` bytes. */
static inline char *rt_put_field(char *to, int number, rt_wire_kind kind, rt_int value)
{
    return rt_put_varint(rt_put_varint(to, number * 8 + (int)kind), value);
}

/* Up to RT_BLOCK ints, back to back. */
int rt_varints_size(rt_type type, const void *values, int count);
char *rt_put_varints(char *to, rt_type type, const void *values, int count);

/* Values [first, first + count) of x as a repeated field, which is left out if there are none.
 * Numbers are packed: ints of x as varints, or any numbers as the floats that `type` names. */
typedef struct rt_repeated {
    const rt_tensor *x;
    rt_int first, count;
    rt_type type;
    int number;

    rt_int payload, size; /* set by rt_size_repeated; `size` is that of the whole field */
} rt_repeated;

rt_status rt_size_repeated(rt_context *context, rt_repeated *field);
rt_status rt_put_repeated(rt_context *context, const rt_repeated *field, char **to);

#endif
