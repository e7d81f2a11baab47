/* The inner loops of Huffman decoding, which each instruction set compiles for itself.
 *
 * A look-up must wait for the one before it, which leaves a core mostly idle. So several lanes,
 * each at its own place in the stream, take their steps in turn. */
#ifndef HR_CODECS_JPEG_CPU_LANES_H
#define HR_CODECS_JPEG_CPU_LANES_H

#include "codecs/jpeg/cpu/huffman.h"

#define HR_JPEG_SKIP_LANES 4
#define HR_JPEG_DECODE_LANES 3

/* Only a loop that is unrolled keeps its lanes in registers. */
#define HR_JPEG_UNROLLED _Pragma("GCC unroll 8")

/* Notes where blocks begin. It starts on an MCU, or hopes so. */
typedef struct hr_jpeg_skipper {
    uint32_t position, stop;
    uint32_t *starts; /* moves on past each that is written */
} hr_jpeg_skipper;

/* Writes coefficients into blocks of zeros, with the difference in place of the DC value. */
typedef struct hr_jpeg_reader {
    uint32_t position;
    uint32_t state;
    int16_t *block, *end;
} hr_jpeg_reader;

/* Passes the symbols of one look-up. `window` holds the bits from `position` on. */
HR_INLINE void hr_jpeg_skip_step(const hr_jpeg_tables *tables, const uint8_t *bytes,
                                 uint32_t *position, uint64_t *window, uint32_t *state) {
    uint32_t index = *window >> (64 - HR_JPEG_SKIP_BITS);
    const hr_jpeg_skip *skip = &tables->skips[tables->skip_table[*state] + index];
    uint32_t bits = skip->bits;
    uint32_t advance = skip->advance;
    if (__builtin_expect(bits == 0, false)) {
        hr_jpeg_symbol symbol =
            hr_jpeg_search_symbol(tables, *state, hr_jpeg_peek(bytes, *position));
        *position += symbol.bits;
        *window = hr_jpeg_peek(bytes, *position);
        advance = symbol.advance;
    }
    *position += bits;
    *window <<= bits & 63;
    *state = tables->resume[*state] + advance;
}

/* Runs all lanes until one of them reaches its stop. */
HR_INLINE void hr_jpeg_skip_in_lanes(const hr_jpeg_tables *tables, const uint8_t *bytes,
                                     hr_jpeg_skipper lanes[HR_JPEG_SKIP_LANES]) {
    uint32_t positions[HR_JPEG_SKIP_LANES];
    uint32_t states[HR_JPEG_SKIP_LANES] = {0};
    uint64_t windows[HR_JPEG_SKIP_LANES];
    uint32_t *starts[HR_JPEG_SKIP_LANES];
    HR_JPEG_UNROLLED
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        positions[i] = lanes[i].position;
        *lanes[i].starts = positions[i];
        starts[i] = lanes[i].starts + 1;
    }
    for (bool running = true; running;) {
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
            windows[i] = hr_jpeg_peek(bytes, positions[i]);
        }
        HR_JPEG_UNROLLED
        for (int step = 0; step < HR_JPEG_SKIP_STEPS; step++) {
            HR_JPEG_UNROLLED
            for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
                hr_jpeg_skip_step(tables, bytes, &positions[i], &windows[i], &states[i]);
                *starts[i] = positions[i];
                starts[i] += tables->ends_block[states[i]];
            }
        }
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
            running = running && positions[i] < lanes[i].stop;
        }
    }
    HR_JPEG_UNROLLED
    for (int i = 0; i < HR_JPEG_SKIP_LANES; i++) {
        lanes[i].starts = starts[i];
    }
}

/* A one below the window's bits rises as they are used, and so counts them. */
HR_INLINE uint64_t hr_jpeg_counting_window(const uint8_t *bytes, uint32_t position) {
    return hr_jpeg_peek(bytes, position) | 1;
}

/* Decodes one symbol. `position` is where the counting window was taken. */
HR_INLINE void hr_jpeg_decode_step(const hr_jpeg_tables *tables, const uint8_t *bytes,
                                   uint32_t *position, uint64_t *window, uint32_t *state,
                                   int16_t **block) {
    const hr_jpeg_symbol *entry = hr_jpeg_look_up(tables, *state, *window);
    uint32_t advance = entry->advance;
    int16_t value;
    if (__builtin_expect(entry->bits != 0, true)) {
        value = hr_jpeg_symbol_value(*entry, *window);
        *window <<= entry->bits & 63;
    } else {
        *position += __builtin_ctzll(*window);
        uint64_t fresh = hr_jpeg_peek(bytes, *position);
        hr_jpeg_symbol symbol = hr_jpeg_search_symbol(tables, *state, fresh);
        value = hr_jpeg_symbol_value(symbol, fresh);
        advance = symbol.advance;
        *position += symbol.bits;
        *window = hr_jpeg_counting_window(bytes, *position);
    }
    *state = tables->resume[*state] + advance;
    (*block)[tables->slot[*state]] = value;
    *block += tables->ends_block[*state] * HR_JPEG_BLOCK_VALUES;
}

/* Whether a lane can take a round of steps without a check. A block has two symbols or more. */
HR_INLINE bool hr_jpeg_has_room(const int16_t *block, const int16_t *end) {
    return end - block > HR_JPEG_DECODE_STEPS / 2 * HR_JPEG_BLOCK_VALUES;
}

/* Runs all lanes until one of them is near its end, or past the stream's. */
HR_INLINE void hr_jpeg_decode_in_lanes(const hr_jpeg_tables *tables, const hr_jpeg_stream *stream,
                                       hr_jpeg_reader lanes[HR_JPEG_DECODE_LANES]) {
    const uint8_t *bytes = stream->bytes;
    uint32_t states[HR_JPEG_DECODE_LANES];
    uint64_t windows[HR_JPEG_DECODE_LANES];
    int16_t *blocks[HR_JPEG_DECODE_LANES];
    HR_JPEG_UNROLLED
    for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
        states[i] = lanes[i].state;
        blocks[i] = lanes[i].block;
    }
    for (;;) {
        bool running = true;
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
            running = running && hr_jpeg_has_room(blocks[i], lanes[i].end) &&
                      lanes[i].position <= stream->bits;
        }
        if (!running) {
            break;
        }
        HR_JPEG_UNROLLED
        for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
            windows[i] = hr_jpeg_counting_window(bytes, lanes[i].position);
        }
        HR_JPEG_UNROLLED
        for (int step = 0; step < HR_JPEG_DECODE_STEPS; step++) {
            HR_JPEG_UNROLLED
            for (int i = 0; i < HR_JPEG_DECODE_LANES; i++) {
                hr_jpeg_decode_step(tables, bytes, &lanes[i].position, &windows[i], &states[i],
                                    &blocks[i]);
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
