/* The first image of a TIFF file, through libtiff. */
#include <stdio.h>
#include <string.h>

#include <tiffio.h>

#include "base/limits.h"
#include "codecs/tiff_pixels.h"

enum {
    MAX_SAMPLES = 8,
    /* What may be unpacked, for each pixel of the largest image that is allowed. */
    BLOCK_BYTES_PER_PIXEL = 4,
    TOTAL_BYTES_PER_PIXEL = 16,
    USUAL_PIXELS = 1 << 28,
    CAUSE_BYTES = 160,
};

typedef struct reader {
    const hr_image *image;
    uint64_t position;
    char cause[CAUSE_BYTES];
    TIFF *tiff;
    uint32_t height, width;
    hr_tiff_format format;
} reader;

static tmsize_t read_bytes(thandle_t handle, void *bytes, tmsize_t wanted) {
    reader *self = handle;
    if (self->position >= self->image->size) {
        return 0;
    }
    size_t count = HR_MIN((size_t)wanted, self->image->size - self->position);
    memcpy(bytes, self->image->file + self->position, count);
    self->position += count;
    return (tmsize_t)count;
}

static toff_t size_of(thandle_t handle) {
    return ((reader *)handle)->image->size;
}

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    reader *self = handle;
    if (whence != SEEK_SET) {
        offset += whence == SEEK_END ? size_of(handle) : self->position;
    }
    self->position = offset;
    return offset;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

/* With a place for it, keeps the first message. Nothing is printed. */
HR_PRINTF(4, 0)
static int on_message(TIFF *tiff, void *place, const char *module, const char *format,
                      va_list values) {
    (void)tiff;
    (void)module;
    char *cause = place;
    if (cause && !cause[0]) {
        (void)vsnprintf(cause, CAUSE_BYTES, format, values);
    }
    return 1;
}

static hr_status refuse(const reader *self) {
    return hr_fail(HR_BAD_SAMPLE, "the TIFF file is cut short or damaged: %s",
                   self->cause[0] ? self->cause : "libtiff cannot read it");
}

static uint16_t short_field(const reader *self, uint32_t tag) {
    uint16_t value = 0;
    TIFFGetFieldDefaulted(self->tiff, tag, &value);
    return value;
}

static bool has_known_samples(const hr_tiff_format *format) {
    int bits = format->bits;
    if (format->sample_format == SAMPLEFORMAT_IEEEFP) {
        return bits == 16 || bits == 32 || bits == 64;
    }
    return format->sample_format <= SAMPLEFORMAT_VOID && bits >= 1 && bits <= 32;
}

static bool has_known_colors(const hr_tiff_format *format) {
    int samples = format->samples;
    switch (format->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
        return samples <= 2;
    case PHOTOMETRIC_PALETTE:
        return samples <= 2 && format->bits <= 16 && format->palette[0];
    case PHOTOMETRIC_RGB:
        return samples >= 3 && samples <= MAX_SAMPLES;
    case PHOTOMETRIC_SEPARATED:
        return samples >= 4 && samples <= MAX_SAMPLES;
    case PHOTOMETRIC_CIELAB:
        return samples == 3 && (format->bits == 8 || format->bits == 16);
    case PHOTOMETRIC_YCBCR:
        return samples == 3 && format->bits == 8;
    default:
        return false;
    }
}

static hr_status read_format(reader *self) {
    hr_tiff_format *format = &self->format;
    *format = (hr_tiff_format){
        .photometric = short_field(self, TIFFTAG_PHOTOMETRIC),
        .sample_format = short_field(self, TIFFTAG_SAMPLEFORMAT),
        .bits = short_field(self, TIFFTAG_BITSPERSAMPLE),
        .samples = short_field(self, TIFFTAG_SAMPLESPERPIXEL),
        .is_planar = short_field(self, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
    };
    if (!TIFFGetField(self->tiff, TIFFTAG_PHOTOMETRIC, &format->photometric) && format->bits > 8) {
        format->photometric = PHOTOMETRIC_MINISBLACK; /* Pillow's guess */
    }
    uint16_t extra_count = 0;
    const uint16_t *extras = NULL;
    TIFFGetField(self->tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    format->is_premultiplied =
        format->samples > 3 && extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    TIFFGetField(self->tiff, TIFFTAG_COLORMAP, &format->palette[0], &format->palette[1],
                 &format->palette[2]);
    if (format->photometric == PHOTOMETRIC_YCBCR && format->samples == 1) {
        format->photometric = PHOTOMETRIC_MINISBLACK;
    }
    if (!has_known_samples(format) || !has_known_colors(format)) {
        return hr_fail(HR_BAD_SAMPLE,
                       "TIFF files with %d samples of %d bits, in sample format %d and photometric "
                       "interpretation %d, are not supported",
                       format->samples, format->bits, format->sample_format, format->photometric);
    }
    if (format->photometric == PHOTOMETRIC_YCBCR && !format->is_planar &&
        short_field(self, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
        TIFFSetField(self->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        format->photometric = PHOTOMETRIC_RGB;
    }
    return HR_OK;
}

static size_t most_pixels(void) {
    return HR_MAX(hr_limit(HR_LIMIT_IMAGE_PIXELS), USUAL_PIXELS);
}

/* finish() follows, also after a failure. */
static hr_status start(reader *self) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        return hr_fail_no_memory();
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, self->cause);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)(most_pixels() * BLOCK_BYTES_PER_PIXEL));
    /* The library wants a function for writing, which it never calls in this mode. */
    self->tiff = TIFFClientOpenExt("file", "rm", self, read_bytes, read_bytes, seek, close_nothing,
                                   size_of, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    if (!self->tiff || !TIFFGetField(self->tiff, TIFFTAG_IMAGELENGTH, &self->height) ||
        !TIFFGetField(self->tiff, TIFFTAG_IMAGEWIDTH, &self->width) || !self->height ||
        !self->width) {
        return refuse(self);
    }
    self->cause[0] = '\0'; /* of a tag that the image can do without */
    return read_format(self);
}

static void finish(reader *self) {
    if (self->tiff) {
        TIFFClose(self->tiff);
    }
}

static int32_t channels_of(const hr_tiff_format *format) {
    if (format->photometric <= PHOTOMETRIC_MINISBLACK) {
        return 1;
    }
    return format->photometric == PHOTOMETRIC_RGB && format->samples > 3 ? 4 : 3;
}

static hr_status read_header(hr_image *image) {
    reader self = {.image = image};
    hr_status status = start(&self);
    if (status == HR_OK) {
        image->height = (int32_t)HR_MIN(self.height, INT32_MAX);
        image->width = (int32_t)HR_MIN(self.width, INT32_MAX);
        image->channels = channels_of(&self.format);
        image->is_deep = self.format.bits > 8;
        image->orientation = hr_orientation_of_tag(short_field(&self, TIFFTAG_ORIENTATION));
    }
    finish(&self);
    return status;
}

/* Gives the extents of a strip or tile, and its sizes. */
static hr_status measure_block(const reader *self, int planes, hr_tiff_block *block) {
    uint32_t height = 0;
    uint32_t width = self->width;
    if (TIFFIsTiled(self->tiff)) {
        TIFFGetField(self->tiff, TIFFTAG_TILELENGTH, &height);
        TIFFGetField(self->tiff, TIFFTAG_TILEWIDTH, &width);
    } else {
        TIFFGetFieldDefaulted(self->tiff, TIFFTAG_ROWSPERSTRIP, &height);
        height = HR_MIN(height, self->height);
    }
    if (!height || !width || HR_MAX(height, width) > HR_IMAGE_MAX_EXTENT) {
        return refuse(self);
    }
    size_t row_bits = (size_t)width * (self->format.samples / planes) * self->format.bits;
    block->region = (hr_region){0, 0, (int32_t)height, (int32_t)width};
    block->row_bytes = HR_DIVIDE_UP(row_bits, 8);
    block->plane_bytes = block->row_bytes * height;
    double count = ceil((double)self->height / height) * ceil((double)self->width / width);
    size_t size = block->plane_bytes * planes;
    size_t most_in_a_block = most_pixels() * BLOCK_BYTES_PER_PIXEL;
    size_t most_in_all = most_pixels() * TOTAL_BYTES_PER_PIXEL;
    if (size > most_in_a_block || (double)size * count > (double)most_in_all) {
        return hr_fail(
            HR_BAD_SAMPLE,
            "the TIFF file is past the limit of %zu MiB in a strip or tile, and %zu MiB in all, "
            "which rise with the limit image_pixels",
            most_in_a_block >> 20, most_in_all >> 20);
    }
    return HR_OK;
}

static hr_status read_plane(const reader *self, const hr_tiff_block *block, uint16_t plane,
                            uint8_t *data) {
    TIFF *tiff = self->tiff;
    hr_region region = block->region;
    bool is_tiled = TIFFIsTiled(tiff);
    int32_t rows = is_tiled ? region.height : HR_MIN(region.height, self->image->height - region.y);
    tmsize_t size = (tmsize_t)(rows * block->row_bytes);
    uint32_t number = is_tiled ? TIFFComputeTile(tiff, region.x, region.y, 0, plane)
                               : TIFFComputeStrip(tiff, region.y, plane);
    /* Some codecs only warn of data that ends early, and leave the rest unwritten. */
    memset(data, 0, size);
    tmsize_t got = is_tiled ? TIFFReadEncodedTile(tiff, number, data, size)
                            : TIFFReadEncodedStrip(tiff, number, data, size);
    return got == size ? HR_OK : refuse(self);
}

/* Blocks outside the region are read too, since damage there makes the file bad. */
static hr_status decode_blocks(const reader *self, const hr_image_target *target,
                               hr_arena *scratch) {
    int planes = self->format.is_planar ? self->format.samples : 1;
    hr_tiff_block block;
    HR_TRY(measure_block(self, planes, &block));
    uint8_t *data = hr_arena_allocate(scratch, block.plane_bytes * planes);
    if (!data) {
        return HR_NO_MEMORY;
    }
    block.data = data;
    hr_region *place = &block.region;
    for (place->y = 0; place->y < self->image->height; place->y += place->height) {
        for (place->x = 0; place->x < self->image->width; place->x += place->width) {
            for (int plane = 0; plane < planes; plane++) {
                HR_TRY(read_plane(self, &block, plane, data + plane * block.plane_bytes));
            }
            hr_tiff_store_block(&self->format, &block, target);
        }
    }
    return HR_OK;
}

/* YCbCr has subsampling and coefficients of its own, which the library's RGBA reader knows. */
static hr_status decode_ycbcr(const reader *self, const hr_image_target *target,
                              hr_arena *scratch) {
    uint32_t *rgba = hr_arena_allocate(scratch, sizeof *rgba * self->height * self->width);
    if (!rgba) {
        return HR_NO_MEMORY;
    }
    /* Asking for the file's own orientation leaves the rows as they are stored. */
    if (!TIFFReadRGBAImageOriented(self->tiff, self->width, self->height, rgba,
                                   short_field(self, TIFFTAG_ORIENTATION), true)) {
        return refuse(self);
    }
    hr_region region = target->region;
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        const uint32_t *first = rgba + (size_t)y * self->width + region.x;
        hr_image_store_row(target, y, (const uint8_t *)first, sizeof *rgba);
    }
    return HR_OK;
}

static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    reader self = {.image = image};
    hr_status status = start(&self);
    if (status == HR_OK) {
        status = self.format.photometric == PHOTOMETRIC_YCBCR
                     ? decode_ycbcr(&self, target, scratch)
                     : decode_blocks(&self, target, scratch);
    }
    finish(&self);
    return status;
}

const hr_codec hr_tiff_codec = {read_header, decode, NULL};
