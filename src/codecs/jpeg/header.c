#include "codecs/jpeg/header.h"

#include <string.h>

#include "codecs/jpeg/markers.h"

enum {
    TABLE_SLOTS = 4,
    BLOCK_VALUES = 64,
    CODE_LENGTHS = 16,
    MAX_SYMBOLS = 256,
    MAX_DC_SYMBOL = 15,
    MAX_SAMPLING = 4,
    MAX_EXTENT = 65500, /* libjpeg-turbo's */
    JFIF_BYTES = 14,
    ADOBE_BYTES = 12,
    ADOBE_UNTRANSFORMED = 0,
};

/* What follows a marker and its length. */
typedef struct segment {
    const uint8_t *data;
    uint32_t size;
    uint32_t offset; /* of data, in the file */
} segment;

/* Tables are offsets in the file, and 0 until they are defined. */
typedef struct parser {
    hr_jpeg_header *header;
    uint32_t quantization[TABLE_SLOTS];
    bool wide_quantization[TABLE_SLOTS];
    uint32_t dc_tables[TABLE_SLOTS];
    uint32_t ac_tables[TABLE_SLOTS];
    uint8_t component_ids[HR_JPEG_MAX_COMPONENTS];
    uint8_t quantization_slots[HR_JPEG_MAX_COMPONENTS];
    bool has_jfif;
    bool adobe_says_rgb;
    bool has_adobe;
} parser;

static int32_t read_u16(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

static void advance(segment *rest, uint32_t bytes) {
    rest->data += bytes;
    rest->offset += bytes;
    rest->size -= bytes;
}

static bool read_quantization_tables(parser *state, segment rest) {
    while (rest.size > 0) {
        int precision = rest.data[0] >> 4;
        int slot = rest.data[0] & 15;
        uint32_t bytes = 1 + BLOCK_VALUES * (precision + 1);
        if (precision > 1 || slot >= TABLE_SLOTS || bytes > rest.size) {
            return false;
        }
        state->quantization[slot] = rest.offset + 1;
        state->wide_quantization[slot] = precision == 1;
        advance(&rest, bytes);
    }
    return true;
}

/* Gives 0 where the counts describe no usable code: one that is empty, has more codes than its
 * lengths allow, or needs the code of all ones. */
static uint32_t count_symbols(const uint8_t counts[CODE_LENGTHS]) {
    uint32_t symbols = 0;
    uint32_t code_space = 0;
    for (int length = 1; length <= CODE_LENGTHS; length++) {
        symbols += counts[length - 1];
        code_space += (uint32_t)counts[length - 1] << (CODE_LENGTHS - length);
    }
    return code_space < 1U << CODE_LENGTHS && symbols <= MAX_SYMBOLS ? symbols : 0;
}

static bool are_dc_symbols(const uint8_t *symbols, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (symbols[i] > MAX_DC_SYMBOL) {
            return false;
        }
    }
    return true;
}

static bool read_huffman_tables(parser *state, segment rest) {
    while (rest.size > CODE_LENGTHS) {
        int kind = rest.data[0] >> 4;
        int slot = rest.data[0] & 15;
        uint32_t symbols = count_symbols(rest.data + 1);
        uint32_t bytes = 1 + CODE_LENGTHS + symbols;
        if (kind > 1 || slot >= TABLE_SLOTS || symbols == 0 || bytes > rest.size) {
            return false;
        }
        bool is_dc = kind == 0;
        if (is_dc && !are_dc_symbols(rest.data + 1 + CODE_LENGTHS, symbols)) {
            return false;
        }
        uint32_t *tables = is_dc ? state->dc_tables : state->ac_tables;
        tables[slot] = rest.offset + 1;
        advance(&rest, bytes);
    }
    return rest.size == 0;
}

/* Three bytes: the identifier, the sampling factors and the quantization table. */
static bool read_frame_component(parser *state, int index, const uint8_t *fields) {
    hr_jpeg_header *header = state->header;
    int across = fields[1] >> 4;
    int down = fields[1] & 15;
    if (across == 0 || down == 0 || fields[2] >= TABLE_SLOTS ||
        memchr(state->component_ids, fields[0], index)) {
        return false;
    }
    state->component_ids[index] = fields[0];
    state->quantization_slots[index] = fields[2];
    if (header->component_count == 1) {
        /* A lone component is never interleaved, so its factors mean nothing. */
        header->luma_across = 1;
        header->luma_down = 1;
        return across <= MAX_SAMPLING && down <= MAX_SAMPLING;
    }
    if (index == 0) {
        header->luma_across = across;
        header->luma_down = down;
        return across <= 2 && down <= 2;
    }
    return across == 1 && down == 1;
}

static bool read_frame(parser *state, segment frame) {
    enum {
        FIXED_BYTES = 6,
        COMPONENT_BYTES = 3
    };
    hr_jpeg_header *header = state->header;
    if (header->component_count != 0 || frame.size < FIXED_BYTES || frame.data[0] != 8) {
        return false;
    }
    header->height = read_u16(frame.data + 1);
    header->width = read_u16(frame.data + 3);
    int count = frame.data[5];
    header->component_count = count;
    if ((count != 1 && count != 3) || (int)frame.size != FIXED_BYTES + count * COMPONENT_BYTES) {
        return false;
    }
    advance(&frame, FIXED_BYTES);
    for (int index = 0; index < count; index++) {
        if (!read_frame_component(state, index, frame.data)) {
            return false;
        }
        advance(&frame, COMPONENT_BYTES);
    }
    return HR_MIN(header->height, header->width) > 0 &&
           HR_MAX(header->height, header->width) <= MAX_EXTENT;
}

/* Two bytes: the identifier and the Huffman tables. */
static bool read_scan_component(const parser *state, int index, const uint8_t *fields) {
    int dc_slot = fields[1] >> 4;
    int ac_slot = fields[1] & 15;
    if (fields[0] != state->component_ids[index] || HR_MAX(dc_slot, ac_slot) >= TABLE_SLOTS) {
        return false;
    }
    int slot = state->quantization_slots[index];
    hr_jpeg_component *component = &state->header->components[index];
    component->quantization = state->quantization[slot];
    component->wide_quantization = state->wide_quantization[slot];
    component->dc_table = state->dc_tables[dc_slot];
    component->ac_table = state->ac_tables[ac_slot];
    return component->quantization && component->dc_table && component->ac_table;
}

static bool read_scan(const parser *state, segment scan) {
    enum {
        COMPONENT_BYTES = 2
    };
    static const uint8_t all_coefficients[] = {0, BLOCK_VALUES - 1, 0};
    int count = state->header->component_count;
    size_t bytes = 1 + (size_t)count * COMPONENT_BYTES + sizeof all_coefficients;
    if (count == 0 || scan.size != bytes || scan.data[0] != count) {
        return false;
    }
    advance(&scan, 1);
    for (int index = 0; index < count; index++) {
        if (!read_scan_component(state, index, scan.data)) {
            return false;
        }
        advance(&scan, COMPONENT_BYTES);
    }
    return memcmp(scan.data, all_coefficients, sizeof all_coefficients) == 0;
}

static void read_application_data(parser *state, int marker, segment data) {
    if (marker == HR_JPEG_APP0 && data.size >= JFIF_BYTES && memcmp(data.data, "JFIF", 5) == 0) {
        state->has_jfif = true;
    }
    if (marker == HR_JPEG_APP14 && data.size >= ADOBE_BYTES && memcmp(data.data, "Adobe", 5) == 0) {
        state->has_adobe = true;
        state->adobe_says_rgb = data.data[ADOBE_BYTES - 1] == ADOBE_UNTRANSFORMED;
    }
}

/* libjpeg-turbo's order of evidence. */
static bool is_rgb(const parser *state) {
    if (state->header->component_count == 1 || state->has_jfif) {
        return false;
    }
    if (state->has_adobe) {
        return state->adobe_says_rgb;
    }
    return memcmp(state->component_ids, "RGB", HR_JPEG_MAX_COMPONENTS) == 0;
}

static bool read_segment(parser *state, int marker, segment data) {
    switch (marker) {
    case HR_JPEG_SOF_BASELINE:
    case HR_JPEG_SOF_EXTENDED:
        return read_frame(state, data);
    case HR_JPEG_DQT:
        return read_quantization_tables(state, data);
    case HR_JPEG_DHT:
        return read_huffman_tables(state, data);
    case HR_JPEG_DRI:
        if (data.size != 2) {
            return false;
        }
        state->header->restart_interval = read_u16(data.data);
        return true;
    case HR_JPEG_SOS:
        return read_scan(state, data) && !is_rgb(state);
    case HR_JPEG_COM:
        return true;
    default:
        read_application_data(state, marker, data);
        return marker >= HR_JPEG_APP0 && marker <= HR_JPEG_APP15;
    }
}

/* Takes the next marker and its segment from the front of `rest`. */
static bool take_segment(segment *rest, int *marker, segment *data) {
    enum {
        MARKER_BYTES = 2,
        LENGTH_BYTES = 2
    };
    while (rest->size >= 2 && rest->data[0] == HR_JPEG_MARK && rest->data[1] == HR_JPEG_MARK) {
        advance(rest, 1);
    }
    if (rest->size < MARKER_BYTES + LENGTH_BYTES || rest->data[0] != HR_JPEG_MARK) {
        return false;
    }
    *marker = rest->data[1];
    advance(rest, MARKER_BYTES);
    uint32_t length = read_u16(rest->data);
    if (length < LENGTH_BYTES || length > rest->size) {
        return false;
    }
    *data = (segment){rest->data, length, rest->offset};
    advance(data, LENGTH_BYTES);
    advance(rest, length);
    return true;
}

size_t hr_jpeg_find_end(const uint8_t *file, size_t begin, size_t size) {
    while (size > begin + 1) {
        const uint8_t *code = memrchr(file + begin + 1, HR_JPEG_EOI, size - begin - 1);
        if (!code) {
            break;
        }
        size = code - file;
        if (code[-1] == HR_JPEG_MARK) {
            return size - 1;
        }
    }
    return 0;
}

bool hr_jpeg_scan_reaches_end(const uint8_t *file, size_t begin, size_t size) {
    const uint8_t *next = file + begin;
    const uint8_t *last = file + size - 1;
    while (next < last) {
        const uint8_t *mark = memchr(next, HR_JPEG_MARK, last - next);
        if (!mark) {
            break;
        }
        next = mark + 1;
        bool is_restart = *next >= HR_JPEG_RST0 && *next <= HR_JPEG_RST7;
        if (*next != 0 && *next != HR_JPEG_MARK && !is_restart) {
            return *next == HR_JPEG_EOI;
        }
    }
    return false;
}

bool hr_jpeg_parse_header(const uint8_t *file, size_t size, hr_jpeg_header *header) {
    if (size < 2 || size > HR_JPEG_MAX_FILE_BYTES || file[0] != HR_JPEG_MARK ||
        file[1] != HR_JPEG_SOI) {
        return false;
    }
    *header = (hr_jpeg_header){0};
    parser state = {.header = header};
    segment rest = {file + 2, (uint32_t)size - 2, 2};
    int marker = HR_JPEG_SOI;
    while (marker != HR_JPEG_SOS) {
        segment data;
        if (!take_segment(&rest, &marker, &data) || !read_segment(&state, marker, data)) {
            return false;
        }
    }
    header->scan_begin = rest.offset;
    header->scan_end = (uint32_t)hr_jpeg_find_end(file, rest.offset, size);
    return header->scan_end > header->scan_begin;
}
