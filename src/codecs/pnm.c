/* PBM, PGM and PPM files, in text or binary. Of several images, the first is read. */
#include "codecs/bytes.h"
#include "codecs/codec.h"

#define SIGNATURE_BYTES 2

typedef struct reader {
    const hr_image *image;
    size_t position;
    bool is_text, is_bitmap;
    uint32_t width, height, channels, white;
} reader;

static bool is_space(uint8_t byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static void skip_comment(reader *self) {
    const uint8_t *file = self->image->file;
    if (self->position < self->image->size && file[self->position] == '#') {
        while (self->position < self->image->size && file[self->position] != '\n' &&
               file[self->position] != '\r') {
            self->position++;
        }
    }
}

static hr_status refuse_number(const reader *self, uint32_t low, uint32_t high) {
    return hr_fail(HR_BAD_SAMPLE,
                   "the PNM file is damaged: byte %zu starts no number from %u to %u",
                   self->position, low, high);
}

/* A bitmap's digits need no space between them. */
static hr_status read_number(reader *self, uint32_t low, uint32_t high, uint32_t *number) {
    const hr_image *image = self->image;
    skip_comment(self);
    while (self->position < image->size && is_space(image->file[self->position])) {
        self->position++;
        skip_comment(self);
    }
    if (self->position == image->size) {
        return hr_fail_cut_short("PNM", image);
    }
    size_t limit = self->is_bitmap && high == 1 ? self->position + 1 : image->size;
    size_t end = self->position;
    uint64_t value = 0;
    while (end < limit && is_digit(image->file[end]) && value <= high) {
        value = value * 10 + (image->file[end++] - '0');
    }
    if (end == self->position || value < low || value > high) {
        return refuse_number(self, low, high);
    }
    self->position = end;
    *number = (uint32_t)value;
    return HR_OK;
}

static hr_status start(const hr_image *image, reader *self) {
    uint8_t kind = image->file[1];
    *self = (reader){
        .image = image,
        .position = SIGNATURE_BYTES,
        .is_text = kind <= '3',
        .is_bitmap = kind == '1' || kind == '4',
        .channels = kind == '3' || kind == '6' ? 3 : 1,
        .white = 1,
    };
    HR_TRY(read_number(self, 1, INT32_MAX, &self->width));
    HR_TRY(read_number(self, 1, INT32_MAX, &self->height));
    if (!self->is_bitmap) {
        HR_TRY(read_number(self, 1, UINT16_MAX, &self->white));
    }
    skip_comment(self);
    /* One white space ends the header. */
    return self->position++ < image->size ? HR_OK : hr_fail_cut_short("PNM", image);
}

static hr_status read_header(hr_image *image) {
    reader self;
    HR_TRY(start(image, &self));
    image->height = (int32_t)self.height;
    image->width = (int32_t)self.width;
    image->channels = (int32_t)self.channels;
    image->is_deep = self.white > UINT8_MAX;
    return HR_OK;
}

static void store(const reader *self, const hr_image_target *target, int32_t y, int32_t x,
                  const uint32_t *values) {
    float levels[3];
    for (int k = 0; k < HR_COUNT(levels); k++) {
        uint32_t value = HR_MIN(values[self->channels == 1 ? 0 : k], self->white);
        double level = self->is_bitmap ? !value : (double)value / self->white;
        /* Pillow rounds halves to even. */
        levels[k] = (float)(target->is_deep ? level : rint(level * UINT8_MAX) / UINT8_MAX);
    }
    hr_image_store_pixel(target, y, x, (hr_pixel){levels[0], levels[1], levels[2], 1});
}

static hr_status decode_text(reader *self, const hr_image_target *target) {
    hr_region region = target->region;
    for (int32_t y = 0; y < self->image->height; y++) {
        for (int32_t x = 0; x < self->image->width; x++) {
            uint32_t values[3] = {0};
            for (uint32_t k = 0; k < self->channels; k++) {
                HR_TRY(read_number(self, 0, self->white, &values[k]));
            }
            if (y >= region.y && y < region.y + region.height && x >= region.x &&
                x < region.x + region.width) {
                store(self, target, y, x, values);
            }
        }
    }
    return HR_OK;
}

static hr_status decode_binary(const reader *self, const hr_image_target *target) {
    const hr_image *image = self->image;
    hr_region region = target->region;
    int channels = image->channels;
    int bits = image->is_deep ? 16 : 8;
    if (self->is_bitmap) {
        bits = 1;
    }
    size_t stride = HR_DIVIDE_UP((size_t)image->width * channels * bits, 8);
    if (stride * image->height > image->size - self->position) {
        return hr_fail_cut_short("PNM", image);
    }
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        const uint8_t *row = image->file + self->position + y * stride;
        if (self->white == UINT8_MAX) {
            hr_image_store_row(target, y, row + (size_t)region.x * channels, channels);
            continue;
        }
        for (int32_t x = region.x; x < region.x + region.width; x++) {
            uint32_t values[3] = {0};
            for (int k = 0; k < channels; k++) {
                values[k] = hr_packed_value(row, (int64_t)x * channels + k, bits);
            }
            store(self, target, y, x, values);
        }
    }
    return HR_OK;
}

static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    (void)scratch;
    reader self;
    HR_TRY(start(image, &self));
    return self.is_text ? decode_text(&self, target) : decode_binary(&self, target);
}

const hr_codec hr_pnm_codec = {read_header, decode, NULL};
