#include "core/formats/crc32c.h"

#include "core/simd/dispatch.h"

#ifdef RT_AVX2
#include <nmmintrin.h>
#define CRC_OF_WORD(crc, word) (uint32_t) _mm_crc32_u64(crc, word)
#define CRC_TARGET __attribute__((target("sse4.2")))
#define CRC_IN_HARDWARE() __builtin_cpu_supports("sse4.2")
#elif defined(__ARM_FEATURE_CRC32) && !defined(RT_NO_SIMD)
#include <arm_acle.h>
#define CRC_OF_WORD(crc, word) __crc32cd(crc, word)
#define CRC_TARGET
#define CRC_IN_HARDWARE() true
#endif

/* A CRC is linear, so a byte's remainder is that of its low half plus that of its high half. */
static const uint32_t crc_of_nibble[2][16] = {
    {0x00000000, 0xf26b8303, 0xe13b70f7, 0x1350f3f4, 0xc79a971f, 0x35f1141c, 0x26a1e7e8, 0xd4ca64eb,
     0x8ad958cf, 0x78b2dbcc, 0x6be22838, 0x9989ab3b, 0x4d43cfd0, 0xbf284cd3, 0xac78bf27,
     0x5e133c24},
    {0x00000000, 0x105ec76f, 0x20bd8ede, 0x30e349b1, 0x417b1dbc, 0x5125dad3, 0x61c69362, 0x7198540d,
     0x82f63b78, 0x92a8fc17, 0xa24bb5a6, 0xb21572c9, 0xc38d26c4, 0xd3d3e1ab, 0xe330a81a,
     0xf36e6f75}};

#ifdef CRC_OF_WORD
CRC_TARGET static uint32_t crc_of_words(uint32_t crc, const char *bytes, rt_int words)
{
    for (rt_int i = 0; i < words; i++) {
        uint64_t word;
        memcpy(&word, bytes + 8 * i, sizeof word);
        crc = CRC_OF_WORD(crc, word);
    }
    return crc;
}
#endif

uint32_t rt_crc32c(uint32_t crc, const char *bytes, rt_int size)
{
    rt_int done = 0;
    crc = ~crc;
#ifdef CRC_OF_WORD
    if (CRC_IN_HARDWARE()) {
        crc = crc_of_words(crc, bytes, size / 8);
        done = size - size % 8;
    }
#endif
    for (; done < size; done++) {
        crc ^= (unsigned char)bytes[done];
        crc = crc >> 8 ^ crc_of_nibble[0][crc & 15] ^ crc_of_nibble[1][crc >> 4 & 15];
    }
    return ~crc;
}
