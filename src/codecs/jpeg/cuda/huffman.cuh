/* Reads the stream one step at a time. A step is a Huffman code and the value bits after it. */
#ifndef HR_CODECS_JPEG_CUDA_HUFFMAN_CUH
#define HR_CODECS_JPEG_CUDA_HUFFMAN_CUH

#include "device/kernel.cuh"

#include "codecs/jpeg/cuda/job.h"

#define WORD_BITS 32

/* A step's 16 bits hold its length, the size of its value, and how many coefficients it moves on.
 * So one loop serves DC values, AC values, runs of zeros and the end of a block. */
#define STEP_SIZE_SHIFT 5
#define STEP_ADVANCE_SHIFT 9

HR_DEVICE uint32_t make_step(uint32_t code_bits, uint32_t value_bits, uint32_t advance) {
    return (code_bits + value_bits) | value_bits << STEP_SIZE_SHIFT | advance << STEP_ADVANCE_SHIFT;
}

HR_DEVICE uint32_t step_bits(uint32_t step) {
    return step % (1U << STEP_SIZE_SHIFT);
}

HR_DEVICE uint32_t step_advance(uint32_t step) {
    return step >> STEP_ADVANCE_SHIFT;
}

HR_DEVICE uint32_t step_value_bits(uint32_t step) {
    return step % (1U << STEP_ADVANCE_SHIFT) >> STEP_SIZE_SHIFT;
}

/* `window` is the next 32 bits of the stream, here and below. */
HR_DEVICE int32_t step_value(uint32_t step, uint32_t window) {
    int32_t largest = (1 << step_value_bits(step)) - 1;
    int32_t bits = (int32_t)(window >> (WORD_BITS - step_bits(step))) & largest;
    return 2 * bits > largest ? bits : bits - largest;
}

HR_DEVICE uint32_t find_long_step(const hr_jpeg_code_table *table, uint32_t window) {
    uint32_t code = window >> (WORD_BITS - HR_JPEG_MAX_CODE_BITS);
    int lengths_passed = 0;
#pragma unroll
    for (int i = 0; i < HR_JPEG_LONG_LENGTHS; i++) {
        lengths_passed += code >= table->long_ends[i] ? 1 : 0;
    }
    if (lengths_passed == HR_JPEG_LONG_LENGTHS) {
        return table->steps[HR_JPEG_MAX_SYMBOLS];
    }
    int spare_bits = HR_JPEG_LONG_LENGTHS - 1 - lengths_passed;
    return table->steps[table->long_offsets[lengths_passed] + (int32_t)(code >> spare_bits)];
}

HR_DEVICE uint32_t look_up(const uint16_t *moves, uint32_t window) {
    return moves[window >> (WORD_BITS - HR_JPEG_SHORT_CODE_BITS)];
}

HR_DEVICE uint32_t find_step(const hr_jpeg_code_table *table, uint32_t window) {
    uint32_t step = look_up(table->short_steps, window);
    return step != 0 ? step : find_long_step(table, window);
}

/* A leap joins the AC steps whose codes lie in the bits that are looked up, for readers that need
 * no values. All but its last move on by this much at most, so it cannot miss the end of a block
 * that is further away. */
#define LEAP_REACH 8

/* The leaps or steps for the rest of a block, where `coefficient` is the next. */
HR_DEVICE const uint16_t *ac_moves(const hr_jpeg_codes *codes, uint32_t coefficient) {
    return coefficient + LEAP_REACH < HR_JPEG_BLOCK_VALUES ? codes->ac_leaps
                                                           : codes->ac.short_steps;
}

/* The word after the two in use is loaded a step early, so that no step waits for it. */
#define READER_WORDS 3

struct bit_reader {
    uint32_t position;
    uint32_t first, second;
    const uint32_t *third;
    uint32_t third_value;
};

HR_DEVICE bit_reader reader_at(const uint32_t *words, uint32_t position) {
    const uint32_t *next = words + position / WORD_BITS;
    return {position, next[0], next[1], next + 2, 0};
}

/* Each skip follows a peek. */
HR_DEVICE uint32_t peek(bit_reader *reader) {
    reader->third_value = *reader->third;
    return __funnelshift_l(reader->second, reader->first, reader->position);
}

/* By less than a word. */
HR_DEVICE void skip(bit_reader *reader, uint32_t bits) {
    uint32_t position = reader->position + bits;
    if ((position ^ reader->position) & WORD_BITS) {
        reader->first = reader->second;
        reader->second = reader->third_value;
        reader->third++;
    }
    reader->position = position;
}

HR_DEVICE int32_t read_dc_difference(bit_reader *reader, const hr_jpeg_code_table *table) {
    uint32_t window = peek(reader);
    uint32_t step = find_step(table, window);
    skip(reader, step_bits(step));
    return step_value(step, window);
}

/* All threads copy tables to shared memory. A barrier must follow. */
template <typename T> HR_DEVICE void stage_tables(T *to, const T *from, int count) {
    uint32_t vectors = count * sizeof(T) / sizeof(uint4);
    for (uint32_t i = threadIdx.x; i < vectors; i += blockDim.x) {
        ((uint4 *)to)[i] = ((const uint4 *)from)[i];
    }
}

#endif
