/* The orientation in a file's EXIF data. Data that is absent or damaged means upright. */
#include <string.h>

#include "codecs/bytes.h"
#include "codecs/codec.h"
#include "codecs/jpeg/markers.h"
#include "codecs/plain_png.h"

static const char exif_prefix[6] = "Exif\0";
static const hr_orientation upright = {0};

hr_orientation hr_orientation_of_tag(uint32_t value) {
    static const hr_orientation by_value[] = {
        [2] = {.flips_x = true},
        [3] = {.flips_y = true, .flips_x = true},
        [4] = {.flips_y = true},
        [5] = {.transposes = true},
        [6] = {.flips_y = true, .transposes = true},
        [7] = {.flips_y = true, .flips_x = true, .transposes = true},
        [8] = {.flips_x = true, .transposes = true},
    };
    return value < HR_COUNT(by_value) ? by_value[value] : upright;
}

static bool has_prefix(const uint8_t *data, size_t size) {
    return size >= sizeof exif_prefix && memcmp(data, exif_prefix, sizeof exif_prefix) == 0;
}

/* EXIF data is laid out as a TIFF file, whose first directory has the tag. */
static hr_orientation read_exif(const uint8_t *data, size_t size) {
    enum {
        HEADER_BYTES = 8,
        DIRECTORY_OFFSET = 4,
        ENTRY_BYTES = 12,
        ENTRY_TYPE = 2,
        ENTRY_VALUE = 8,
        ORIENTATION_TAG = 274,
        LONG_TYPE = 4,
    };
    if (has_prefix(data, size)) {
        data += sizeof exif_prefix;
        size -= sizeof exif_prefix;
    }
    if (size < HEADER_BYTES) {
        return upright;
    }
    uint32_t (*read)(const uint8_t *, int) = data[0] == 'M' ? hr_big_endian : hr_little_endian;
    size_t directory = read(data + DIRECTORY_OFFSET, 4);
    if (directory + 2 > size) {
        return upright;
    }
    size_t count = HR_MIN(read(data + directory, 2), (size - directory - 2) / ENTRY_BYTES);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *entry = data + directory + 2 + i * ENTRY_BYTES;
        if (read(entry, 2) == ORIENTATION_TAG) {
            int value_bytes = read(entry + ENTRY_TYPE, 2) == LONG_TYPE ? 4 : 2;
            return hr_orientation_of_tag(read(entry + ENTRY_VALUE, value_bytes));
        }
    }
    return upright;
}

hr_orientation hr_jpeg_orientation(const hr_image *image) {
    enum {
        MARKER_BYTES = 2,
        HEAD_BYTES = 4, /* a marker and a length */
        EXIF_MARKER = 0xE1
    };
    size_t position = MARKER_BYTES;
    while (position + HEAD_BYTES <= image->size) {
        const uint8_t *head = image->file + position;
        if (head[0] != HR_JPEG_MARK || head[1] == HR_JPEG_MARK) {
            position++; /* padding */
            continue;
        }
        size_t length = MARKER_BYTES + hr_big_endian(head + MARKER_BYTES, 2);
        if (head[1] == HR_JPEG_SOS || length < HEAD_BYTES || position + length > image->size) {
            break;
        }
        if (head[1] == EXIF_MARKER && has_prefix(head + HEAD_BYTES, length - HEAD_BYTES)) {
            return read_exif(head + HEAD_BYTES, length - HEAD_BYTES);
        }
        position += length;
    }
    return upright;
}

hr_orientation hr_png_orientation(const hr_image *image) {
    hr_png_chunk chunk = {0};
    while (hr_png_next_chunk(image, &chunk)) {
        if (hr_png_chunk_is(&chunk, "eXIf")) {
            return read_exif(chunk.data, chunk.size);
        }
    }
    return upright;
}

hr_orientation hr_webp_orientation(const hr_image *image) {
    enum {
        FILE_HEAD_BYTES = 12,
        NAME_BYTES = 4,
        HEAD_BYTES = 8
    };
    size_t position = FILE_HEAD_BYTES;
    while (position + HEAD_BYTES <= image->size) {
        const uint8_t *head = image->file + position;
        size_t size = hr_little_endian(head + NAME_BYTES, 4);
        position += HEAD_BYTES;
        if (memcmp(head, "EXIF", NAME_BYTES) == 0) {
            return read_exif(head + HEAD_BYTES, HR_MIN(size, image->size - position));
        }
        position += HR_ROUND_UP(size, 2);
    }
    return upright;
}
