#include "core/simd/all_pairs.h"

#define PAIRED_VECTORS (RT_PAIRED_LANES / RT_KEY_LANES)
#define EACH_PAIRED_VECTOR(v) _Pragma("GCC unroll 4") for (int v = 0; v < PAIRED_VECTORS; v++)

RT_KEY_TARGET rt_flagged rt_flag_keys(rt_keys list, rt_keys set, int which, int8_t *flags)
{
    rt_key_vector flagged = {0}, distinct = {0};
    for (int first = 0; first < list.count; first += RT_PAIRED_LANES) {
        const rt_key_vector *keys = (const rt_key_vector *)(list.keys + first);
        rt_key_vector member[PAIRED_VECTORS] = {0}, earliest[PAIRED_VECTORS];
        for (int i = 0; i < set.count; i++)
            EACH_PAIRED_VECTOR(v) member[v] |= keys[v] == set.keys[i];

        int end = (int)rt_min(first + RT_PAIRED_LANES, list.count);
        rt_key_vector place = end + (rt_key_vector){0};
        EACH_PAIRED_VECTOR(v) earliest[v] = place;
        for (int i = which & RT_FLAG_ONCE ? end - 1 : -1; i >= 0; i--) {
            place -= 1;
            EACH_PAIRED_VECTOR(v)
            {
                rt_key_vector same = keys[v] == list.keys[i];
                earliest[v] = (same & place) | (~same & earliest[v]);
            }
        }

        int32_t wide[RT_PAIRED_LANES];
        EACH_PAIRED_VECTOR(v)
        {
            place = RT_LANE_NUMBERS + first + v * RT_KEY_LANES;
            rt_key_vector counts = (place < end) & ~(place > earliest[v]) & 1;
            rt_key_vector flag = counts & (member[v] ^ (which & RT_FLAG_OTHERS));
            ((rt_key_vector *)wide)[v] = flag;
            flagged += flag;
            distinct += counts;
        }
#pragma GCC unroll 1
        for (int lane = 0; lane < RT_PAIRED_LANES; lane++)
            flags[first + lane] = (int8_t)wide[lane];
    }
    rt_flagged totals = {0, 0};
    for (int lane = 0; lane < RT_KEY_LANES; lane++) {
        totals.flagged += flagged[lane];
        totals.distinct += distinct[lane];
    }
    return totals;
}
