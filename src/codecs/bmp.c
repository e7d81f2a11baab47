/* BMP files of Windows and OS/2: with a palette, run lengths, or bit fields. */
#include <string.h>

#include "codecs/bytes.h"
#include "codecs/codec.h"

/* Places in the file. */
enum {
    PIXEL_OFFSET = 10,
    HEADER = 14,
    WIDTH = 18,
    HEIGHT = 22,
    BITS = 28,
    COMPRESSION = 30,
    COLOR_COUNT = 46,
    MASKS = 54,
    CORE_HEIGHT = 20,
    CORE_BITS = 24,
};

enum {
    CORE_HEADER_BYTES = 12,
    INFO_HEADER_BYTES = 40,
    ALPHA_HEADER_BYTES = 56,
    PALETTE_SIZE = 256,
    RGBA = 4,
};

enum {
    PLAIN,
    RUNS_OF_8_BITS,
    RUNS_OF_4_BITS,
    BIT_FIELDS
};

typedef struct bitmap {
    const hr_image *image;
    int32_t height, width;
    bool is_top_down;
    int bits;
    uint32_t compression;
    size_t pixel_offset;
    uint32_t masks[RGBA];
    uint8_t palette[PALETTE_SIZE][RGBA]; /* black where the file has no entry */
    bool is_grey;
} bitmap;

static uint32_t field(const bitmap *self, size_t place, int bytes) {
    return hr_little_endian(self->image->file + place, bytes);
}

static bool is_supported(const bitmap *self) {
    int bits = self->bits;
    switch (self->compression) {
    case PLAIN:
        return bits == 1 || bits == 2 || bits == 4 || (bits % 8 == 0 && bits >= 8 && bits <= 32);
    case RUNS_OF_8_BITS:
        return bits == 8;
    case RUNS_OF_4_BITS:
        return bits == 4;
    case BIT_FIELDS:
        return bits == 16 || bits == 24 || bits == 32;
    default:
        return false;
    }
}

static hr_status read_palette(bitmap *self, size_t header_bytes) {
    bool is_core = header_bytes == CORE_HEADER_BYTES;
    size_t entry_bytes = is_core ? 3 : 4;
    size_t stated = is_core ? 0 : field(self, COLOR_COUNT, 4);
    size_t count = stated ? HR_MIN(stated, PALETTE_SIZE) : 1U << self->bits;
    size_t begin = HEADER + header_bytes;
    if (self->pixel_offset <= begin) { /* some writers leave the palette out of it */
        self->pixel_offset = begin + count * entry_bytes;
    }
    count = HR_MIN(count, (self->pixel_offset - begin) / entry_bytes);
    if (begin + count * entry_bytes > self->image->size) {
        return hr_fail_cut_short("BMP", self->image);
    }
    self->is_grey = true;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bgr = self->image->file + begin + i * entry_bytes;
        memcpy(self->palette[i], (uint8_t[]){bgr[2], bgr[1], bgr[0]}, 3);
        self->is_grey = self->is_grey && bgr[0] == bgr[1] && bgr[1] == bgr[2];
    }
    return HR_OK;
}

static hr_status read_masks(bitmap *self, size_t header_bytes) {
    int count = header_bytes >= ALPHA_HEADER_BYTES ? RGBA : 3;
    if (self->compression == BIT_FIELDS) {
        if (MASKS + count * sizeof(uint32_t) > self->image->size) {
            return hr_fail_cut_short("BMP", self->image);
        }
        for (int k = 0; k < count; k++) {
            self->masks[k] = field(self, MASKS + k * sizeof(uint32_t), 4);
        }
    }
    if (!(self->masks[0] | self->masks[1] | self->masks[2])) {
        int channel_bits = self->bits == 16 ? 5 : 8;
        for (int k = 0; k < 3; k++) {
            self->masks[k] = ((1U << channel_bits) - 1) << (2 - k) * channel_bits;
        }
    }
    return HR_OK;
}

static hr_status open_bitmap(const hr_image *image, bitmap *self) {
    *self = (bitmap){.image = image};
    size_t header_bytes = field(self, HEADER, 4); /* which the signature covers */
    bool is_core = header_bytes == CORE_HEADER_BYTES;
    if (!is_core && header_bytes < INFO_HEADER_BYTES) {
        return hr_fail(HR_BAD_SAMPLE, "the BMP file has an unknown header, of %zu bytes",
                       header_bytes);
    }
    if (HEADER + header_bytes > image->size) {
        return hr_fail_cut_short("BMP", image);
    }
    int32_t height = (int32_t)(is_core ? field(self, CORE_HEIGHT, 2) : field(self, HEIGHT, 4));
    self->width = (int32_t)field(self, WIDTH, is_core ? 2 : 4);
    self->bits = (int)field(self, is_core ? CORE_BITS : BITS, 2);
    self->compression = is_core ? PLAIN : field(self, COMPRESSION, 4);
    self->pixel_offset = HR_MAX(field(self, PIXEL_OFFSET, 4), HEADER + header_bytes);
    if (self->width <= 0 || height == 0 || height == INT32_MIN) {
        return hr_fail(HR_BAD_SAMPLE, "the BMP file is damaged: it is %d wide and %d high",
                       self->width, height);
    }
    self->is_top_down = height < 0;
    self->height = self->is_top_down ? -height : height;
    if (!is_supported(self)) {
        return hr_fail(HR_BAD_SAMPLE, "BMP files of %d bits with compression %u are not supported",
                       self->bits, self->compression);
    }
    return self->bits <= 8 ? read_palette(self, header_bytes) : read_masks(self, header_bytes);
}

static hr_status read_header(hr_image *image) {
    bitmap self;
    HR_TRY(open_bitmap(image, &self));
    image->height = self.height;
    image->width = self.width;
    image->channels = self.masks[3] ? RGBA : 3;
    if (self.is_grey) {
        image->channels = 1;
    }
    return HR_OK;
}

/* Gives a byte for each pixel, in the file's order of rows. What is skipped has index 0. */
static hr_status expand_runs(const bitmap *self, uint8_t *indices) {
    enum {
        END_OF_ROW,
        END_OF_IMAGE,
        SKIP
    };
    const hr_image *image = self->image;
    int64_t y = 0;
    int64_t x = 0;
    memset(indices, 0, (size_t)self->height * self->width);
    for (size_t position = self->pixel_offset; y < self->height;) {
        if (position + 2 > image->size) {
            bool is_complete = y == self->height - 1 && x >= self->width;
            return is_complete ? HR_OK : hr_fail_cut_short("BMP", image);
        }
        const uint8_t *code = image->file + position;
        bool repeats = code[0] > 0;
        int count = repeats ? code[0] : code[1];
        position += 2;
        if (!repeats && count == END_OF_IMAGE) {
            break;
        }
        if (!repeats && count == END_OF_ROW) {
            y++;
            x = 0;
            continue;
        }
        if (!repeats) { /* whole 16-bit words follow; a skip has one */
            position += HR_DIVIDE_UP(count * self->bits, 16) * sizeof(uint16_t);
        }
        if (position > image->size) {
            return hr_fail_cut_short("BMP", image);
        }
        if (!repeats && count == SKIP) {
            x += code[2];
            y += code[3];
            continue;
        }
        for (int i = 0; i < count && x < self->width; i++, x++) {
            indices[y * self->width + x] =
                (uint8_t)(repeats ? hr_packed_value(code + 1, i % (8 / self->bits), self->bits)
                                  : hr_packed_value(code + 2, i, self->bits));
        }
    }
    return HR_OK;
}

static uint8_t masked_level(uint32_t value, uint32_t mask) {
    if (!mask) {
        return 0;
    }
    int shift = __builtin_ctz(mask);
    uint64_t level = (value & mask) >> shift;
    uint32_t white = mask >> shift;
    return (uint8_t)(white == UINT8_MAX ? level : level * UINT8_MAX / white);
}

/* `out` gets RGBA. */
static void unpack_row(const bitmap *self, const uint8_t *row, int bits, hr_region region,
                       uint8_t *out) {
    bool is_bgr = bits >= 24 && self->compression == PLAIN;
    for (int64_t x = region.x; x < region.x + region.width; x++, out += RGBA) {
        const uint8_t *pixel = row + x * bits / 8;
        if (is_bgr) {
            out[0] = pixel[2];
            out[1] = pixel[1];
            out[2] = pixel[0];
        } else if (bits <= 8) {
            memcpy(out, self->palette[bits == 8 ? *pixel : hr_packed_value(row, x, bits)], RGBA);
        } else {
            uint32_t value = hr_little_endian(pixel, bits / 8);
            for (int k = 0; k < RGBA; k++) {
                out[k] = masked_level(value, self->masks[k]);
            }
        }
    }
}

static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    bitmap self;
    HR_TRY(open_bitmap(image, &self));
    bool has_runs = self.compression == RUNS_OF_8_BITS || self.compression == RUNS_OF_4_BITS;
    int bits = has_runs ? 8 : self.bits;
    size_t row_bytes = HR_DIVIDE_UP((size_t)self.width * bits, 8);
    size_t stride = has_runs ? row_bytes : HR_ROUND_UP(row_bytes, 4);
    size_t size = (self.height - 1) * stride + row_bytes;
    if (self.pixel_offset + (has_runs ? 0 : size) > image->size) {
        return hr_fail_cut_short("BMP", image);
    }
    hr_region region = target->region;
    const uint8_t *rows = image->file + self.pixel_offset;
    if (has_runs) {
        uint8_t *indices = hr_arena_allocate(scratch, size);
        if (!indices) {
            return HR_NO_MEMORY;
        }
        HR_TRY(expand_runs(&self, indices));
        rows = indices;
    }
    uint8_t *unpacked = hr_arena_allocate(scratch, (size_t)region.width * RGBA);
    if (!unpacked) {
        return HR_NO_MEMORY;
    }
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        int32_t stored_y = self.is_top_down ? y : self.height - 1 - y;
        unpack_row(&self, rows + stored_y * stride, bits, region, unpacked);
        hr_image_store_row(target, y, unpacked, RGBA);
    }
    return HR_OK;
}

const hr_codec hr_bmp_codec = {read_header, decode, NULL};
