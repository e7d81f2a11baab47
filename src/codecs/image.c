#include "codecs/image.h"

#include <string.h>

#include "codecs/codec.h"
#include "kernels/color.h"

/* A question mark in a signature stands for any byte. */
#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

typedef struct format {
    const char *name;
    const char *signature;
    size_t signature_size;
    const hr_codec *codec; /* NULL where we can only name the format */
} format;

static const format formats[] = {
    {"JPEG", SIGNATURE("\xFF\xD8\xFF"), &hr_jpeg_codec},
    {"PNG", SIGNATURE("\x89PNG\r\n\x1A\n"), &hr_png_codec},
    {"WebP", SIGNATURE("RIFF????WEBP"), &hr_webp_codec},
    {"GIF", SIGNATURE("GIF8?a"), &hr_gif_codec},
    {"BMP", SIGNATURE("BM??????????????\0\0"), NULL},
    {"TIFF", SIGNATURE("II*\0"), NULL},
    {"TIFF", SIGNATURE("MM\0*"), NULL},
    {"TIFF", SIGNATURE("II+\0"), NULL},
    {"TIFF", SIGNATURE("MM\0+"), NULL},
    {"PNM", SIGNATURE("P1"), NULL},
    {"PNM", SIGNATURE("P2"), NULL},
    {"PNM", SIGNATURE("P3"), NULL},
    {"PNM", SIGNATURE("P4"), NULL},
    {"PNM", SIGNATURE("P5"), NULL},
    {"PNM", SIGNATURE("P6"), NULL},
    {"JPEG 2000", SIGNATURE("\0\0\0\x0CjP  "), NULL},
    {"JPEG 2000", SIGNATURE("\xFF\x4F\xFF\x51"), NULL},
    {"AVIF", SIGNATURE("????ftypavif"), NULL},
    {"HEIC", SIGNATURE("????ftypheic"), NULL},
};

/* A file that ends within the signature of a format that we read is such a file, cut short. */
static bool has_signature(const hr_image *image, const format *candidate) {
    if (image->size < candidate->signature_size && !candidate->codec) {
        return false;
    }
    for (size_t i = 0; i < HR_MIN(image->size, candidate->signature_size); i++) {
        uint8_t expected = candidate->signature[i];
        if (expected != '?' && expected != image->file[i]) {
            return false;
        }
    }
    return true;
}

/* The first bytes often tell what the file is instead, such as a web page. */
static hr_status refuse_unknown(const hr_image *image) {
    enum {
        SHOWN_BYTES = 32
    };
    char start[SHOWN_BYTES + 1] = {0};
    for (size_t i = 0; i < HR_MIN(image->size, SHOWN_BYTES); i++) {
        uint8_t byte = image->file[i];
        start[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
    }
    return hr_fail(HR_BAD_SAMPLE, "the file is not an image: it begins with \"%s\"", start);
}

static hr_status read_header(hr_image *image, const format *found) {
    if (!found->codec) {
        return hr_fail(HR_BAD_SAMPLE,
                       "%s files are not supported yet; JPEG, PNG, WebP and GIF files are",
                       found->name);
    }
    if (image->size < found->signature_size) {
        return hr_fail_cut_short(found->name, image);
    }
    image->codec = found->codec;
    return image->codec->read_header(image);
}

hr_status hr_image_open(const uint8_t *file, size_t size, hr_image *image) {
    *image = (hr_image){.file = file, .size = size};
    if (size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
    for (int i = 0; i < HR_COUNT(formats); i++) {
        if (has_signature(image, &formats[i])) {
            return read_header(image, &formats[i]);
        }
    }
    return refuse_unknown(image);
}

hr_status hr_image_check_limits(const hr_image *image) {
    if ((int64_t)image->height * image->width > HR_IMAGE_MAX_PIXELS ||
        HR_MAX(image->height, image->width) > HR_IMAGE_MAX_EXTENT) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the image is %d wide and %d high, past the limit of %d pixels in all "
                       "and %d on a side",
                       image->width, image->height, HR_IMAGE_MAX_PIXELS, HR_IMAGE_MAX_EXTENT);
    }
    return HR_OK;
}

hr_color hr_image_color(const hr_image *image, hr_color wanted) {
    if (wanted != HR_COLOR_ANY || image->channels == 4) {
        return wanted;
    }
    return image->channels == 1 ? HR_COLOR_GRAY : HR_COLOR_RGB;
}

int hr_image_color_channels(hr_color color) {
    return color == HR_COLOR_ANY ? 4 : hr_color_channels(color);
}

hr_status hr_image_decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    return image->codec->decode(image, target, scratch);
}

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
