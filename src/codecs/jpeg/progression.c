#include "codecs/jpeg/progression.h"

#include <string.h>

#include "codecs/jpeg/arithmetic.h"
#include "codecs/jpeg/markers.h"
#include "codecs/jpeg/parser.h"

enum {
    COMPONENT_BYTES = 2,
    BAND_BYTES = 3,
    MAX_SHIFT = 13,
    NOT_SEEN = -1,
};

/* For each coefficient, the shift of the lowest bit that scans have brought. */
typedef int8_t known_bits[HR_JPEG_MAX_COMPONENTS][HR_JPEG_BLOCK_VALUES];

static bool read_band(const uint8_t fields[BAND_BYTES], hr_jpeg_scan *scan) {
    int earlier_shift = fields[2] >> 4;
    scan->first = fields[0];
    scan->last = fields[1];
    scan->shift = fields[2] & 15;
    scan->refines = earlier_shift != 0;
    bool is_band = scan->first == 0
                       ? scan->last == 0
                       : scan->first <= scan->last && scan->last < HR_JPEG_BLOCK_VALUES;
    return is_band && scan->shift <= MAX_SHIFT &&
           (!scan->refines || earlier_shift == scan->shift + 1);
}

/* Two bytes: the identifier and the Huffman tables. Components come in the frame's order. */
static bool read_component(const hr_jpeg_parser *parser, const uint8_t *fields,
                           hr_jpeg_scan *scan) {
    const uint8_t *id = memchr(parser->component_ids, fields[0], parser->header->component_count);
    int slot = scan->first == 0 ? fields[1] >> 4 : fields[1] & 15;
    if (!id || slot >= HR_JPEG_TABLE_SLOTS) {
        return false;
    }
    int component = (int)(id - parser->component_ids);
    bool is_in_order = scan->components < 1U << component;
    bool needs_table = scan->first > 0 || !scan->refines;
    scan->components |= 1U << component;
    scan->tables[component] = scan->first == 0 ? parser->dc_tables[slot] : parser->ac_tables[slot];
    return is_in_order && (scan->tables[component] || !needs_table);
}

static bool read_scan(const hr_jpeg_parser *parser, hr_jpeg_segment data, hr_jpeg_scan *scan) {
    *scan = (hr_jpeg_scan){0};
    int count = data.size > 0 ? data.data[0] : 0;
    const uint8_t *fields = data.data + 1;
    if (count == 0 || (int)data.size != 1 + count * COMPONENT_BYTES + BAND_BYTES ||
        !read_band(fields + count * COMPONENT_BYTES, scan) || (scan->first > 0 && count > 1)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        if (!read_component(parser, fields + i * COMPONENT_BYTES, scan)) {
            return false;
        }
    }
    return true;
}

/* False unless the scan brings exactly the next bits of its band. */
static bool note_bits(const hr_jpeg_scan *scan, known_bits known) {
    int expected = scan->refines ? scan->shift + 1 : NOT_SEEN;
    for (int c = 0; c < HR_JPEG_MAX_COMPONENTS; c++) {
        for (int k = scan->first; scan->components >> c & 1 && k <= scan->last; k++) {
            if (known[c][k] != expected) {
                return false;
            }
            known[c][k] = (int8_t)scan->shift;
        }
    }
    return true;
}

static bool has_all_bits(const hr_jpeg_header *header, known_bits known) {
    static const known_bits all = {0};
    return memcmp(known, all, header->component_count * sizeof known[0]) == 0;
}

/* Takes a scan's data from the front of `rest`, and the segments up to the next scan's header. */
static bool pass_scan(hr_jpeg_parser *parser, hr_jpeg_segment *rest, hr_jpeg_scan *scan,
                      hr_jpeg_segment *next, bool *is_last) {
    scan->begin = rest->offset;
    size_t code = hr_jpeg_find_marker(rest->data, 0, rest->size);
    if (code == 0) {
        return false;
    }
    *is_last = rest->data[code] == HR_JPEG_EOI;
    hr_jpeg_advance(rest, (uint32_t)code - 1);
    scan->end = rest->offset;
    int marker = HR_JPEG_COM;
    while (!*is_last && marker != HR_JPEG_SOS) {
        if (!hr_jpeg_take_segment(rest, &marker, next)) {
            return false;
        }
        bool is_harmless = marker == HR_JPEG_SOS || marker == HR_JPEG_COM ||
                           (marker == HR_JPEG_DHT && hr_jpeg_read_huffman_tables(parser, *next));
        if (!is_harmless) {
            return false;
        }
    }
    return true;
}

bool hr_jpeg_parse_progression(const uint8_t *file, size_t size, hr_jpeg_progression *progression) {
    hr_jpeg_parser parser = {.header = &progression->header};
    hr_jpeg_segment rest;
    hr_jpeg_segment scan_header;
    if (!hr_jpeg_read_to_first_scan(&parser, file, size, &rest, &scan_header) ||
        !parser.is_progressive || progression->header.restart_interval != 0) {
        return false;
    }
    known_bits known;
    memset(known, NOT_SEEN, sizeof known);
    bool is_last = false;
    for (progression->scan_count = 0; !is_last; progression->scan_count++) {
        hr_jpeg_scan *scan = &progression->scans[progression->scan_count];
        if (progression->scan_count == HR_JPEG_MAX_SCANS ||
            !read_scan(&parser, scan_header, scan) || !note_bits(scan, known) ||
            !pass_scan(&parser, &rest, scan, &scan_header, &is_last)) {
            return false;
        }
    }
    return has_all_bits(&progression->header, known);
}
