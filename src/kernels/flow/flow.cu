#include "device/kernel.cuh"

#include "kernels/flow/flow.h"

#define UNITS_IN_A_PIXEL 32.0F
#define LONGEST_VECTOR 32767.0F
#define CELL_BYTES 4

struct cell {
    char *bytes; /* NULL past the surface's end */
    int64_t x, y;
};

HR_DEVICE cell own_cell(const hr_flow_params &params) {
    int64_t index = (int64_t)blockIdx.x * HR_FLOW_THREADS + threadIdx.x;
    int64_t x = index % params.width;
    int64_t y = index / params.width;
    return {y < params.height ? params.surface + y * params.pitch + x * CELL_BYTES : nullptr, x, y};
}

HR_KERNEL(flow_put_frame, HR_FLOW_THREADS, hr_flow_params) {
    cell own = own_cell(params);
    if (!own.bytes) {
        return;
    }
    int64_t place = (own.y * params.tensor_width + own.x) * params.channels;
    const uint8_t *pixel = (const uint8_t *)params.tensor + place;
    uint32_t red = pixel[params.red];
    uint32_t green = pixel[params.channels / 2];
    uint32_t blue = pixel[params.channels - 1 - params.red];
    *(uint32_t *)own.bytes = red | green << 8 | blue << 16 | 0xFFU << 24;
}

HR_KERNEL(flow_put_hints, HR_FLOW_THREADS, hr_flow_params) {
    cell own = own_cell(params);
    if (!own.bytes) {
        return;
    }
    int64_t place = (own.y * params.tensor_width + own.x) * params.step * 2;
    for (int axis = 0; axis < 2; axis++) {
        float units = ((const float *)params.tensor)[place + axis] * UNITS_IN_A_PIXEL;
        units = fminf(fmaxf(units, -LONGEST_VECTOR), LONGEST_VECTOR);
        ((int16_t *)own.bytes)[axis] = (int16_t)rintf(units);
    }
}

HR_KERNEL(flow_take_vectors, HR_FLOW_THREADS, hr_flow_params) {
    cell own = own_cell(params);
    if (!own.bytes) {
        return;
    }
    float *vector = (float *)params.tensor + (own.y * params.tensor_width + own.x) * 2;
    for (int axis = 0; axis < 2; axis++) {
        vector[axis] = (float)((const int16_t *)own.bytes)[axis] / UNITS_IN_A_PIXEL;
    }
}
