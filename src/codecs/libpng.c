/* PNG files, through libpng. As in Pillow, gamma is ignored and alpha is not blended. */
#include <png.h>
#include <string.h>

#include "codecs/bytes.h"
#include "codecs/codec.h"
#include "codecs/plain_png.h"

typedef struct reader {
    png_structp png;
    png_infop info;
    hr_status status;
    const hr_image *image;
    size_t position;
    size_t read_limit; /* the position past which data can only be surplus */

    hr_image *header; /* for read_header */
    const hr_image_target *target;
    hr_arena *scratch;
} reader;

static _Noreturn void leave(reader *self, hr_status status) {
    self->status = status;
    png_longjmp(self->png, 1);
}

static void on_error(png_structp png, png_const_charp cause) {
    reader *self = png_get_error_ptr(png);
    self->status = hr_fail(HR_BAD_SAMPLE, "the PNG file is damaged: %s", cause);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp cause) {
    (void)png;
    (void)cause;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    reader *self = png_get_io_ptr(png);
    if (count > self->image->size - self->position) {
        leave(self, hr_fail_cut_short("PNG", self->image));
    }
    if (self->position > self->read_limit) {
        leave(self, hr_fail(HR_BAD_SAMPLE, "the PNG file has far more data than its size needs"));
    }
    memcpy(bytes, self->image->file + self->position, count);
    self->position += count;
}

/* Reads the headers and does `work`, either of which may leave(). */
static hr_status read_with(reader *self, void (*work)(reader *)) {
    self->read_limit = SIZE_MAX;
    self->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, self, on_error, on_warning);
    self->info = png_create_info_struct(self->png);
    if (!self->info) {
        self->status = hr_fail_no_memory();
    } else if (setjmp(png_jmpbuf(self->png)) == 0) {
        png_set_read_fn(self->png, self, read_bytes);
        /* Our own limits apply, with their own message. */
        png_set_user_limits(self->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
        /* Text and colour profiles are passed over without being inflated. */
        png_set_keep_unknown_chunks(self->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
        png_read_info(self->png, self->info);
        work(self);
    }
    png_destroy_read_struct(&self->png, &self->info, NULL);
    return self->status;
}

/* As in DALI, only a colour file's own alpha channel counts. */
static void describe(reader *self) {
    hr_image *image = self->header;
    image->height = (int32_t)png_get_image_height(self->png, self->info);
    image->width = (int32_t)png_get_image_width(self->png, self->info);
    image->is_deep = png_get_bit_depth(self->png, self->info) > 8;
    int type = png_get_color_type(self->png, self->info);
    if (type == PNG_COLOR_TYPE_RGB_ALPHA) {
        image->channels = 4;
    } else {
        image->channels = type & PNG_COLOR_MASK_COLOR ? 3 : 1;
        image->hides_alpha = type == PNG_COLOR_TYPE_GRAY_ALPHA ||
                             png_get_valid(self->png, self->info, PNG_INFO_tRNS) != 0;
    }
}

static hr_status read_header(hr_image *image) {
    reader self = {.image = image, .header = image};
    return read_with(&self, describe);
}

/* Asks for rows with a sample for each of the image's channels. Gives the number of passes. */
static int start_rows(reader *self) {
    png_set_expand(self->png);
    if (!self->target->is_deep) {
        png_set_strip_16(self->png);
    }
    if (self->image->channels != 4) {
        png_set_strip_alpha(self->png);
    } else if (self->image->hides_alpha) {
        png_set_gray_to_rgb(self->png);
    }
    int passes = png_set_interlace_handling(self->png);
    png_read_update_info(self->png, self->info);
    return passes;
}

/* With the last row, libpng inflates all that remains, to a thousand times its size. */
static void limit_surplus(reader *self) {
    enum {
        MAX_BYTES_PER_PIXEL = 16,
        MAX_SURPLUS_BYTES = 1 << 20
    };
    size_t last_row = (size_t)self->image->width * MAX_BYTES_PER_PIXEL;
    self->read_limit = self->position + last_row + MAX_SURPLUS_BYTES;
}

static void store_row(const reader *self, int32_t y, const uint8_t *row) {
    const hr_image_target *target = self->target;
    hr_region region = target->region;
    int channels = self->image->channels;
    if (!target->is_deep) {
        hr_image_store_row(target, y, row + (size_t)region.x * channels, channels);
        return;
    }
    for (int32_t x = region.x; x < region.x + region.width; x++) {
        float levels[4];
        for (int k = 0; k < HR_COUNT(levels); k++) {
            size_t index = (size_t)x * channels + HR_MIN(k, channels - 1);
            levels[k] = hr_image_level(target, hr_big_endian(row + 2 * index, 2), 16);
        }
        hr_image_store_pixel(target, y, x, (hr_pixel){levels[0], levels[1], levels[2], levels[3]});
    }
}

/* Rows past the region are read too, since damage there makes the file bad. */
static void decode_region(reader *self) {
    hr_region region = self->target->region;
    int passes = start_rows(self);
    size_t row_bytes = png_get_rowbytes(self->png, self->info);
    /* The rows of an interlaced file build up over the passes. Others can share one buffer. */
    size_t stride = passes > 1 ? row_bytes : 0;
    uint8_t *rows = hr_arena_allocate(self->scratch, (region.height - 1) * stride + row_bytes);
    if (!rows) {
        leave(self, HR_NO_MEMORY);
    }
    for (int pass = 0; pass < passes; pass++) {
        for (int32_t y = 0; y < self->image->height; y++) {
            bool wanted = y >= region.y && y < region.y + region.height;
            uint8_t *row = wanted ? rows + (y - region.y) * stride : NULL;
            if (pass == passes - 1 && y == self->image->height - 1) {
                limit_surplus(self);
            }
            png_read_row(self->png, row, NULL);
            if (wanted && pass == passes - 1) {
                store_row(self, y, row);
            }
        }
    }
}

static hr_status decode(const hr_image *image, const hr_image_target *target, hr_arena *scratch) {
    bool decoded = false;
    if (!image->hides_alpha || image->channels != 4) {
        HR_TRY(hr_png_decode_plain(image, target, scratch, &decoded));
    }
    reader self = {.image = image, .target = target, .scratch = scratch};
    return decoded ? HR_OK : read_with(&self, decode_region);
}

const hr_codec hr_png_codec = {read_header, decode, hr_png_orientation};
