#include "core/ops/elementwise.h"

#include "core/ops/spread.h"
#include "core/ops/zip.h"
#include "core/tensor/comparable.h"

#include <math.h>

/* The outcomes that make a comparison true. */
enum { COMPARE_LESS = 1, COMPARE_EQUAL = 2, COMPARE_GREATER = 4, COMPARE_UNORDERED = 8 };
#define COMPARE_DIFFERENT (COMPARE_LESS | COMPARE_GREATER | COMPARE_UNORDERED)

static rt_status compare_parse(rt_context *context, rt_string op, int *outcomes)
{
    static const struct {
        char text[3];
        char outcomes;
    } operators[] = {{"=", COMPARE_EQUAL},      {"<", COMPARE_LESS},
                     {">", COMPARE_GREATER},    {"<=", COMPARE_LESS | COMPARE_EQUAL},
                     {"==", COMPARE_EQUAL},     {">=", COMPARE_GREATER | COMPARE_EQUAL},
                     {"!=", COMPARE_DIFFERENT}, {"<>", COMPARE_DIFFERENT}};
    rt_string word = rt_trim(op);
    for (int i = 0; i < RT_COUNT_OF(operators); i++)
        if (rt_is_word(word, operators[i].text)) {
            *outcomes = operators[i].outcomes;
            return RT_OK;
        }
    return rt_fail(context, "op must be one of =, ==, !=, <>, <, <=, > and >=, not '%.*s'",
                   rt_quoted_size(op), op.data);
}

static inline int8_t compare_holds(int outcomes, int order)
{
    return (int8_t)(outcomes >> (1 + (order > 0) - (order < 0)) & 1);
}

/* No float type holds every int64, so these are compared as they are. */
static bool compare_int64_kernel(const rt_zip *zip, const void *const *blocks, rt_int count,
                                 void *results)
{
    int floats = zip->types[0] == RT_INT64;
    const rt_int *wholes = blocks[!floats];
    const double *reals = blocks[floats];
    int8_t *truths = results;
    for (rt_int i = 0; i < count; i++) {
        if (isnan(reals[i])) {
            truths[i] = (int8_t)(zip->variant == COMPARE_DIFFERENT);
            continue;
        }
        int order = rt_compare_int_real(wholes[i], reals[i]);
        truths[i] = compare_holds(zip->variant, floats ? order : -order);
    }
    return true;
}

RT_INLINE bool compare_kernel_loop(const rt_zip *zip, const void *const *blocks, rt_int count,
                                   void *results)
{
    int8_t *restrict truths = results;
    int8_t negate = (int8_t)(zip->variant == COMPARE_DIFFERENT);
    bool equality = negate || zip->variant == COMPARE_EQUAL;
    int swap = !!(zip->variant & COMPARE_GREATER);
#define COMPARE_AS(TYPE, T)                                                                        \
    if (zip->types[0] == (TYPE)) {                                                                 \
        const T *a = blocks[swap], *b = blocks[!swap];                                             \
        if (equality)                                                                              \
            for (rt_int i = 0; i < count; i++)                                                     \
                truths[i] = (int8_t)((a[i] == b[i]) ^ negate);                                     \
        else if (zip->variant & COMPARE_EQUAL)                                                     \
            for (rt_int i = 0; i < count; i++)                                                     \
                truths[i] = (int8_t)(a[i] <= b[i]);                                                \
        else                                                                                       \
            for (rt_int i = 0; i < count; i++)                                                     \
                truths[i] = (int8_t)(a[i] < b[i]);                                                 \
    }
    RT_EACH_NUMBER_TYPE(COMPARE_AS)
    return true;
}
RT_DEFINE_ZIP_KERNEL(compare_kernel)

static rt_status compare_text(rt_context *context, const rt_zip *zip, rt_builder *out)
{
    const rt_tensor *frame = zip->frame;
    int outcomes = zip->variant, other = zip->operands[0] == frame;
    bool equality = outcomes == COMPARE_EQUAL || outcomes == COMPARE_DIFFERENT;
    rt_start(out, RT_INT8);
    rt_add_dims(out, frame, 0, frame->rank);
    RT_TRY(rt_reserve(context, out, 0));

    rt_spread spread;
    rt_start_spread(&spread, zip->operands[other], frame, frame->rank, RT_TEXT);
    int8_t *truths = out->values;
    for (rt_int i = 0; i < frame->count; i++) {
        RT_TRY(rt_spread_to(context, &spread, i));
        rt_string own = rt_text_at(frame, i), theirs = rt_text_at(spread.operand, spread.at);
        int order = equality ? !rt_same_string(own, theirs)
                    : other  ? rt_compare_strings(own, theirs)
                             : rt_compare_strings(theirs, own);
        truths[i] = compare_holds(outcomes, order);
        RT_TRY(rt_poll(context, 1 + own.size / 16));
    }
    return RT_OK;
}

/* Whether `type` holds the numbers of x. A plain float may round to it. */
static bool compare_fits(const rt_tensor *x, rt_type type)
{
    if (rt_is_int(type))
        return true;
    if (rt_is_float(x->type))
        return x->type <= type || rt_rounds_to_float32(x);
    if (x->rank)
        return x->type <= (type == RT_FLOAT32 ? RT_INT16 : RT_INT32);
    return fabs(rt_float_at(x, 0)) < (type == RT_FLOAT32 ? 0x1p24 : RT_MAX_WHOLE);
}

rt_status rt_compare(rt_context *context, const rt_tensor *a, rt_string op, const rt_tensor *b,
                     rt_builder *out)
{
    static const char *const names[] = {"a", "b"};
    rt_zip zip = {2, {a, b}, names, .kernel = compare_kernel};
    RT_TRY(compare_parse(context, op, &zip.variant));
    RT_TRY(rt_zip_align(context, &zip));
    if (a->type == RT_TEXT || b->type == RT_TEXT) {
        RT_TRY(rt_need_comparable(context, a, "a", &b, "b"));
        return compare_text(context, &zip, out);
    }

    rt_type type = rt_zip_mix(a, b);
    if (!compare_fits(a, type) || !compare_fits(b, type))
        type = RT_FLOAT64;
    for (int i = 0; i < 2; i++) {
        zip.types[i] = compare_fits(zip.operands[i], type) ? type : RT_INT64;
        if (zip.types[i] != type)
            zip.kernel = compare_int64_kernel;
    }
    return rt_zip_numbers(context, &zip, RT_INT8, out);
}
