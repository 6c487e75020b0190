/* Lists the cells that are not 0, with no branch that depends on them. */
#ifndef RT_MARKS_H
#define RT_MARKS_H

#include "core/tensor/base.h"

/* For each cell that is not 0: where it is, what it holds, and what stands beside it. */
typedef struct rt_marked {
    int32_t *positions, *cells, *companions;
} rt_marked;

/* Gives how many of the `count` cells are not 0, and lists them in room for `count`. Positions
 * count from `first`. `companions` has a value for each cell, or is NULL. */
int rt_find_marks(const int32_t *cells, const int32_t *companions, int count, int32_t first,
                  const rt_marked *marked);

#endif
