#include "device/kernel.cuh"

#include "kernels/warp/canvas.h"

#define VECTOR_WORDS 4
#define VECTOR_BYTES (VECTOR_WORDS * (int)sizeof(uint32_t))

/* Takes any address, and reads only aligned words that hold some of the vector's bytes. */
HR_DEVICE uint4 load_vector(const char *in) {
    uint32_t skipped = (uint32_t)((uintptr_t)in % sizeof(uint32_t));
    const uint32_t *aligned = (const uint32_t *)(in - skipped);
    uint32_t words[VECTOR_WORDS + 1];
#pragma unroll
    for (int i = 0; i <= VECTOR_WORDS; i++) {
        words[i] = i < VECTOR_WORDS || skipped > 0 ? __ldg(aligned + i) : 0;
    }
#pragma unroll
    for (int i = 0; i < VECTOR_WORDS; i++) {
        words[i] = __funnelshift_r(words[i], words[i + 1], 8 * skipped);
    }
    return make_uint4(words[0], words[1], words[2], words[3]);
}

/* By a whole warp. Its two halves take the bytes before and after the aligned vectors. */
HR_DEVICE void copy_bytes(char *out, const char *in, int64_t size, int32_t lane) {
    int64_t head = HR_MIN(size, (int64_t)((0 - (uintptr_t)out) % VECTOR_BYTES));
    int64_t tail = size - (size - head) % VECTOR_BYTES;
    for (int64_t at = head + lane * VECTOR_BYTES; at < tail; at += HR_WARP_SIZE * VECTOR_BYTES) {
        *(uint4 *)(out + at) = load_vector(in + at);
    }
    int64_t edge = lane < VECTOR_BYTES ? lane : tail + lane - VECTOR_BYTES;
    if (edge < (lane < VECTOR_BYTES ? head : size)) {
        out[edge] = in[edge];
    }
}

HR_DEVICE void write_span(const hr_canvas &canvas, hr_canvas_span span, int32_t lane) {
    if (canvas.from == canvas.to) {
        copy_bytes(span.out, span.in, (int64_t)span.count * canvas.to_size, lane);
        return;
    }
    for (int64_t index = lane; index < span.count; index += HR_WARP_SIZE) {
        hr_cast_value(span.in, canvas.from, index, span.out, canvas.to, index);
    }
}

HR_KERNEL(paint_canvas, HR_CANVAS_THREADS, hr_canvas_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_canvas canvas = params.jobs[tile.job];
    int32_t top = (int32_t)tile.index * HR_CANVAS_TILE_ROWS;
    int32_t rows = min(HR_CANVAS_TILE_ROWS, canvas.height - top);
    int32_t lane = (int32_t)threadIdx.x % HR_WARP_SIZE;
    for (int32_t row = (int32_t)threadIdx.x / HR_WARP_SIZE; row < rows;
         row += HR_CANVAS_THREADS / HR_WARP_SIZE) {
        for (int32_t x = 0; x < canvas.width;) {
            hr_canvas_span span = hr_canvas_span_at(&canvas, top + row, x);
            write_span(canvas, span, lane);
            x += span.count;
        }
    }
}
