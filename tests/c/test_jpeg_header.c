/* Our header parser accepts nothing that libjpeg-turbo would refuse or read otherwise. */
#include "check.h"

#include <jpeglib.h>

#include "codecs/jpeg/arithmetic.h"
#include "codecs/jpeg/header.h"

enum {
    HEIGHT = 9,
    WIDTH = 20,
    CODE_LENGTHS = 16,
};

typedef struct jpeg_file {
    uint8_t *bytes;
    unsigned long size;
} jpeg_file;

static jpeg_file encode(J_COLOR_SPACE stored_as, int luma_across, int luma_down) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_file file = {0};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &file.bytes, &file.size);
    jpeg.image_height = HEIGHT;
    jpeg.image_width = WIDTH;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_colorspace(&jpeg, stored_as);
    jpeg.comp_info[0].h_samp_factor = luma_across;
    jpeg.comp_info[0].v_samp_factor = luma_down;
    jpeg.restart_interval = 2;
    jpeg.optimize_coding = TRUE;
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t pixels[WIDTH * 3];
    for (int i = 0; i < HR_COUNT(pixels); i++) {
        pixels[i] = (uint8_t)(i * i);
    }
    while (jpeg.next_scanline < HEIGHT) {
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){pixels}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return file;
}

static void check_huffman_table(const uint8_t *ours, const JHUFF_TBL *theirs) {
    int symbols = 0;
    for (int length = 1; length <= CODE_LENGTHS; length++) {
        CHECK(ours[length - 1] == theirs->bits[length]);
        symbols += theirs->bits[length];
    }
    CHECK(memcmp(ours + CODE_LENGTHS, theirs->huffval, symbols) == 0);
}

static void check_quantization(const uint8_t *ours, bool wide, const JQUANT_TBL *theirs) {
    static const uint8_t zigzag[] = HR_JPEG_ZIGZAG;
    for (size_t k = 0; k < sizeof zigzag; k++) {
        int step = wide ? ours[2 * k] << 8 | ours[2 * k + 1] : ours[k];
        CHECK(step == theirs->quantval[zigzag[k]]);
    }
}

static void check_components(const uint8_t *file, const hr_jpeg_header *header,
                             const struct jpeg_decompress_struct *jpeg) {
    for (int i = 0; i < header->component_count; i++) {
        const hr_jpeg_component *ours = &header->components[i];
        const jpeg_component_info *theirs = jpeg->cur_comp_info[i];
        CHECK(theirs->component_index == i);
        CHECK(theirs->MCU_width == (i == 0 ? header->luma_across : 1));
        CHECK(theirs->MCU_height == (i == 0 ? header->luma_down : 1));
        check_quantization(file + ours->quantization, ours->wide_quantization, theirs->quant_table);
        check_huffman_table(file + ours->dc_table, jpeg->dc_huff_tbl_ptrs[theirs->dc_tbl_no]);
        check_huffman_table(file + ours->ac_table, jpeg->ac_huff_tbl_ptrs[theirs->ac_tbl_no]);
    }
}

static void stay_silent(j_common_ptr jpeg, int level) {
    (void)jpeg;
    (void)level;
}

/* Where the library refuses the file, it says why and ends the program. */
static void check_against_library(jpeg_file file, const hr_jpeg_header *header) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    errors.emit_message = stay_silent;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file.bytes, file.size);
    jpeg_read_header(&jpeg, TRUE);
    CHECK(jpeg.src->next_input_byte == file.bytes + header->scan_begin);
    CHECK(!jpeg.progressive_mode && !jpeg.arith_code && !jpeg_has_multiple_scans(&jpeg));
    jpeg_start_decompress(&jpeg);
    CHECK((int)jpeg.image_height == header->height && (int)jpeg.image_width == header->width);
    CHECK(jpeg.num_components == header->component_count);
    CHECK(jpeg.jpeg_color_space == (header->component_count == 1 ? JCS_GRAYSCALE : JCS_YCbCr));
    CHECK((int)jpeg.restart_interval == header->restart_interval);
    check_components(file.bytes, header, &jpeg);
    jpeg_destroy_decompress(&jpeg);
}

static void check_changes_of_one_byte(jpeg_file file, size_t header_size) {
    static const uint8_t flips[] = {1, 2, 3, 4, 8, 0x10, 0x11, 0x20, 0x30, 0x40, 0x80, 0xFF};
    for (size_t at = 0; at < header_size; at++) {
        for (int i = 0; i < HR_COUNT(flips); i++) {
            file.bytes[at] ^= flips[i];
            hr_jpeg_header header;
            if (hr_jpeg_parse_header(file.bytes, file.size, &header)) {
                check_against_library(file, &header);
            }
            file.bytes[at] ^= flips[i];
        }
    }
}

/* Each has an allocation of its own, so that a sanitizer sees a read past its end. */
static void check_cuts_are_declined(jpeg_file file) {
    for (size_t size = 1; size < file.size; size++) {
        uint8_t *start = malloc(size);
        CHECK(start != NULL);
        memcpy(start, file.bytes, size);
        hr_jpeg_header header;
        CHECK(!hr_jpeg_parse_header(start, size, &header));
        free(start);
    }
}

static void test_accepted_kind(J_COLOR_SPACE stored_as, int luma_across, int luma_down) {
    jpeg_file file = encode(stored_as, luma_across, luma_down);
    hr_jpeg_header header;
    CHECK(hr_jpeg_parse_header(file.bytes, file.size, &header));
    CHECK(header.scan_end == file.size - 2);
    check_against_library(file, &header);
    check_changes_of_one_byte(file, header.scan_begin);
    check_cuts_are_declined(file);
    free(file.bytes);
}

static void test_declined_kind(J_COLOR_SPACE stored_as, int luma_across, int luma_down) {
    jpeg_file file = encode(stored_as, luma_across, luma_down);
    hr_jpeg_header header;
    CHECK(!hr_jpeg_parse_header(file.bytes, file.size, &header));
    free(file.bytes);
}

int main(void) {
    test_accepted_kind(JCS_GRAYSCALE, 1, 1);
    test_accepted_kind(JCS_GRAYSCALE, 2, 2);
    test_accepted_kind(JCS_YCbCr, 1, 1);
    test_accepted_kind(JCS_YCbCr, 2, 1);
    test_accepted_kind(JCS_YCbCr, 1, 2);
    test_accepted_kind(JCS_YCbCr, 2, 2);
    test_declined_kind(JCS_YCbCr, 4, 1);
    test_declined_kind(JCS_RGB, 1, 1);
    return 0;
}
