/* A separable, symmetric blur of 8-bit HWC images, in integers that every device shares. Rows are
 * filtered first, then columns, and each pass rounds to 8 bits. The border is hr_reflect()'s. */
#ifndef HR_KERNELS_FILTERS_BLUR_H
#define HR_KERNELS_FILTERS_BLUR_H

#include "kernels/filters/convolve.h"
#include "kernels/store/store_job.h"

#define HR_BLUR_MAX_RADIUS 32
#define HR_BLUR_FRACTION_BITS 15

/* On the GPU, a patch is one channel of 4 x 4 pixels. */
#define HR_BLUR_MAX_TILE_SIDE 16 /* in patches */
#define HR_BLUR_THREADS (HR_BLUR_MAX_TILE_SIDE * HR_BLUR_MAX_TILE_SIDE)
#define HR_BLUR_SHARED_PATCHES 2560

/* weights[d] multiplies the sum of the two pixels at distance d, so weights[0] is half of the
 * centre's. Past the radius they are 0, which lets vector code take them in pairs. */
typedef struct hr_blur_taps {
    int32_t radius;
    int16_t weights[HR_BLUR_MAX_RADIUS + 2];
} hr_blur_taps;

typedef struct hr_blur_job {
    hr_store_job images;
    int32_t height, width; /* of a whole image, of which the store may take a window */
    hr_blur_taps horizontal, vertical;
    /* For the GPU. */
    int32_t tile_rows, tile_columns; /* in patches */
    int32_t tiles_down, tiles_across;
} hr_blur_job;

typedef struct hr_blur_params {
    const hr_blur_job *jobs;
    hr_tiles tiles;
} hr_blur_params;

/* How many patches the taps reach to either side. */
HR_INLINE int hr_blur_reach(const hr_blur_taps *taps) {
    return HR_DIVIDE_UP(taps->radius, HR_QUAD);
}

/* From weights by distance whose whole window sums to 1. Those that round to 0 are dropped. */
hr_blur_taps hr_blur_taps_of(const float *weights, int32_t radius);

/* Sets the members for the GPU, and gives the number of tiles. */
int64_t hr_blur_choose_tiles(hr_blur_job *job);

/* On the host, with that many bytes of scratch memory. */
size_t hr_blur_scratch_size(const hr_blur_job *job);
void hr_blur_run(const hr_blur_job *job, void *scratch);

/* Blends lines[-radius] to lines[radius]. The vector forms need HR_BLUR_VECTOR bytes or more. */
#define HR_BLUR_VECTOR 32
typedef void hr_blur_line(const hr_blur_taps *taps, const uint8_t *const *lines, uint8_t *out,
                          int64_t count);
hr_blur_line hr_blur_line_reference, hr_blur_line_avx2, hr_blur_line_neon;

#endif
