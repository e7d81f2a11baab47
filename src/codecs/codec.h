/* What an adapter to an image library provides, and what the adapters share. */
#ifndef HR_CODECS_CODEC_H
#define HR_CODECS_CODEC_H

#include "codecs/image.h"

typedef struct hr_codec {
    /* Sets the height and width, both positive, and the channels. */
    hr_status (*read_header)(hr_image *image);
    hr_status (*decode)(const hr_image *image, const hr_image_target *target, hr_arena *scratch);
} hr_codec;

extern const hr_codec hr_jpeg_codec, hr_png_codec, hr_webp_codec, hr_gif_codec;

#define hr_fail_cut_short(format, image)                                                           \
    hr_fail(HR_BAD_SAMPLE, "the %s file is cut short, at %zu bytes", format, (image)->size)

/* Stores row `y` of the image, if the region has it. `source` is at the region's first column,
 * and has `channels` bytes to a pixel: grey, RGB, or RGB and alpha. */
void hr_image_store_row(const hr_image_target *target, int32_t y, const uint8_t *source,
                        int channels);

#endif
