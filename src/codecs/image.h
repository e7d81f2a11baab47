/* Image files in memory. The content decides the format, and a fault is HR_BAD_SAMPLE. */
#ifndef HR_CODECS_IMAGE_H
#define HR_CODECS_IMAGE_H

#include "base/status.h"
#include "codecs/jpeg/header.h"
#include "device/arena.h"
#include "kernels/move/upright.h"

#define HR_IMAGE_MAX_EXTENT (1 << 20)

typedef struct hr_image {
    const uint8_t *file;
    size_t size;
    const struct hr_codec *codec;
    const char *format; /* such as "JPEG" */
    int32_t height, width;
    int32_t channels;           /* 1: grey; 3: colour; 4: colour and alpha */
    bool hides_alpha;           /* it has transparency that `channels` does not count */
    bool is_deep;               /* its samples have more than 8 bits */
    hr_orientation orientation; /* what a TIFF file itself asks for */
    bool lacks_end_marker;      /* of a JPEG */
    bool is_baseline_jpeg;      /* our own decoders take it, and `jpeg` is set */
    bool is_progressive_jpeg;
    hr_jpeg_header jpeg;
} hr_image;

/* Which pixels to decode, and where they go. */
typedef struct hr_image_target {
    hr_region region;   /* inside the image, and not empty */
    hr_color color;     /* from hr_image_color(), so HR_COLOR_ANY means RGB and alpha */
    uint8_t *pixels;    /* where the region's first pixel goes */
    int64_t row_stride; /* in bytes */
    bool is_deep;       /* floats, where white is 1, instead of bytes; only for a deep image */
} hr_image_target;

/* Reads the headers alone. The image points into `file`. */
hr_status hr_image_open(const uint8_t *file, size_t size, hr_image *image);

/* The orientation in the file's EXIF data. Decoding never applies it. */
hr_orientation hr_image_orientation(const hr_image *image);

/* Refuses an image that is too large to be decoded. */
hr_status hr_image_check_limits(const hr_image *image);

/* Settles what HR_COLOR_ANY means for this image. */
hr_color hr_image_color(const hr_image *image, hr_color wanted);
int hr_image_color_channels(hr_color color);

/* Decodes an image within the limits, through its format's library. The pixels are Pillow's.
 * Neither they nor a failure depend on the region. */
hr_status hr_image_decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch);

static inline bool hr_image_is_translucent(const hr_image *image) {
    return image->channels == 4 || image->hides_alpha;
}

/* Decodes a translucent image to bytes, as Pillow pastes it onto an RGB colour through its alpha.
 */
hr_status hr_image_decode_onto(const hr_image *image, const uint8_t *background,
                               const hr_image_target *target, hr_arena *scratch);

#endif
