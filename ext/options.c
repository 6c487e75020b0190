#include "ext/options.h"

#include "core/formats/number.h"
#include "core/tensor/shape.h"
#include "core/tensor/types.h"

#include <math.h>

typedef enum {
    OPTION_INTEGER,
    OPTION_AXIS,
    OPTION_BITS,
    OPTION_KEYWORD,
    OPTION_BOOLEAN,
    OPTION_NUMBER,
    OPTION_WORD
} option_kind;

typedef struct option_rule {
    const char *name;
    size_t field;
    option_kind kind;
    const char *keywords[5];
    const char *expected;
} option_rule;

#define OPTION_FIELD(name) #name, offsetof(sql_options, name)
#define INTEGER_OPTION(name)                                                                       \
    {                                                                                              \
        OPTION_FIELD(name), OPTION_INTEGER, {NULL}, "an integer"                                   \
    }

static const option_rule option_rules[] = {
    {OPTION_FIELD(axis), OPTION_AXIS, {"all"}, "an integer or all"},
    INTEGER_OPTION(batch_dims),
    INTEGER_OPTION(ndim),
    INTEGER_OPTION(ragged_rank),
    INTEGER_OPTION(step),
    INTEGER_OPTION(limit),
    INTEGER_OPTION(offset),
    INTEGER_OPTION(unknown),
    INTEGER_OPTION(minlength),
    INTEGER_OPTION(maxlength),
    INTEGER_OPTION(num_buckets),
    INTEGER_OPTION(max_tokens),
    INTEGER_OPTION(min_count),
    {OPTION_FIELD(hash_key), OPTION_BITS, {NULL}, "an integer of 64 bits"},
    {OPTION_FIELD(binary_output), OPTION_BOOLEAN, {"false", "true"}, "true or false"},
    {OPTION_FIELD(batched), OPTION_BOOLEAN, {"false", "true"}, "true or false"},
    {OPTION_FIELD(stacked),
     OPTION_KEYWORD,
     {"none", "params", "indices", "both"},
     "none, params, indices or both"},
    {OPTION_FIELD(pad), OPTION_KEYWORD, {"right", "left"}, "right or left"},
    {OPTION_FIELD(keep), OPTION_KEYWORD, {"first", "last"}, "first or last"},
    {OPTION_FIELD(order), OPTION_KEYWORD, {"asc", "desc"}, "asc or desc"},
    {OPTION_FIELD(combiner), OPTION_KEYWORD, {"mean", "sum", "sqrtn"}, "mean, sum or sqrtn"},
    {OPTION_FIELD(splits), OPTION_KEYWORD, {"int64", "int32"}, "int64 or int32"},
    {"default", offsetof(sql_options, fallback), OPTION_NUMBER, {NULL}, "a number"},
    {OPTION_FIELD(nulls), OPTION_NUMBER, {"skip"}, "skip or a number"},
    {OPTION_FIELD(dtype), OPTION_WORD, {NULL}, "the name of a type"},
};

/* Cuts `*rest` at the first `separator`, and gives the trimmed text before it. */
static rt_string cut_at(rt_string *rest, char separator)
{
    const char *end = memchr(rest->data, separator, (size_t)rest->size);
    rt_string head = {rest->data, end ? end - rest->data : rest->size};
    rt_int used = head.size + (end != NULL);
    *rest = (rt_string){rest->data + used, rest->size - used};
    return rt_trim(head);
}

static bool is_declared(const option_rule *rule, const char *declared)
{
    for (rt_string rest = rt_string_of(declared); rest.size;) {
        rt_string pair = cut_at(&rest, ',');
        if (rt_is_word(cut_at(&pair, '='), rule->name))
            return true;
    }
    return false;
}

static const option_rule *find_rule(rt_string name, const char *declared)
{
    for (int i = 0; i < RT_COUNT_OF(option_rules); i++)
        if (rt_is_word(name, option_rules[i].name))
            return is_declared(&option_rules[i], declared) ? &option_rules[i] : NULL;
    return NULL;
}

/* Reads up to 2^64 - 1, in decimal or after 0x. */
static bool parse_bits(rt_string text, rt_int *value)
{
    static const char digits[] = "0123456789abcdef";
    bool hex = text.size > 2 && text.data[0] == '0' && rt_lower(text.data[1]) == 'x';
    uint64_t base = hex ? 16 : 10, bits = 0;
    for (rt_int i = hex ? 2 : 0; i < text.size; i++) {
        const char *digit = memchr(digits, rt_lower(text.data[i]), (size_t)base);
        if (!digit || __builtin_mul_overflow(bits, base, &bits) ||
            __builtin_add_overflow(bits, (uint64_t)(digit - digits), &bits))
            return false;
    }
    *value = (rt_int)bits;
    return text.size > 0;
}

static bool parse_whole(rt_string text, rt_int *value)
{
    rt_value number;
    if (!rt_parse_number(text, &number))
        return false;
    if (number.kind == RT_REAL && !(fabs(number.real) <= RT_MAX_WHOLE))
        return false;
    *value = number.kind == RT_REAL ? (rt_int)number.real : number.integer;
    return number.kind == RT_INTEGER || (double)*value == number.real;
}

static bool store_option(const option_rule *rule, rt_string text, sql_options *options)
{
    void *field = (char *)options + rule->field;
    rt_int *integer = field;
    for (int i = 0; rule->keywords[i]; i++) {
        if (!rt_is_word(text, rule->keywords[i]))
            continue;
        if (rule->kind == OPTION_NUMBER)
            *(rt_value *)field = (rt_value){RT_STRING, .string = rt_string_of(rule->keywords[i])};
        else
            *integer = rule->kind == OPTION_AXIS ? RT_AXIS_ALL : i;
        return true;
    }
    switch (rule->kind) {
    case OPTION_INTEGER:
        return parse_whole(text, integer) && *integer != RT_UNSET;
    case OPTION_AXIS:
        return parse_whole(text, integer) && *integer > RT_AXIS_ALL;
    case OPTION_BITS:
        return parse_bits(text, integer) || parse_whole(text, integer);
    case OPTION_BOOLEAN:
        return parse_whole(text, integer) && (*integer == 0 || *integer == 1);
    case OPTION_NUMBER:
        return rt_parse_number(text, field);
    case OPTION_WORD:
        if (text.size == 0 || text.size >= (rt_int)sizeof options->dtype)
            return false;
        memset(field, 0, sizeof options->dtype);
        for (rt_int i = 0; i < text.size; i++)
            ((char *)field)[i] = rt_lower(text.data[i]);
        return (rt_int)strlen(field) == text.size;
    default:
        return false;
    }
}

static rt_status apply_options(rt_context *context, const char *declared, rt_string text,
                               sql_options *options)
{
    unsigned given = 0;
    for (text = rt_trim(text); text.size;) {
        rt_string pair = cut_at(&text, ','), value = pair, name = cut_at(&value, '=');
        if (name.size == pair.size)
            return rt_fail(context, "options are written name=value, not '%.*s'; known: %s",
                           rt_quoted_size(pair), pair.data, declared);
        const option_rule *rule = find_rule(name, declared);
        if (!rule)
            return rt_fail(context, "unknown option '%.*s'; known: %s", rt_quoted_size(name),
                           name.data, declared);
        unsigned bit = 1U << (rule - option_rules);
        if (given & bit)
            return rt_fail(context, "option %s is given twice", rule->name);
        given |= bit;
        value = rt_trim(value);
        if (!store_option(rule, value, options))
            return rt_fail(context, "option %s must be %s, not '%.*s'", rule->name, rule->expected,
                           rt_quoted_size(value), value.data);
    }
    return RT_OK;
}

rt_status sql_parse_options(rt_context *context, const char *declared, rt_string text,
                            sql_options *options)
{
    memset(options, 0, sizeof *options);
    for (rt_string rest = rt_string_of(declared); rest.size;) {
        rt_string value = cut_at(&rest, ',');
        const option_rule *rule = find_rule(cut_at(&value, '='), declared);
        if (!store_option(rule, value, options) && rule->kind < OPTION_NUMBER)
            *(rt_int *)((char *)options + rule->field) = RT_UNSET;
    }
    return apply_options(context, declared, text, options);
}

bool sql_starts_with_option(rt_string text, const char *declared)
{
    const char *at = text.data, *end = text.data + text.size;
    while (at < end && rt_is_space(*at))
        at++;
    rt_string name = {at, 0};
    for (; at < end && ((rt_lower(*at) >= 'a' && rt_lower(*at) <= 'z') || *at == '_'); at++)
        name.size++;
    while (at < end && rt_is_space(*at))
        at++;
    return name.size && at < end && *at == '=' && (!declared || find_rule(name, declared));
}
