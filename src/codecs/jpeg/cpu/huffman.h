/* Look-up tables that take a reader through the stream without a branch on the data.
 *
 * A reader's state is its block of the MCU times HR_JPEG_BLOCK_STATES, plus the number of that
 * block's coefficients that it has passed. The state chooses a table, and the next bits choose an
 * entry, whose `advance` gives the next state. From 64 coefficients on, the block has ended. */
#ifndef HR_CODECS_JPEG_CPU_HUFFMAN_H
#define HR_CODECS_JPEG_CPU_HUFFMAN_H

#include "codecs/jpeg/arithmetic.h"
#include "codecs/jpeg/cpu/stream.h"

enum {
    HR_JPEG_MAX_MCU_BLOCKS = 6,
    HR_JPEG_MAX_CODE_BITS = 16,
    HR_JPEG_BLOCK_STATES = 2 * HR_JPEG_BLOCK_VALUES,
    HR_JPEG_STATES = HR_JPEG_MAX_MCU_BLOCKS * HR_JPEG_BLOCK_STATES,

    /* The widths of the tables, and the look-ups that one hr_jpeg_peek() serves. */
    HR_JPEG_DECODE_BITS = 10,
    HR_JPEG_DECODE_STEPS = 3,
    HR_JPEG_SKIP_BITS = 11,
    HR_JPEG_SKIP_STEPS = 3,
};

/* A code and the value bits after it. Their bits as one number, plus `addend`, are the value. */
typedef struct hr_jpeg_symbol {
    uint8_t bits; /* in a table, 0 sends the reader to hr_jpeg_search_symbol() */
    uint8_t advance;
    uint16_t addend;
} hr_jpeg_symbol;

/* As many symbols of one block as a look-up can see. */
typedef union hr_jpeg_skip {
    struct {
        uint8_t bits; /* as above */
        uint8_t advance;
    };
    uint16_t both;
} hr_jpeg_skip;

typedef struct hr_jpeg_code {
    const uint8_t *counts; /* of codes by length, followed by the symbols */
    bool is_dc;
} hr_jpeg_code;

typedef struct hr_jpeg_tables {
    /* By state. */
    uint32_t resume[HR_JPEG_STATES];       /* itself, or the start of the next block */
    uint32_t symbol_table[HR_JPEG_STATES]; /* where in `symbols` its table begins */
    uint32_t skip_table[HR_JPEG_STATES];
    uint8_t ends_block[HR_JPEG_STATES];
    uint8_t slot[HR_JPEG_STATES]; /* the hr_jpeg_slot() of the coefficient last passed */

    hr_jpeg_symbol symbols[2 * HR_JPEG_MAX_COMPONENTS << HR_JPEG_DECODE_BITS];
    hr_jpeg_skip skips[3 * HR_JPEG_MAX_COMPONENTS << HR_JPEG_SKIP_BITS];

    int block_count; /* in an MCU */
    uint8_t component_of[HR_JPEG_MAX_MCU_BLOCKS];
    uint8_t owner_of[HR_JPEG_MAX_COMPONENTS]; /* the first component that has the same codes */
    hr_jpeg_code dc_codes[HR_JPEG_MAX_COMPONENTS], ac_codes[HR_JPEG_MAX_COMPONENTS];
} hr_jpeg_tables;

/* Builds all but the skips, which only the search for entry points needs. */
void hr_jpeg_build_tables(const hr_jpeg_header *header, const uint8_t *file,
                          hr_jpeg_tables *tables);
void hr_jpeg_build_skips(hr_jpeg_tables *tables);

/* The symbol at the top of `window`, however long. As in libjpeg-turbo, 17 bits that begin with no
 * code are symbol 0. */
hr_jpeg_symbol hr_jpeg_search_symbol(const hr_jpeg_tables *tables, uint32_t state, uint64_t window);

HR_INLINE const hr_jpeg_symbol *hr_jpeg_look_up(const hr_jpeg_tables *tables, uint32_t state,
                                                uint64_t window) {
    uint32_t index = window >> (64 - HR_JPEG_DECODE_BITS);
    return &tables->symbols[tables->symbol_table[state] + index];
}

HR_INLINE int16_t hr_jpeg_symbol_value(hr_jpeg_symbol symbol, uint64_t window) {
    return (int16_t)((window >> (-symbol.bits & 63)) + symbol.addend);
}

#endif
