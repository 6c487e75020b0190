#include "core/simd/marks.h"

#include "core/simd/dispatch.h"

RT_INLINE int find_marks_from(const int32_t *cells, int first, int count, int32_t *positions,
                              int found)
{
    for (int i = first; i < count; i++) {
        positions[found] = i;
        found += cells[i] != 0;
    }
    return found;
}

#ifdef RT_AVX2
#include <immintrin.h>

RT_AVX2 static int find_marks_avx2(const int32_t *cells, int count, int32_t *positions)
{
    /* For each pattern of four marks, the lanes that have one. */
    static const int32_t lanes[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    int i = 0;
    size_t found = 0;
    for (__m128i first = _mm_setzero_si128(); i + 8 <= count; i += 8) {
        __m256i eight = _mm256_loadu_si256((const void *)(cells + i));
        unsigned marks = ~(unsigned)_mm256_movemask_ps(
            (__m256)_mm256_cmpeq_epi32(eight, _mm256_setzero_si256()));
        for (int half = 0; half < 2; half++, marks >>= 4) {
            __m128i marked = _mm_loadu_si128((const void *)lanes[marks & 15]);
            _mm_storeu_si128((void *)(positions + found), _mm_add_epi32(first, marked));
            found += (size_t)__builtin_popcount(marks & 15);
            first = _mm_add_epi32(first, _mm_set1_epi32(4));
        }
    }
    return find_marks_from(cells, i, count, positions, (int)found);
}
#endif

int rt_find_marks(const int32_t *cells, int count, int32_t *positions)
{
#ifdef RT_AVX2
    if (rt_has_avx2())
        return find_marks_avx2(cells, count, positions);
#endif
    return find_marks_from(cells, 0, count, positions, 0);
}
