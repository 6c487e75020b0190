#include "core/ops/progression.h"

#include "core/simd/dispatch.h"

/* A run is written in whole steps, and the next one overwrites the excess, so that the length of
 * a short run takes no branch. The lanes are unsigned since that excess may wrap. */
#define PROGRESSION_STEP 32

#define PROGRESSION_KERNEL(bits)                                                                   \
    RT_INLINE void progression_steps_##bits(char *to, const rt_progression *run)                   \
    {                                                                                              \
        typedef uint##bits##_t lane;                                                               \
        typedef lane lanes __attribute__((vector_size(32)));                                       \
        enum { LANES = 256 / (bits) };                                                             \
        lanes next;                                                                                \
        for (int i = 0; i < LANES; i++)                                                            \
            next[i] = (lane)i;                                                                     \
        next = next * (lane)run->delta + (lane)run->start;                                         \
        lane stride = (lane)((uint64_t)run->delta * LANES);                                        \
        rt_int left = run->length;                                                                 \
        do {                                                                                       \
            for (int i = 0; i < PROGRESSION_STEP; i += LANES, to += 32, next += stride)            \
                *(rt_chunk *)to = (rt_chunk)next;                                                  \
        } while ((left -= PROGRESSION_STEP) > 0);                                                  \
    }
PROGRESSION_KERNEL(8)
PROGRESSION_KERNEL(16)
PROGRESSION_KERNEL(32)
PROGRESSION_KERNEL(64)

static rt_int progression_term(const rt_progression *run, rt_int i)
{
    uint64_t term = (uint64_t)run->start + (uint64_t)run->delta * (uint64_t)i;
    return (rt_int)term;
}

/* Stops before a run that is too long to go without polling. Returns how many it wrote. */
RT_INLINE rt_int progression_runs(rt_type type, const rt_progression *runs, rt_int count,
                                  rt_builder *out, rt_int *filled)
{
    char *values = out->values;
    rt_int at = *filled, room = out->tensor.count - PROGRESSION_STEP, done = 0;
    for (; done < count && runs[done].length <= RT_POLL_INTERVAL / 8; at += runs[done++].length) {
        const rt_progression run = runs[done];
        char *to = values + at * rt_width(type);
        if (at + run.length > room)
            for (rt_int i = 0; i < run.length; i++)
                rt_write_int(type, to, i, progression_term(&run, i));
        else if (type == RT_INT64)
            progression_steps_64(to, &run);
        else if (type == RT_INT32)
            progression_steps_32(to, &run);
        else if (type == RT_INT16)
            progression_steps_16(to, &run);
        else
            progression_steps_8(to, &run);
    }
    *filled = at;
    return done;
}

RT_INLINE rt_int progression_write_loop(const rt_progression *runs, rt_int count, rt_builder *out,
                                        rt_int *filled)
{
    return RT_FOR_INT_TYPE(out->tensor.type, progression_runs, runs, count, out, filled);
}
RT_VECTORISED(rt_int, progression_write,
              (const rt_progression *runs, rt_int count, rt_builder *out, rt_int *filled),
              (runs, count, out, filled))

rt_status rt_write_progressions(rt_context *context, const rt_progression *runs, rt_int count,
                                rt_builder *out, rt_int *filled)
{
    for (rt_int done = 0;; done++) {
        rt_int before = *filled;
        done += progression_write(runs + done, count - done, out, filled);
        RT_TRY(rt_poll(context, *filled - before + count));
        if (done == count)
            return RT_OK;
        const rt_progression *run = &runs[done];
        for (rt_int first = 0; first < run->length; first += RT_POLL_INTERVAL / 8) {
            rt_progression piece = {progression_term(run, first), run->delta,
                                    rt_min(run->length - first, RT_POLL_INTERVAL / 8)};
            progression_write(&piece, 1, out, filled);
            RT_TRY(rt_poll(context, piece.length));
        }
        if (done + 1 == count)
            return RT_OK;
    }
}
