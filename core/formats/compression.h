/* Tells a compressed file from a damaged one, for the message's sake. */
#ifndef RT_COMPRESSION_H
#define RT_COMPRESSION_H

#include "core/formats/escapes.h"
#include "core/tensor/context.h"

static inline rt_status rt_need_uncompressed(rt_context *context, rt_string file)
{
    bool zlib =
        file.size > 1 && file.data[0] == 0x78 && (0x7800 + (unsigned char)file.data[1]) % 31 == 0;
    if (zlib || rt_starts_with(file, "\x1f\x8b"))
        return rt_fail(context, "blob is compressed with %s; decompress it first",
                       zlib ? "zlib" : "gzip");
    if (rt_starts_with(file, "PK\3\4"))
        return rt_fail(context, "blob is a zip archive, as .npz files are; unpack it first");
    return RT_OK;
}

#endif
