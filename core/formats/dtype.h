/* Raw little-endian numbers, under NumPy's names for their types. */
#ifndef RT_DTYPE_H
#define RT_DTYPE_H

#include "core/tensor/builder.h"

typedef enum {
    RT_DTYPE_BOOL,
    RT_DTYPE_INT8,
    RT_DTYPE_INT16,
    RT_DTYPE_INT32,
    RT_DTYPE_INT64,
    RT_DTYPE_UINT8,
    RT_DTYPE_UINT16,
    RT_DTYPE_UINT32,
    RT_DTYPE_UINT64,
    RT_DTYPE_FLOAT16,
    RT_DTYPE_FLOAT32,
    RT_DTYPE_FLOAT64,
    RT_DTYPE_COUNT
} rt_dtype;

typedef struct rt_dtype_info {
    const char *name;
    char kind; /* NumPy's letter: b, i, u or f */
    int width;
    rt_type type;           /* what holds its values here */
    rt_int lowest, highest; /* the ints that it takes */
} rt_dtype_info;

extern const rt_dtype_info rt_dtypes[RT_DTYPE_COUNT];

/* In any case. An unknown name is an error that lists the known ones. */
rt_status rt_find_dtype(rt_context *context, rt_string name, rt_dtype *dtype);

/* The dtype in which a numeric tensor leaves by default: ints as int64. */
static inline rt_dtype rt_default_dtype(rt_type type)
{
    return type == RT_FLOAT64   ? RT_DTYPE_FLOAT64
           : type == RT_FLOAT32 ? RT_DTYPE_FLOAT32
                                : RT_DTYPE_INT64;
}

/* `out` has its dimensions. Gives it its type and values from `bytes`, which it may borrow. */
rt_status rt_read_raw(rt_context *context, rt_dtype dtype, const void *bytes, rt_builder *out);

/* The same in steps: reserve, then put up to RT_BLOCK values at a time, in order. */
rt_status rt_reserve_raw(rt_context *context, rt_dtype dtype, rt_builder *out);
rt_status rt_put_raw(rt_context *context, rt_dtype dtype, const void *bytes, rt_int first,
                     rt_int count, rt_builder *out);

/* Fails, naming the argument and the value, unless `dtype` takes every scalar of *x. Float dtypes
 * round. For the others, repoints *x at a converted copy if it holds whole floats. */
rt_status rt_fit_dtype(rt_context *context, const rt_tensor **x, const char *name, rt_dtype dtype);

/* Writes the scalars of an x that fits. `to` is aligned for `dtype`. */
rt_status rt_write_raw(rt_context *context, const rt_tensor *x, rt_dtype dtype, void *to);

/* `shape` may be NULL, for a flat list. */
rt_status rt_from_bytes(rt_context *context, rt_string bytes, rt_dtype dtype,
                        const rt_tensor *shape, rt_builder *out);
rt_status rt_to_bytes(rt_context *context, const rt_tensor *x, rt_dtype dtype, rt_builder *out);

#endif
