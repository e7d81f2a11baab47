/* Reads the segments that describe a JPEG file's image and tables, for either kind of scan. */
#ifndef HR_CODECS_JPEG_PARSER_H
#define HR_CODECS_JPEG_PARSER_H

#include "codecs/jpeg/header.h"

#define HR_JPEG_TABLE_SLOTS 4

/* A part of the file, such as what follows a marker and its length. */
typedef struct hr_jpeg_segment {
    const uint8_t *data;
    uint32_t size;
    uint32_t offset; /* of data, in the file */
} hr_jpeg_segment;

/* Tables are offsets in the file, and 0 until they are defined. */
typedef struct hr_jpeg_parser {
    hr_jpeg_header *header;
    uint32_t quantization[HR_JPEG_TABLE_SLOTS];
    bool wide_quantization[HR_JPEG_TABLE_SLOTS];
    uint32_t dc_tables[HR_JPEG_TABLE_SLOTS];
    uint32_t ac_tables[HR_JPEG_TABLE_SLOTS];
    uint8_t component_ids[HR_JPEG_MAX_COMPONENTS];
    uint8_t quantization_slots[HR_JPEG_MAX_COMPONENTS];
    bool is_progressive;
    bool has_jfif;
    bool adobe_says_rgb;
    bool has_adobe;
} hr_jpeg_parser;

/* Fills in the header, but for its scan and its Huffman tables. `rest` follows the scan's header.
 * False for an image that our decoders do not take. */
bool hr_jpeg_read_to_first_scan(hr_jpeg_parser *state, const uint8_t *file, size_t size,
                                hr_jpeg_segment *rest, hr_jpeg_segment *scan_header);

bool hr_jpeg_read_huffman_tables(hr_jpeg_parser *state, hr_jpeg_segment rest);

/* Takes the next marker and its segment from the front of `rest`. */
bool hr_jpeg_take_segment(hr_jpeg_segment *rest, int *marker, hr_jpeg_segment *data);

static inline void hr_jpeg_advance(hr_jpeg_segment *rest, uint32_t bytes) {
    rest->data += bytes;
    rest->offset += bytes;
    rest->size -= bytes;
}

#endif
