#include "core/formats/tfrecord.h"

#include "core/formats/compression.h"
#include "core/formats/crc32c.h"

enum { RECORD_LENGTH = 8, RECORD_HEAD = 12, RECORD_FRAME = 16 };

/* The CRC is masked, so that a record that holds records does not cancel its own. */
static rt_status record_checksum(rt_context *context, const char *bytes, rt_int size,
                                 uint32_t *checksum)
{
    uint32_t crc = 0;
    for (rt_int done = 0; done < size; done += RT_POLL_INTERVAL) {
        rt_int step = rt_min(RT_POLL_INTERVAL, size - done);
        crc = rt_crc32c(crc, bytes + done, step);
        RT_TRY(rt_poll(context, step));
    }
    *checksum = (crc >> 15 | crc << 17) + 0xa282ead8U;
    return RT_OK;
}

static rt_status put_checked_bytes(rt_context *context, const char *bytes, rt_int size, char **to)
{
    uint32_t checksum;
    RT_TRY(record_checksum(context, bytes, size, &checksum));
    RT_TRY(rt_move(context, *to, bytes, size));
    memcpy(*to + size, &checksum, sizeof checksum);
    *to += size + (rt_int)sizeof checksum;
    return RT_OK;
}

rt_status rt_frame_record(rt_context *context, rt_string record, rt_string *framed)
{
    RT_TRY(rt_check_bytes(context, record.size + RECORD_FRAME));
    char *to;
    RT_ALLOC(context, to, record.size + RECORD_FRAME);
    *framed = (rt_string){to, record.size + RECORD_FRAME};
    RT_TRY(put_checked_bytes(context, (const char *)&record.size, RECORD_LENGTH, &to));
    return put_checked_bytes(context, record.data, record.size, &to);
}

rt_status rt_join_records(rt_context *context, rt_builder *records)
{
    rt_string file = {records->tensor.values, rt_value_bytes(&records->tensor)};
    if (records->blob) {
        /* From the start of its allocation, the file can be handed over without a copy. */
        RT_TRY(rt_move(context, records->blob, file.data, file.size));
        file.data = records->blob;
    }
    rt_set_text(records, file);
    return RT_OK;
}

static rt_status matches_checksum(rt_context *context, const char *bytes, rt_int size,
                                  bool *matches)
{
    uint32_t checksum;
    RT_TRY(record_checksum(context, bytes, size, &checksum));
    *matches = memcmp(&checksum, bytes + size, sizeof checksum) == 0;
    return RT_OK;
}

static rt_status refuse_record(rt_context *context, rt_int record, rt_int at, const char *fault)
{
    return rt_fail(context, "blob is damaged: record %lld, at byte %lld, %s", record, at, fault);
}

static rt_status count_records(rt_context *context, rt_string file, rt_int *count)
{
    *count = 0;
    for (rt_int at = 0, size; at < file.size; at += size + RECORD_FRAME, ++*count) {
        if (file.size - at < RECORD_HEAD) {
            RT_TRY(at ? RT_OK : rt_need_uncompressed(context, file));
            return refuse_record(context, *count, at, "is cut short");
        }
        bool sound;
        RT_TRY(matches_checksum(context, file.data + at, RECORD_LENGTH, &sound));
        if (!sound && at == 0) {
            RT_TRY(rt_need_uncompressed(context, file));
            return rt_fail(context, "blob is not a TFRecord file: its first checksum is wrong");
        }
        if (!sound)
            return refuse_record(context, *count, at, "fails the checksum of its length");
        memcpy(&size, file.data + at, RECORD_LENGTH);
        if (size < 0 || size > file.size - at - RECORD_FRAME)
            return refuse_record(context, *count, at, "is cut short");
    }
    return RT_OK;
}

rt_status rt_from_tfrecord(rt_context *context, rt_string file, rt_builder *out)
{
    rt_int count;
    RT_TRY(count_records(context, file, &count));
    rt_start(out, RT_TEXT);
    rt_add_uniform(out, count);
    RT_TRY(rt_reserve(context, out, file.size - RECORD_FRAME * count));
    for (rt_int i = 0, at = 0, size; i < count; i++, at += size + RECORD_FRAME) {
        const char *record = file.data + at + RECORD_HEAD;
        memcpy(&size, file.data + at, RECORD_LENGTH);
        bool sound;
        RT_TRY(matches_checksum(context, record, size, &sound));
        if (!sound)
            return refuse_record(context, i, at, "fails its checksum");
        RT_TRY(rt_move(context, (char *)out->values + out->offsets[i], record, size));
        out->offsets[i + 1] = (int32_t)(out->offsets[i] + size);
        RT_TRY(rt_poll(context, 4));
    }
    return RT_OK;
}
