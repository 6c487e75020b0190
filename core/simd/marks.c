#include "core/simd/marks.h"

#include "core/simd/dispatch.h"

RT_INLINE int find_marks_from(const int32_t *cells, const int32_t *companions, int done, int count,
                              int32_t first, rt_marked marked, int found)
{
    for (int i = done; i < count; i++) {
        int32_t cell = cells[i];
        marked.positions[found] = first + i;
        marked.cells[found] = cell;
        if (companions)
            marked.companions[found] = companions[i];
        found += cell != 0;
    }
    return found;
}

#ifdef RT_AVX2
#include <immintrin.h>

/* A byte for each bit that is set in `marks`, lowest first, holding the number of that bit. */
#define MARKED_LANE(marks, lane)                                                                   \
    ((uint64_t)((marks) >> (lane)&1) * (lane) << 8 * __builtin_popcount((marks) % (1 << (lane))))
#define MARKED_1(m)                                                                                \
    (MARKED_LANE(m, 1) | MARKED_LANE(m, 2) | MARKED_LANE(m, 3) | MARKED_LANE(m, 4) |               \
     MARKED_LANE(m, 5) | MARKED_LANE(m, 6) | MARKED_LANE(m, 7))
#define MARKED_4(m) MARKED_1(m), MARKED_1((m) + 1), MARKED_1((m) + 2), MARKED_1((m) + 3)
#define MARKED_16(m) MARKED_4(m), MARKED_4((m) + 4), MARKED_4((m) + 8), MARKED_4((m) + 12)
#define MARKED_64(m) MARKED_16(m), MARKED_16((m) + 16), MARKED_16((m) + 32), MARKED_16((m) + 48)

RT_AVX2 static int find_marks_avx2(const int32_t *cells, const int32_t *companions, int count,
                                   int32_t first, rt_marked marked)
{
    static const uint64_t marked_lanes[] = {MARKED_64(0), MARKED_64(64), MARKED_64(128),
                                            MARKED_64(192)};
    size_t i = 0, found = 0;
    for (__m256i position = _mm256_set1_epi32(first); i + 8 <= (size_t)count; i += 8) {
        __m256i eight = _mm256_loadu_si256((const void *)(cells + i));
        unsigned marks = 255 ^ (unsigned)_mm256_movemask_ps(
                                   (__m256)_mm256_cmpeq_epi32(eight, _mm256_setzero_si256()));
        __m256i lanes = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&marked_lanes[marks]));
        _mm256_storeu_si256((void *)(marked.positions + found), _mm256_add_epi32(position, lanes));
        _mm256_storeu_si256((void *)(marked.cells + found),
                            _mm256_permutevar8x32_epi32(eight, lanes));
        if (companions) {
            eight = _mm256_loadu_si256((const void *)(companions + i));
            _mm256_storeu_si256((void *)(marked.companions + found),
                                _mm256_permutevar8x32_epi32(eight, lanes));
        }
        found += (size_t)__builtin_popcount(marks);
        position = _mm256_add_epi32(position, _mm256_set1_epi32(8));
    }
    return find_marks_from(cells, companions, (int)i, count, first, marked, (int)found);
}
#endif

int rt_find_marks(const int32_t *cells, const int32_t *companions, int count, int32_t first,
                  const rt_marked *marked)
{
#ifdef RT_AVX2
    if (rt_has_avx2())
        return find_marks_avx2(cells, companions, count, first, *marked);
#endif
    return find_marks_from(cells, companions, 0, count, first, *marked, 0);
}
