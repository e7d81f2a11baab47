/* Builds the Huffman look-up tables: a block for each table of each image. */
#include "codecs/jpeg/cuda/huffman.cuh"

#define RUN_OF_16_ZEROS 0xF0

/* libjpeg-turbo reads bits that match no code as symbol 0, and takes this many of them. */
#define NO_CODE_BITS 17

/* The codes of one length are consecutive numbers, and follow those of the shorter lengths. */
struct code_length {
    uint32_t end;          /* of its codes, widened to 16 bits */
    int32_t symbols_end;   /* the number of symbols with codes this long or shorter */
    int32_t symbol_offset; /* from a code to the index of its symbol */
};

HR_DEVICE code_length describe_length(const uint8_t *counts, int length) {
    int32_t codes_end = 0;
    int32_t symbols_end = 0;
    for (int i = 0; i < length; i++) {
        codes_end = 2 * codes_end + counts[i];
        symbols_end += counts[i];
    }
    uint32_t end = (uint32_t)codes_end << (HR_JPEG_MAX_CODE_BITS - length);
    return {end, symbols_end, symbols_end - codes_end};
}

HR_DEVICE uint16_t step_for(bool is_dc, uint32_t symbol, uint32_t code_bits) {
    if (is_dc) {
        return make_step(code_bits, symbol, 1);
    }
    uint32_t zeros = symbol >> 4;
    uint32_t value_bits = symbol & 15;
    bool ends_block = value_bits == 0 && symbol != RUN_OF_16_ZEROS;
    return make_step(code_bits, value_bits, ends_block ? HR_JPEG_BLOCK_VALUES : zeros + 1);
}

HR_DEVICE void fill_table(hr_jpeg_code_table *table, bool is_dc, const code_length *lengths,
                          const uint8_t *symbols) {
    __shared__ uint16_t steps[HR_JPEG_MAX_SYMBOLS];
    static_assert(HR_JPEG_TABLES_THREADS == HR_JPEG_MAX_SYMBOLS, "a thread for each symbol");
    int index = threadIdx.x;
    int length = 1;
    while (length <= HR_JPEG_MAX_CODE_BITS && index >= lengths[length - 1].symbols_end) {
        length++;
    }
    steps[index] = length <= HR_JPEG_MAX_CODE_BITS ? step_for(is_dc, symbols[index], length) : 0;
    table->steps[index] = steps[index];
    if (index < HR_JPEG_NO_CODE_STEPS) {
        table->steps[HR_JPEG_MAX_SYMBOLS + index] = step_for(is_dc, 0, NO_CODE_BITS);
    }
    if (index < HR_JPEG_LONG_LENGTHS) {
        table->long_ends[index] = lengths[HR_JPEG_SHORT_CODE_BITS + index].end;
        table->long_offsets[index] = lengths[HR_JPEG_SHORT_CODE_BITS + index].symbol_offset;
    }
    __syncthreads();

    length = 1;
    for (int bits = index; bits < HR_COUNT(table->short_steps); bits += HR_JPEG_TABLES_THREADS) {
        uint32_t widened = bits << HR_JPEG_LONG_LENGTHS;
        while (length <= HR_JPEG_SHORT_CODE_BITS && widened >= lengths[length - 1].end) {
            length++;
        }
        uint16_t step = 0;
        if (length <= HR_JPEG_SHORT_CODE_BITS) {
            int32_t code = bits >> (HR_JPEG_SHORT_CODE_BITS - length);
            step = steps[lengths[length - 1].symbol_offset + code];
        }
        table->short_steps[bits] = step;
    }
}

/* `bits` are the next HR_JPEG_SHORT_CODE_BITS of the stream. */
HR_DEVICE uint16_t leap_for(const uint16_t *short_steps, uint32_t bits) {
    uint32_t length = 0;
    uint32_t advance = 0;
    while (length < HR_JPEG_SHORT_CODE_BITS && advance <= LEAP_REACH) {
        uint32_t step = short_steps[(bits << length) % (1U << HR_JPEG_SHORT_CODE_BITS)];
        if (step == 0 ||
            length + step_bits(step) - step_value_bits(step) > HR_JPEG_SHORT_CODE_BITS) {
            break;
        }
        length += step_bits(step);
        advance += step_advance(step);
    }
    return make_step(length, 0, advance);
}

HR_DEVICE void fill_leaps(hr_jpeg_codes *codes) {
    __syncthreads();
    for (int bits = threadIdx.x; bits < HR_COUNT(codes->ac_leaps); bits += HR_JPEG_TABLES_THREADS) {
        codes->ac_leaps[bits] = leap_for(codes->ac.short_steps, bits);
    }
}

/* The counts are compared first, as they say how many symbols there are to read. */
HR_DEVICE bool tables_differ(const uint8_t *first, const uint8_t *second, int symbol_count) {
    int index = threadIdx.x;
    if (__syncthreads_or(index < HR_JPEG_MAX_CODE_BITS && first[index] != second[index])) {
        return true;
    }
    int symbol = HR_JPEG_MAX_CODE_BITS + index;
    return __syncthreads_or(index < symbol_count && first[symbol] != second[symbol]) != 0;
}

HR_KERNEL(jpeg_tables, HR_JPEG_TABLES_THREADS, hr_jpeg_params) {
    __shared__ code_length lengths[HR_JPEG_MAX_CODE_BITS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_jpeg_gpu_job *job = &params.jobs[tile.job];
    const hr_jpeg_component *components = job->header.components;
    uint32_t component = tile.index / 2;
    bool is_dc = tile.index % 2 == 0;
    const uint8_t *counts =
        job->file + (is_dc ? components[component].dc_table : components[component].ac_table);

    if (threadIdx.x < HR_JPEG_MAX_CODE_BITS) {
        lengths[threadIdx.x] = describe_length(counts, threadIdx.x + 1);
    }
    __syncthreads();
    hr_jpeg_codes *codes = &job->codes[component];
    fill_table(is_dc ? &codes->dc : &codes->ac, is_dc, lengths, counts + HR_JPEG_MAX_CODE_BITS);
    if (!is_dc) {
        fill_leaps(codes);
    }

    const uint8_t *luma = job->file + (is_dc ? components->dc_table : components->ac_table);
    int symbol_count = lengths[HR_JPEG_MAX_CODE_BITS - 1].symbols_end;
    if (tables_differ(counts, luma, symbol_count) && threadIdx.x == 0) {
        atomicOr(&job->progress->codes_differ, 1U);
    }
}
