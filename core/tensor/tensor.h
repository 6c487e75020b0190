/* The view: a checked, read-only description of a tensor whose memory belongs to someone else. */
#ifndef RT_TENSOR_H
#define RT_TENSOR_H

#include "core/tensor/context.h"

/* How values are stored. The numbers are the blob's type codes. RT_EMPTY has no values, and acts
 * as RT_INT8 wherever a type is needed. */
typedef enum {
    RT_EMPTY,
    RT_INT8,
    RT_INT16,
    RT_INT32,
    RT_INT64,
    RT_FLOAT32,
    RT_FLOAT64,
    RT_TEXT
} rt_type;

#define RT_EACH_INT_TYPE(X)                                                                        \
    X(RT_INT8, int8_t) X(RT_INT16, int16_t) X(RT_INT32, int32_t) X(RT_INT64, rt_int)
#define RT_EACH_FLOAT_TYPE(X) X(RT_FLOAT32, float) X(RT_FLOAT64, double)
#define RT_EACH_NUMBER_TYPE(X) RT_EACH_INT_TYPE(X) RT_EACH_FLOAT_TYPE(X)

/* Dimension d cuts the items at depth d + 1 into one list for each item at depth d. Depth 0 is the
 * tensor itself, and depth `rank` its scalars. Dimension 0 is therefore always uniform. */
typedef struct rt_dim {
    union {
        const int32_t *splits; /* from 0, one more than there are lists; NULL when uniform */
        const void *coords;    /* sparse: one per entry, of rt_coord_type(size) */
    };
    rt_int size;  /* uniform: the length of every list. Sparse: the dense size. Else 0 */
    rt_int items; /* in all its lists together */
} rt_dim;

/* A view need not be canonical: its ints may be wide, and its splits evenly spaced. */
typedef struct rt_tensor {
    rt_type type;
    int rank;
    bool sparse;
    bool plain;         /* a bare SQL number, which takes the type of a float tensor beside it */
    rt_int count;       /* stored scalars */
    const void *values; /* never NULL; for text, the bytes */
    const int32_t *offsets; /* text: count + 1 positions in `values`, from 0 */
    const char *limit;      /* a kernel may read from `values` up to here */
    rt_dim dims[RT_MAX_RANK];
} rt_tensor;

static inline bool rt_is_int(rt_type type)
{
    return type <= RT_INT64;
}

static inline bool rt_is_float(rt_type type)
{
    return type == RT_FLOAT32 || type == RT_FLOAT64;
}

/* Bytes in one element of `values`. */
static inline rt_int rt_width(rt_type type)
{
    return (0x18484211 >> (4 * type)) & 15;
}

/* The low bits of `value` in every lane of a word that packs ints of `type`. */
static inline uint64_t rt_repeat_lanes(rt_type type, uint64_t value)
{
    static const uint64_t ones[] = {0x0101010101010101, 0x0101010101010101, 0x0001000100010001,
                                    0x0000000100000001, 1};
    return (value & (UINT64_MAX >> (64 - 8 * rt_width(type)))) * ones[type];
}

/* The narrowest int type that holds `value`. */
static inline rt_type rt_int_type(rt_int value)
{
    rt_int magnitude = value < 0 ? ~value : value;
    return (rt_type)(RT_INT8 + (magnitude > INT8_MAX) + (magnitude > INT16_MAX) +
                     (magnitude > INT32_MAX));
}

static inline rt_type rt_coord_type(rt_int dense_size)
{
    return rt_int_type(dense_size - 1);
}

/* "empty", "int", "float32", "float64" or "text". */
const char *rt_type_name(rt_type type);

/* How many items there are at `depth`, which is also how many lists dimension `depth` has. */
static inline rt_int rt_items(const rt_tensor *x, int depth)
{
    return depth ? x->dims[depth - 1].items : 1;
}

/* A bit for each dimension that has splits. */
static inline unsigned rt_ragged_dims(const rt_tensor *x)
{
    unsigned ragged = 0;
    for (int d = 1; d < x->rank && !x->sparse; d++)
        ragged |= (unsigned)(x->dims[d].splits != NULL) << d;
    return ragged;
}

/* Where a list starts among the dimension's items. It ends where the next one starts. */
static inline rt_int rt_split(const rt_dim *dim, rt_int list)
{
    return dim->splits ? dim->splits[list] : list * dim->size;
}

static inline rt_int rt_length(const rt_dim *dim, rt_int list)
{
    return dim->splits ? dim->splits[list + 1] - dim->splits[list] : dim->size;
}

/* The splits of up to RT_BLOCK lists from `first`: in place, or for a uniform dimension in `room`.
 * A hot loop over them has nothing to test for each list. */
static inline const int32_t *rt_block_splits(const rt_dim *dim, rt_int first, rt_int lists,
                                             int32_t *room)
{
    if (dim->splits)
        return dim->splits + first;
    int32_t start = (int32_t)(first * dim->size), size = (int32_t)dim->size;
    for (int32_t i = 0; i <= (int32_t)lists; i++)
        room[i] = start + i * size;
    return room;
}

/* Where the descendants of an item at depth `from` start at the deeper depth `to`. */
static inline rt_int rt_descend(const rt_tensor *x, int from, int to, rt_int item)
{
    for (int d = from; d < to; d++)
        item = rt_split(&x->dims[d], item);
    return item;
}

/* With a constant `type`, these two compile to one instruction. */
RT_INLINE rt_int rt_read_int(rt_type type, const void *values, rt_int i)
{
    return type == RT_INT64   ? ((const rt_int *)values)[i]
           : type == RT_INT32 ? ((const int32_t *)values)[i]
           : type == RT_INT16 ? ((const int16_t *)values)[i]
                              : ((const int8_t *)values)[i];
}

RT_INLINE void rt_write_int(rt_type type, void *values, rt_int i, rt_int value)
{
    if (type == RT_INT64)
        ((rt_int *)values)[i] = value;
    else if (type == RT_INT32)
        ((int32_t *)values)[i] = (int32_t)value;
    else if (type == RT_INT16)
        ((int16_t *)values)[i] = (int16_t)value;
    else
        ((int8_t *)values)[i] = (int8_t)value;
}

/* Stamps an RT_INLINE kernel per int width: calls `kernel(type, ...)` with `type` as a constant. */
#define RT_FOR_INT_TYPE(type, kernel, ...)                                                         \
    ((type) == RT_INT64   ? kernel(RT_INT64, __VA_ARGS__)                                          \
     : (type) == RT_INT32 ? kernel(RT_INT32, __VA_ARGS__)                                          \
     : (type) == RT_INT16 ? kernel(RT_INT16, __VA_ARGS__)                                          \
                          : kernel(RT_INT8, __VA_ARGS__))

/* Where number i is stored. */
static inline const void *rt_values_from(const rt_tensor *x, rt_int i)
{
    return (const char *)x->values + i * rt_width(x->type);
}

static inline rt_int rt_int_at(const rt_tensor *x, rt_int i)
{
    return rt_read_int(x->type, x->values, i);
}

/* Any number, rounded to a double. */
static inline double rt_float_at(const rt_tensor *x, rt_int i)
{
    return x->type == RT_FLOAT64   ? ((const double *)x->values)[i]
           : x->type == RT_FLOAT32 ? ((const float *)x->values)[i]
                                   : (double)rt_int_at(x, i);
}

static inline rt_string rt_text_at(const rt_tensor *x, rt_int i)
{
    return (rt_string){(const char *)x->values + x->offsets[i], x->offsets[i + 1] - x->offsets[i]};
}

static inline rt_value rt_value_at(const rt_tensor *x, rt_int i)
{
    if (x->type == RT_TEXT)
        return (rt_value){RT_STRING, .string = rt_text_at(x, i)};
    if (rt_is_float(x->type))
        return (rt_value){RT_REAL, .real = rt_float_at(x, i)};
    return (rt_value){RT_INTEGER, .integer = rt_int_at(x, i)};
}

static inline rt_int rt_coord_at(const rt_tensor *x, int axis, rt_int entry)
{
    return rt_read_int(rt_coord_type(x->dims[axis].size), x->dims[axis].coords, entry);
}

/* The size of `values`. */
static inline rt_int rt_value_bytes(const rt_tensor *x)
{
    return x->type == RT_TEXT ? x->offsets[x->count] : x->count * rt_width(x->type);
}

/* `*view = *x` without the unused dimensions, which would be most of the cost of a small call. */
static inline void rt_copy_view(rt_tensor *view, const rt_tensor *x)
{
    memmove(view, x, offsetof(rt_tensor, dims) + sizeof(rt_dim));
    for (int d = 1; d < x->rank; d++)
        view->dims[d] = x->dims[d];
}

/* Views `count` numbers as a flat list. */
static inline void rt_view_numbers(rt_tensor *view, rt_type type, const void *values, rt_int count)
{
    view->type = type;
    view->rank = 1;
    view->sparse = view->plain = false;
    view->count = count;
    view->values = values;
    view->offsets = NULL;
    view->limit = (const char *)values + count * rt_width(type);
    view->dims[0] = (rt_dim){{NULL}, count, count};
}

/* Views the stored scalars of any tensor as a flat list. */
static inline void rt_view_flat(rt_tensor *view, const rt_tensor *x)
{
    memmove(view, x, offsetof(rt_tensor, dims));
    view->rank = 1;
    view->sparse = false;
    view->dims[0] = (rt_dim){{NULL}, view->count, view->count};
}

/* Room for the one value of a rank-0 view. */
typedef union rt_scalar {
    rt_int integer;
    double real;
    int32_t offsets[2];
} rt_scalar;

/* Views an integer, a real or a string as a tensor of rank 0. */
static inline void rt_view_value(rt_tensor *view, rt_scalar *room, const rt_value *value)
{
    if (value->kind == RT_INTEGER) {
        room->integer = value->integer;
        rt_view_numbers(view, RT_INT64, room, 1);
    } else if (value->kind == RT_REAL) {
        room->real = value->real;
        rt_view_numbers(view, RT_FLOAT64, room, 1);
    } else {
        rt_view_numbers(view, RT_TEXT, value->string.data, 1);
        room->offsets[0] = 0;
        room->offsets[1] = (int32_t)value->string.size;
        view->offsets = room->offsets;
        view->limit = value->string.data + value->string.size;
    }
    view->plain = view->type != RT_TEXT;
    view->rank = 0;
}

#endif
