/* Decodes a batch of JPEG files on the GPU, in a fixed number of launches. */
#ifndef HR_CODECS_JPEG_GPU_H
#define HR_CODECS_JPEG_GPU_H

#include "codecs/jpeg/outcome.h"
#include "device/queue.h"

typedef struct hr_jpeg_request {
    const hr_jpeg_header *header;
    const uint8_t *file;          /* in GPU memory */
    hr_region region;             /* inside the image, and not empty */
    uint8_t *pixels;              /* in GPU memory: where the region's first pixel goes */
    int64_t row_stride;           /* in bytes */
    const hr_jpeg_entry *entries; /* on the host: all of the file's, or NULL */
    bool wants_entries;           /* where it has none: find them all */
} hr_jpeg_request;

/* `color` is not HR_COLOR_ANY. Gives one outcome for each request. */
hr_status hr_jpeg_decode_on_gpu(hr_queue *queue, const hr_jpeg_request *requests, int count,
                                hr_color color, hr_jpeg_outcome **outcomes);

#endif
