/* Compares two short lists of 32-bit keys, each key with every other. Up to a few hundred keys that
 * is quicker than hashing them. */
#ifndef RT_ALL_PAIRS_H
#define RT_ALL_PAIRS_H

#include "core/simd/keys.h"

#define RT_PAIRED_KEYS 256 /* the longest list that is worth comparing this way */
#define RT_PAIRED_LANES                                                                            \
    (4 * RT_KEY_LANES) /* keys that are read, and flags that are written, at a time */

typedef struct rt_keys {
    const int32_t *keys;
    int count;
} rt_keys;

/* Which keys to flag. */
enum { RT_FLAG_MEMBERS = 0, RT_FLAG_OTHERS = 1, RT_FLAG_ONCE = 2 /* only where first seen */ };

typedef struct rt_flagged {
    int flagged;
    int distinct; /* with RT_FLAG_ONCE: among all the keys */
} rt_flagged;

/* Writes a 1 or 0 for each key of `list`, and up to RT_PAIRED_LANES zeros after them. Call it only
 * if rt_has_key_vectors(). */
rt_flagged rt_flag_keys(rt_keys list, rt_keys set, int which, int8_t *flags);

#endif
