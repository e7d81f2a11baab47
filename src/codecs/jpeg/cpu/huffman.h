/* Look-up tables that take a reader through the stream without a branch on the data.
 *
 * A reader's state is its block of the MCU times HR_JPEG_BLOCK_STATES, plus the number of that
 * block's coefficients that it has passed. The state chooses a table, and the next bits choose an
 * entry, whose advance gives the next state. From 64 coefficients on, the block has ended.
 *
 * Where a symbol is too long for the table, the entry takes no bits and advances by
 * HR_JPEG_STALLED. The reader then treads water until hr_jpeg_search_symbol() helps it on. */
#ifndef HR_CODECS_JPEG_CPU_HUFFMAN_H
#define HR_CODECS_JPEG_CPU_HUFFMAN_H

#include "codecs/jpeg/arithmetic.h"
#include "codecs/jpeg/cpu/stream.h"

enum {
    HR_JPEG_MAX_MCU_BLOCKS = 6,
    HR_JPEG_LONGEST_RUN = 15,
    HR_JPEG_STALLED = 2 * HR_JPEG_BLOCK_VALUES,
    HR_JPEG_BLOCK_STATES = 2 * HR_JPEG_STALLED,
    HR_JPEG_STATES = HR_JPEG_MAX_MCU_BLOCKS * HR_JPEG_BLOCK_STATES,

    /* The widths of the tables, and the look-ups that one hr_jpeg_peek() serves. */
    HR_JPEG_DECODE_BITS = 10,
    HR_JPEG_DECODE_STEPS = 3,
    HR_JPEG_SKIP_BITS = 11,
    HR_JPEG_SKIP_STEPS = 3,
};

/* A code and the value bits after it. From the lowest byte up: how many bits they are, the advance,
 * and 16 bits that turn those bits, read as one number, into the value when they are added. */
typedef uint32_t hr_jpeg_symbol;

/* All that a reader needs in order to skip, in one register, so that one addition moves it. From
 * the lowest bits up: its position, its state, and the note that it is to write. */
typedef uint64_t hr_jpeg_cursor;
enum {
    HR_JPEG_STATE_SHIFT = 21,
    HR_JPEG_NOTE_SHIFT = 32,
};

/* What a cursor gains from as many symbols of one block as a look-up can see. */
typedef uint32_t hr_jpeg_skip;

/* A canonical Huffman code. */
typedef struct hr_jpeg_code {
    const uint8_t *counts; /* of codes by length, followed by the symbols */
    bool is_dc;
    /* By length less one. Each end is the first 16 bits past the codes of that length. */
    uint16_t ends[HR_JPEG_MAX_CODE_BITS];
    int32_t word_to_index[HR_JPEG_MAX_CODE_BITS]; /* added to a code, gives its symbol's place */
} hr_jpeg_code;

typedef struct hr_jpeg_tables {
    hr_jpeg_skip skips[3 * HR_JPEG_MAX_COMPONENTS << HR_JPEG_SKIP_BITS];
    hr_jpeg_symbol symbols[2 * HR_JPEG_MAX_COMPONENTS << HR_JPEG_DECODE_BITS];

    /* By state. */
    uint32_t resume[HR_JPEG_STATES];       /* the state that the next advance is added to */
    uint32_t symbol_table[HR_JPEG_STATES]; /* where in `symbols` its table begins */
    uint8_t slot[HR_JPEG_STATES];          /* the hr_jpeg_slot() of the coefficient last passed */
    uint8_t block_step[HR_JPEG_STATES];    /* HR_JPEG_BLOCK_VALUES where a block has ended */
    uint32_t skip_table[HR_JPEG_STATES];
    hr_jpeg_cursor cursor_step[HR_JPEG_STATES]; /* resumes, with a new note if a block has ended */

    int block_count; /* in an MCU */
    uint8_t component_of[HR_JPEG_MAX_MCU_BLOCKS];
    uint8_t owner_of[HR_JPEG_MAX_MCU_BLOCKS]; /* the first component that has the same codes */
    hr_jpeg_code dc_codes[HR_JPEG_MAX_COMPONENTS], ac_codes[HR_JPEG_MAX_COMPONENTS]; /* of owners */
} hr_jpeg_tables;

/* The first leaves out what only skipping needs, and the second adds it. */
void hr_jpeg_build_tables(const hr_jpeg_header *header, const uint8_t *file,
                          hr_jpeg_tables *tables);
void hr_jpeg_build_skips(hr_jpeg_tables *tables);

/* The symbol at the top of `window`, however long. As in libjpeg-turbo, 17 bits that begin with no
 * code are symbol 0. */
hr_jpeg_symbol hr_jpeg_search_symbol(const hr_jpeg_tables *tables, uint32_t state, uint64_t window);

HR_INLINE uint32_t hr_jpeg_symbol_bits(hr_jpeg_symbol symbol) {
    return symbol & 63;
}

HR_INLINE uint32_t hr_jpeg_symbol_advance(hr_jpeg_symbol symbol) {
    return symbol >> 8 & UINT8_MAX;
}

HR_INLINE int16_t hr_jpeg_symbol_value(hr_jpeg_symbol symbol, uint64_t window) {
    return (int16_t)((window >> (-symbol & 63)) + (symbol >> 16));
}

HR_INLINE hr_jpeg_symbol hr_jpeg_look_up(const hr_jpeg_tables *tables, uint32_t state,
                                         uint64_t window) {
    uint32_t index = window >> (64 - HR_JPEG_DECODE_BITS);
    return tables->symbols[tables->symbol_table[state] + index];
}

/* Never stalls: for a reader on its own, which may as well branch. */
HR_INLINE hr_jpeg_symbol hr_jpeg_read_symbol(const hr_jpeg_tables *tables, uint32_t state,
                                             uint64_t window) {
    hr_jpeg_symbol symbol = hr_jpeg_look_up(tables, state, window);
    return hr_jpeg_symbol_bits(symbol) ? symbol : hr_jpeg_search_symbol(tables, state, window);
}

HR_INLINE hr_jpeg_skip hr_jpeg_make_skip(uint32_t bits, uint32_t advance) {
    return bits | advance << HR_JPEG_STATE_SHIFT;
}

HR_INLINE uint32_t hr_jpeg_cursor_position(hr_jpeg_cursor cursor) {
    return cursor & ((1U << HR_JPEG_STATE_SHIFT) - 1);
}

HR_INLINE uint32_t hr_jpeg_cursor_state(hr_jpeg_cursor cursor) {
    return (uint32_t)cursor >> HR_JPEG_STATE_SHIFT;
}

#endif
