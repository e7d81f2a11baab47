/* Turns decoded pixels upright, and scales them to the range of another type. */
#ifndef HR_KERNELS_MOVE_UPRIGHT_H
#define HR_KERNELS_MOVE_UPRIGHT_H

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_UPRIGHT_THREADS 256
/* A tile is square, so that a quarter turn still uses the cache lines that it fetches. */
#define HR_UPRIGHT_TILE 64

/* To be upright, a stored image has its axes reversed as these say, and then exchanged. */
typedef struct hr_orientation {
    bool flips_y, flips_x, transposes;
} hr_orientation;

typedef struct hr_upright_job {
    const void *in; /* the stored pixel that becomes the first */
    void *out;
    int64_t in_down, in_across, out_down; /* in elements, for a step in the output */
    int32_t height, width, channels;      /* of the output */
    hr_dtype from, to;                    /* `from` is uint8, or float32 where white is 1 */
} hr_upright_job;

typedef struct hr_upright_params {
    const hr_upright_job *jobs;
    hr_tiles tiles;
} hr_upright_params;

HR_INLINE bool hr_is_upright(hr_orientation orientation) {
    return !orientation.flips_y && !orientation.flips_x && !orientation.transposes;
}

/* Where a window of the upright image lies in the stored one, which has these extents. */
HR_INLINE hr_region hr_stored_region(hr_orientation orientation, int32_t height, int32_t width,
                                     hr_region window) {
    hr_region exchanged = {window.x, window.y, window.width, window.height};
    hr_region region = orientation.transposes ? exchanged : window;
    if (orientation.flips_y) {
        region.y = height - region.y - region.height;
    }
    if (orientation.flips_x) {
        region.x = width - region.x - region.width;
    }
    return region;
}

/* 0 for a type that images are not delivered in. */
HR_INLINE float hr_white_level(hr_dtype dtype) {
    switch (dtype) {
    case HR_UINT8:
        return UINT8_MAX;
    case HR_INT8:
        return INT8_MAX;
    case HR_UINT16:
        return UINT16_MAX;
    case HR_INT16:
        return INT16_MAX;
    case HR_FLOAT16:
    case HR_BFLOAT16:
    case HR_FLOAT32:
        return 1;
    default:
        return 0;
    }
}

HR_INLINE void hr_upright_element(const hr_upright_job *job, hr_dtype from, hr_dtype to, int32_t y,
                                  int32_t x, int32_t channel) {
    int64_t in = y * job->in_down + x * job->in_across + channel;
    int64_t out = y * job->out_down + (int64_t)x * job->channels + channel;
    if (from == HR_UINT8 && to == HR_UINT8) {
        ((uint8_t *)job->out)[out] = ((const uint8_t *)job->in)[in];
    } else if (from == HR_UINT8 && to == HR_UINT16) {
        ((uint16_t *)job->out)[out] = ((const uint8_t *)job->in)[in] * (UINT16_MAX / UINT8_MAX);
    } else {
        float level = hr_load_float(job->in, from, in) / hr_white_level(from);
        hr_store_float(job->out, to, out, level * hr_white_level(to));
    }
}

#endif
