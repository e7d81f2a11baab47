#include "codecs/image.h"

#include "base/limits.h"
#include "codecs/codec.h"
#include "codecs/shortage.h"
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
    {"BMP", SIGNATURE("BM??????????????\0\0"), &hr_bmp_codec},
    {"TIFF", SIGNATURE("II*\0"), &hr_tiff_codec},
    {"TIFF", SIGNATURE("MM\0*"), &hr_tiff_codec},
    {"TIFF", SIGNATURE("II+\0"), &hr_tiff_codec},
    {"TIFF", SIGNATURE("MM\0+"), &hr_tiff_codec},
    {"PNM", SIGNATURE("P1"), &hr_pnm_codec},
    {"PNM", SIGNATURE("P2"), &hr_pnm_codec},
    {"PNM", SIGNATURE("P3"), &hr_pnm_codec},
    {"PNM", SIGNATURE("P4"), &hr_pnm_codec},
    {"PNM", SIGNATURE("P5"), &hr_pnm_codec},
    {"PNM", SIGNATURE("P6"), &hr_pnm_codec},
    {"JPEG 2000", SIGNATURE("\0\0\0\x0CjP  "), &hr_jpeg2000_codec},
    {"JPEG 2000", SIGNATURE("\xFF\x4F\xFF\x51"), &hr_jpeg2000_codec},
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
                       "%s files are not supported; JPEG, PNG, WebP, GIF, BMP, TIFF, PNM and "
                       "JPEG 2000 files are",
                       found->name);
    }
    if (image->size < found->signature_size) {
        return hr_fail_cut_short(found->name, image);
    }
    image->codec = found->codec;
    image->format = found->name;
    return image->codec->read_header(image);
}

static hr_status open_image(void *context) {
    hr_image *image = context;
    *image = (hr_image){.file = image->file, .size = image->size};
    for (int i = 0; i < HR_COUNT(formats); i++) {
        if (has_signature(image, &formats[i])) {
            return read_header(image, &formats[i]);
        }
    }
    return refuse_unknown(image);
}

hr_status hr_image_open(const uint8_t *file, size_t size, hr_image *image) {
    *image = (hr_image){.file = file, .size = size};
    if (size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
    return hr_without_shortage(open_image, image);
}

hr_orientation hr_image_orientation(const hr_image *image) {
    const hr_codec *codec = image->codec;
    return codec->find_orientation ? codec->find_orientation(image) : image->orientation;
}

hr_status hr_image_check_limits(const hr_image *image) {
    if ((int64_t)image->height * image->width > hr_limit(HR_LIMIT_IMAGE_PIXELS)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_IMAGE_PIXELS,
                             "the image is %d wide and %d high", image->width, image->height);
    }
    if (HR_MAX(image->height, image->width) > HR_IMAGE_MAX_EXTENT) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the image is %d wide and %d high, past the limit of %d pixels on a side",
                       image->width, image->height, HR_IMAGE_MAX_EXTENT);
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

typedef struct decoding {
    const hr_image *image;
    const hr_image_target *target;
    hr_arena *scratch;
} decoding;

static hr_status decode(void *context) {
    const decoding *job = context;
    return job->image->codec->decode(job->image, job->target, job->scratch);
}

hr_status hr_image_decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    return hr_without_shortage(decode, &(decoding){image, target, scratch});
}
