/* The common PNG files, through libdeflate, which inflates a whole image far faster than zlib. */
#include "codecs/plain_png.h"

#include <libdeflate.h>

#include "codecs/bytes.h"
#include "codecs/codec.h"

enum {
    SIGNATURE_BYTES = 8,
    LENGTH_BYTES = 4,
    CHECKSUM_BYTES = 4,
    /* The whole image is held at once. libpng takes larger ones a row at a time. */
    MAX_INFLATED_BYTES = 1 << 27,
    MAX_CHANNELS = 4,
};

enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH
};

/* A pixel's channels, side by side in one register. */
typedef int16_t lanes __attribute__((vector_size(16)));
typedef uint8_t byte_lanes __attribute__((vector_size(8)));
typedef uint32_t word_lanes __attribute__((vector_size(8)));

bool hr_png_next_chunk(const hr_image *image, hr_png_chunk *chunk) {
    size_t head = SIGNATURE_BYTES;
    if (chunk->data) {
        head = chunk->data - image->file + chunk->size + CHECKSUM_BYTES;
    }
    size_t data = head + LENGTH_BYTES + HR_PNG_NAME_BYTES;
    if (data > image->size) {
        return false;
    }
    *chunk = (hr_png_chunk){image->file + data, hr_big_endian(image->file + head, LENGTH_BYTES)};
    return data + chunk->size + CHECKSUM_BYTES <= image->size;
}

static bool is_plain(const hr_image *image) {
    enum {
        DEPTH = 8,
        COLOR_TYPE = 9,
        INTERLACE = 12
    };
    static const uint8_t plain_types[] = {[1] = 0, [3] = 2, [4] = 6}; /* by channels */
    hr_png_chunk header = {0};
    return hr_png_next_chunk(image, &header) && hr_png_chunk_is(&header, "IHDR") &&
           header.data[DEPTH] == 8 && header.data[COLOR_TYPE] == plain_types[image->channels] &&
           !header.data[INTERLACE];
}

/* Joins the chunks of image data. Gives their size, or 0 if one is damaged. */
static size_t gather_stream(const hr_image *image, uint8_t *stream) {
    size_t size = 0;
    hr_png_chunk chunk = {0};
    while (hr_png_next_chunk(image, &chunk)) {
        if (hr_png_chunk_is(&chunk, "IDAT")) {
            const uint8_t *name = chunk.data - HR_PNG_NAME_BYTES;
            if (libdeflate_crc32(0, name, HR_PNG_NAME_BYTES + chunk.size) !=
                hr_big_endian(chunk.data + chunk.size, CHECKSUM_BYTES)) {
                return 0;
            }
            memcpy(stream + size, chunk.data, chunk.size);
            size += chunk.size;
        } else if (size > 0) {
            break;
        }
    }
    return size;
}

/* Reads MAX_CHANNELS bytes, whatever the pixel has. */
HR_INLINE lanes load_pixel(const uint8_t *pixel) {
    uint32_t word;
    memcpy(&word, pixel, sizeof word);
    return __builtin_convertvector((byte_lanes)(word_lanes){word}, lanes);
}

HR_INLINE lanes choose(lanes mask, lanes if_set, lanes if_clear) {
    return (mask & if_set) | (~mask & if_clear);
}

HR_INLINE lanes magnitude(lanes value) {
    lanes sign = value < 0;
    return (value ^ sign) - sign;
}

HR_INLINE lanes predict(int filter, lanes left, lanes up, lanes corner) {
    if (filter == FILTER_SUB) {
        return left;
    }
    if (filter == FILTER_AVERAGE) {
        return (left + up) >> 1;
    }
    lanes from_left = magnitude(up - corner);
    lanes from_up = magnitude(left - corner);
    lanes from_corner = magnitude(up - corner + left - corner);
    lanes nearer = choose(from_up > from_corner, corner, up);
    return choose((from_left > from_up) | (from_left > from_corner), nearer, left);
}

HR_INLINE void add_predictions(int filter, int channels, const uint8_t *filtered,
                               const uint8_t *above, uint8_t *row, size_t size) {
    lanes left = {0};
    lanes corner = {0};
    for (size_t i = 0; i < size; i += channels) {
        lanes up = load_pixel(above + i);
        left = (load_pixel(filtered + i) + predict(filter, left, up, corner)) & UINT8_MAX;
        corner = up;
        byte_lanes bytes = __builtin_convertvector(left, byte_lanes);
        memcpy(row + i, &bytes, MAX_CHANNELS);
    }
}

/* All three rows have MAX_CHANNELS bytes to spare. */
static void unfilter(int filter, int channels, const uint8_t *restrict filtered,
                     const uint8_t *restrict above, uint8_t *restrict row, size_t size) {
    switch (filter) {
    case FILTER_NONE:
        memcpy(row, filtered, size);
        break;
    case FILTER_UP:
        for (size_t i = 0; i < size; i++) {
            row[i] = filtered[i] + above[i];
        }
        break;
    case FILTER_SUB:
        add_predictions(FILTER_SUB, channels, filtered, above, row, size);
        break;
    case FILTER_AVERAGE:
        add_predictions(FILTER_AVERAGE, channels, filtered, above, row, size);
        break;
    default:
        add_predictions(FILTER_PAETH, channels, filtered, above, row, size);
    }
}

/* Each line of `lines` is a filter's number and a row. `pair` has room for two rows. */
static bool store_rows(const hr_image *image, const hr_image_target *target, const uint8_t *lines,
                       uint8_t *pair) {
    int channels = image->channels;
    size_t row_bytes = (size_t)image->width * channels;
    size_t stride = row_bytes + MAX_CHANNELS;
    hr_region region = target->region;
    size_t needed_bytes = (size_t)(region.x + region.width) * channels;
    memset(pair, 0, 2 * stride);
    for (int32_t y = 0; y < image->height; y++) {
        const uint8_t *line = lines + y * (1 + row_bytes);
        if (line[0] > FILTER_PAETH) {
            return false;
        }
        if (y < region.y + region.height) {
            uint8_t *row = pair + y % 2 * stride;
            unfilter(line[0], channels, line + 1, pair + (y + 1) % 2 * stride, row, needed_bytes);
            hr_image_store_row(target, y, row + (size_t)region.x * channels, channels);
        }
    }
    return true;
}

hr_status hr_png_decode_plain(const hr_image *image, const hr_image_target *target,
                              hr_arena *scratch, bool *decoded) {
    size_t row_bytes = (size_t)image->width * image->channels;
    size_t inflated_size = (1 + row_bytes) * image->height;
    *decoded = false;
    if (!is_plain(image) || inflated_size > MAX_INFLATED_BYTES) {
        return HR_OK;
    }
    uint8_t *stream = hr_arena_allocate(scratch, image->size);
    uint8_t *lines = hr_arena_allocate(scratch, inflated_size + MAX_CHANNELS);
    uint8_t *pair = hr_arena_allocate(scratch, 2 * (row_bytes + MAX_CHANNELS));
    if (!stream || !lines || !pair) {
        return HR_NO_MEMORY;
    }
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) {
        return hr_fail_no_memory();
    }
    enum libdeflate_result result = libdeflate_zlib_decompress(
        inflater, stream, gather_stream(image, stream), lines, inflated_size, NULL);
    libdeflate_free_decompressor(inflater);
    *decoded = result == LIBDEFLATE_SUCCESS && store_rows(image, target, lines, pair);
    return HR_OK;
}
