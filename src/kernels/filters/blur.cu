/* A block loads a tile and its border into shared memory, and makes both passes there.
 *
 * The unit of work is a patch: one channel of 4 x 4 pixels, as four words with a line in each. A
 * pass filters along the lines with dot-product instructions, and gives its patch transposed. So
 * the same code filters the rows and then the columns, and leaves rows again for the store. */
#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/filters/blur.h"
#include "kernels/store/store.cuh"

#define MAX_STEPS (2 * HR_BLUR_MAX_RADIUS / HR_QUAD + 1)

/* With this many, a result is the third byte of its sum and needs no shift. */
#define WIDE_FRACTION_BITS 16
#define RESULT_BYTE 2

struct alignas(16) patch {
    uint32_t lines[HR_QUAD];
};

/* For one input patch: the weights of a line's four bytes, for each of the four outputs. */
struct alignas(16) step_weights {
    uint32_t pairs[HR_QUAD][2];
};

struct tile_area {
    uint32_t image;
    int32_t y, x;                       /* in the window, in pixels */
    uint32_t rows, columns;             /* in patches */
    uint32_t input_rows, input_columns; /* with the border */
};

/* A lone centre tap does not fit, but gives the same bytes when it is one short. */
HR_DEVICE uint32_t wide_weight(const hr_blur_taps &taps, int offset) {
    int distance = abs(offset);
    uint32_t weight = distance <= taps.radius ? taps.weights[distance] : 0;
    weight <<= WIDE_FRACTION_BITS - HR_BLUR_FRACTION_BITS;
    return min(distance == 0 ? 2 * weight : weight, (uint32_t)UINT16_MAX);
}

HR_DEVICE void spread_weights(const hr_blur_taps &taps, step_weights *steps) {
    int step = (int)threadIdx.x / HR_QUAD;
    int output = (int)threadIdx.x % HR_QUAD;
    if (step > 2 * hr_blur_reach(&taps)) {
        return;
    }
#pragma unroll
    for (int pair = 0; pair < 2; pair++) {
        int offset = (step - hr_blur_reach(&taps)) * HR_QUAD + 2 * pair - output;
        steps[step].pairs[output][pair] = wide_weight(taps, offset) | wide_weight(taps, offset + 1)
                                                                          << 16;
    }
}

/* `inputs` is the first of the patches in reach, which lie `stride` apart. */
HR_DEVICE patch filter_patch(const patch *inputs, uint32_t stride, const step_weights *steps,
                             int reach) {
    uint32_t sums[HR_QUAD][HR_QUAD];
#pragma unroll
    for (int i = 0; i < HR_QUAD * HR_QUAD; i++) {
        sums[i / HR_QUAD][i % HR_QUAD] = 1 << (WIDE_FRACTION_BITS - 1);
    }
#pragma unroll 1
    for (int step = 0; step <= 2 * reach; step++) {
        patch input = inputs[step * stride];
        step_weights weights = steps[step];
#pragma unroll
        for (int output = 0; output < HR_QUAD; output++) {
#pragma unroll
            for (int line = 0; line < HR_QUAD; line++) {
                uint32_t &sum = sums[output][line];
                sum = __dp2a_lo(weights.pairs[output][0], input.lines[line], sum);
                sum = __dp2a_hi(weights.pairs[output][1], input.lines[line], sum);
            }
        }
    }
    patch transposed;
#pragma unroll
    for (int output = 0; output < HR_QUAD; output++) {
        transposed.lines[output] = hr_pack_bytes(sums[output], RESULT_BYTE);
    }
    return transposed;
}

/* The common case of hr_reflect(), without its 64-bit arithmetic. */
HR_DEVICE uint32_t reflect(int32_t index, int32_t length) {
    int32_t once = index < length ? abs(index) : length - 2 - (index - length);
    return (uint32_t)once < (uint32_t)length ? once : (uint32_t)hr_reflect(index, length);
}

/* Reads the patches at (y, x) of an image, which may reach outside it. */
template <int CHANNELS>
HR_DEVICE void load_patches(const hr_blur_job &job, const uint8_t *image, int32_t y, int32_t x,
                            patch *patches) {
    const uint8_t *rows[HR_QUAD];
#pragma unroll
    for (int line = 0; line < HR_QUAD; line++) {
        rows[line] = image + reflect(y + line, job.height) * job.images.row_stride;
    }
    if (x >= 0 && x + HR_QUAD <= job.width) {
#pragma unroll
        for (int line = 0; line < HR_QUAD; line++) {
            hr_quad<CHANNELS> quad =
                hr_load_quad<CHANNELS>(rows[line] + (int64_t)x * CHANNELS, HR_QUAD);
#pragma unroll
            for (int channel = 0; channel < CHANNELS; channel++) {
                patches[channel].lines[line] = quad.planes[channel];
            }
        }
        return;
    }
#pragma unroll 1
    for (int i = 0; i < HR_QUAD; i++) {
        uint32_t offset = reflect(x + i, job.width) * CHANNELS;
#pragma unroll
        for (int line = 0; line < HR_QUAD; line++) {
#pragma unroll
            for (int channel = 0; channel < CHANNELS; channel++) {
                uint32_t &word = patches[channel].lines[line];
                word = __funnelshift_r(word, __ldg(rows[line] + offset + channel), 8);
            }
        }
    }
}

/* `inputs` has the shape (CHANNELS, input_rows, input_columns). */
template <int CHANNELS>
HR_DEVICE void load_tile(const hr_blur_job &job, const tile_area &area, patch *inputs) {
    const uint8_t *image = job.images.pixels + area.image * job.images.image_stride;
    hr_region window = job.images.store.window;
    int32_t top = window.y + area.y - hr_blur_reach(&job.vertical) * HR_QUAD;
    int32_t left = window.x + area.x - hr_blur_reach(&job.horizontal) * HR_QUAD;
    uint32_t plane_size = area.input_rows * area.input_columns;
    for (uint32_t index = threadIdx.x; index < plane_size; index += HR_BLUR_THREADS) {
        int32_t y = top + (int32_t)(index / area.input_columns * HR_QUAD);
        int32_t x = left + (int32_t)(index % area.input_columns * HR_QUAD);
        patch patches[CHANNELS] = {};
        load_patches<CHANNELS>(job, image, y, x, patches);
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            inputs[channel * plane_size + index] = patches[channel];
        }
    }
}

/* `filtered` has the shape (channels, input_rows, columns). */
HR_DEVICE void filter_rows(const hr_blur_job &job, const tile_area &area, const patch *inputs,
                           const step_weights *steps, patch *filtered) {
    int reach = hr_blur_reach(&job.horizontal);
    uint32_t count = job.images.store.channels * area.input_rows * area.columns;
    for (uint32_t index = threadIdx.x; index < count; index += HR_BLUR_THREADS) {
        uint32_t first = index / area.columns * area.input_columns + index % area.columns;
        filtered[index] = filter_patch(inputs + first, 1, steps, reach);
    }
}

/* Each thread finishes all channels of one patch's place. */
template <int CHANNELS>
HR_DEVICE void filter_columns_and_store(const hr_blur_job &job, const tile_area &area,
                                        const patch *filtered, const step_weights *steps) {
    if (threadIdx.x >= area.rows * area.columns) {
        return;
    }
    patch patches[CHANNELS];
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
        const patch *first = filtered + channel * area.input_rows * area.columns + threadIdx.x;
        patches[channel] = filter_patch(first, area.columns, steps, hr_blur_reach(&job.vertical));
    }
    const hr_store &store = job.images.store;
    void *output = hr_store_job_output(&job.images, area.image);
    int32_t top = area.y + (int32_t)(threadIdx.x / area.columns * HR_QUAD);
    int32_t bottom = min(top + HR_QUAD, store.window.height);
    int32_t x = area.x + (int32_t)(threadIdx.x % area.columns * HR_QUAD);
#pragma unroll 1
    for (int32_t y = top; y < bottom; y++) {
        hr_quad<CHANNELS> quad;
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            quad.planes[channel] = hr_take_first<HR_QUAD>(patches[channel].lines);
        }
        hr_store_quad(store, output, y, x, quad);
    }
}

HR_DEVICE tile_area find_area(const hr_blur_job &job, uint32_t tile) {
    hr_region window = job.images.store.window;
    uint32_t tile_row = tile / job.tiles_across;
    tile_area area;
    area.image = tile_row / job.tiles_down;
    area.y = (int32_t)(tile_row % job.tiles_down) * job.tile_rows * HR_QUAD;
    area.x = (int32_t)(tile % job.tiles_across) * job.tile_columns * HR_QUAD;
    area.rows = min(job.tile_rows, HR_DIVIDE_UP(window.height - area.y, HR_QUAD));
    area.columns = min(job.tile_columns, HR_DIVIDE_UP(window.width - area.x, HR_QUAD));
    area.input_rows = area.rows + 2 * hr_blur_reach(&job.vertical);
    area.input_columns = area.columns + 2 * hr_blur_reach(&job.horizontal);
    return area;
}

template <int CHANNELS>
HR_DEVICE void blur_tile(const hr_blur_job &job, const tile_area &area, patch *inputs,
                         const step_weights *row_steps, const step_weights *column_steps) {
    patch *filtered = inputs + CHANNELS * area.input_rows * area.input_columns;
    load_tile<CHANNELS>(job, area, inputs);
    __syncthreads();
    filter_rows(job, area, inputs, row_steps, filtered);
    __syncthreads();
    filter_columns_and_store<CHANNELS>(job, area, filtered, column_steps);
}

HR_KERNEL(blur, HR_BLUR_THREADS, hr_blur_params) {
    __shared__ hr_blur_job job;
    __shared__ step_weights row_steps[MAX_STEPS];
    __shared__ step_weights column_steps[MAX_STEPS];
    __shared__ patch patches[HR_BLUR_SHARED_PATCHES];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    spread_weights(job.horizontal, row_steps);
    spread_weights(job.vertical, column_steps);
    tile_area area = find_area(job, tile.index);
    switch (job.images.store.channels) {
    case 1:
        blur_tile<1>(job, area, patches, row_steps, column_steps);
        break;
    case 2:
        blur_tile<2>(job, area, patches, row_steps, column_steps);
        break;
    case 3:
        blur_tile<3>(job, area, patches, row_steps, column_steps);
        break;
    default:
        blur_tile<4>(job, area, patches, row_steps, column_steps);
    }
}
