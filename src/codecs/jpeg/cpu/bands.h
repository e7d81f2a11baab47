/* Reads one block's part of a progressive scan. The AC routines are inlined for each instruction
 * set, as they count bits throughout.
 *
 * How many bits a refinement takes depends on which coefficients are not zero, but not on their
 * values. So a block outside the region keeps only that mask. */
#ifndef HR_CODECS_JPEG_CPU_BANDS_H
#define HR_CODECS_JPEG_CPU_BANDS_H

#include "codecs/jpeg/cpu/huffman.h"

enum {
    HR_JPEG_BAND_CODE_BITS = 10,
    HR_JPEG_MAX_VALUE_BITS = 14, /* so that no value outgrows 16 bits */
};

typedef struct hr_jpeg_word {
    uint8_t length; /* 0: there is no such code */
    uint8_t symbol;
} hr_jpeg_word;

typedef struct hr_jpeg_band_code {
    hr_jpeg_word
        words[1 << HR_JPEG_BAND_CODE_BITS]; /* by the next bits; length 0 for longer ones */
    const uint8_t *counts;
} hr_jpeg_band_code;

void hr_jpeg_build_band_code(const uint8_t *counts, hr_jpeg_band_code *code);
hr_jpeg_word hr_jpeg_search_word(const hr_jpeg_band_code *code, uint64_t window);

typedef struct hr_jpeg_band_reader {
    const hr_jpeg_band_code *code;
    const uint8_t *bytes;
    uint32_t position, limit;
    uint32_t empty_blocks; /* that are yet to come, and in which no new value starts */
    int first, last, shift;
    const uint8_t *slots; /* by zigzag index */
} hr_jpeg_band_reader;

/* A row of one component's blocks, of which those from `left` up to `right` keep their values. */
typedef struct hr_jpeg_block_row {
    uint64_t *masks; /* a bit for each coefficient that is not zero, by zigzag index */
    int16_t *coefficients;
    int32_t count, left, right;
} hr_jpeg_block_row;

HR_INLINE hr_jpeg_word hr_jpeg_read_word(const hr_jpeg_band_code *code, uint64_t window) {
    hr_jpeg_word word = code->words[window >> (64 - HR_JPEG_BAND_CODE_BITS)];
    return word.length ? word : hr_jpeg_search_word(code, window);
}

/* The first `count` bits of the window, of which there may be none. */
HR_INLINE uint64_t hr_jpeg_top_bits(uint64_t window, int count) {
    return window >> 1 >> (63 - count);
}

HR_INLINE int32_t hr_jpeg_signed_value(uint64_t window, int size) {
    int32_t offset = window >> 63 ? 0 : (1 << size) - 1;
    return (int32_t)hr_jpeg_top_bits(window, size) - offset;
}

/* After the word that ends a block, and perhaps more blocks. */
HR_INLINE void hr_jpeg_read_empty_blocks(hr_jpeg_band_reader *reader, uint64_t window, int size) {
    reader->empty_blocks = (1U << size) - 1 + (uint32_t)hr_jpeg_top_bits(window, size);
    reader->position += size;
}

/* These two give false for damage. `block` is NULL where the values are not kept. */
HR_INLINE bool hr_jpeg_start_block(hr_jpeg_band_reader *reader, uint64_t *mask, int16_t *block) {
    if (reader->empty_blocks > 0) {
        reader->empty_blocks--;
        return true;
    }
    for (int index = reader->first; index <= reader->last; index++) {
        uint64_t window = hr_jpeg_peek(reader->bytes, reader->position);
        hr_jpeg_word word = hr_jpeg_read_word(reader->code, window);
        int run = word.symbol >> 4;
        int size = word.symbol & 15;
        window <<= word.length;
        reader->position += word.length + size;
        if (size == 0 && run != HR_JPEG_LONGEST_RUN) {
            hr_jpeg_read_empty_blocks(reader, window, run);
            return word.length != 0;
        }
        index += run;
        if (index > reader->last || size + reader->shift > HR_JPEG_MAX_VALUE_BITS) {
            return false;
        }
        *mask |= (uint64_t)(size != 0) << index;
        if (block) {
            block[reader->slots[index]] = hr_jpeg_signed_value(window, size) * (1 << reader->shift);
        }
    }
    return true;
}

/* Appends a bit for each coefficient of `passed`. */
HR_INLINE uint64_t hr_jpeg_read_corrections(hr_jpeg_band_reader *reader, uint64_t passed,
                                            uint64_t corrections) {
    int count = __builtin_popcountll(passed);
    if (count > HR_JPEG_PEEK_BITS) {
        uint64_t window = hr_jpeg_peek(reader->bytes, reader->position);
        corrections =
            corrections << HR_JPEG_PEEK_BITS | hr_jpeg_top_bits(window, HR_JPEG_PEEK_BITS);
        reader->position += HR_JPEG_PEEK_BITS;
        count -= HR_JPEG_PEEK_BITS;
    }
    uint64_t window = hr_jpeg_peek(reader->bytes, reader->position);
    reader->position += count;
    return corrections << count | hr_jpeg_top_bits(window, count);
}

/* A correction of 1 adds the scan's bit to the magnitude. The last one read is the lowest. */
HR_INLINE void hr_jpeg_correct(const hr_jpeg_band_reader *reader, uint64_t known,
                               uint64_t corrections, int16_t *block) {
    for (int left = __builtin_popcountll(known); known != 0; known &= known - 1) {
        int16_t *value = &block[reader->slots[__builtin_ctzll(known)]];
        int step = (int)(corrections >> --left & 1) << reader->shift;
        int sign = *value < 0 ? -1 : 0;
        *value += (step ^ sign) - sign;
    }
}

/* Short runs are the rule, and take no branch. */
HR_INLINE uint64_t hr_jpeg_drop_lowest(uint64_t bits, int count) {
    bits &= bits - (count > 0);
    bits &= bits - (count > 1);
    bits &= bits - (count > 2);
    for (; count > 3; count--) {
        bits &= bits - 1;
    }
    return bits;
}

/* Runs count only the coefficients that are still zero. Each other that one passes is corrected. */
HR_INLINE bool hr_jpeg_refine_block(hr_jpeg_band_reader *reader, uint64_t *mask, int16_t *block) {
    uint64_t ahead = UINT64_MAX >> (63 - reader->last) & UINT64_MAX << reader->first;
    uint64_t known = *mask & ahead;
    uint64_t corrections = 0;
    bool has_new_values = reader->empty_blocks == 0;
    reader->empty_blocks -= has_new_values ? 0 : 1;
    while (has_new_values && ahead != 0) {
        uint64_t window = hr_jpeg_peek(reader->bytes, reader->position);
        hr_jpeg_word word = hr_jpeg_read_word(reader->code, window);
        int run = word.symbol >> 4;
        int size = word.symbol & 15;
        window <<= word.length;
        reader->position += word.length + size;
        if (size == 0 && run != HR_JPEG_LONGEST_RUN && word.length != 0) {
            hr_jpeg_read_empty_blocks(reader, window, run);
            break;
        }
        uint64_t zeros = hr_jpeg_drop_lowest(ahead & ~known, run);
        if (zeros == 0 || size > 1 || word.length == 0) {
            return false;
        }
        uint64_t passed = zeros ^ (zeros - 1);
        corrections = hr_jpeg_read_corrections(reader, known & ahead & passed, corrections);
        ahead &= ~passed;
        int index = __builtin_ctzll(zeros);
        *mask |= (uint64_t)size << index;
        if (block) {
            block[reader->slots[index]] = hr_jpeg_signed_value(window, size) * (1 << reader->shift);
        }
    }
    corrections = hr_jpeg_read_corrections(reader, known & ahead, corrections);
    if (block) {
        hr_jpeg_correct(reader, known, corrections, block);
    }
    return true;
}

HR_INLINE bool hr_jpeg_read_blocks(hr_jpeg_band_reader *reader, bool refines, uint64_t *masks,
                                   int32_t count, int16_t *blocks) {
    for (int32_t i = 0; i < count; i++) {
        uint64_t mask = masks[i];
        int16_t *block = blocks ? blocks + i * HR_JPEG_BLOCK_VALUES : NULL;
        bool is_sound = refines ? hr_jpeg_refine_block(reader, &mask, block)
                                : hr_jpeg_start_block(reader, &mask, block);
        if (!is_sound || reader->position > reader->limit) {
            return false;
        }
        masks[i] = mask;
    }
    return true;
}

HR_INLINE bool hr_jpeg_read_band(hr_jpeg_band_reader *shared, bool refines,
                                 const hr_jpeg_block_row *row) {
    hr_jpeg_band_reader reader = *shared; /* a copy, which stays in registers */
    bool is_sound = hr_jpeg_read_blocks(&reader, refines, row->masks, row->left, NULL) &&
                    hr_jpeg_read_blocks(&reader, refines, row->masks + row->left,
                                        row->right - row->left, row->coefficients) &&
                    hr_jpeg_read_blocks(&reader, refines, row->masks + row->right,
                                        row->count - row->right, NULL);
    *shared = reader;
    return is_sound;
}

HR_INLINE bool hr_jpeg_start_band(hr_jpeg_band_reader *reader, const hr_jpeg_block_row *row) {
    return hr_jpeg_read_band(reader, false, row);
}

HR_INLINE bool hr_jpeg_refine_band(hr_jpeg_band_reader *reader, const hr_jpeg_block_row *row) {
    return hr_jpeg_read_band(reader, true, row);
}

#endif
