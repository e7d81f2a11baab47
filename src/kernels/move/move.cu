#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/move/move_job.h"
#include "kernels/move/move_vector.cuh"

#define WARPS (HR_MOVE_THREADS / HR_WARP_SIZE)

/* Gives the block's tile of its job. */
HR_DEVICE uint32_t share_move_job(hr_move_job *job, const hr_move_params &params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(job, &params.jobs[tile.job]);
    return tile.index;
}

HR_DEVICE void move_vector(const hr_move_job &job, uint64_t index) {
    const hr_move &move = job.move;
    uint64_t place = move.ndim > 0 ? index / job.cell_vectors : 0;
    hr_move_offsets offsets = hr_move_locate(move.axes, move.ndim, place);
    char *cell = move.out + offsets.out;
    int64_t start = (int64_t)(index - place * job.cell_vectors) * HR_MOVE_VECTOR -
                    (int64_t)((uintptr_t)cell % HR_MOVE_VECTOR);
    if (start >= move.cell) {
        return;
    }
    int begin = (int)HR_MAX(-start, 0);
    int end = (int)HR_MIN(move.cell - start, HR_MOVE_VECTOR);
    uint4 vector = move.in
                       ? hr_align_vector(hr_fetch_vector(move.in + offsets.in + start, begin, end))
                       : hr_repeat_pattern(move.pattern);
    hr_store_vector(cell + start, vector, begin, end);
}

HR_KERNEL(move_by_vectors, HR_MOVE_THREADS, hr_move_params) {
    __shared__ hr_move_job job;
    const int64_t tile_vectors = HR_MOVE_THREADS * HR_MOVE_THREAD_VECTORS;
    int64_t begin = share_move_job(&job, params) * tile_vectors;
    int64_t end = HR_MIN(begin + tile_vectors, job.count);
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_MOVE_THREADS) {
        move_vector(job, index);
    }
}

/* A thread's share of a move: evenly spaced units. */
struct move_walk {
    const char *in; /* a fill does not read it */
    char *out;
    int64_t in_step, out_step;
    int steps;
};

HR_DEVICE move_walk find_walk(const hr_move_job &job, uint32_t tile) {
    const hr_move &move = job.move;
    const hr_move_axis &axis = move.axes[job.walk.axis];
    move_walk walk = {move.in ? move.in : move.out, move.out, axis.extent * axis.in_stride,
                      axis.extent * axis.out_stride, 0};
    uint64_t index = (uint64_t)tile * HR_MOVE_THREADS + threadIdx.x;
    if (index >= (uint64_t)job.count) {
        return walk;
    }
    int inner_axes = move.ndim - 1 - job.walk.axis;
    uint64_t first = index / hr_move_places(&axis + 1, inner_axes) % axis.extent;
    hr_move_offsets offsets = hr_move_locate(move.axes, move.ndim, index);
    walk.in += offsets.in;
    walk.out += offsets.out;
    walk.steps = (int)HR_DIVIDE_UP(job.walk.extent - first, axis.extent);
    return walk;
}

/* All loads come before the first store, so that they wait for memory together. */
template <typename Unit> HR_DEVICE void copy_walk(move_walk walk, const hr_move &move) {
    bool fills = !move.in;
    Unit pattern = (Unit)move.pattern;
    Unit units[HR_MOVE_WALK];
#pragma unroll
    for (int step = 0; step < HR_MOVE_WALK; step++) {
        bool loads = !fills && step < walk.steps;
        units[step] = loads ? __ldg((const Unit *)(walk.in + step * walk.in_step)) : pattern;
    }
#pragma unroll
    for (int step = 0; step < HR_MOVE_WALK; step++) {
        if (step < walk.steps) {
            *(Unit *)(walk.out + step * walk.out_step) = units[step];
        }
    }
}

HR_KERNEL(move_by_walks, HR_MOVE_THREADS, hr_move_params) {
    __shared__ hr_move_job job;
    move_walk walk = find_walk(job, share_move_job(&job, params));
    switch (job.unit) {
    case sizeof(uint8_t):
        copy_walk<uint8_t>(walk, job.move);
        break;
    case sizeof(uint16_t):
        copy_walk<uint16_t>(walk, job.move);
        break;
    case sizeof(uint32_t):
        copy_walk<uint32_t>(walk, job.move);
        break;
    default:
        copy_walk<uint64_t>(walk, job.move);
    }
}

HR_DEVICE void convert_walk(move_walk walk, hr_dtype from, hr_dtype to) {
    for (int step = 0; step < walk.steps; step++) {
        hr_cast_value(walk.in + step * walk.in_step, from, 0, walk.out + step * walk.out_step, to,
                      0);
    }
}

HR_KERNEL(move_by_conversion, HR_MOVE_THREADS, hr_move_params) {
    __shared__ hr_move_job job;
    move_walk walk = find_walk(job, share_move_job(&job, params));
    if (job.move.from == HR_UINT8 && job.move.to == HR_FLOAT32) {
        convert_walk(walk, HR_UINT8, HR_FLOAT32);
    } else {
        convert_walk(walk, job.move.from, job.move.to);
    }
}

/* The part of a square that lies inside the move. Its rows are the output's columns. */
struct move_square {
    const char *in;
    char *out;
    int rows, columns;
};

HR_DEVICE move_square find_square(const hr_move_job &job, uint32_t tile) {
    const hr_move_axis &rows = job.square.rows;
    const hr_move_axis &columns = job.square.columns;
    uint32_t side = job.square.side;
    uint32_t across = (uint32_t)HR_DIVIDE_UP(columns.extent, side);
    uint32_t down = (uint32_t)HR_DIVIDE_UP(rows.extent, side);
    int64_t column = (int64_t)(tile % across) * side;
    int64_t row = (int64_t)(tile / across % down) * side;
    hr_move_offsets offsets = hr_move_locate(job.move.axes, job.move.ndim, tile / across / down);
    return {
        job.move.in + offsets.in + row * rows.in_stride + column * columns.in_stride,
        job.move.out + offsets.out + row * rows.out_stride + column * columns.out_stride,
        (int)HR_MIN(rows.extent - row, side),
        (int)HR_MIN(columns.extent - column, side),
    };
}

template <typename Unit>
HR_DEVICE void transpose_square(const hr_move_job &job, move_square square, Unit *staged) {
    /* The padding puts the units of a column in different banks. */
    const int pitch =
        (HR_MOVE_SQUARE_ROW + HR_MAX(HR_MOVE_WORD, (int)sizeof(Unit))) / (int)sizeof(Unit);
    int cell_units = (int)job.move.cell / (int)sizeof(Unit);
    int64_t in_stride = job.square.rows.in_stride;
    int64_t out_stride = job.square.columns.out_stride;
    int lane = (int)threadIdx.x % HR_WARP_SIZE;
    int warp = (int)threadIdx.x / HR_WARP_SIZE;
    for (int unit = lane; unit < square.columns * cell_units; unit += HR_WARP_SIZE) {
#pragma unroll
        for (int turn = 0; turn < HR_MOVE_SQUARE_SIDE / WARPS; turn++) {
            int row = turn * WARPS + warp;
            if (row < square.rows) {
                const Unit *in = (const Unit *)(square.in + row * in_stride);
                staged[row * pitch + unit] = __ldg(in + unit);
            }
        }
    }
    __syncthreads();
    for (int unit = lane; unit < square.rows * cell_units; unit += HR_WARP_SIZE) {
        const Unit *row = staged + unit / cell_units * pitch + unit % cell_units;
        for (int column = warp; column < square.columns; column += WARPS) {
            ((Unit *)(square.out + column * out_stride))[unit] = row[column * cell_units];
        }
    }
}

HR_KERNEL(move_by_squares, HR_MOVE_THREADS, hr_move_params) {
    __shared__ hr_move_job job;
    __shared__ uint64_t staged[HR_MOVE_SQUARE_SIDE * (HR_MOVE_SQUARE_ROW / sizeof(uint64_t) + 1)];
    move_square square = find_square(job, share_move_job(&job, params));
    switch (job.unit) {
    case sizeof(uint8_t):
        transpose_square(job, square, (uint8_t *)staged);
        break;
    case sizeof(uint16_t):
        transpose_square(job, square, (uint16_t *)staged);
        break;
    case sizeof(uint32_t):
        transpose_square(job, square, (uint32_t *)staged);
        break;
    default:
        transpose_square(job, square, staged);
    }
}
