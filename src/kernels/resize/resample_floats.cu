#include "device/kernel.cuh"

#include "kernels/resize/resample_floats.h"

/* The rows whose sums a thread makes side by side, so that their loads overlap. */
#define GROUP_ROWS 4
static_assert(HR_PASS_TILE_ROWS % GROUP_ROWS == 0, "a tile has whole groups");

struct pass_tile {
    const hr_pass_source *rows; /* HR_PASS_TILE_ROWS of them: past `height`, the last repeats */
    uint32_t top, height;
    uint32_t begin, end; /* in a row */
};

/* hr_pass_value() for a group. `column` adds to each row's index, and has the weights of a pass
 * along the width. */
template <typename Element, bool ALONG_WIDTH>
HR_DEVICE void sum_group(const hr_pass &pass, const hr_pass_source *rows, hr_pass_source column,
                         float *sums) {
    const Element *inputs[GROUP_ROWS];
    const float *weights[GROUP_ROWS];
#pragma unroll
    for (int row = 0; row < GROUP_ROWS; row++) {
        inputs[row] = (const Element *)pass.in + (rows[row].index + column.index);
        weights[row] = ALONG_WIDTH ? column.weights : rows[row].weights;
        sums[row] = 0;
    }
#pragma unroll 2
    for (int32_t tap = 0; tap < pass.taps; tap++) {
#pragma unroll
        for (int row = 0; row < GROUP_ROWS; row++) {
            sums[row] += __ldg(weights[row] + tap) * (float)__ldg(inputs[row]);
            inputs[row] += pass.tap_stride;
        }
    }
}

template <typename Element, bool ALONG_WIDTH>
HR_DEVICE void sum_tile_to_floats(const hr_pass &pass, const pass_tile &tile) {
#pragma unroll 1
    for (uint32_t value = tile.begin + threadIdx.x; value < tile.end; value += HR_PASS_THREADS) {
        hr_pass_source column = {value, NULL};
        if (ALONG_WIDTH) {
            column = hr_pass_taps(&pass, value % pass.channels, value / pass.channels);
        }
        float *out = (float *)pass.out + (int64_t)tile.top * pass.row_values + value;
#pragma unroll 1
        for (uint32_t first = 0; first < tile.height; first += GROUP_ROWS) {
            float sums[GROUP_ROWS];
            sum_group<Element, ALONG_WIDTH>(pass, tile.rows + first, column, sums);
#pragma unroll
            for (int row = 0; row < GROUP_ROWS; row++) {
                if (first + row < tile.height) {
                    out[(uint64_t)(first + row) * pass.row_values] = sums[row];
                }
            }
        }
    }
}

template <typename Element> HR_DEVICE void sum_tile(const hr_pass &pass, const pass_tile &tile) {
    if (pass.along_width) {
        sum_tile_to_floats<Element, true>(pass, tile);
    } else {
        sum_tile_to_floats<Element, false>(pass, tile);
    }
}

HR_DEVICE void sum_tile_by_definition(const hr_pass &pass, const pass_tile &tile) {
#pragma unroll 1
    for (uint32_t row = 0; row < tile.height; row++) {
        int64_t start = (int64_t)(tile.top + row) * pass.row_values;
        for (uint32_t value = tile.begin + threadIdx.x; value < tile.end;
             value += HR_PASS_THREADS) {
            hr_store_float(pass.out, pass.to, start + value,
                           hr_pass_value(&pass, tile.rows[row], value));
        }
    }
}

HR_KERNEL(resample_floats, HR_PASS_THREADS, hr_pass_params) {
    __shared__ hr_pass_source rows[HR_PASS_TILE_ROWS];
    hr_tile found = hr_find_tile(params.tiles, blockIdx.x);
    const hr_pass pass = params.passes[found.job];
    uint32_t top = found.index / hr_pass_row_tiles(&pass) * HR_PASS_TILE_ROWS;
    uint32_t begin = found.index % hr_pass_row_tiles(&pass) * HR_PASS_TILE_VALUES;
    const pass_tile tile = {rows, top, (uint32_t)HR_MIN(pass.rows - top, HR_PASS_TILE_ROWS), begin,
                            HR_MIN(begin + HR_PASS_TILE_VALUES, pass.row_values)};
    if (threadIdx.x < HR_PASS_TILE_ROWS) {
        rows[threadIdx.x] = hr_pass_row(&pass, top + HR_MIN(threadIdx.x, tile.height - 1));
    }
    __syncthreads();
    if (pass.to == HR_FLOAT32 && pass.from == HR_FLOAT32) {
        sum_tile<float>(pass, tile);
    } else if (pass.to == HR_FLOAT32 && pass.from == HR_UINT8) {
        sum_tile<uint8_t>(pass, tile);
    } else {
        sum_tile_by_definition(pass, tile);
    }
}
