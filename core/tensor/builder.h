/* The one way to make a tensor. An op describes its result, reserves it, and writes it in place:
 *
 *     rt_start(out, RT_INT32);
 *     rt_add_dims(out, x, 0, x->rank - 1);
 *     RT_TRY(rt_reserve(context, out, 0));
 *     ... fill out->values ...
 *
 * Or it borrows the values of another view, and copies nothing. Either way `out->tensor` is then a
 * view that another op can read. The adapter calls rt_finish, which makes the canonical blob.
 * Describing never fails: rt_reserve and rt_finish refuse what is past a limit. */
#ifndef RT_BUILDER_H
#define RT_BUILDER_H

#include "core/tensor/tensor.h"

typedef struct rt_builder {
    rt_tensor tensor;

    /* Writable after rt_reserve, offsets and splits with their leading 0 in place. They lie back
     * to back in this order, so writing past the end of one spoils the next. */
    void *values;
    int32_t *offsets;
    union {
        int32_t *splits[RT_MAX_RANK]; /* of the dimensions from rt_add_ragged */
        void *coords[RT_MAX_RANK];    /* sparse */
    };

    bool null;     /* the result is SQL's NULL */
    bool verbatim; /* floats were only moved, so no NaN needs rewriting */

    int extra_dims;      /* past RT_MAX_RANK */
    unsigned own_splits; /* a bit for each rt_add_ragged */
    char *blob;
    char *spent; /* memory of the arena that starts with the borrowed values, and may become the
                    blob */
    rt_scalar scalar;
} rt_builder;

/* Begins with one scalar. Each dimension added turns the scalars so far into lists. */
static inline void rt_start(rt_builder *out, rt_type type)
{
    rt_view_numbers(&out->tensor, type, &out->scalar, 1);
    out->tensor.rank = 0;
    out->null = out->verbatim = false;
    out->extra_dims = 0;
    out->own_splits = 0;
    out->blob = out->spent = NULL;
}

static inline void rt_add_dim(rt_builder *out, rt_dim dim)
{
    if (out->tensor.rank < RT_MAX_RANK)
        out->tensor.dims[out->tensor.rank++] = dim;
    else
        out->extra_dims++;
    out->tensor.count = dim.items;
}

static inline void rt_add_uniform(rt_builder *out, rt_int size)
{
    rt_add_dim(out, (rt_dim){{NULL}, size, rt_size_product(out->tensor.count, size)});
}

/* Borrows dimensions [first, last) of x. There are as many lists here as x has at `first`. */
static inline void rt_add_dims(rt_builder *out, const rt_tensor *x, int first, int last)
{
    for (int d = first; d < last; d++)
        rt_add_dim(out, x->dims[d]);
}

/* Borrows finished splits. As dimension 0 they are the two ends of the one list. */
static inline void rt_add_splits(rt_builder *out, const int32_t *splits)
{
    rt_add_dim(out, (rt_dim){{splits}, 0, splits[out->tensor.count]});
    if (out->tensor.rank == 1)
        out->tensor.dims[0] = (rt_dim){{NULL}, splits[1], splits[1]};
}

/* Adds a dimension whose splits the op writes to out->splits[d] after rt_reserve, even as
 * dimension 0. `items` and the text bytes may be upper bounds: see rt_settle. */
static inline void rt_add_ragged(rt_builder *out, rt_int items)
{
    out->own_splits |= 1U << out->tensor.rank;
    rt_add_dim(out, (rt_dim){{NULL}, 0, items});
}

/* Describes a sparse result. The op may lower tensor.count after writing fewer entries. */
void rt_start_sparse(rt_builder *out, rt_type type, int rank, const rt_int *shape, rt_int entries);

/* Refuse a description that is past a limit, as rt_reserve does, without allocating: its rank and
 * counts alone, or its size in bytes too. */
rt_status rt_check_shape(rt_context *context, const rt_builder *out);
rt_status rt_check_result(rt_context *context, const rt_builder *out, rt_int text_bytes);

/* Allocates the described result. An untyped result that has scalars becomes int. */
rt_status rt_reserve(rt_context *context, rt_builder *out, rt_int text_bytes);

/* Reserves, and copies in the scalars of x, whose type the result has. */
rt_status rt_reserve_copy(rt_context *context, rt_builder *out, const rt_tensor *x);

/* In place of rt_reserve: the scalars of the result are those of x. */
static inline void rt_borrow_values(rt_builder *out, const rt_tensor *x)
{
    out->tensor.type = x->type;
    out->tensor.values = x->values;
    out->tensor.offsets = x->offsets;
    out->tensor.limit = x->limit;
    out->verbatim = true;
}

/* The result is x itself. */
static inline void rt_borrow(rt_builder *out, const rt_tensor *x)
{
    rt_start(out, x->type);
    rt_copy_view(&out->tensor, x);
    out->verbatim = true;
}

/* The result is one value. A string is not copied, and is no longer than the limit. */
static inline void rt_set_value(rt_builder *out, rt_value value)
{
    rt_start(out, RT_EMPTY);
    out->null = value.kind == RT_NULL;
    if (!out->null)
        rt_view_value(&out->tensor, &out->scalar, &value);
}

static inline void rt_set_int(rt_builder *out, rt_int value)
{
    rt_set_value(out, (rt_value){RT_INTEGER, .integer = value});
}

static inline void rt_set_text(rt_builder *out, rt_string text)
{
    rt_set_value(out, (rt_value){RT_STRING, .string = text});
}

/* Writes ints whose range was not known beforehand, at `first`, after all that precede them.
 * Reserve them narrow: the result widens when it must, which moves out->values and the splits. */
rt_status rt_put_ints(rt_context *context, rt_builder *out, rt_int first, const rt_int *values,
                      rt_int count);

/* Brings the view's counts in line with the splits written since rt_add_ragged. Needed only
 * before another op reads the view. */
void rt_settle(rt_builder *out);

/* Makes the canonical blob, in the arena and in place if reserved, and points the view into it. */
rt_status rt_finish(rt_context *context, rt_builder *out, rt_string *result);

/* Whether rt_finish would store x just as it is. */
rt_status rt_is_canonical(rt_context *context, const rt_tensor *x, bool *canonical);

#endif
