#include "core/ops/hashing.h"

#include "core/formats/number.h"
#include "core/ops/fingerprint.h"
#include "core/tensor/parallel.h"
#include "core/tensor/types.h"

#define HASHING_BLOCK 64

typedef struct hashing_job {
    const rt_tensor *x;
    rt_buckets buckets; /* none: the whole fingerprint */
    rt_builder *out;
} hashing_job;

/* A block is printed before any is hashed, since reading bytes just written stalls the processor.
 */
static rt_status fingerprint_digits(rt_context *context, const rt_tensor *x, rt_int first,
                                    rt_int count, uint64_t *hashes)
{
    char digits[HASHING_BLOCK][RT_NUMBER_ROOM];
    int sizes[HASHING_BLOCK];
    for (rt_int i = 0; i < count; i++)
        sizes[i] = rt_print_int(rt_int_at(x, first + i), digits[i]);
    for (rt_int i = 0; i < count; i++)
        RT_TRY(rt_fingerprint(context, (rt_string){digits[i], sizes[i]}, &hashes[i]));
    return RT_OK;
}

RT_INLINE void write_buckets(rt_type type, void *ids, rt_int first, rt_int count,
                             const uint64_t *hashes, rt_buckets buckets)
{
    for (rt_int i = 0; i < count; i++)
        rt_write_int(type, ids, first + i,
                     buckets.count ? rt_bucket(buckets, hashes[i]) : (rt_int)hashes[i]);
}

static rt_status hash_value_range(rt_context *context, const void *task, rt_int first, rt_int last)
{
    const hashing_job *job = task;
    uint64_t hashes[HASHING_BLOCK];
    for (; first < last; first += HASHING_BLOCK) {
        rt_int count = rt_min(last - first, HASHING_BLOCK);
        if (job->x->type == RT_TEXT) {
            for (rt_int i = 0; i < count; i++)
                RT_TRY(rt_fingerprint(context, rt_text_at(job->x, first + i), &hashes[i]));
        } else {
            RT_TRY(fingerprint_digits(context, job->x, first, count, hashes));
        }
        RT_FOR_INT_TYPE(job->out->tensor.type, write_buckets, job->out->values, first, count,
                        hashes, job->buckets);
        RT_TRY(rt_poll(context, 4 * count));
    }
    return RT_OK;
}

static rt_status hash_each_value(rt_context *context, const rt_tensor *x, rt_buckets buckets,
                                 rt_type type, rt_builder *out)
{
    if (x->type != RT_TEXT)
        RT_TRY(rt_need_ints(context, &x, "x"));
    rt_start(out, type);
    rt_add_dims(out, x, 0, x->rank);
    RT_TRY(rt_reserve(context, out, 0));
    hashing_job job = {x, buckets, out};
    return rt_parallel(context, hash_value_range, &job, x->count,
                       4 * x->count + rt_value_bytes(x) / 8, 0);
}

rt_status rt_hash_values(rt_context *context, const rt_tensor *x, rt_int buckets, rt_builder *out)
{
    if (buckets < 1)
        return rt_fail(context, "buckets must be 1 or more, but is %lld", buckets);
    return hash_each_value(context, x, rt_buckets_of(buckets), rt_int_type(buckets - 1), out);
}

rt_status rt_fingerprint_values(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    return hash_each_value(context, x, (rt_buckets){0}, RT_INT64, out);
}
