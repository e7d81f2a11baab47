#include "device/kernel.cuh"

#include "kernels/resample_floats.h"

HR_KERNEL(resample_floats, HR_PASS_THREADS, hr_pass_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_pass pass = params.passes[tile.job];
    uint32_t tiles_in_row = HR_DIVIDE_UP(pass.row_values, HR_PASS_TILE);
    uint32_t row = tile.index / tiles_in_row;
    uint32_t begin = tile.index % tiles_in_row * HR_PASS_TILE;
    uint32_t end = HR_MIN(begin + HR_PASS_TILE, pass.row_values);
    hr_pass_source source = hr_pass_row(&pass, row);
    for (uint32_t value = begin + threadIdx.x; value < end; value += HR_PASS_THREADS) {
        hr_store_float(pass.out, pass.to, (int64_t)row * pass.row_values + value,
                       hr_pass_value(&pass, source, value));
    }
}
