#include "codecs/codec.h"

#define RGB 3
#define RGBA 4

hr_status hr_image_decode_onto(const hr_image *image, const uint8_t *background,
                               const hr_image_target *target, hr_arena *scratch) {
    hr_region region = target->region;
    int64_t stride = (int64_t)region.width * RGBA;
    uint8_t *pixels = hr_arena_allocate(scratch, region.height * stride);
    if (!pixels) {
        return HR_NO_MEMORY;
    }
    hr_image with_alpha = *image;
    with_alpha.channels = RGBA;
    hr_image_target staged = {region, HR_COLOR_ANY, pixels, stride, false};
    HR_TRY(hr_image_decode(&with_alpha, &staged, scratch));

    for (int32_t y = 0; y < region.height; y++) {
        uint8_t *row = pixels + y * stride;
        for (uint8_t *pixel = row; pixel < row + stride; pixel += RGBA) {
            int alpha = pixel[RGB];
            for (int channel = 0; channel < RGB; channel++) {
                int sum = pixel[channel] * alpha + background[channel] * (UINT8_MAX - alpha);
                pixel[channel] = (uint8_t)((sum + UINT8_MAX / 2) / UINT8_MAX);
            }
        }
        hr_image_store_row(target, region.y + y, row, RGBA);
    }
    return HR_OK;
}
