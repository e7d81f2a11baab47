/* The inner loops of Huffman decoding, which each instruction set compiles for itself.
 *
 * A look-up must wait for the one before it, which leaves a core mostly idle. So several lanes,
 * each at its own place in the stream, take their steps in turn. The loops make no calls, which
 * would push the lanes out of their registers: they return, and their callers do what is rare. */
#ifndef HR_CODECS_JPEG_CPU_LANES_H
#define HR_CODECS_JPEG_CPU_LANES_H

#include "codecs/jpeg/cpu/huffman.h"

#define HR_JPEG_SKIP_LANES 4
#define HR_JPEG_DECODE_LANES 4

/* Only a loop that is unrolled keeps its arrays in registers. */
#define HR_JPEG_UNROLLED _Pragma("GCC unroll 8")

/* Readers that note where blocks begin. A note is the low half of a cursor. */
typedef struct hr_jpeg_skippers {
    const uint8_t *bytes; /* that positions count from */
    uint32_t *notes;
    hr_jpeg_cursor cursors[HR_JPEG_SKIP_LANES];
} hr_jpeg_skippers;

/* Writes coefficients into blocks of zeros, with the difference in place of the DC value. */
typedef struct hr_jpeg_reader {
    uint32_t position;
    uint32_t state;
    int16_t *block, *end;
} hr_jpeg_reader;

HR_INLINE hr_jpeg_skip hr_jpeg_find_skip(const hr_jpeg_tables *tables, hr_jpeg_cursor cursor,
                                         uint64_t window) {
    uint32_t index = window >> (64 - HR_JPEG_SKIP_BITS);
    return tables->skips[tables->skip_table[hr_jpeg_cursor_state(cursor)] + index];
}

/* A note is written at every step, and the last one of each block remains. */
HR_INLINE void hr_jpeg_take_skip(const hr_jpeg_tables *tables, hr_jpeg_skip skip,
                                 hr_jpeg_cursor *cursor, uint32_t *notes) {
    *cursor += tables->cursor_step[hr_jpeg_cursor_state(*cursor)];
    *cursor += skip;
    notes[*cursor >> HR_JPEG_NOTE_SHIFT] = (uint32_t)*cursor;
}

/* Runs the lanes until one stalls, or for `rounds` of at most HR_JPEG_PEEK_BITS each. */
HR_INLINE void hr_jpeg_skip_in_lanes(const hr_jpeg_tables *restrict tables, hr_jpeg_skippers *lanes,
                                     int rounds) {
    const uint8_t *bytes = lanes->bytes;
    uint32_t *restrict notes = lanes->notes;
    hr_jpeg_cursor cursors[HR_JPEG_SKIP_LANES];
    uint64_t windows[HR_JPEG_SKIP_LANES];
    HR_JPEG_UNROLLED
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        cursors[i] = lanes->cursors[i];
    }
    for (hr_jpeg_cursor any = 0; rounds > 0 && !(hr_jpeg_cursor_state(any) & HR_JPEG_STALLED);
         rounds--) {
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
            windows[i] = hr_jpeg_peek(bytes, hr_jpeg_cursor_position(cursors[i]));
        }
        HR_JPEG_UNROLLED
        for (int step = 0; step < HR_JPEG_SKIP_STEPS; step++) {
            HR_JPEG_UNROLLED
            for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
                hr_jpeg_skip skip = hr_jpeg_find_skip(tables, cursors[i], windows[i]);
                windows[i] <<= skip & 63;
                hr_jpeg_take_skip(tables, skip, &cursors[i], notes);
            }
        }
        any = 0;
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
            any |= cursors[i];
        }
    }
    HR_JPEG_UNROLLED
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        lanes->cursors[i] = cursors[i];
    }
}

/* A stall writes to the block's last coefficient, which the block's end overwrites. */
HR_INLINE void hr_jpeg_take_symbol(const hr_jpeg_tables *tables, hr_jpeg_symbol symbol,
                                   uint64_t *window, uint32_t *state, int16_t **block) {
    uint64_t before = *window;
    *window <<= hr_jpeg_symbol_bits(symbol);
    *state = tables->resume[*state] + hr_jpeg_symbol_advance(symbol);
    (*block)[tables->slot[*state]] = hr_jpeg_symbol_value(symbol, before);
    *block += tables->block_step[*state];
}

/* Whether a lane can take a round of steps unchecked. A block has two symbols or more. */
HR_INLINE bool hr_jpeg_has_room(const int16_t *block, const int16_t *end) {
    return block < end - HR_JPEG_DECODE_STEPS / 2 * HR_JPEG_BLOCK_VALUES;
}

/* Runs the lanes until one stalls or is near its end. */
HR_INLINE void hr_jpeg_decode_in_lanes(const hr_jpeg_tables *restrict tables, const uint8_t *bytes,
                                       hr_jpeg_reader lanes[HR_JPEG_DECODE_LANES]) {
    uint32_t states[HR_JPEG_DECODE_LANES];
    uint64_t windows[HR_JPEG_DECODE_LANES];
    int16_t *blocks[HR_JPEG_DECODE_LANES];
    HR_JPEG_UNROLLED
    for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
        states[i] = lanes[i].state;
        blocks[i] = lanes[i].block;
    }
    for (;;) {
        bool have_room = true;
        uint32_t any = 0;
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
            have_room = have_room && hr_jpeg_has_room(blocks[i], lanes[i].end);
            any |= states[i];
        }
        if (!have_room || any & HR_JPEG_STALLED) {
            break;
        }
        /* A one below the window's bits rises as they are taken, and so counts them. */
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
            windows[i] = hr_jpeg_peek(bytes, lanes[i].position) | 1;
        }
        HR_JPEG_UNROLLED
        for (int step = 0; step < HR_JPEG_DECODE_STEPS; step++) {
            hr_jpeg_symbol symbols[HR_JPEG_DECODE_LANES];
            HR_JPEG_UNROLLED
            for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
                symbols[i] = hr_jpeg_look_up(tables, states[i], windows[i]);
            }
            HR_JPEG_UNROLLED
            for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
                hr_jpeg_take_symbol(tables, symbols[i], &windows[i], &states[i], &blocks[i]);
            }
        }
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
            lanes[i].position += __builtin_ctzll(windows[i]);
        }
    }
    HR_JPEG_UNROLLED
    for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
        lanes[i].state = states[i];
        lanes[i].block = blocks[i];
    }
}

#endif
