/* A float sum has one order, so each addition waits for the one before; and each end of a short
 * list is a missed branch. Lists that take turns of a fixed length avoid both: their additions
 * overlap, and a list that ends within its turn keeps the total that it had there. */
#ifndef RT_TURNS_H
#define RT_TURNS_H

#include "core/tensor/base.h"

#define RT_TURN 8 /* values */

/* Each adds values of `list` from position `at` to its total. `count` may be 0. */
typedef void rt_turn(const void *job, rt_int list, rt_int at, rt_int count);

/* Walks up to RT_BLOCK lists. `turn` reads RT_TURN values, of which it takes `count`, and is never
 * called where that reads past position `readable`. `rest` reads only what it takes. Both are
 * RT_INLINE. */
RT_INLINE void rt_take_turns(const int32_t *splits, rt_int lists, rt_int readable, rt_turn *turn,
                             rt_turn *rest, const void *job)
{
    uint8_t waiting[RT_BLOCK];
    _Static_assert(RT_BLOCK <= 256, "a list's number is a byte");
    /* Lists of one length miss no branches, and would take their turns on the same cache sets. */
    bool even = splits[lists] - splits[0] == lists * (splits[1] - splits[0]);
    rt_int safe = even ? 0 : lists, count, done = 0;
    while (safe && splits[safe] > readable - RT_TURN)
        safe--;
    for (count = 0; count < safe; count++)
        waiting[count] = (uint8_t)count;

    for (; count > 2; done += RT_TURN) {
        rt_int kept = 0;
        for (rt_int i = 0; i < count; i++) {
            rt_int list = waiting[i], at = splits[list] + done, left = splits[list + 1] - at;
            turn(job, list, at, rt_min(left, RT_TURN));
            waiting[kept] = (uint8_t)list;
            kept += left > RT_TURN;
        }
        count = kept;
    }
    for (rt_int i = -count; i < lists - safe; i++) {
        rt_int list = i < 0 ? waiting[~i] : safe + i, at = splits[list] + (i < 0 ? done : 0);
        rest(job, list, at, splits[list + 1] - at);
    }
}

#endif
