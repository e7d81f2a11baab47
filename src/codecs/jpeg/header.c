#include "codecs/jpeg/header.h"

#include <string.h>

#include "codecs/jpeg/arithmetic.h"
#include "codecs/jpeg/markers.h"
#include "codecs/jpeg/parser.h"

/* Two bytes: the identifier and the Huffman tables. */
static bool read_scan_component(const hr_jpeg_parser *state, int index, const uint8_t *fields) {
    int dc_slot = fields[1] >> 4;
    int ac_slot = fields[1] & 15;
    if (fields[0] != state->component_ids[index] ||
        HR_MAX(dc_slot, ac_slot) >= HR_JPEG_TABLE_SLOTS) {
        return false;
    }
    hr_jpeg_component *component = &state->header->components[index];
    component->dc_table = state->dc_tables[dc_slot];
    component->ac_table = state->ac_tables[ac_slot];
    return component->dc_table && component->ac_table;
}

static bool read_scan(const hr_jpeg_parser *state, hr_jpeg_segment scan) {
    enum {
        COMPONENT_BYTES = 2
    };
    static const uint8_t all_coefficients[] = {0, HR_JPEG_BLOCK_VALUES - 1, 0};
    int count = state->header->component_count;
    size_t bytes = 1 + (size_t)count * COMPONENT_BYTES + sizeof all_coefficients;
    if (scan.size != bytes || scan.data[0] != count) {
        return false;
    }
    hr_jpeg_advance(&scan, 1);
    for (int index = 0; index < count; index++) {
        if (!read_scan_component(state, index, scan.data)) {
            return false;
        }
        hr_jpeg_advance(&scan, COMPONENT_BYTES);
    }
    return memcmp(scan.data, all_coefficients, sizeof all_coefficients) == 0;
}

bool hr_jpeg_parse_header(const uint8_t *file, size_t size, hr_jpeg_header *header) {
    hr_jpeg_parser state = {.header = header};
    hr_jpeg_segment rest;
    hr_jpeg_segment scan;
    if (!hr_jpeg_read_to_first_scan(&state, file, size, &rest, &scan) || state.is_progressive ||
        !read_scan(&state, scan)) {
        return false;
    }
    header->scan_begin = rest.offset;
    header->scan_end = (uint32_t)hr_jpeg_find_end(file, rest.offset, size);
    return header->scan_end > header->scan_begin;
}
