/* Writes short arithmetic progressions back to back: ranges, row ids and position maps. */
#ifndef RT_PROGRESSION_H
#define RT_PROGRESSION_H

#include "core/tensor/builder.h"

typedef struct rt_progression {
    rt_int start, delta, length;
} rt_progression;

/* Writes them to reserved ints that are wide enough, from value *filled on, and adds to that. */
rt_status rt_write_progressions(rt_context *context, const rt_progression *runs, rt_int count,
                                rt_builder *out, rt_int *filled);

#endif
