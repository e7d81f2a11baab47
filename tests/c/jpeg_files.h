/* Random JPEG files, sound or damaged, and libjpeg-turbo's pixels for them. */
#ifndef HR_TESTS_JPEG_FILES_H
#define HR_TESTS_JPEG_FILES_H

#include "check.h"

#include <jpeglib.h>

#include "base/random.h"
#include "codecs/jpeg/header.h"
#include "kernels/color.h"

typedef struct recipe {
    int height, width, components, across, down, quality, restart_interval;
    bool optimize;
    int noise;                   /* 0 gives a flat page, on which no guess falls into step */
    const jpeg_scan_info *scans; /* of a progressive file */
    int scan_count;
} recipe;

typedef struct file {
    uint8_t *bytes;
    unsigned long size;
    hr_jpeg_header header;
} file;

static hr_rng rng;

static inline int below(int limit) {
    return (int)hr_rng_below(&rng, limit);
}

static inline void *allocate(size_t size) {
    void *memory = malloc(size);
    CHECK(memory != NULL);
    return memory;
}

static inline recipe random_recipe(int max_extent) {
    static const int qualities[] = {1, 30, 75, 90, 98, 100};
    static const int noises[] = {0, 2, 10, 40, 256};
    recipe how = {.height = 1 + below(max_extent), .width = 1 + below(max_extent)};
    how.components = below(5) ? 3 : 1;
    how.across = 1 + below(2);
    how.down = 1 + below(2);
    how.quality = qualities[below(HR_COUNT(qualities))];
    how.restart_interval = below(3) ? 0 : 1 + below(1 << below(8));
    how.optimize = below(2);
    how.noise = noises[below(HR_COUNT(noises))];
    return how;
}

static inline file encode(recipe how) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    file result = {0};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &result.bytes, &result.size);
    jpeg.image_height = how.height;
    jpeg.image_width = how.width;
    jpeg.input_components = how.components;
    jpeg.in_color_space = how.components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, how.quality, below(2));
    jpeg.comp_info[0].h_samp_factor = how.across;
    jpeg.comp_info[0].v_samp_factor = how.down;
    jpeg.restart_interval = how.restart_interval;
    jpeg.optimize_coding = how.optimize;
    /* Chroma mostly shares its tables, but need not. */
    for (int c = 1; c < how.components; c++) {
        jpeg.comp_info[c].dc_tbl_no = below(8) != 0;
        jpeg.comp_info[c].ac_tbl_no = below(8) != 0;
    }
    jpeg.scan_info = how.scans;
    jpeg.num_scans = how.scan_count;
    errors.trace_level = -1;
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t *row = allocate((size_t)how.width * how.components);
    for (int y = 0; y < how.height; y++) {
        for (int i = 0; i < how.width * how.components; i++) {
            int ramp = (i / how.components + y) * (i % how.components + 1);
            row[i] = how.noise ? ramp + below(how.noise) : 200;
        }
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    free(row);
    CHECK(hr_jpeg_parse_header(result.bytes, result.size, &result.header) == !how.scans);
    return result;
}

static inline void ignore_message(j_common_ptr jpeg, int level) {
    (void)jpeg;
    (void)level;
}

static inline uint8_t *decode_with_libjpeg(const file *input, hr_color color) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    errors.emit_message = ignore_message;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, input->bytes, input->size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg.out_color_space = color == HR_COLOR_GRAY ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_start_decompress(&jpeg);
    size_t row_bytes = (size_t)jpeg.output_width * jpeg.output_components;
    uint8_t *pixels = allocate(row_bytes * jpeg.output_height);
    while (jpeg.output_scanline < jpeg.output_height) {
        uint8_t *row = pixels + jpeg.output_scanline * row_bytes;
        jpeg_read_scanlines(&jpeg, &row, 1);
        for (size_t i = 0; color != HR_COLOR_GRAY && i < row_bytes; i += 3) {
            hr_store_color(row + i, color, row[i], row[i + 1], row[i + 2]);
        }
    }
    jpeg_destroy_decompress(&jpeg);
    return pixels;
}

static inline hr_region random_region(const hr_jpeg_header *header) {
    hr_region region = {.y = below(header->height), .x = below(header->width)};
    region.height = 1 + below(header->height - region.y);
    region.width = 1 + below(header->width - region.x);
    return region;
}

static inline hr_region whole(const hr_jpeg_header *header) {
    return (hr_region){0, 0, header->height, header->width};
}

static inline void damage(file *input) {
    const hr_jpeg_header *header = &input->header;
    uint32_t offset = header->scan_begin + below(header->scan_end - header->scan_begin);
    uint32_t length = 1 + below(HR_MIN(header->scan_end - offset, 40));
    uint8_t *place = input->bytes + offset;
    switch (below(6)) {
    case 0:
        memmove(place, place + length, input->size - offset - length);
        input->size -= length;
        break;
    case 1: /* bits that are no code */
        for (uint32_t i = 0; i < length; i++) {
            place[i] = i % 2 ? 0 : UINT8_MAX;
        }
        break;
    case 2:
        memset(place, below(2) ? UINT8_MAX : 0, length);
        break;
    case 3: /* tables and sizes */
        input->bytes[below(header->scan_begin)] = below(256);
        break;
    default:
        *place ^= 1 << below(8);
    }
}

#endif
