/* JPEG 2000 files and bare codestreams, through OpenJPEG. */
#include <stdio.h>
#include <string.h>

#include <openjpeg.h>

#include "codecs/bytes.h"
#include "codecs/codec.h"

enum {
    MAX_COMPONENTS = 4,
    /* The library takes some 10 kB for each tile as soon as it reads the header. */
    MAX_TILES = 4096,
    STREAM_BUFFER_BYTES = 1 << 14,
    CAUSE_BYTES = 160,
};

typedef struct reader {
    const hr_image *image;
    size_t position;
    char cause[CAUSE_BYTES];
    opj_codec_t *codec;
    opj_stream_t *stream;
    opj_image_t *picture;
} reader;

static OPJ_SIZE_T read_bytes(void *bytes, OPJ_SIZE_T wanted, void *context) {
    reader *self = context;
    size_t count = HR_MIN(wanted, self->image->size - self->position);
    memcpy(bytes, self->image->file + self->position, count);
    self->position += count;
    return count > 0 ? count : (OPJ_SIZE_T)-1;
}

static OPJ_BOOL seek(OPJ_OFF_T position, void *context) {
    reader *self = context;
    if (position < 0 || (size_t)position > self->image->size) {
        return OPJ_FALSE;
    }
    self->position = position;
    return OPJ_TRUE;
}

static OPJ_OFF_T skip(OPJ_OFF_T count, void *context) {
    return seek((OPJ_OFF_T)((reader *)context)->position + count, context) ? count : -1;
}

static void on_error(const char *cause, void *context) {
    reader *self = context;
    if (!self->cause[0]) {
        (void)snprintf(self->cause, sizeof self->cause, "%.*s", (int)strcspn(cause, "\n"), cause);
    }
}

static hr_status refuse(const reader *self) {
    return hr_fail(HR_BAD_SAMPLE, "the JPEG 2000 file is cut short or damaged: %s",
                   self->cause[0] ? self->cause : "OpenJPEG cannot read it");
}

/* Looks at the size segment, which opens the codestream, before the library acts on it. */
static hr_status check_size_segment(const hr_image *image) {
    enum {
        EXTENTS = 8,
        TILE_EXTENTS = 24,
        TILE_ORIGIN = 32,
        COMPONENTS = 40,
        END = 42
    };
    static const uint8_t markers[] = {0xFF, 0x4F, 0xFF, 0x51};
    const uint8_t *segment = memmem(image->file, image->size, markers, sizeof markers);
    if (!segment || image->file + image->size - segment < END) {
        return hr_fail_cut_short("JPEG 2000", image);
    }
    double tiles = 1;
    for (size_t axis = 0; axis < 2; axis++) {
        const uint8_t *fields = segment + axis * sizeof(uint32_t);
        double span =
            (double)hr_big_endian(fields + EXTENTS, 4) - hr_big_endian(fields + TILE_ORIGIN, 4);
        tiles *= ceil(span / HR_MAX(hr_big_endian(fields + TILE_EXTENTS, 4), 1));
    }
    if (tiles > MAX_TILES || hr_big_endian(segment + COMPONENTS, 2) > MAX_COMPONENTS) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the JPEG 2000 file is past the limit of %d tiles and %d components",
                       MAX_TILES, MAX_COMPONENTS);
    }
    return HR_OK;
}

/* finish() follows, also after a failure. */
static hr_status start(reader *self) {
    HR_TRY(check_size_segment(self->image));
    bool is_bare = self->image->file[0] != 0;
    self->codec = opj_create_decompress(is_bare ? OPJ_CODEC_J2K : OPJ_CODEC_JP2);
    self->stream = opj_stream_create(STREAM_BUFFER_BYTES, OPJ_STREAM_READ);
    if (!self->codec || !self->stream) {
        return hr_fail_no_memory();
    }
    opj_set_error_handler(self->codec, on_error, self);
    opj_stream_set_user_data(self->stream, self, NULL);
    opj_stream_set_user_data_length(self->stream, self->image->size);
    opj_stream_set_read_function(self->stream, read_bytes);
    opj_stream_set_skip_function(self->stream, skip);
    opj_stream_set_seek_function(self->stream, seek);
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    bool is_open = opj_setup_decoder(self->codec, &parameters) &&
                   opj_read_header(self->stream, self->codec, &self->picture);
    /* Short of memory, the library reports success with no components. */
    return is_open && self->picture->comps ? HR_OK : refuse(self);
}

static void finish(reader *self) {
    opj_image_destroy(self->picture);
    opj_stream_destroy(self->stream);
    opj_destroy_codec(self->codec);
}

static hr_status read_header(hr_image *image) {
    reader self = {.image = image};
    hr_status status = start(&self);
    if (status == HR_OK) {
        const opj_image_t *picture = self.picture;
        image->height = (int32_t)HR_MIN(picture->y1 - picture->y0, INT32_MAX);
        image->width = (int32_t)HR_MIN(picture->x1 - picture->x0, INT32_MAX);
        image->channels = picture->numcomps < 3 ? 1 : (int32_t)picture->numcomps;
        image->is_deep = picture->comps[0].prec > 8;
    }
    finish(&self);
    return status;
}

/* A subsampled component is repeated, and a shallow one is shifted up, as in Pillow. */
static float level_at(const opj_image_comp_t *component, const hr_image_target *target, uint32_t y,
                      uint32_t x) {
    size_t row = HR_MIN(y / component->dy, component->h - 1);
    size_t column = HR_MIN(x / component->dx, component->w - 1);
    int bits = (int)component->prec;
    uint32_t value = (uint32_t)component->data[row * component->w + column];
    value += component->sgnd ? 1U << (bits - 1) : 0;
    return hr_image_level(target, bits < 8 ? value << (8 - bits) : value, HR_MAX(bits, 8));
}

/* Pillow's products have six fractional bits, and their sum is rounded down. */
static float chroma_term(float first, float second, bool is_deep) {
    const float scale = 64;
    if (is_deep) {
        return (first + second) / UINT8_MAX;
    }
    float sum = truncf(first * scale + 0.5F) + truncf(second * scale + 0.5F);
    return floorf(sum / scale) / UINT8_MAX;
}

static hr_pixel from_ycc(const float *levels, bool is_deep) {
    const float neutral = is_deep ? UINT8_MAX / 2.0F : 128;
    const float red_by_cr = 1.402F;
    const float green_by_cb = -0.34414F;
    const float green_by_cr = -0.71414F;
    const float blue_by_cb = 1.772F;
    float cb = levels[1] * UINT8_MAX - neutral;
    float cr = levels[2] * UINT8_MAX - neutral;
    float red = levels[0] + chroma_term(red_by_cr * cr, 0, is_deep);
    float green = levels[0] + chroma_term(green_by_cb * cb, green_by_cr * cr, is_deep);
    float blue = levels[0] + chroma_term(blue_by_cb * cb, 0, is_deep);
    return (hr_pixel){HR_CLAMP(red, 0, 1), HR_CLAMP(green, 0, 1), HR_CLAMP(blue, 0, 1), levels[3]};
}

static hr_pixel pixel_at(const opj_image_t *picture, const hr_image_target *target, int32_t y,
                         int32_t x) {
    const opj_image_comp_t *components = picture->comps;
    float levels[MAX_COMPONENTS] = {1, 1, 1, 1};
    for (uint32_t k = 0; k < HR_MIN(picture->numcomps, MAX_COMPONENTS); k++) {
        levels[k] = level_at(&components[k], target, y, x);
    }
    if (picture->numcomps < 3) {
        return (hr_pixel){levels[0], levels[0], levels[0], 1};
    }
    if (picture->color_space == OPJ_CLRSPC_CMYK) {
        return hr_pixel_of_inks(levels);
    }
    /* A bare codestream names no colour space, but only chroma is ever subsampled. */
    bool has_chroma = picture->color_space != OPJ_CLRSPC_SRGB &&
                      components[1].dx * components[1].dy > components[0].dx * components[0].dy;
    if (picture->color_space == OPJ_CLRSPC_SYCC || has_chroma) {
        return from_ycc(levels, target->is_deep);
    }
    return (hr_pixel){levels[0], levels[1], levels[2], levels[3]};
}

/* The whole image is decoded, since damage outside the region makes the file bad too. */
static hr_status decode_region(reader *self, const hr_image_target *target) {
    HR_TRY(start(self));
    if (!opj_decode(self->codec, self->stream, self->picture) ||
        !opj_end_decompress(self->codec, self->stream)) {
        return refuse(self);
    }
    for (uint32_t k = 0; k < self->picture->numcomps; k++) {
        const opj_image_comp_t *component = &self->picture->comps[k];
        if (!component->data || !component->h || !component->w || component->prec > 32) {
            return refuse(self);
        }
    }
    hr_region region = target->region;
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        for (int32_t x = region.x; x < region.x + region.width; x++) {
            hr_image_store_pixel(target, y, x, pixel_at(self->picture, target, y, x));
        }
    }
    return HR_OK;
}

static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    (void)scratch;
    reader self = {.image = image};
    hr_status status = decode_region(&self, target);
    finish(&self);
    return status;
}

const hr_codec hr_jpeg2000_codec = {read_header, decode, NULL};
