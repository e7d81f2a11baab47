#include "codecs/tiff_pixels.h"

#include <tiff.h>

#include "codecs/bytes.h"
#include "codecs/lab.h"

#define MAX_USED_SAMPLES 4

/* libtiff leaves samples of whole bytes in the host's order. */
static uint64_t load_sample(const uint8_t *row, int64_t index, int bits) {
    uint64_t value = 0;
    switch (bits) {
    case 8:
        return row[index];
    case 16:
        return ((const uint16_t *)row)[index];
    case 24:
    case 32:
    case 64:
        memcpy(&value, row + index * (bits / 8), bits / 8);
        return value;
    default:
        return hr_packed_value(row, index, bits);
    }
}

static float level_of(const hr_tiff_format *format, const hr_image_target *target, uint64_t value) {
    int bits = format->bits;
    if (format->sample_format == SAMPLEFORMAT_IEEEFP) {
        double wide;
        memcpy(&wide, &value, sizeof wide);
        if (bits == 16) {
            return hr_half_to_float((uint16_t)value);
        }
        return bits == 32 ? hr_float_from_bits((uint32_t)value) : (float)wide;
    }
    if (format->sample_format == SAMPLEFORMAT_INT && bits > 1) {
        int64_t sign = (int64_t)1 << (bits - 1);
        return (float)(((int64_t)value ^ sign) - sign) / (float)(sign - 1);
    }
    return hr_image_level(target, value, bits);
}

/* For bytes the quotient is rounded down, as in Pillow. */
static float without_alpha(float level, float alpha, const hr_image_target *target) {
    if (!(alpha > 0)) {
        return 0;
    }
    if (target->is_deep) {
        return HR_MIN(level / alpha, 1);
    }
    return floorf(rintf(level * UINT8_MAX) * UINT8_MAX / rintf(alpha * UINT8_MAX)) / UINT8_MAX;
}

/* a* and b* are signed. */
static hr_pixel from_lab(const uint64_t *values, int bits, const hr_image_target *target) {
    uint64_t sign = 1ULL << (bits - 1);
    float levels[] = {hr_image_level(target, values[0], bits),
                      hr_image_level(target, values[1] ^ sign, bits),
                      hr_image_level(target, values[2] ^ sign, bits)};
    return hr_pixel_of_lab(levels);
}

static hr_pixel pixel_of(const hr_tiff_format *format, const hr_image_target *target,
                         const uint64_t *values) {
    float levels[MAX_USED_SAMPLES] = {0};
    if (format->photometric == PHOTOMETRIC_CIELAB) {
        return from_lab(values, format->bits, target);
    }
    if (format->photometric == PHOTOMETRIC_PALETTE) {
        for (int k = 0; k < 3; k++) {
            levels[k] = hr_image_level(target, format->palette[k][values[0]], 16);
        }
        return (hr_pixel){levels[0], levels[1], levels[2], 1};
    }
    for (int k = 0; k < HR_MIN(format->samples, MAX_USED_SAMPLES); k++) {
        levels[k] = level_of(format, target, values[k]);
    }
    switch (format->photometric) {
    case PHOTOMETRIC_MINISWHITE:
        return (hr_pixel){1 - levels[0], 1 - levels[0], 1 - levels[0], 1};
    case PHOTOMETRIC_MINISBLACK:
        return (hr_pixel){levels[0], levels[0], levels[0], 1};
    case PHOTOMETRIC_SEPARATED:
        return hr_pixel_of_inks(levels);
    default:
        for (int k = 0; format->is_premultiplied && k < 3; k++) {
            levels[k] = without_alpha(levels[k], levels[3], target);
        }
        return (hr_pixel){levels[0], levels[1], levels[2], levels[3]};
    }
}

static bool has_plain_rows(const hr_tiff_format *format) {
    bool is_grey = format->photometric == PHOTOMETRIC_MINISBLACK && format->samples == 1;
    bool is_rgb = format->photometric == PHOTOMETRIC_RGB && format->samples <= MAX_USED_SAMPLES &&
                  !format->is_planar && !format->is_premultiplied;
    return (is_grey || is_rgb) && format->bits == 8 && format->sample_format == SAMPLEFORMAT_UINT;
}

static void load_pixel(const hr_tiff_format *format, const hr_tiff_block *block, const uint8_t *row,
                       int64_t column, uint64_t *values) {
    for (int k = 0; k < HR_MIN(format->samples, MAX_USED_SAMPLES); k++) {
        values[k] = format->is_planar
                        ? load_sample(row + k * block->plane_bytes, column, format->bits)
                        : load_sample(row, column * format->samples + k, format->bits);
    }
}

void hr_tiff_store_block(const hr_tiff_format *format, const hr_tiff_block *block,
                         const hr_image_target *target) {
    hr_region wanted = target->region;
    hr_region held = block->region;
    int32_t bottom = HR_MIN(wanted.y + wanted.height, held.y + held.height);
    int32_t left = HR_MAX(wanted.x, held.x);
    int32_t right = HR_MIN(wanted.x + wanted.width, held.x + held.width);
    for (int32_t y = HR_MAX(wanted.y, held.y); y < bottom && left < right; y++) {
        const uint8_t *row = block->data + (y - held.y) * block->row_bytes;
        if (has_plain_rows(format)) {
            hr_image_target part = *target;
            part.region.width = right - left;
            part.pixels += (size_t)(left - wanted.x) * hr_image_color_channels(target->color);
            hr_image_store_row(&part, y, row + (size_t)(left - held.x) * format->samples,
                               format->samples);
            continue;
        }
        for (int32_t x = left; x < right; x++) {
            uint64_t values[MAX_USED_SAMPLES] = {0};
            load_pixel(format, block, row, x - held.x, values);
            hr_image_store_pixel(target, y, x, pixel_of(format, target, values));
        }
    }
}
