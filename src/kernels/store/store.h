/* A last step for 8-bit HWC pixels: crop, mirror, normalise, cast and change of layout. An
 * operator that can be put this way may be folded into the one before it. */
#ifndef HR_KERNELS_STORE_STORE_H
#define HR_KERNELS_STORE_STORE_H

#include "kernels/convert.h"

#define HR_STORE_MAX_CHANNELS 4
#define HR_STORE_MAX_PIXELS (1 << 30)

typedef struct hr_store {
    hr_region window; /* inside the source image, and not empty */
    bool mirror;
    bool planar;             /* the output is CHW; otherwise HWC */
    int32_t channels;        /* of the source */
    int32_t output_channels; /* those past the source's are zero */
    hr_dtype dtype;
    float multiply[HR_STORE_MAX_CHANNELS]; /* finite, as are the next */
    float add[HR_STORE_MAX_CHANNELS];
} hr_store;

/* Whether a window of this shape can be stored. */
HR_INLINE bool hr_store_fits(int64_t height, int64_t width, int64_t channels) {
    return height > 0 && width > 0 && height <= HR_STORE_MAX_PIXELS / width && channels > 0 &&
           channels <= HR_STORE_MAX_CHANNELS;
}

HR_INLINE bool hr_store_keeps_values(const hr_store *store) {
    bool keeps = true;
    for (int channel = 0; channel < HR_STORE_MAX_CHANNELS; channel++) {
        bool scaled = store->multiply[channel] != 1 || store->add[channel] != 0;
        keeps = keeps && (channel >= store->channels || !scaled);
    }
    return keeps;
}

/* The store of a whole image that changes nothing. */
hr_store hr_store_copy(int32_t height, int32_t width, int32_t channels);

/* Whether the output is the window's pixels, as they are. */
bool hr_store_only_copies(const hr_store *store);

/* The definition of a store, for the value at (y, x) of the window. */
HR_INLINE void hr_store_value(const hr_store *store, void *output, int32_t y, int32_t x,
                              int32_t channel, uint8_t value) {
    int64_t width = store->window.width;
    int64_t pixel = y * width + (store->mirror ? width - 1 - x : x);
    int64_t index = store->planar ? channel * width * store->window.height + pixel
                                  : pixel * store->output_channels + channel;
    bool padding = channel >= store->channels;
    float result = padding ? 0 : (float)value * store->multiply[channel] + store->add[channel];
    hr_store_float(output, store->dtype, index, result);
}

/* Stores row y of the window on the host, with SIMD where it can. `pixels` is its first pixel. */
void hr_store_row(const hr_store *store, void *output, int32_t y, const uint8_t *pixels);
void hr_store_row_reference(const hr_store *store, void *output, int32_t y, const uint8_t *pixels);

#endif
