#include "core/formats/example.h"
#include "core/formats/npy.h"
#include "core/formats/tfrecord.h"
#include "core/ops/stack.h"
#include "ext/families.h"

static rt_status to_npy_body(const sql_call *call, rt_builder *result)
{
    const rt_string *dtype = call->count > 1 ? &call->values[1].string : NULL;
    return rt_to_npy(call->context, call->args[0], dtype, result);
}

static rt_status from_npy_body(const sql_call *call, rt_builder *result)
{
    return rt_from_npy(call->context, call->values[0].string, result);
}

static rt_status to_example_body(const sql_call *call, rt_builder *result)
{
    rt_feature *features;
    RT_ALLOC(call->context, features, call->count / 2);
    int count = 0;
    for (int i = 0; i < call->count; i += 2)
        if (call->args[i + 1])
            features[count++] = (rt_feature){call->values[i].string, call->args[i + 1]};
    return rt_to_example(call->context, features, count, result);
}

static rt_status from_example_body(const sql_call *call, rt_builder *result)
{
    return rt_from_example(call->context, call->values[0].string, call->values[1].string, result);
}

static rt_status to_tfrecord_step(const sql_call *call)
{
    rt_value framed = {RT_STRING};
    RT_TRY(rt_frame_record(call->context, call->values[0].string, &framed.string));
    rt_tensor item;
    rt_scalar room;
    rt_view_value(&item, &room, &framed);
    return rt_stack_push(call->context, call->memory, call->state, &item, call->values + 1,
                         call->count - 1);
}

static rt_status to_tfrecord_inverse(const sql_call *call)
{
    return rt_stack_drop(call->context, call->state);
}

static rt_status to_tfrecord_body(const sql_call *call, rt_builder *result)
{
    RT_TRY(rt_stacked(call->context, call->state, false, call->last, result));
    return rt_join_records(call->context, result);
}

static const sql_aggregate tfrecord_writing = {sizeof(rt_stack), to_tfrecord_step,
                                               to_tfrecord_inverse};

static rt_status from_tfrecord_body(const sql_call *call, rt_builder *result)
{
    return rt_from_tfrecord(call->context, call->values[0].string, result);
}

static const sql_function exchange_functions[] = {
    {.name = "ragged_to_npy",
     .parameters = {{"x", SQL_TENSOR}, {"dtype", SQL_WORD | SQL_OPTIONAL}},
     .returns = SQL_RETURNS_BYTES,
     .summary =
         "The bytes of a .npy file, for a dense tensor. `dtype` is one of those of "
         "`ragged_to_bytes`, or str or bytes for text. By default ints leave as int64, floats "
         "as their type, and text as str.",
     .example = "SELECT length(ragged_to_npy('[[1,2],[3,4]]', 'int16'))",
     .body = to_npy_body},
    {.name = "ragged_from_npy",
     .parameters = {{"blob", SQL_BYTES}},
     .summary = "Reads a .npy file of booleans, ints, floats or strings, in either byte order and "
                "in C or Fortran order.",
     .example = "SELECT ragged_json(ragged_from_npy(ragged_to_npy('[[1,2],[3,4]]', 'float32')))",
     .body = from_npy_body},
    {.name = "ragged_to_example",
     .parameters = {{"name", SQL_WORD | SQL_REPEATED}, {"x", SQL_FEATURE | SQL_NULLABLE}},
     .returns = SQL_RETURNS_BYTES,
     .summary = "A serialised tf.train.Example with a feature for each pair of arguments. A NULL "
                "`x` is left out, a scalar is a list of one, and floats round to float32. Each "
                "inner dimension d adds the feature `name$row_lengths_d`, for tf.io.RaggedFeature.",
     .example = "SELECT hex(ragged_to_example('ids', ragged('[1,2]'), 'c', 'US'))",
     .body = to_example_body},
    {.name = "ragged_from_example",
     .parameters = {{"blob", SQL_BYTES}, {"name", SQL_WORD}},
     .summary = "One feature of a tf.train.Example as a list, or NULL if it is missing. Features "
                "named `name$row_lengths_1`, `name$row_lengths_2` and so on give it more "
                "dimensions.",
     .example = "SELECT ragged_json(ragged_from_example(ragged_to_example('a', "
                "ragged('[[1,2],[3]]')), 'a'))",
     .body = from_example_body},
    {.name = "ragged_to_tfrecord",
     .parameters = {{"blob", SQL_BYTES | SQL_SKIP_NULL}, SQL_SORT_KEYS},
     .returns = SQL_RETURNS_BYTES,
     .summary = "The bytes of a TFRecord file, with a record for each table row, sorted as by "
                "`ragged_agg`. It skips NULL, and no rows give an empty file.",
     .example = "SELECT hex(ragged_to_tfrecord(column1)) FROM (VALUES (x'01'), (x'0203'))",
     .body = to_tfrecord_body,
     .aggregate = &tfrecord_writing},
    {.name = "ragged_from_tfrecord",
     .parameters = {{"blob", SQL_BYTES}},
     .returns = SQL_LISTS_BYTES,
     .summary = "A row for each record of an uncompressed TFRecord file, as a BLOB. Every checksum "
                "is verified before the first row.",
     .example = "SELECT row, hex(value) FROM ragged_from_tfrecord((SELECT "
                "ragged_to_tfrecord(column1) FROM (VALUES (x'01'), (x'0203'))))",
     .body = from_tfrecord_body},
};

SQL_DEFINE_FAMILY(exchange, "NumPy and TensorFlow files");
