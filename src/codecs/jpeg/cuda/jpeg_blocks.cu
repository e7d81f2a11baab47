/* Decodes and transforms the region's blocks, a thread for each. Coefficients stay on the chip.
 * A tile has blocks of one component: they share their tables, and are of similar length. */
#include "codecs/jpeg/cuda/huffman.cuh"
#include "codecs/jpeg/cuda/pack.cuh"
#include "codecs/jpeg/cuda/verdict.cuh"

#define SIDE HR_JPEG_BLOCK_SIDE
#define LAST_COEFFICIENT (HR_JPEG_BLOCK_VALUES - 1)

/* A thread's coefficients take an odd number of words, to spread them over the memory banks. */
#define COEFFICIENT_ROW (HR_JPEG_BLOCK_VALUES + 2)

struct __align__(16) block_memory {
    int16_t coefficients[HR_JPEG_BLOCKS_THREADS][COEFFICIENT_ROW]; /* in zigzag order */
    int32_t quantization[HR_JPEG_BLOCK_VALUES];
    hr_jpeg_code_table codes;
};

HR_DEVICE void prepare_memory(const hr_jpeg_gpu_job *job, int component, block_memory *memory) {
    stage_tables(&memory->codes, &job->codes[component].ac, 1);
    const hr_jpeg_component *tables = &job->header.components[component];
    const uint8_t *values = job->file + tables->quantization;
    uint32_t index = threadIdx.x;
    if (index < HR_JPEG_BLOCK_VALUES) {
        memory->quantization[index] = tables->wide_quantization
                                          ? values[2 * index] << 8 | values[2 * index + 1]
                                          : values[index];
    }
    auto *vectors = (uint4 *)memory->coefficients;
    for (; index < sizeof memory->coefficients / sizeof(uint4); index += HR_JPEG_BLOCKS_THREADS) {
        vectors[index] = make_uint4(0, 0, 0, 0);
    }
    __syncthreads();
}

/* Magnitudes are combined with OR, which keeps them in range exactly when all of them are. */
static_assert((HR_JPEG_MAX_MAGNITUDE & (HR_JPEG_MAX_MAGNITUDE + 1)) == 0, "the limit is all ones");

/* Gives the magnitudes of the dequantised values. */
HR_DEVICE int32_t decode_block(const uint32_t *stream, hr_jpeg_block_start start,
                               const block_memory *memory, int16_t *coefficients) {
    if (!hr_jpeg_in_range(start.dc)) {
        return INT32_MAX;
    }
    int32_t value = start.dc * memory->quantization[0];
    int32_t magnitudes = abs(value);
    coefficients[0] = (int16_t)value;

    bit_reader reader = reader_at(stream, start.position);
    for (uint32_t index = 0; index < LAST_COEFFICIENT;) {
        uint32_t window = peek(&reader);
        uint32_t step = find_step(&memory->codes, window);
        skip(&reader, step_bits(step));
        /* The end of a block writes a zero to the last place. As in libjpeg-turbo, a run that goes
         * past the block puts its value there too. */
        index = HR_MIN(index + step_advance(step), LAST_COEFFICIENT);
        value = step_value(step, window) * memory->quantization[index];
        magnitudes |= abs(value);
        coefficients[index] = (int16_t)value;
    }
    return magnitudes;
}

/* Gives the magnitudes of the results. Every loop is unrolled, so the block lies in registers. */
HR_DEVICE int32_t transform_columns(const int16_t *coefficients, int32_t block[SIDE][SIDE]) {
    constexpr uint8_t zigzag[HR_JPEG_BLOCK_VALUES] = HR_JPEG_ZIGZAG;
#pragma unroll
    for (int i = 0; i < HR_JPEG_BLOCK_VALUES; i++) {
        block[zigzag[i] / SIDE][zigzag[i] % SIDE] = coefficients[i];
    }
    int32_t magnitudes = 0;
#pragma unroll
    for (int x = 0; x < SIDE; x++) {
        int32_t column[SIDE];
#pragma unroll
        for (int y = 0; y < SIDE; y++) {
            column[y] = block[y][x];
        }
        hr_jpeg_idct_pass(column, HR_JPEG_COLUMN_SHIFT);
#pragma unroll
        for (int y = 0; y < SIDE; y++) {
            block[y][x] = column[y];
            magnitudes |= abs(column[y]);
        }
    }
    return magnitudes;
}

HR_DEVICE uint32_t pack_samples(const int32_t *values) {
    return pack_saturated(values[0] + HR_JPEG_CENTER, values[1] + HR_JPEG_CENTER,
                          values[2] + HR_JPEG_CENTER, values[3] + HR_JPEG_CENTER);
}

HR_DEVICE void transform_rows(int32_t block[SIDE][SIDE], uint8_t *samples, uint32_t stride) {
#pragma unroll
    for (int y = 0; y < SIDE; y++) {
        hr_jpeg_idct_pass(block[y], HR_JPEG_ROW_SHIFT);
        *(uint2 *)(samples + y * stride) =
            make_uint2(pack_samples(block[y]), pack_samples(block[y] + SIDE / 2));
    }
}

/* False where a value is out of range. */
HR_DEVICE bool make_samples(const hr_jpeg_gpu_job *job, const hr_jpeg_plane *plane, uint32_t index,
                            block_memory *memory) {
    int16_t *coefficients = memory->coefficients[threadIdx.x];
    if (!hr_jpeg_in_range(decode_block(job->stream, plane->starts[index], memory, coefficients))) {
        return false;
    }
    int32_t block[SIDE][SIDE];
    if (!hr_jpeg_in_range(transform_columns(coefficients, block))) {
        return false;
    }
    uint32_t stride = plane->blocks.width * SIDE;
    size_t y = (size_t)(index / plane->blocks.width) * SIDE;
    size_t x = (size_t)(index % plane->blocks.width) * SIDE;
    transform_rows(block, plane->samples + y * stride + x, stride);
    return true;
}

HR_KERNEL(jpeg_blocks, HR_JPEG_BLOCKS_THREADS, hr_jpeg_params) {
    __shared__ block_memory memory;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_jpeg_gpu_job *job = &params.jobs[tile.job];
    int component = 0;
    while (tile.index >= hr_jpeg_plane_tiles(&job->planes[component])) {
        tile.index -= hr_jpeg_plane_tiles(&job->planes[component]);
        component++;
    }
    prepare_memory(job, component, &memory);

    const hr_jpeg_plane *plane = &job->planes[component];
    uint32_t index = tile.index * HR_JPEG_BLOCKS_THREADS + threadIdx.x;
    bool has_work = index < (uint32_t)plane->blocks.height * plane->blocks.width;
    if (has_work && !is_declined(job) && !make_samples(job, plane, index, &memory)) {
        decline(job);
    }
}
