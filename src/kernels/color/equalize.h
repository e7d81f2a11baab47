/* Histogram equalisation of 8-bit images, one channel at a time. */
#ifndef HR_KERNELS_COLOR_EQUALIZE_H
#define HR_KERNELS_COLOR_EQUALIZE_H

#include <math.h>

#include "device/tiles.h"

#define HR_EQUALIZE_LEVELS 256
#define HR_EQUALIZE_THREADS HR_EQUALIZE_LEVELS
#define HR_EQUALIZE_TILE 8192
#define HR_EQUALIZE_MAX_CHANNELS 4

/* Some neighbouring channels of one image. */
typedef struct hr_equalize_job {
    const uint8_t *in;
    uint8_t *out;
    int64_t stride; /* from pixel to pixel */
    uint32_t pixels;
    int32_t channels;
    uint32_t *histograms; /* on the GPU: one for each channel, zeroed */
} hr_equalize_job;

typedef struct hr_equalize_params {
    const hr_equalize_job *jobs;
    hr_tiles tiles;
} hr_equalize_params;

/* `up_to` pixels are no brighter than the level, and `darkest` have the lowest one that occurs. */
HR_INLINE uint8_t hr_equalized_level(int level, uint32_t up_to, uint32_t darkest, uint32_t pixels) {
    if (darkest == pixels || up_to == 0) {
        return (uint8_t)level;
    }
    float scale = UINT8_MAX / (float)(pixels - darkest);
    return (uint8_t)rintf((float)(up_to - darkest) * scale);
}

void hr_equalize_run(const hr_equalize_job *job);

#endif
