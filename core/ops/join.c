#include "core/ops/join.h"

#include "core/simd/dispatch.h"
#include "core/tensor/checks.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

/* Kept in a local variable, so that its fields stay in registers while bytes are written. */
typedef struct string_joiner {
    const char *from, *from_limit;
    const int32_t *offsets;
    char *text, *to, *to_limit;
    int32_t *ends;
    rt_string separator;
    uint64_t separator_word; /* its first 8 bytes */
} string_joiner;

RT_INLINE string_joiner start_joiner(const rt_tensor *x, rt_string separator, rt_builder *out)
{
    uint64_t word = 0;
    for (rt_int i = 0; i < rt_min(separator.size, 8); i++)
        word |= (uint64_t)(unsigned char)separator.data[i] << (8 * i);
    char *text = out->values;
    return (string_joiner){.from = x->values,
                           .from_limit = x->limit,
                           .offsets = x->offsets,
                           .text = text,
                           .to = text,
                           .to_limit = (char *)out->offsets,
                           .ends = out->offsets + 1,
                           .separator = separator,
                           .separator_word = word};
}

static rt_status join_long_piece(rt_context *context, char *to, rt_string piece)
{
    RT_TRY(rt_poll(context, piece.size / 8));
    return rt_move(context, to, piece.data, piece.size);
}

/* Writes the strings [first, end) of x as one. Short ones take a single over-wide move each. */
RT_INLINE rt_status join_run(rt_context *context, string_joiner *joiner, rt_int first, rt_int end)
{
    const rt_int chunk = sizeof(rt_chunk), word = sizeof joiner->separator_word;
    rt_string separator = joiner->separator;
    rt_int step = separator.size ? 1 : end - first;
    for (rt_int i = first; i < end; i += step) {
        rt_string piece = {joiner->from + joiner->offsets[i],
                           joiner->offsets[i + step] - joiner->offsets[i]};
        rt_int gap = i + step < end ? separator.size : 0;
        char *to = joiner->to;
        if (piece.size <= chunk && separator.size <= word &&
            joiner->to_limit - to >= chunk + word && joiner->from_limit - piece.data >= chunk) {
            *(rt_chunk *)to = *(const rt_chunk *)piece.data;
            memcpy(to + piece.size, &joiner->separator_word, sizeof joiner->separator_word);
        } else {
            RT_TRY(join_long_piece(context, to, piece));
            RT_TRY(join_long_piece(context, to + piece.size, (rt_string){separator.data, gap}));
        }
        joiner->to = to + piece.size + gap;
        if (i % RT_BLOCK == 0)
            RT_TRY(rt_poll(context, RT_BLOCK));
    }
    *joiner->ends++ = (int32_t)(joiner->to - joiner->text);
    return RT_OK;
}

RT_INLINE rt_status join_lists_loop(rt_context *context, const rt_tensor *x, rt_string separator,
                                    rt_builder *out)
{
    string_joiner joiner = start_joiner(x, separator, out);
    const rt_dim lists = x->dims[x->rank - 1];
    for (rt_int list = 0, count = out->tensor.count; list < count; list++) {
        RT_TRY(join_run(context, &joiner, rt_split(&lists, list), rt_split(&lists, list + 1)));
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

RT_VECTORISED(rt_status, join_lists,
              (rt_context * context, const rt_tensor *x, rt_string separator, rt_builder *out),
              (context, x, separator, out))

static rt_status need_lists_of_text(rt_context *context, const rt_tensor *x)
{
    RT_TRY(rt_need_list(context, x, "x"));
    return rt_need_text(context, x, "x");
}

rt_status rt_join(rt_context *context, const rt_tensor *x, rt_string separator, rt_builder *out)
{
    RT_TRY(need_lists_of_text(context, x));
    rt_start(out, RT_TEXT);
    rt_add_dims(out, x, 0, x->rank - 1);
    rt_int gaps = x->count;
    for (rt_int list = 0; x->count && list < out->tensor.count; list++) {
        gaps -= rt_length(&x->dims[x->rank - 1], list) > 0;
        RT_TRY(rt_poll(context, 1));
    }
    RT_TRY(rt_reserve(context, out, rt_value_bytes(x) + gaps * separator.size));
    return join_lists(context, x, separator, out);
}

typedef struct ngram_job {
    const rt_tensor *x;
    rt_int n, max_n;
    rt_string separator;
} ngram_job;

/* The n-grams of a list span as many bytes as the sum of their end offsets less the sum of their
 * start offsets, and going from one size to the next takes one term out of each. */
static rt_status measure_ngrams(rt_context *context, const ngram_job *job, rt_int *count,
                                rt_int *bytes)
{
    const rt_dim *lists = &job->x->dims[job->x->rank - 1];
    for (rt_int list = 0; list < rt_items(job->x, job->x->rank - 1); list++) {
        const int32_t *offsets = job->x->offsets + rt_split(lists, list);
        rt_int length = rt_length(lists, list), spanned = 0;
        for (rt_int n = 1; n <= rt_min(job->max_n, length); n++) {
            rt_int grams = length - n + 1;
            spanned += offsets[grams] - offsets[n - 1];
            if (n >= job->n) {
                rt_int gaps = rt_size_product(grams * (n - 1), job->separator.size);
                *count += grams;
                *bytes = rt_size_sum(*bytes, rt_size_sum(spanned, gaps));
            }
            RT_TRY(rt_poll(context, 1));
        }
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

RT_INLINE rt_status write_ngrams_loop(rt_context *context, const ngram_job *job, rt_builder *out)
{
    string_joiner joiner = start_joiner(job->x, job->separator, out);
    int last = job->x->rank - 1;
    for (rt_int list = 0; list < rt_items(job->x, last); list++) {
        rt_int first = rt_split(&job->x->dims[last], list);
        rt_int end = rt_split(&job->x->dims[last], list + 1);
        for (rt_int n = job->n; n <= rt_min(job->max_n, end - first); n++)
            for (rt_int start = first; start + n <= end; start++)
                RT_TRY(join_run(context, &joiner, start, start + n));
        out->splits[last][list + 1] = (int32_t)(joiner.ends - out->offsets - 1);
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

RT_VECTORISED(rt_status, write_ngrams,
              (rt_context * context, const ngram_job *job, rt_builder *out), (context, job, out))

rt_status rt_ngrams(rt_context *context, const rt_tensor *x, rt_int n, rt_int max_n,
                    rt_string separator, rt_builder *out)
{
    RT_TRY(need_lists_of_text(context, x));
    RT_TRY(rt_need_at_least(context, n, "n", 1));
    if (max_n < n)
        return rt_fail(context, "max_n must be at least n, which is %lld, but is %lld", n, max_n);

    ngram_job job = {x, n, max_n, separator};
    rt_int count = 0, bytes = 0;
    if (x->count)
        RT_TRY(measure_ngrams(context, &job, &count, &bytes));
    rt_start(out, RT_TEXT);
    rt_add_dims(out, x, 0, x->rank - 1);
    if (!count) {
        rt_add_uniform(out, 0);
        return rt_reserve(context, out, 0);
    }
    rt_add_ragged(out, count);
    RT_TRY(rt_reserve(context, out, bytes));
    return write_ngrams(context, &job, out);
}
