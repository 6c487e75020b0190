/* Reads an operand of lower rank as if each of its scalars were repeated for all that nests at the
 * same place in a larger tensor, the frame. */
#ifndef RT_SPREAD_H
#define RT_SPREAD_H

#include "core/tensor/types.h"

#define RT_SPREAD_STEP 32 /* repeats written at once, needed or not */

typedef struct rt_spread {
    const rt_tensor *operand, *frame;
    int depth;    /* of the frame's items that each get a value */
    rt_type type; /* that numbers are read as */
    rt_int at;    /* the operand's current scalar */
    rt_int end;   /* the first item past it */
    rt_int block[RT_BLOCK + RT_SPREAD_STEP];
} rt_spread;

/* The operand nests as the frame's outer dimensions do, and its numbers fit `type`. */
static inline void rt_start_spread(rt_spread *spread, const rt_tensor *operand,
                                   const rt_tensor *frame, int depth, rt_type type)
{
    spread->operand = operand;
    spread->frame = frame;
    spread->depth = depth;
    spread->type = type;
    spread->at = -1;
    spread->end = 0;
}

/* Moves `at` to the scalar for `item`. Items are asked for in rising order. */
static inline rt_status rt_spread_to(rt_context *context, rt_spread *spread, rt_int item)
{
    while (spread->end <= item) {
        spread->at++;
        spread->end =
            rt_descend(spread->frame, spread->operand->rank, spread->depth, spread->at + 1);
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

rt_status rt_repeat_numbers(rt_context *context, rt_spread *spread, rt_int first, rt_int count);

/* The numbers for items [first, first + count). Blocks follow each other from item 0, and all but
 * the last hold RT_BLOCK. */
static inline rt_status rt_spread_block(rt_context *context, rt_spread *spread, rt_int first,
                                        rt_int count, const void **values)
{
    if (spread->operand->rank == spread->depth) {
        *values = rt_load(spread->operand, first, count, spread->type, spread->block);
        return RT_OK;
    }
    *values = spread->block;
    bool filled = first > 0 && !spread->operand->rank;
    return filled ? RT_OK : rt_repeat_numbers(context, spread, first, count);
}

#endif
