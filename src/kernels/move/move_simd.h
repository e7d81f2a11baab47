/* The commonest reorderings, which the host does with shuffles. */
#ifndef HR_KERNELS_MOVE_MOVE_SIMD_H
#define HR_KERNELS_MOVE_MOVE_SIMD_H

#include <string.h>

#include "base/common.h"

#define HR_MOVE_PLANES 3

/* Between pixels of three channels and three planes. The compiler vectorises these loops. */
typedef struct hr_move_planes {
    const char *in;
    char *out;
    int64_t pixels;
    int64_t plane_stride; /* in bytes */
    int64_t element_size; /* 1 or 4 */
    bool splits;          /* the output has the planes; otherwise the input has */
} hr_move_planes;

HR_INLINE void hr_split_pixels(const char *restrict in, char *restrict first, char *restrict second,
                               char *restrict third, int64_t pixels, int64_t size) {
    for (int64_t i = 0; i < pixels; i++) {
        const char *pixel = in + i * HR_MOVE_PLANES * size;
        memcpy(first + i * size, pixel, size);
        memcpy(second + i * size, pixel + size, size);
        memcpy(third + i * size, pixel + 2 * size, size);
    }
}

HR_INLINE void hr_weave_pixels(const char *restrict in, int64_t plane_stride, char *restrict out,
                               int64_t pixels, int64_t size) {
    for (int64_t i = 0; i < pixels; i++) {
        for (int plane = 0; plane < HR_MOVE_PLANES; plane++) {
            memcpy(out + (i * HR_MOVE_PLANES + plane) * size, in + plane * plane_stride + i * size,
                   size);
        }
    }
}

HR_INLINE void hr_move_planes_of_size(hr_move_planes planes, int64_t size) {
    char *out = planes.out;
    int64_t stride = planes.plane_stride;
    if (planes.splits) {
        hr_split_pixels(planes.in, out, out + stride, out + 2 * stride, planes.pixels, size);
    } else {
        hr_weave_pixels(planes.in, stride, out, planes.pixels, size);
    }
}

HR_INLINE void hr_move_planes_reference(hr_move_planes planes) {
    if (planes.element_size == sizeof(uint8_t)) {
        hr_move_planes_of_size(planes, sizeof(uint8_t));
    } else {
        hr_move_planes_of_size(planes, sizeof(uint32_t));
    }
}

void hr_move_planes_avx2(const hr_move_planes *planes);

/* A matrix of 32-bit words, with at least a block's rows and columns. */
#define HR_MOVE_WORD_BLOCK 8

typedef struct hr_move_words {
    const char *in;
    char *out;
    int64_t rows, columns;         /* of the input */
    int64_t in_stride, out_stride; /* between each side's own rows, in bytes */
} hr_move_words;

void hr_transpose_words_avx2(hr_move_words matrix);

/* Writes `count` cells of 1, 3 or 4 bytes, which are read backwards from the one at `in`. */
void hr_reverse_cells_avx2(char *out, const char *in, int64_t cell, int64_t count);

#endif
