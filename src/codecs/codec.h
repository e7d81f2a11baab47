/* What an adapter to an image library provides, and what the adapters share. */
#ifndef HR_CODECS_CODEC_H
#define HR_CODECS_CODEC_H

#include "codecs/image.h"

typedef struct hr_codec {
    /* Sets the height and width, both positive, and the channels. */
    hr_status (*read_header)(hr_image *image);
    hr_status (*decode)(const hr_image *image, const hr_image_target *target, hr_arena *scratch);
    hr_orientation (*find_orientation)(const hr_image *image); /* optional */
} hr_codec;

extern const hr_codec hr_jpeg_codec, hr_png_codec, hr_webp_codec, hr_gif_codec, hr_bmp_codec,
    hr_pnm_codec, hr_tiff_codec, hr_jpeg2000_codec;

hr_orientation hr_orientation_of_tag(uint32_t value);
hr_orientation hr_jpeg_orientation(const hr_image *image);
hr_orientation hr_png_orientation(const hr_image *image);
hr_orientation hr_webp_orientation(const hr_image *image);

#define hr_fail_cut_short(format, image)                                                           \
    hr_fail(HR_BAD_SAMPLE, "the %s file is cut short, at %zu bytes", format, (image)->size)

/* Stores row `y` of the image, if the region has it. `source` is at the region's first column,
 * and has `channels` bytes to a pixel: grey, RGB, or RGB and alpha. */
void hr_image_store_row(const hr_image_target *target, int32_t y, const uint8_t *source,
                        int channels);

/* White is 1. */
typedef struct hr_pixel {
    float red, green, blue, alpha;
} hr_pixel;

/* From cyan, magenta, yellow and black. */
static inline hr_pixel hr_pixel_of_inks(const float *inks) {
    float light = 1 - inks[3];
    return (hr_pixel){(1 - inks[0]) * light, (1 - inks[1]) * light, (1 - inks[2]) * light, 1};
}

/* Stores a pixel that lies in the region, as bytes or as floats. */
void hr_image_store_pixel(const hr_image_target *target, int32_t y, int32_t x, hr_pixel pixel);

/* The level of an unsigned sample. For bytes, a deep one keeps its top 8 bits, as in Pillow. */
static inline float hr_image_level(const hr_image_target *target, uint64_t value, int bits) {
    if (bits > 8 && !target->is_deep) {
        return (float)(value >> (bits - 8)) / UINT8_MAX;
    }
    return (float)value / (float)(UINT64_MAX >> (64 - bits));
}

#endif
