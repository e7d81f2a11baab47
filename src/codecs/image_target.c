/* Stores decoded pixels in a target, in its colour. */
#include <string.h>

#include "codecs/codec.h"
#include "kernels/color.h"

/* Inlined with a constant colour, this becomes a loop with no branch in it. */
HR_INLINE void convert_row(uint8_t *row, hr_color color, const uint8_t *source, int channels,
                           int32_t width) {
    int green = channels == 1 ? 0 : 1;
    int blue = channels == 1 ? 0 : 2;
    for (int32_t x = 0; x < width; x++) {
        hr_store_color(row, color, source[0], source[green], source[blue]);
        row += hr_color_channels(color);
        source += channels;
    }
}

void hr_image_store_row(const hr_image_target *target, int32_t y, const uint8_t *source,
                        int channels) {
    hr_region region = target->region;
    if (y < region.y || y >= region.y + region.height) {
        return;
    }
    uint8_t *row = target->pixels + (y - region.y) * target->row_stride;
    hr_color color = target->color;
    bool same_order = color != HR_COLOR_BGR && color != HR_COLOR_YCBCR;
    if (same_order && channels == hr_image_color_channels(color)) {
        memcpy(row, source, (size_t)region.width * channels);
    } else if (color == HR_COLOR_RGB) {
        convert_row(row, HR_COLOR_RGB, source, channels, region.width);
    } else {
        convert_row(row, color, source, channels, region.width);
    }
}

static void store_deep_pixel(float *out, hr_color color, hr_pixel pixel) {
    /* BT.601's weights, and its limited range in units of 8-bit levels. */
    const double red_weight = 0.299;
    const double blue_weight = 0.114;
    const double black = 16;
    const double luma_range = 219;
    const double neutral = 128;
    const double chroma_reach = 112;
    double luma = pixel.green + red_weight * (pixel.red - pixel.green) +
                  blue_weight * (pixel.blue - pixel.green);
    if (color == HR_COLOR_GRAY) {
        out[0] = (float)luma;
    } else if (color == HR_COLOR_YCBCR) {
        double blueness = (pixel.blue - luma) / (1 - blue_weight);
        double redness = (pixel.red - luma) / (1 - red_weight);
        out[0] = (float)((black + luma_range * luma) / UINT8_MAX);
        out[1] = (float)((neutral + chroma_reach * blueness) / UINT8_MAX);
        out[2] = (float)((neutral + chroma_reach * redness) / UINT8_MAX);
    } else {
        out[0] = color == HR_COLOR_BGR ? pixel.blue : pixel.red;
        out[1] = pixel.green;
        out[2] = color == HR_COLOR_BGR ? pixel.red : pixel.blue;
    }
    if (color == HR_COLOR_ANY) {
        out[3] = pixel.alpha;
    }
}

static uint8_t byte_of(float level) {
    return hr_round_uint8(level * UINT8_MAX);
}

void hr_image_store_pixel(const hr_image_target *target, int32_t y, int32_t x, hr_pixel pixel) {
    uint8_t *row = target->pixels + (y - target->region.y) * target->row_stride;
    int64_t first = (int64_t)(x - target->region.x) * hr_image_color_channels(target->color);
    if (target->is_deep) {
        store_deep_pixel((float *)row + first, target->color, pixel);
        return;
    }
    hr_store_color(row + first, target->color, byte_of(pixel.red), byte_of(pixel.green),
                   byte_of(pixel.blue));
    if (target->color == HR_COLOR_ANY) {
        row[first + 3] = byte_of(pixel.alpha);
    }
}
