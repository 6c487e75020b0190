/* Lists the cells that are not 0, with no branch that depends on them. */
#ifndef RT_MARKS_H
#define RT_MARKS_H

#include "core/tensor/base.h"

/* Gives how many of the `count` cells are not 0, and their positions, in room for `count`. */
int rt_find_marks(const int32_t *cells, int count, int32_t *positions);

#endif
