/* The GPU's video engine, through the driver's libnvcuvid, which is opened on first use. Each
 * worker drives a decoder of its own, and the driver spreads them over the engines. */
#ifndef HR_CODECS_VIDEO_NVDEC_H
#define HR_CODECS_VIDEO_NVDEC_H

#include <pthread.h>

#include "codecs/video/frames.h"
#include "device/gpu.h"

/* Without the library it is HR_UNAVAILABLE, and says why. */
hr_status hr_nvcuvid_open(void);

/* Decoders that are not in use, as making one is slow. All zeros is the empty pool. */
typedef struct hr_nvdec_pool {
    pthread_mutex_t lock;
    struct hr_nvdec_decoder *idle; /* the last used first */
} hr_nvdec_pool;

void hr_nvdec_pool_free(hr_nvdec_pool *pool);

/* Where pictures go. Memory must be ready at once, on any stream. NULL means HR_NO_MEMORY. */
typedef struct hr_nvdec_target {
    hr_gpu *gpu;
    void *(*allocate)(void *context, size_t size);
    void *context;
} hr_nvdec_target;

/* Like hr_decode_frames(), but the pictures are complete in the target's memory, and last. A
 * failure says why the engine does not serve, and leaves the verdict on the file to FFmpeg. */
hr_status hr_nvdec_decode_frames(hr_nvdec_pool *pool, hr_nvdec_target target,
                                 const hr_frame_request *request);

#endif
