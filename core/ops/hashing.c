#include "core/ops/hashing.h"

#include "core/formats/number.h"
#include "core/ops/fingerprint.h"
#include "core/ops/hash_buckets.h"
#include "core/tensor/blocks.h"
#include "core/tensor/checks.h"
#include "core/tensor/parallel.h"
#include "core/tensor/types.h"

typedef struct hashing_job {
    const rt_tensor *x;
    rt_buckets buckets; /* none: the whole fingerprint */
    rt_builder *out;
} hashing_job;

static rt_status fingerprint_digits(rt_context *context, const rt_tensor *x, rt_int first,
                                    rt_int count, uint64_t *hashes)
{
    char digits[RT_BLOCK * RT_LONGEST_INT + RT_NUMBER_ROOM];
    int32_t offsets[RT_BLOCK + 1], size = 0;
    offsets[0] = 0;
    for (rt_int i = 0; i < count; i++)
        offsets[i + 1] = size += rt_print_int(rt_int_at(x, first + i), digits + size);
    rt_tensor printed;
    rt_view_numbers(&printed, RT_TEXT, digits, count);
    printed.offsets = offsets;
    printed.limit = digits + sizeof digits;
    return rt_fingerprint_strings(context, &printed, 0, count, hashes);
}

static rt_status hash_value_range(rt_context *context, const void *erased, rt_int first,
                                  rt_int last)
{
    const hashing_job *job = erased;
    uint64_t hashes[RT_BLOCK];
    for (; first < last; first += RT_BLOCK) {
        rt_int count = rt_min(last - first, RT_BLOCK);
        RT_TRY(job->x->type == RT_TEXT
                   ? rt_fingerprint_strings(context, job->x, first, count, hashes)
                   : fingerprint_digits(context, job->x, first, count, hashes));
        if (job->buckets.count)
            rt_write_buckets(job->buckets, hashes, count, job->out, first);
        else
            rt_store(job->out, first, count, RT_INT64, hashes);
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
    RT_TRY(rt_need_at_least(context, buckets, "buckets", 1));
    return hash_each_value(context, x, rt_buckets_of(buckets), rt_int_type(buckets - 1), out);
}

rt_status rt_fingerprint_values(rt_context *context, const rt_tensor *x, rt_builder *out)
{
    return hash_each_value(context, x, (rt_buckets){0}, RT_INT64, out);
}
