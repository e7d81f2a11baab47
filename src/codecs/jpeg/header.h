/* What our own decoders need from a JPEG file's headers. */
#ifndef HR_CODECS_JPEG_HEADER_H
#define HR_CODECS_JPEG_HEADER_H

#include "base/common.h"

#define HR_JPEG_MAX_COMPONENTS 3
#define HR_JPEG_MAX_CODE_BITS 16

/* Bit positions in the scan are 32 bits wide. */
#define HR_JPEG_MAX_FILE_BYTES (1 << 28)

/* Tables stay in the file, and are named by their offsets in it. */
typedef struct hr_jpeg_component {
    uint32_t quantization; /* 64 values in zigzag order */
    uint32_t dc_table;     /* 16 counts of codes by length, then the symbols */
    uint32_t ac_table;
    bool wide_quantization; /* the values take two bytes, high byte first */
} hr_jpeg_component;

typedef struct hr_jpeg_header {
    int32_t height, width;
    int32_t component_count; /* 1: grey; 3: YCbCr */
    /* Luma blocks across and down an MCU, 1 or 2. Each chroma component has one. Grey has 1, 1. */
    int32_t luma_across, luma_down;
    int32_t restart_interval; /* in MCUs, or 0 */
    /* The entropy-coded data lies in here. scan_end is the file's last end marker, so data that
     * trails the image may bring another marker before it. */
    uint32_t scan_begin, scan_end;
    hr_jpeg_component components[HR_JPEG_MAX_COMPONENTS];
} hr_jpeg_header;

HR_INLINE int32_t hr_jpeg_luma_blocks(const hr_jpeg_header *header) {
    return header->luma_across * header->luma_down;
}

HR_INLINE int32_t hr_jpeg_mcu_blocks(const hr_jpeg_header *header) {
    return hr_jpeg_luma_blocks(header) + header->component_count - 1;
}

/* Accepts 8-bit sequential Huffman files of one scan, in grey or YCbCr at 4:4:4, 4:2:2, 4:4:0 or
 * 4:2:0, that have an end marker and whose tables are all present and valid. It accepts nothing
 * that libjpeg-turbo would refuse or read otherwise. False leaves the file to libjpeg-turbo. */
bool hr_jpeg_parse_header(const uint8_t *file, size_t size, hr_jpeg_header *header);

#endif
