/* Resizes 8-bit images to the very bytes that Pillow gives: one axis after the other, with weights
 * of 22 bits, and rounded to bytes in between. */
#ifndef HR_KERNELS_RESIZE_PILLOW_H
#define HR_KERNELS_RESIZE_PILLOW_H

#include "device/tiles.h"
#include "kernels/resize/pillow_filter.h"
#include "kernels/store/store.h"

#define HR_PILLOW_PASSES 2
#define HR_PILLOW_HALF (1 << (HR_PILLOW_WEIGHT_BITS - 1))

#define HR_PILLOW_FILTER_THREADS 64
#define HR_PILLOW_THREADS 256
#define HR_PILLOW_TILE 2048 /* pixels */

/* The output, and the image between the passes, suit hr_store_fits(). */
typedef struct hr_pillow {
    const uint8_t *in;
    void *out;
    int64_t frames;        /* none means nothing to do */
    int32_t height, width; /* of the input */
    hr_pillow_filter rows, columns;
    bool rows_first;
    hr_store store; /* of each frame; its window is what the filters want */
} hr_pillow;

/* Blends an image's rows, or its columns. */
typedef struct hr_pillow_pass {
    const uint8_t *in; /* a frame's first byte */
    void *out;
    int64_t frames, in_frame_size, out_frame_size; /* sizes in bytes */
    int64_t start; /* where the first output's input would lie if `first` had a zero for it */
    int64_t pitch;
    bool along_width;
    int32_t taps;
    hr_pillow_weights weights;
    hr_store store;
    bool only_copies; /* of the store */
} hr_pillow_pass;

HR_INLINE uint8_t hr_pillow_level(int32_t sum) {
    int32_t level = sum >> HR_PILLOW_WEIGHT_BITS;
    return (uint8_t)HR_CLAMP(level, 0, UINT8_MAX);
}

/* What an output pixel is made of. */
typedef struct hr_pillow_source {
    const uint8_t *pixel; /* under the first tap */
    int64_t tap_stride;
    const int32_t *weights;
} hr_pillow_source;

HR_INLINE hr_pillow_source hr_pillow_source_at(const hr_pillow_pass *pass, int64_t frame, int32_t y,
                                               int32_t x) {
    int32_t entry = pass->along_width ? x : y;
    int32_t first = pass->weights.first[entry];
    int64_t row = pass->along_width ? y : first;
    int64_t column = pass->along_width ? first : x;
    int64_t within = pass->start + row * pass->pitch + column * pass->store.channels;
    hr_pillow_source source = {
        pass->in + (frame * pass->in_frame_size + within),
        pass->along_width ? pass->store.channels : pass->pitch,
        pass->weights.fixed + (int64_t)entry * HR_PILLOW_STRIDE(pass->taps),
    };
    return source;
}

/* On the host. */

/* The bytes past the end of a row that a row function may write. It may also read that far past
 * the inputs that it needs. */
#define HR_PILLOW_SLACK 32

/* Gives row y of a pass, before its store. */
typedef void (*hr_pillow_row_function)(const hr_pillow_pass *pass, int64_t frame, int32_t y,
                                       uint8_t *row);
void hr_pillow_row_reference(const hr_pillow_pass *pass, int64_t frame, int32_t y, uint8_t *row);
void hr_pillow_row_avx2(const hr_pillow_pass *pass, int64_t frame, int32_t y, uint8_t *row);

/* The fastest that this processor runs. */
hr_pillow_row_function hr_pillow_choose_row(void);

/* A filter that wants all outputs, for the span from `start` to `end` of `limit` inputs. */
hr_pillow_filter hr_pillow_filter_of(hr_interp shape, int32_t limit, float start, float end,
                                     int32_t outputs);

/* All that the wanted outputs read. */
hr_region hr_pillow_reach(const hr_pillow *pillow);

/* The size of the image between the passes. */
hr_region hr_pillow_between(const hr_pillow *pillow);

/* Makes this the store, and its window what is wanted. */
void hr_pillow_set_store(hr_pillow *pillow, const hr_store *store);

struct hr_arena;
hr_status hr_pillow_run(const hr_pillow *pillow, hr_pillow_row_function blend_row,
                        struct hr_arena *scratch);

/* On the GPU: one launch for the weights, and one for each pass. */

typedef struct hr_pillow_filter_job {
    hr_pillow_filter filter;
    hr_pillow_weights weights;
} hr_pillow_filter_job;

typedef struct hr_pillow_filter_params {
    const hr_pillow_filter_job *jobs;
    hr_tiles tiles;
} hr_pillow_filter_params;

typedef struct hr_pillow_params {
    const hr_pillow_pass *jobs;
    hr_tiles tiles;
} hr_pillow_params;

HR_INLINE uint32_t hr_pillow_frame_tiles(const hr_pillow_pass *pass) {
    hr_region window = pass->store.window;
    return HR_DIVIDE_UP((uint32_t)(window.height * window.width), HR_PILLOW_TILE);
}

/* `stride` is the number of bytes from one hr_pillow to the next. */
struct hr_queue;
hr_status hr_pillow_launch(const hr_pillow *pillows, size_t stride, int count,
                           struct hr_queue *queue);

#endif
