/* One store, applied to each image of a sample: the frames of a clip, or the planes of a volume. */
#ifndef HR_KERNELS_STORE_STORE_JOB_H
#define HR_KERNELS_STORE_STORE_JOB_H

#include "device/tiles.h"
#include "kernels/store/store.h"

/* A GPU thread handles a quad at a time: four pixels that lie side by side. */
#define HR_QUAD 4
#define HR_STORE_THREADS 256
#define HR_STORE_THREAD_QUADS 7 /* a 224 x 224 image makes seven full tiles */
#define HR_STORE_TILE_QUADS (HR_STORE_THREAD_QUADS * HR_STORE_THREADS)

typedef struct hr_store_job {
    const uint8_t *pixels; /* the first image's pixel (0, 0) */
    void *output;
    int64_t images;
    int64_t row_stride, image_stride, output_stride; /* in bytes; the first may be negative */
    hr_store store;
} hr_store_job;

typedef struct hr_store_params {
    const hr_store_job *jobs;
    hr_tiles tiles;
} hr_store_params;

/* The first pixel of the window's row y. */
HR_INLINE const uint8_t *hr_store_job_row(const hr_store_job *job, int64_t image, int32_t y) {
    hr_region window = job->store.window;
    return job->pixels + image * job->image_stride + (window.y + (int64_t)y) * job->row_stride +
           (int64_t)window.x * job->store.channels;
}

HR_INLINE void *hr_store_job_output(const hr_store_job *job, int64_t image) {
    return (char *)job->output + image * job->output_stride;
}

HR_INLINE uint32_t hr_store_image_tiles(const hr_store *store) {
    uint32_t row_quads = HR_DIVIDE_UP((uint32_t)store->window.width, HR_QUAD);
    return HR_DIVIDE_UP(row_quads * store->window.height, HR_STORE_TILE_QUADS);
}

/* For dense images of this height and width. */
hr_store_job hr_store_job_for(const hr_store *store, const void *pixels, int64_t images,
                              int64_t height, int64_t width, void *output);

void hr_store_job_run(const hr_store_job *job);

#endif
