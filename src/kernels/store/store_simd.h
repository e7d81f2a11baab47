/* The vector forms of hr_store_row(). They turn a run of eight pixels into one vector of eight
 * values for each output channel, so layout, mirroring and padding are all one table look-up. */
#ifndef HR_KERNELS_STORE_STORE_SIMD_H
#define HR_KERNELS_STORE_STORE_SIMD_H

#include "kernels/store/store.h"

#define HR_STORE_RUN 8
#define HR_STORE_LANES (HR_STORE_RUN * HR_STORE_MAX_CHANNELS)

typedef struct hr_store_lanes {
    int32_t source[HR_STORE_LANES]; /* the byte of the run that each lane takes */
    float multiply[HR_STORE_LANES];
    float add[HR_STORE_LANES];
    /* In elements of the output. */
    int64_t row_start, pixel_stride, vector_stride;
} hr_store_lanes;

/* Where vector `vector` goes, of the run that starts at pixel x of the window. */
HR_INLINE int64_t hr_store_run_index(const hr_store *store, const hr_store_lanes *lanes, int64_t x,
                                     int vector) {
    int64_t output_x = store->mirror ? store->window.width - HR_STORE_RUN - x : x;
    return lanes->row_start + output_x * lanes->pixel_stride + vector * lanes->vector_stride;
}

/* For uint8, float16 and float32, and a window at least one run wide. */
void hr_store_row_avx2(const hr_store *store, const hr_store_lanes *lanes, void *output,
                       const uint8_t *pixels);
void hr_store_row_neon(const hr_store *store, const hr_store_lanes *lanes, void *output,
                       const uint8_t *pixels);

#endif
