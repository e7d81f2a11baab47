#include "codecs/jpeg/parser.h"

#include <string.h>

#include "codecs/jpeg/markers.h"

enum {
    BLOCK_VALUES = 64,
    CODE_LENGTHS = 16,
    MAX_SYMBOLS = 256,
    MAX_DC_SYMBOL = 15,
    MAX_SAMPLING = 4,
    MAX_EXTENT = 65500,   /* libjpeg-turbo's */
    MAX_PIXELS = 1 << 28, /* our decoders count blocks and values in 32 bits */
    JFIF_BYTES = 14,
    ADOBE_BYTES = 12,
    ADOBE_UNTRANSFORMED = 0,
};

static int32_t read_u16(const uint8_t *bytes) {
    return bytes[0] << 8 | bytes[1];
}

static bool read_quantization_tables(hr_jpeg_parser *state, hr_jpeg_segment rest) {
    while (rest.size > 0) {
        int precision = rest.data[0] >> 4;
        int slot = rest.data[0] & 15;
        uint32_t bytes = 1 + BLOCK_VALUES * (precision + 1);
        if (precision > 1 || slot >= HR_JPEG_TABLE_SLOTS || bytes > rest.size) {
            return false;
        }
        state->quantization[slot] = rest.offset + 1;
        state->wide_quantization[slot] = precision == 1;
        hr_jpeg_advance(&rest, bytes);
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

bool hr_jpeg_read_huffman_tables(hr_jpeg_parser *state, hr_jpeg_segment rest) {
    while (rest.size > CODE_LENGTHS) {
        int kind = rest.data[0] >> 4;
        int slot = rest.data[0] & 15;
        uint32_t symbols = count_symbols(rest.data + 1);
        uint32_t bytes = 1 + CODE_LENGTHS + symbols;
        if (kind > 1 || slot >= HR_JPEG_TABLE_SLOTS || symbols == 0 || bytes > rest.size) {
            return false;
        }
        bool is_dc = kind == 0;
        if (is_dc && !are_dc_symbols(rest.data + 1 + CODE_LENGTHS, symbols)) {
            return false;
        }
        uint32_t *tables = is_dc ? state->dc_tables : state->ac_tables;
        tables[slot] = rest.offset + 1;
        hr_jpeg_advance(&rest, bytes);
    }
    return rest.size == 0;
}

/* Three bytes: the identifier, the sampling factors and the quantization table. */
static bool read_frame_component(hr_jpeg_parser *state, int index, const uint8_t *fields) {
    hr_jpeg_header *header = state->header;
    int across = fields[1] >> 4;
    int down = fields[1] & 15;
    if (across == 0 || down == 0 || fields[2] >= HR_JPEG_TABLE_SLOTS ||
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

static bool read_frame(hr_jpeg_parser *state, hr_jpeg_segment frame) {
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
    hr_jpeg_advance(&frame, FIXED_BYTES);
    for (int index = 0; index < count; index++) {
        if (!read_frame_component(state, index, frame.data)) {
            return false;
        }
        hr_jpeg_advance(&frame, COMPONENT_BYTES);
    }
    return HR_MIN(header->height, header->width) > 0 &&
           HR_MAX(header->height, header->width) <= MAX_EXTENT &&
           (int64_t)header->height * header->width <= MAX_PIXELS;
}

static void read_application_data(hr_jpeg_parser *state, int marker, hr_jpeg_segment data) {
    if (marker == HR_JPEG_APP0 && data.size >= JFIF_BYTES && memcmp(data.data, "JFIF", 5) == 0) {
        state->has_jfif = true;
    }
    if (marker == HR_JPEG_APP14 && data.size >= ADOBE_BYTES && memcmp(data.data, "Adobe", 5) == 0) {
        state->has_adobe = true;
        state->adobe_says_rgb = data.data[ADOBE_BYTES - 1] == ADOBE_UNTRANSFORMED;
    }
}

/* libjpeg-turbo's order of evidence. */
static bool is_rgb(const hr_jpeg_parser *state) {
    if (state->header->component_count == 1 || state->has_jfif) {
        return false;
    }
    if (state->has_adobe) {
        return state->adobe_says_rgb;
    }
    return memcmp(state->component_ids, "RGB", HR_JPEG_MAX_COMPONENTS) == 0;
}

static bool find_quantization(const hr_jpeg_parser *state) {
    hr_jpeg_header *header = state->header;
    for (int index = 0; index < header->component_count; index++) {
        int slot = state->quantization_slots[index];
        header->components[index].quantization = state->quantization[slot];
        header->components[index].wide_quantization = state->wide_quantization[slot];
        if (!state->quantization[slot]) {
            return false;
        }
    }
    return header->component_count > 0;
}

static bool read_segment(hr_jpeg_parser *state, int marker, hr_jpeg_segment data) {
    switch (marker) {
    case HR_JPEG_SOF_BASELINE:
    case HR_JPEG_SOF_EXTENDED:
    case HR_JPEG_SOF_PROGRESSIVE:
        state->is_progressive = marker == HR_JPEG_SOF_PROGRESSIVE;
        return read_frame(state, data);
    case HR_JPEG_DQT:
        return read_quantization_tables(state, data);
    case HR_JPEG_DHT:
        return hr_jpeg_read_huffman_tables(state, data);
    case HR_JPEG_DRI:
        if (data.size != 2) {
            return false;
        }
        state->header->restart_interval = read_u16(data.data);
        return true;
    case HR_JPEG_SOS:
        return find_quantization(state) && !is_rgb(state);
    case HR_JPEG_COM:
        return true;
    default:
        read_application_data(state, marker, data);
        return marker >= HR_JPEG_APP0 && marker <= HR_JPEG_APP15;
    }
}

bool hr_jpeg_take_segment(hr_jpeg_segment *rest, int *marker, hr_jpeg_segment *data) {
    enum {
        MARKER_BYTES = 2,
        LENGTH_BYTES = 2
    };
    while (rest->size >= 2 && rest->data[0] == HR_JPEG_MARK && rest->data[1] == HR_JPEG_MARK) {
        hr_jpeg_advance(rest, 1);
    }
    if (rest->size < MARKER_BYTES + LENGTH_BYTES || rest->data[0] != HR_JPEG_MARK) {
        return false;
    }
    *marker = rest->data[1];
    hr_jpeg_advance(rest, MARKER_BYTES);
    uint32_t length = read_u16(rest->data);
    if (length < LENGTH_BYTES || length > rest->size) {
        return false;
    }
    *data = (hr_jpeg_segment){rest->data, length, rest->offset};
    hr_jpeg_advance(data, LENGTH_BYTES);
    hr_jpeg_advance(rest, length);
    return true;
}

bool hr_jpeg_read_to_first_scan(hr_jpeg_parser *state, const uint8_t *file, size_t size,
                                hr_jpeg_segment *rest, hr_jpeg_segment *scan_header) {
    if (size < 2 || size > HR_JPEG_MAX_FILE_BYTES || file[0] != HR_JPEG_MARK ||
        file[1] != HR_JPEG_SOI) {
        return false;
    }
    *state->header = (hr_jpeg_header){0};
    *rest = (hr_jpeg_segment){file + 2, (uint32_t)size - 2, 2};
    int marker = HR_JPEG_SOI;
    while (marker != HR_JPEG_SOS) {
        if (!hr_jpeg_take_segment(rest, &marker, scan_header) ||
            !read_segment(state, marker, *scan_header)) {
            return false;
        }
    }
    return true;
}
