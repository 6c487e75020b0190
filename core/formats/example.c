#include "core/formats/example.h"

#include "core/formats/escapes.h"
#include "core/formats/number.h"
#include "core/formats/protobuf.h"
#include "core/tensor/checks.h"
#include "core/tensor/splits.h"

/* Field numbers. Example, Features and the three lists each have only the first. */
enum { EXAMPLE_ONLY_FIELD = 1, EXAMPLE_KEY = 1, EXAMPLE_FEATURE = 2 };
enum { EXAMPLE_NO_LIST, EXAMPLE_BYTES_LIST, EXAMPLE_FLOAT_LIST, EXAMPLE_INT64_LIST };

static const char row_lengths_suffix[] = "$row_lengths_";
static const rt_type example_list_types[] = {RT_EMPTY, RT_TEXT, RT_FLOAT32, RT_INT8};

/* One entry of the map: the values of x, or the row lengths of one of its dimensions. */
typedef struct example_entry {
    rt_string key;
    int list, dimension; /* dimension 0: the values */
    rt_repeated field;
} example_entry;

static rt_int example_feature_size(const example_entry *entry)
{
    return entry->list == EXAMPLE_NO_LIST ? 0 : rt_field_size(entry->field.size);
}

static rt_int example_entry_size(const example_entry *entry)
{
    return rt_field_size(entry->key.size) + rt_field_size(example_feature_size(entry));
}

static rt_status plan_example_values(rt_context *context, const rt_feature *feature,
                                     example_entry *entry)
{
    const rt_tensor *x = feature->x;
    int list = x->type == RT_TEXT     ? EXAMPLE_BYTES_LIST
               : rt_is_float(x->type) ? EXAMPLE_FLOAT_LIST
               : x->type == RT_EMPTY  ? EXAMPLE_NO_LIST
                                      : EXAMPLE_INT64_LIST;
    *entry = (example_entry){
        feature->name, list, 0, {x, 0, x->count, example_list_types[list], EXAMPLE_ONLY_FIELD}};
    return rt_size_repeated(context, &entry->field);
}

static rt_status plan_example_lengths(rt_context *context, const rt_feature *feature, int dimension,
                                      example_entry *entry)
{
    char *key;
    rt_int size = feature->name.size + (rt_int)sizeof row_lengths_suffix - 1;
    RT_ALLOC(context, key, size + RT_NUMBER_ROOM);
    RT_TRY(rt_move(context, key, feature->name.data, feature->name.size));
    memcpy(key + feature->name.size, row_lengths_suffix, sizeof row_lengths_suffix);
    size += rt_print_int(dimension, key + size);

    const rt_dim *dim = &feature->x->dims[dimension];
    rt_int lists = rt_items(feature->x, dimension);
    rt_int payload = dim->splits ? 0 : lists * rt_varint_size(dim->size);
    for (rt_int i = 0; i < lists && dim->splits; i++) {
        payload += rt_varint_size(rt_length(dim, i));
        RT_TRY(rt_poll(context, 1));
    }
    *entry = (example_entry){{key, size},
                             EXAMPLE_INT64_LIST,
                             dimension,
                             {feature->x, .count = lists, .payload = payload,
                              .size = lists ? rt_field_size(payload) : 0}};
    return RT_OK;
}

static rt_status put_example_entry(rt_context *context, const example_entry *entry, char **to)
{
    *to = rt_put_field(*to, EXAMPLE_ONLY_FIELD, RT_WIRE_BYTES, example_entry_size(entry));
    *to = rt_put_field(*to, EXAMPLE_KEY, RT_WIRE_BYTES, entry->key.size);
    RT_TRY(rt_move(context, *to, entry->key.data, entry->key.size));
    *to = rt_put_field(*to + entry->key.size, EXAMPLE_FEATURE, RT_WIRE_BYTES,
                       example_feature_size(entry));
    if (entry->list != EXAMPLE_NO_LIST)
        *to = rt_put_field(*to, entry->list, RT_WIRE_BYTES, entry->field.size);
    if (!entry->field.count)
        return RT_OK;
    if (!entry->dimension)
        return rt_put_repeated(context, &entry->field, to);
    *to = rt_put_field(*to, EXAMPLE_ONLY_FIELD, RT_WIRE_BYTES, entry->field.payload);
    for (rt_int i = 0; i < entry->field.count; i++) {
        *to = rt_put_varint(*to, rt_length(&entry->field.x->dims[entry->dimension], i));
        RT_TRY(rt_poll(context, 1));
    }
    return RT_OK;
}

static rt_status need_distinct_keys(rt_context *context, const example_entry *entries, int count)
{
    for (int i = 1; i < count; i++) {
        rt_string key = entries[i].key;
        for (int j = 0; j < i; j++) {
            if (rt_same_string(key, entries[j].key))
                return rt_fail(context, "two features have the name '%.*s'", rt_quoted_size(key),
                               key.data);
            RT_TRY(rt_poll(context, 1 + key.size / 16));
        }
    }
    return RT_OK;
}

rt_status rt_to_example(rt_context *context, const rt_feature *features, int count, rt_builder *out)
{
    int entry_count = 0;
    for (int i = 0; i < count; i++)
        entry_count += (int)rt_max(features[i].x->rank, 1);
    example_entry *entries, *entry;
    RT_ALLOC(context, entries, entry_count);
    entry = entries;
    for (int i = 0; i < count; i++) {
        RT_TRY(plan_example_values(context, &features[i], entry++));
        for (int d = 1; d < features[i].x->rank; d++)
            RT_TRY(plan_example_lengths(context, &features[i], d, entry++));
    }
    RT_TRY(need_distinct_keys(context, entries, entry_count));

    rt_int size = 0;
    for (int i = 0; i < entry_count; i++)
        size += rt_field_size(example_entry_size(&entries[i]));
    RT_TRY(rt_check_bytes(context, rt_field_size(size)));
    char *to;
    RT_ALLOC(context, to, rt_field_size(size));
    rt_set_text(out, (rt_string){to, rt_field_size(size)});
    to = rt_put_field(to, EXAMPLE_ONLY_FIELD, RT_WIRE_BYTES, size);
    for (int i = 0; i < entry_count; i++)
        RT_TRY(put_example_entry(context, &entries[i], &to));
    return RT_OK;
}

/* The Feature messages of one tensor: its values, then the row lengths of each dimension. */
typedef struct example_parts {
    rt_string name;
    unsigned found; /* a bit for each */
    rt_string features[RT_MAX_RANK];
} example_parts;

/* Which part of the tensor `name` has this key, or -1. */
static int example_part_of(rt_string key, rt_string name)
{
    if (key.size < name.size || !rt_same_string((rt_string){key.data, name.size}, name))
        return -1;
    rt_string suffix = {key.data + name.size, key.size - name.size};
    if (!suffix.size || rt_same_string(suffix, rt_string_of("$ragged_values")))
        return 0;
    rt_int skipped = sizeof row_lengths_suffix - 1;
    rt_value dimension;
    if (!rt_starts_with(suffix, row_lengths_suffix) ||
        !rt_parse_number((rt_string){suffix.data + skipped, suffix.size - skipped}, &dimension) ||
        dimension.kind != RT_INTEGER || dimension.integer < 1)
        return -1;
    return (int)rt_min(dimension.integer, RT_MAX_RANK);
}

static rt_status match_example_entry(rt_context *context, rt_string entry, example_parts *parts)
{
    rt_string key = {"", 0}, feature = key;
    while (entry.size) {
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &entry, &field));
        if (rt_is_field(&field, EXAMPLE_KEY, RT_WIRE_BYTES))
            key = field.bytes;
        else if (rt_is_field(&field, EXAMPLE_FEATURE, RT_WIRE_BYTES))
            feature = field.bytes;
    }
    int part = example_part_of(key, parts->name);
    if (part == RT_MAX_RANK)
        return rt_fail(context, "feature '%.*s' is past the limit of %d dimensions",
                       rt_quoted_size(key), key.data, RT_MAX_RANK);
    if (part >= 0) {
        parts->features[part] = feature;
        parts->found |= 1U << part;
    }
    return RT_OK;
}

/* Entries lie two messages deep. As in any protobuf map, the last of a key counts. */
static rt_status find_example_parts(rt_context *context, rt_string message, int depth,
                                    example_parts *parts)
{
    while (message.size) {
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &message, &field));
        if (field.number != EXAMPLE_ONLY_FIELD)
            continue;
        if (field.kind != RT_WIRE_BYTES)
            return rt_fail(context, "blob is not a tf.train.Example: field 1 holds a number");
        RT_TRY(depth ? match_example_entry(context, field.bytes, parts)
                     : find_example_parts(context, field.bytes, 1, parts));
    }
    return RT_OK;
}

typedef struct example_list {
    int kind;
    rt_string fields; /* of its Feature */
    rt_wire_tally tally;
} example_list;

/* Lists of one kind join up, and a list of another kind replaces those before it. */
static rt_status measure_example_list(rt_context *context, rt_string feature, example_list *list)
{
    *list = (example_list){EXAMPLE_NO_LIST, feature};
    while (feature.size) {
        rt_string here = feature;
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &feature, &field));
        if (field.number > EXAMPLE_INT64_LIST || field.kind != RT_WIRE_BYTES)
            continue;
        if (field.number != list->kind)
            *list = (example_list){(int)field.number, here};
        RT_TRY(rt_count_repeated(context, field.bytes, EXAMPLE_ONLY_FIELD,
                                 example_list_types[list->kind], &list->tally));
    }
    return RT_OK;
}

/* Starts a result of the list's type, with `rows` rows. */
static void start_example_list(const example_list *list, rt_int rows, rt_builder *out)
{
    rt_start(out, example_list_types[list->kind]);
    rt_add_uniform(out, rows);
}

static rt_status read_example_list(rt_context *context, const example_list *list, rt_builder *out)
{
    RT_TRY(rt_reserve(context, out, list->tally.text_bytes));
    rt_int filled = 0;
    for (rt_string rest = list->fields; rest.size;) {
        rt_wire_field field;
        RT_TRY(rt_take_field(context, &rest, &field));
        if (rt_is_field(&field, list->kind, RT_WIRE_BYTES))
            RT_TRY(rt_read_repeated(context, field.bytes, EXAMPLE_ONLY_FIELD, out, &filled));
    }
    return RT_OK;
}

static rt_status refuse_example_lengths(rt_context *context, const example_parts *parts,
                                        int dimension, const char *fault)
{
    return rt_fail(context, "feature '%.*s%s%d' %s", rt_quoted_size(parts->name), parts->name.data,
                   row_lengths_suffix, dimension, fault);
}

/* Reads the splits that cut *items up, and sets *items to the number of lists. */
static rt_status read_example_splits(rt_context *context, const example_parts *parts, int dimension,
                                     rt_int *items, const int32_t **result)
{
    if (!(parts->found >> dimension & 1))
        return refuse_example_lengths(context, parts, dimension, "is missing");
    example_list list;
    rt_builder read;
    RT_TRY(measure_example_list(context, parts->features[dimension], &list));
    start_example_list(&list, list.tally.count, &read);
    RT_TRY(read_example_list(context, &list, &read));
    const rt_tensor *lengths = &read.tensor;
    if (!rt_is_int(lengths->type))
        return refuse_example_lengths(context, parts, dimension, "does not hold ints");
    rt_int negative, total;
    RT_TRY(rt_find_outside(context, lengths, 0, LLONG_MAX, &negative));
    if (negative >= 0)
        return refuse_example_lengths(context, parts, dimension, "holds a negative length");
    int32_t *splits;
    RT_ALLOC(context, splits, lengths->count + 1);
    splits[0] = 0;
    RT_TRY(rt_splits_of_lengths(context, lengths, splits, &total));
    if (total != *items)
        return rt_fail(context, "feature '%.*s%s%d' adds up to %lld, but there are %lld items",
                       rt_quoted_size(parts->name), parts->name.data, row_lengths_suffix, dimension,
                       total, *items);
    *items = lengths->count;
    *result = splits;
    return RT_OK;
}

rt_status rt_from_example(rt_context *context, rt_string example, rt_string name, rt_builder *out)
{
    example_parts parts;
    parts.name = name;
    parts.found = 0;
    RT_TRY(find_example_parts(context, example, 0, &parts));
    if (!(parts.found & 1)) {
        rt_set_value(out, (rt_value){RT_NULL});
        return RT_OK;
    }
    example_list list;
    RT_TRY(measure_example_list(context, parts.features[0], &list));
    const int32_t *splits[RT_MAX_RANK];
    int rank = 32 - __builtin_clz(parts.found);
    rt_int items = list.tally.count;
    for (int d = rank - 1; d > 0; d--)
        RT_TRY(read_example_splits(context, &parts, d, &items, &splits[d]));
    start_example_list(&list, items, out);
    for (int d = 1; d < rank; d++)
        rt_add_splits(out, splits[d]);
    return read_example_list(context, &list, out);
}
