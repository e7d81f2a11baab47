#include "codecs/jpeg/cpu/bands.h"

void hr_jpeg_build_band_code(const uint8_t *counts, hr_jpeg_band_code *code) {
    *code = (hr_jpeg_band_code){.counts = counts};
    const uint8_t *symbols = counts + HR_JPEG_MAX_CODE_BITS;
    hr_jpeg_word *next = code->words;
    for (int length = 1; length <= HR_JPEG_BAND_CODE_BITS; length++) {
        for (int i = 0; i < counts[length - 1]; i++) {
            hr_jpeg_word word = {length, *symbols++};
            for (int copy = 0; copy < 1 << (HR_JPEG_BAND_CODE_BITS - length); copy++) {
                *next++ = word;
            }
        }
    }
}

hr_jpeg_word hr_jpeg_search_word(const hr_jpeg_band_code *code, uint64_t window) {
    const uint8_t *symbols = code->counts + HR_JPEG_MAX_CODE_BITS;
    uint64_t first_code = 0;
    for (int length = 1; length <= HR_JPEG_MAX_CODE_BITS; length++) {
        uint64_t count = code->counts[length - 1];
        uint64_t index = hr_jpeg_top_bits(window, length) - first_code;
        if (index < count) {
            return (hr_jpeg_word){length, symbols[index]};
        }
        symbols += count;
        first_code = 2 * (first_code + count);
    }
    return (hr_jpeg_word){0};
}
