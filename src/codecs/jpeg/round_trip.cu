#include "device/kernel.cuh"

#include "codecs/jpeg/round_trip.h"
#include "device/jobs.cuh"
#include "kernels/move/cells.cuh"

/* A tile's samples: the rows of luma, and under them those of Cb beside those of Cr. */
#define TILE_ROWS (HR_TRIP_MCU_SIDE + HR_JPEG_BLOCK_SIDE)
#define CHROMA_WIDTH (HR_TRIP_TILE_WIDTH / 2)
#define BLOCKS_ACROSS (HR_TRIP_TILE_WIDTH / HR_JPEG_BLOCK_SIDE)
#define TILE_LINES (TILE_ROWS * BLOCKS_ACROSS)

/* The odd stride spreads a column over the banks. */
typedef int32_t tile_samples[TILE_ROWS][HR_TRIP_TILE_WIDTH + 1];

HR_DEVICE void split_quad(const hr_trip_job &job, int32_t top, int32_t left,
                          tile_samples &samples) {
    int y = threadIdx.x / CHROMA_WIDTH;
    int x = threadIdx.x % CHROMA_WIDTH;
    int32_t cb = 0;
    int32_t cr = 0;
    for (int right = 0; right <= 1; right++) {
        int32_t column = min(left + 2 * x + right, job.width - 1);
        int32_t luma[2];
        for (int lower = 0; lower <= 1; lower++) {
            int64_t row = hr_trip_source_row(&job, top / 2 + y, lower);
            const uint8_t *pixel = job.in + (row * job.width + column) * 3;
            luma[lower] = hr_trip_sample(0, pixel[0], pixel[1], pixel[2]) - HR_JPEG_CENTER;
            cb += hr_trip_sample(1, pixel[0], pixel[1], pixel[2]);
            cr += hr_trip_sample(2, pixel[0], pixel[1], pixel[2]);
        }
        samples[2 * y][2 * x + right] = top + 2 * y < job.height ? luma[0] : luma[1];
        samples[2 * y + 1][2 * x + right] = luma[1];
    }
    samples[HR_TRIP_MCU_SIDE + y][x] = hr_trip_downsample(cb, x) - HR_JPEG_CENTER;
    samples[HR_TRIP_MCU_SIDE + y][CHROMA_WIDTH + x] = hr_trip_downsample(cr, x) - HR_JPEG_CENTER;
}

HR_DEVICE void transform_column(const hr_trip_job &job, tile_samples &samples) {
    int top = threadIdx.x / HR_TRIP_TILE_WIDTH * HR_JPEG_BLOCK_SIDE;
    int x = threadIdx.x % HR_TRIP_TILE_WIDTH;
    int32_t values[HR_JPEG_BLOCK_SIDE];
    for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
        values[i] = samples[top + i][x];
    }
    hr_trip_column(values, &job.steps[top == HR_TRIP_MCU_SIDE][x % HR_JPEG_BLOCK_SIDE]);
    for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
        samples[top + i][x] = values[i];
    }
}

/* One block's row, from (y, x) of the tile at (top, left). */
HR_DEVICE void store_row(const hr_trip_job &job, int32_t top, int32_t left, int y, int x,
                         const int32_t *values) {
    int plane = y < HR_TRIP_MCU_SIDE ? 0 : 1 + x / CHROMA_WIDTH;
    int32_t row = plane == 0 ? top + y : top / 2 + y - HR_TRIP_MCU_SIDE;
    int32_t column = plane == 0 ? left + x : left / 2 + x % CHROMA_WIDTH;
    uint64_t bytes = 0;
    for (int i = 0; i < HR_JPEG_BLOCK_SIDE; i++) {
        bytes |= (uint64_t)hr_jpeg_sample(values[i]) << (8 * i);
    }
    if (column < hr_trip_stride(&job, plane)) {
        *(uint64_t *)(hr_trip_row(&job, plane, row) + column) = bytes;
    }
}

HR_KERNEL(trip_planes, HR_TRIP_THREADS, hr_trip_params) {
    __shared__ hr_trip_job job;
    __shared__ tile_samples samples;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    uint32_t tiles_across = HR_DIVIDE_UP(job.width, HR_TRIP_TILE_WIDTH);
    int32_t top = tile.index / tiles_across * HR_TRIP_MCU_SIDE;
    int32_t left = tile.index % tiles_across * HR_TRIP_TILE_WIDTH;
    split_quad(job, top, left, samples);
    __syncthreads();

    bool has_line = threadIdx.x < TILE_LINES;
    int y = threadIdx.x / BLOCKS_ACROSS;
    int x = threadIdx.x % BLOCKS_ACROSS * HR_JPEG_BLOCK_SIDE;
    if (has_line) {
        hr_trip_dct_pass(&samples[y][x], HR_TRIP_ROW_SHIFT);
    }
    __syncthreads();
    if (has_line) {
        transform_column(job, samples);
    }
    __syncthreads();
    if (has_line) {
        hr_jpeg_idct_pass(&samples[y][x], HR_JPEG_ROW_SHIFT);
        store_row(job, top, left, y, x, &samples[y][x]);
    }
}

HR_KERNEL(trip_pixels, HR_CELL_THREADS, hr_trip_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_trip_job job = params.jobs[tile.job];
    hr_visit_cells(tile.index, job.height, job.width, [&](int32_t y, int32_t x) {
        hr_trip_store(job.out + ((int64_t)y * job.width + x) * 3, hr_trip_row(&job, 0, y)[x],
                      hr_trip_chroma(&job, 1, y, x), hr_trip_chroma(&job, 2, y, x));
    });
}
