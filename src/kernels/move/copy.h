/* Copies many separate runs of bytes on the GPU, in one launch. */
#ifndef HR_KERNELS_MOVE_COPY_H
#define HR_KERNELS_MOVE_COPY_H

#include "device/tiles.h"

#define HR_COPY_THREADS 256
#define HR_COPY_TILE 16384

typedef struct hr_copy_job {
    void *to;
    const void *from;
    int64_t size;
} hr_copy_job;

typedef struct hr_copy_params {
    const hr_copy_job *jobs;
    hr_tiles tiles;
} hr_copy_params;

#endif
