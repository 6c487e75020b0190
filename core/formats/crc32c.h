/* Castagnoli's checksum, by the processor's instruction where there is one. */
#ifndef RT_CRC32C_H
#define RT_CRC32C_H

#include "core/tensor/base.h"

/* Extends `crc`, which is 0 for no bytes. */
uint32_t rt_crc32c(uint32_t crc, const char *bytes, rt_int size);

#endif
