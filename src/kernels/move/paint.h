/* Gives a rectangle of pixels one colour, on the GPU. */
#ifndef HR_KERNELS_MOVE_PAINT_H
#define HR_KERNELS_MOVE_PAINT_H

#include "device/tiles.h"
#include "tensor/strided.h"

#define HR_PAINT_THREADS 256
#define HR_PAINT_TILE_ROWS 32
#define HR_PAINT_LARGEST_PIXEL 16

typedef struct hr_paint_job {
    uint8_t *out;
    int64_t row_stride;
    int32_t rows;
    int32_t row_size, pixel_size; /* in bytes */
    uint8_t color[HR_PAINT_LARGEST_PIXEL];
} hr_paint_job;

typedef struct hr_paint_params {
    const hr_paint_job *jobs;
    hr_tiles tiles;
} hr_paint_params;

/* Gives the job's thread blocks, or 0 if this kernel does not suit. `color` is on the host, and
 * has an element for each index of the last axis. */
int64_t hr_paint_plan(hr_paint_job *job, const hr_strided *to, const void *color);

#endif
