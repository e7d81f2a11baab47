/* The steps that change each pixel by itself: Pillow's ImageEnhance and ImageOps, and its HSV. */
#ifndef HR_KERNELS_AUGMENT_TONES_H
#define HR_KERNELS_AUGMENT_TONES_H

#include "kernels/augment/step.h"

#define HR_PILLOW_LUMA_RED 19595
#define HR_PILLOW_LUMA_GREEN 38470
#define HR_PILLOW_LUMA_BLUE 7471
#define HR_PILLOW_LUMA_BITS 16
#define HR_HUE_SECTORS 6
#define HR_SOLARIZE_ADD_BELOW 128

HR_INLINE int32_t hr_pillow_luma(hr_rgb pixel) {
    int32_t sum = hr_rgb_level(pixel, 0) * HR_PILLOW_LUMA_RED +
                  hr_rgb_level(pixel, 1) * HR_PILLOW_LUMA_GREEN +
                  hr_rgb_level(pixel, 2) * HR_PILLOW_LUMA_BLUE;
    return (sum + (1 << (HR_PILLOW_LUMA_BITS - 1))) >> HR_PILLOW_LUMA_BITS;
}

/* A factor of 0 gives `plain`, and 1 gives `level`. */
HR_INLINE int32_t hr_enhanced(int32_t plain, int32_t level, float factor) {
    return hr_truncated_level((float)plain + factor * (float)(level - plain));
}

HR_INLINE hr_rgb hr_saturated(hr_rgb pixel, float factor) {
    int32_t grey = hr_pillow_luma(pixel);
    return hr_rgb_of(hr_enhanced(grey, hr_rgb_level(pixel, 0), factor),
                     hr_enhanced(grey, hr_rgb_level(pixel, 1), factor),
                     hr_enhanced(grey, hr_rgb_level(pixel, 2), factor));
}

typedef struct hr_hsv {
    int32_t hue, saturation, value;
} hr_hsv;

/* A level of hue is worth six of a channel, so each rounding here has to be Pillow's own. */
HR_INLINE hr_hsv hr_hsv_of(hr_rgb pixel) {
    int32_t red = hr_rgb_level(pixel, 0);
    int32_t green = hr_rgb_level(pixel, 1);
    int32_t blue = hr_rgb_level(pixel, 2);
    int32_t most = HR_MAX(red, HR_MAX(green, blue));
    int32_t chroma = most - HR_MIN(red, HR_MIN(green, blue));

    /* The brightest channel's sector, and the channels on either side of it. */
    int32_t sector = green == most ? 2 : 4;
    int32_t behind = green == most ? red : green;
    int32_t ahead = green == most ? blue : red;
    sector = red == most ? 0 : sector;
    behind = red == most ? blue : behind;
    ahead = red == most ? green : ahead;
    float range = (float)HR_MAX(chroma, 1);
    float forward = (float)(most - behind) / range;
    float backward = (float)(most - ahead) / range;
    float sectors = (float)((double)sector + forward - backward);
    double turns = (double)sectors / HR_HUE_SECTORS + 1;
    float turn = (float)(turns - (int32_t)turns);
    float saturation = (float)chroma / (float)HR_MAX(most, 1);
    hr_hsv hsv = {(int32_t)((double)turn * UINT8_MAX), (int32_t)((double)saturation * UINT8_MAX),
                  most};
    return hsv;
}

/* The value, less a share of its saturation. The share is in 255ths. */
HR_INLINE int32_t hr_hsv_level(hr_hsv hsv, int32_t share) {
    const int32_t whole = UINT8_MAX * UINT8_MAX;
    return (hsv.value * (whole - hsv.saturation * share) + whole / 2) / whole;
}

/* `start` is the sector, counted from red's, that this channel is brightest at the start of. */
HR_INLINE int32_t hr_hsv_channel(hr_hsv hsv, int32_t start) {
    const int32_t circle = HR_HUE_SECTORS * UINT8_MAX;
    int32_t distance = hsv.hue * HR_HUE_SECTORS - start * UINT8_MAX;
    distance = HR_MAX(distance, -distance);
    distance = HR_MIN(distance, circle - distance);
    return hr_hsv_level(hsv, HR_CLAMP(distance - UINT8_MAX, 0, UINT8_MAX));
}

HR_INLINE hr_rgb hr_hue_turned(hr_rgb pixel, int32_t levels) {
    hr_hsv hsv = hr_hsv_of(pixel);
    hsv.hue = (hsv.hue + levels) & UINT8_MAX;
    return hr_rgb_of(hr_hsv_channel(hsv, 0), hr_hsv_channel(hsv, 2), hr_hsv_channel(hsv, 4));
}

/* What a step counts in place of a pixel. */
HR_INLINE hr_rgb hr_counted(hr_step_kind kind, hr_rgb pixel) {
    int32_t grey = hr_pillow_luma(pixel);
    return kind == HR_STEP_CONTRAST ? hr_rgb_of(grey, grey, grey) : pixel;
}

/* What the tone curves need of one channel's histogram. */
typedef struct hr_tones {
    int32_t darkest, brightest, mean;
    uint32_t below_brightest; /* pixels */
} hr_tones;

HR_INLINE hr_tones hr_tones_of(const uint32_t *histogram) {
    hr_tones tones = {0, 0, 0, 0};
    uint32_t pixels = 0;
    uint64_t sum = 0;
    for (int32_t level = 0; level < HR_LEVELS; level++) {
        if (histogram[level] > 0) {
            tones.darkest = pixels == 0 ? level : tones.darkest;
            tones.brightest = level;
            tones.below_brightest = pixels;
            pixels += histogram[level];
            sum += (uint64_t)histogram[level] * level;
        }
    }
    tones.mean = (int32_t)((sum + pixels / 2) / HR_MAX(pixels, 1U));
    return tones;
}

HR_INLINE int32_t hr_stretched(hr_tones tones, int32_t level) {
    if (tones.brightest == tones.darkest) {
        return level;
    }
    double scale = (double)UINT8_MAX / (tones.brightest - tones.darkest);
    int32_t stretched = (int32_t)(level * scale - tones.darkest * scale);
    return HR_CLAMP(stretched, 0, UINT8_MAX);
}

HR_INLINE int32_t hr_equalized(hr_tones tones, int32_t level, uint32_t darker) {
    uint32_t per_level = tones.below_brightest / UINT8_MAX;
    if (per_level == 0) {
        return level;
    }
    return (int32_t)HR_MIN((darker + per_level / 2) / per_level, (uint32_t)UINT8_MAX);
}

/* A point of a tone curve. `darker` pixels lie below the level. */
HR_INLINE int32_t hr_curve_level(const hr_step *step, hr_tones tones, int32_t level,
                                 uint32_t darker) {
    switch (step->kind) {
    case HR_STEP_CONTRAST:
        return hr_enhanced(tones.mean, level, step->amount);
    case HR_STEP_AUTOCONTRAST:
        return hr_stretched(tones, level);
    case HR_STEP_EQUALIZE:
        return hr_equalized(tones, level, darker);
    case HR_STEP_BRIGHTNESS:
        return hr_enhanced(0, level, step->amount);
    case HR_STEP_POSTERIZE:
        return level & ~(UINT8_MAX >> (int32_t)HR_CLAMP(step->amount, 0.0F, 8.0F));
    case HR_STEP_SOLARIZE:
        return (float)level < step->amount ? level : UINT8_MAX - level;
    default:
        return level < HR_SOLARIZE_ADD_BELOW ? hr_truncated_level((float)level + step->amount)
                                             : level;
    }
}

/* `curves` is [HR_RGB][HR_LEVELS]. */
HR_INLINE hr_rgb hr_curved(hr_rgb pixel, const uint8_t *curves) {
    return hr_rgb_of(curves[hr_rgb_level(pixel, 0)], curves[HR_LEVELS + hr_rgb_level(pixel, 1)],
                     curves[2 * HR_LEVELS + hr_rgb_level(pixel, 2)]);
}

#endif
