/* Sorts short lists of 32-bit keys with no branch that depends on a key. */
#ifndef RT_NETWORK_H
#define RT_NETWORK_H

#include "core/tensor/base.h"

#define RT_NETWORK_KEYS 2048 /* the longest list that is worth sorting this way */
#define RT_NETWORK_ROOM 64   /* keys past the last list that may be read and written */

/* Sorts each list of `from` into the same place in `to`, which is another array. */
void rt_sort_short_lists(const int32_t *from, const int32_t *splits, int lists, int32_t *to);

#endif
