/* One step of an augmentation, on an 8-bit RGB image, with Pillow's arithmetic. */
#ifndef HR_KERNELS_AUGMENT_STEP_H
#define HR_KERNELS_AUGMENT_STEP_H

#include <string.h>

#include "device/tiles.h"

#define HR_RGB 3
#define HR_LEVELS 256
#define HR_STEP_THREADS HR_LEVELS
#define HR_STEP_TILE 2048       /* pixels */
#define HR_STEP_COUNT_TILE 8192 /* likewise, for a histogram */
#define HR_STEP_MAX_SIDE 26000  /* so that the offset of any byte fits 31 bits */

typedef enum hr_step_kind {
    /* Tone curves that depend on the image's histogram. */
    HR_STEP_CONTRAST,
    HR_STEP_AUTOCONTRAST,
    HR_STEP_EQUALIZE,
    /* Other tone curves. */
    HR_STEP_BRIGHTNESS,
    HR_STEP_POSTERIZE,
    HR_STEP_SOLARIZE,
    HR_STEP_SOLARIZE_ADD,
    /* The rest. */
    HR_STEP_SATURATION,
    HR_STEP_HUE,
    HR_STEP_SHARPNESS,
    HR_STEP_BOX_BLUR,
    HR_STEP_WINDOW,
    HR_STEP_NEAREST,
    HR_STEP_BILINEAR,
    HR_STEP_BICUBIC,
    HR_STEP_FADING, /* bilinear as on PyTorch's tensors: it rounds, and all around is black */
} hr_step_kind;

typedef enum hr_step_padding {
    HR_STEP_PAD_CONSTANT,
    HR_STEP_PAD_EDGE,
    HR_STEP_PAD_REFLECT,
    HR_STEP_PAD_SYMMETRIC,
} hr_step_padding;

/* Red in the lowest byte. The highest byte means nothing. */
typedef uint32_t hr_rgb;

typedef struct hr_box_blur {
    int32_t radius;
    uint32_t inner_weight, outer_weight; /* within the radius, and one pixel past it */
    bool is_vertical;
} hr_box_blur;

/* Output pixel (y, x) is input pixel (top + y * down, left + x * across). */
typedef struct hr_step_window {
    int32_t top, left, down, across;
    hr_step_padding padding;
} hr_step_window;

typedef struct hr_step {
    hr_step_kind kind;
    hr_rgb fill; /* for what lies outside the input */
    union {
        float amount; /* a factor, a threshold, a count of bits, or levels to add */
        hr_box_blur box;
        hr_step_window window;
        double matrix[2][3]; /* from the output's (x, y, 1) to the input's x and y */
        int64_t fixed[2][3]; /* the same for HR_STEP_NEAREST, from pixel indices, times 2^16 */
    };
} hr_step;

/* The images do not overlap, are not empty, and differ in size only for a window. */
typedef struct hr_step_job {
    hr_step step;
    const uint8_t *in; /* on the host, one more byte must be readable */
    uint8_t *out;
    int32_t height, width;
    int32_t out_height, out_width;
    uint32_t *histograms; /* on the GPU: [HR_RGB][HR_LEVELS], zeroed, if the step counts */
    uint8_t *curves;      /* on the GPU: likewise, if the step is a tone curve */
} hr_step_job;

typedef struct hr_step_params {
    const hr_step_job *jobs;
    hr_tiles tiles;
} hr_step_params;

HR_INLINE bool hr_step_counts(hr_step_kind kind) {
    return kind <= HR_STEP_EQUALIZE;
}

HR_INLINE bool hr_step_is_curve(hr_step_kind kind) {
    return kind <= HR_STEP_SOLARIZE_ADD;
}

HR_INLINE int32_t hr_rgb_level(hr_rgb pixel, int channel) {
    return (int32_t)(pixel >> (8 * channel) & UINT8_MAX);
}

HR_INLINE hr_rgb hr_rgb_of(int32_t red, int32_t green, int32_t blue) {
    return (hr_rgb)(red | green << 8 | blue << 16);
}

HR_INLINE hr_rgb hr_rgb_load(const uint8_t *image, int32_t pixel) {
    const uint8_t *bytes = image + (ptrdiff_t)pixel * HR_RGB;
#ifdef __CUDACC__
    return hr_rgb_of(bytes[0], bytes[1], bytes[2]);
#else
    hr_rgb word;
    memcpy(&word, bytes, sizeof word);
    return word;
#endif
}

HR_INLINE void hr_rgb_store(uint8_t *image, int32_t pixel, hr_rgb value) {
    for (int channel = 0; channel < HR_RGB; channel++) {
        image[(ptrdiff_t)pixel * HR_RGB + channel] = (uint8_t)hr_rgb_level(value, channel);
    }
}

/* Pillow drops the fraction. */
HR_INLINE int32_t hr_truncated_level(float value) {
    return (int32_t)HR_CLAMP(value, 0.0F, (float)UINT8_MAX);
}

void hr_step_run(const hr_step_job *job);
void hr_step_run_avx2(const hr_step_job *job);

/* One pixel at a time, as the kernels do it. */
void hr_step_run_reference(const hr_step_job *job);

#endif
