#include <immintrin.h>

#include "kernels/move/move_simd.h"

#define BLOCK HR_MOVE_WORD_BLOCK
#define HALF (BLOCK / 2)
#define WORD ((int64_t)sizeof(float))

/* The input's cache lines for this many rows stay in the cache until all their words are used. */
#define STRIP_ROWS 128

void hr_move_planes_avx2(const hr_move_planes *planes) {
    hr_move_planes_reference(*planes);
}

/* Turns four columns of eight rows into four rows. Each vector starts with two rows' words, so
 * that no shuffle need cross its halves. */
HR_INLINE void transpose_half_block(const char *in, int64_t in_stride, char *out,
                                    int64_t out_stride) {
    __m256 rows[HALF];
    for (int row = 0; row < HALF; row++) {
        rows[row] = _mm256_loadu2_m128((const float *)(in + (row + HALF) * in_stride),
                                       (const float *)(in + row * in_stride));
    }
    for (int round = 0; round < 2; round++) {
        __m256 woven[HALF] = {
            _mm256_unpacklo_ps(rows[0], rows[2]),
            _mm256_unpackhi_ps(rows[0], rows[2]),
            _mm256_unpacklo_ps(rows[1], rows[3]),
            _mm256_unpackhi_ps(rows[1], rows[3]),
        };
        for (int row = 0; row < HALF; row++) {
            rows[row] = woven[row];
        }
    }
    for (int row = 0; row < HALF; row++) {
        _mm256_storeu_ps((float *)(out + row * out_stride), rows[row]);
    }
}

/* The last block along each side overlaps the one before it. */
void hr_transpose_words_avx2(hr_move_words matrix) {
    for (int64_t strip = 0; strip < matrix.rows; strip += STRIP_ROWS) {
        int64_t end = HR_MIN(strip + STRIP_ROWS, matrix.rows);
        for (int64_t next_column = 0; next_column < matrix.columns; next_column += HALF) {
            int64_t column = HR_MIN(next_column, matrix.columns - HALF);
            for (int64_t next_row = strip; next_row < end; next_row += BLOCK) {
                int64_t row = HR_MIN(next_row, matrix.rows - BLOCK);
                const char *in = matrix.in + row * matrix.in_stride + column * WORD;
                char *out = matrix.out + column * matrix.out_stride + row * WORD;
                transpose_half_block(in, matrix.in_stride, out, matrix.out_stride);
            }
        }
    }
}

/* A shuffle that puts the last whole cells of a vector first, in reverse order. */
HR_INLINE __m128i reversing_order(int cell) {
    int8_t order[sizeof(__m128i)];
    int vector = sizeof order;
    for (int byte = 0; byte < vector; byte++) {
        order[byte] = (int8_t)(vector - (byte / cell + 1) * cell + byte % cell);
    }
    return _mm_loadu_si128((const __m128i *)order);
}

/* What a store writes past its whole cells, the next one replaces. */
HR_INLINE void reverse_cells(char *out, const char *in, int cell, int64_t count) {
    const int64_t vector = sizeof(__m128i);
    __m128i order = reversing_order(cell);
    int64_t size = cell * count;
    int64_t done = 0;
#pragma GCC unroll 4
    for (; done + vector <= size; done += vector / cell * cell) {
        /* The next row usually follows, but the processor expects reads to go on backwards. */
        __builtin_prefetch(in + done);
        __m128i cells = _mm_loadu_si128((const __m128i *)(in - done + cell - vector));
        _mm_storeu_si128((__m128i *)(out + done), _mm_shuffle_epi8(cells, order));
    }
    for (; done < size; done += cell) {
        memcpy(out + done, in - done, cell);
    }
}

void hr_reverse_cells_avx2(char *out, const char *in, int64_t cell, int64_t count) {
    if (cell == sizeof(uint8_t)) {
        reverse_cells(out, in, sizeof(uint8_t), count);
    } else if (cell == sizeof(uint8_t[HR_MOVE_PLANES])) {
        reverse_cells(out, in, sizeof(uint8_t[HR_MOVE_PLANES]), count);
    } else {
        reverse_cells(out, in, sizeof(uint32_t), count);
    }
}
