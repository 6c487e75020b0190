/* TFRecord files. A record is its 8-byte length and its bytes, each followed by a checksum. */
#ifndef RT_TFRECORD_H
#define RT_TFRECORD_H

#include "core/tensor/builder.h"

rt_status rt_frame_record(rt_context *context, rt_string record, rt_string *framed);

/* Turns a list of framed records into the one string that is their file. */
rt_status rt_join_records(rt_context *context, rt_builder *records);

/* The result is a flat list of strings. */
rt_status rt_from_tfrecord(rt_context *context, rt_string file, rt_builder *out);

#endif
