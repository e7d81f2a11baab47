#include "device/kernel.cuh"

#include "kernels/reduce.h"

/* A thread's place in its block. One that is not `active` only keeps the barriers. */
struct seat {
    uint32_t row;
    int64_t output;
    bool active;
};

HR_DEVICE seat take_seat(const hr_reduce_pass &pass, int64_t group) {
    uint32_t row = pass.rows_adjoin ? threadIdx.x % pass.rows : threadIdx.x / pass.columns;
    uint32_t column = pass.rows_adjoin ? threadIdx.x / pass.rows : threadIdx.x % pass.columns;
    int64_t output = group * pass.columns + column;
    return {row, output,
            row < pass.rows && column < pass.columns && output < pass.job->output_count};
}

/* Row 0 is left with the total of its column. All threads of the block must call it. */
HR_DEVICE void join_rows(hr_total_kind kind, const hr_reduce_pass &pass, seat place,
                         hr_total *total) {
    __shared__ hr_total totals[HR_REDUCE_THREADS];
    uint32_t row_step = pass.rows_adjoin ? 1 : pass.columns;
    for (uint32_t rows = pass.rows; rows > 1;) {
        uint32_t half = HR_DIVIDE_UP(rows, 2);
        /* A slot is written once, in the round that retires its thread. */
        if (place.row >= half && place.row < rows) {
            totals[threadIdx.x] = *total;
        }
        __syncthreads();
        if (place.active && place.row + half < rows) {
            hr_total_join(kind, total, totals[threadIdx.x + half * row_step]);
        }
        rows = half;
    }
}

/* Evenly spaced elements, as they are when the reduced axes adjoin. */
template <typename T> struct run {
    const T *first;
    int64_t step;
    uint32_t count;
};

/* Past this, the squares of bytes could overflow 32 bits. */
#define LONGEST_RUN 65536

HR_DEVICE hr_total total_of(hr_total_kind kind, run<uint8_t> bytes) {
    uint32_t sum = 0;
    uint32_t squares = 0;
    uint32_t least = UINT8_MAX;
    uint32_t most = 0;
#pragma unroll 8
    for (uint32_t i = 0; i < bytes.count; i++) {
        uint32_t value = bytes.first[i * bytes.step];
        sum += value;
        squares += value * value;
        least = HR_MIN(least, value);
        most = HR_MAX(most, value);
    }
    hr_total total = {{(double)sum}, (double)squares};
    if (kind == HR_TOTAL_INTEGER_SUM) {
        total.bits = sum;
    } else if (kind == HR_TOTAL_MIN || kind == HR_TOTAL_MAX) {
        total.real = kind == HR_TOTAL_MIN ? least : most;
    }
    return total;
}

HR_DEVICE hr_total total_of(hr_total_kind kind, run<float> floats, double origin) {
    hr_total total = hr_total_empty(kind);
    if (kind == HR_TOTAL_MIN || kind == HR_TOTAL_MAX) {
        float sign = kind == HR_TOTAL_MIN ? -1 : 1;
        float most = -INFINITY;
#pragma unroll 8
        for (uint32_t i = 0; i < floats.count; i++) {
            float value = sign * floats.first[i * floats.step];
            most = HR_MAX(value, most);
        }
        total.real = sign * most;
        return total;
    }
#pragma unroll 8
    for (uint32_t i = 0; i < floats.count; i++) {
        double distance = floats.first[i * floats.step] - origin;
        total.real += distance;
        total.squares += distance * distance;
    }
    return total;
}

HR_DEVICE hr_total total_of_share(const hr_reduction &reduction, const hr_reduce_pass &pass,
                                  seat place, int64_t slice) {
    const hr_reduce_job *job = pass.job;
    hr_total_kind kind = hr_total_kind_of(&reduction);
    double origin = hr_moment_origin(&reduction, job, place.output);
    int64_t begin = slice * pass.slice_length + place.row;
    int64_t end = HR_MIN((slice + 1) * pass.slice_length, job->reduced_count);
    int64_t count = begin < end ? HR_DIVIDE_UP(end - begin, pass.rows) : 0;
    bool is_run = job->reduced.axis_count == 1 && count <= LONGEST_RUN;
    int64_t offset = hr_operand_offset(&job->kept, place.output) + begin * job->reduced.strides[0];
    int64_t step = pass.rows * job->reduced.strides[0];
    if (is_run && reduction.in == HR_UINT8) {
        return total_of(kind, {(const uint8_t *)job->kept.data + offset, step, (uint32_t)count});
    }
    if (is_run && reduction.in == HR_FLOAT32) {
        return total_of(kind, {(const float *)job->kept.data + offset, step, (uint32_t)count},
                        origin);
    }
    return hr_total_over(kind, reduction.in, job, place.output, origin, begin, end, pass.rows);
}

HR_KERNEL(reduce_slices, HR_REDUCE_THREADS, hr_reduce_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_reduce_pass pass = params.passes[tile.job];
    uint32_t slice = tile.index % (uint32_t)pass.slice_count;
    seat place = take_seat(pass, tile.index / (uint32_t)pass.slice_count);
    hr_total_kind kind = hr_total_kind_of(&params.reduction);
    hr_total total = hr_total_empty(kind);
    if (place.active) {
        total = total_of_share(params.reduction, pass, place, slice);
    }
    join_rows(kind, pass, place, &total);
    if (place.active && place.row == 0) {
        pass.totals[slice * pass.job->output_count + place.output] = total;
    }
}

HR_KERNEL(reduce_finish, HR_REDUCE_THREADS, hr_reduce_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_reduce_pass pass = params.passes[tile.job];
    seat place = take_seat(pass, tile.index);
    hr_total_kind kind = hr_total_kind_of(&params.reduction);
    hr_total total = hr_total_empty(kind);
    for (int64_t slice = place.row; place.active && slice < pass.slice_count; slice += pass.rows) {
        hr_total_join(kind, &total, pass.totals[slice * pass.job->output_count + place.output]);
    }
    join_rows(kind, pass, place, &total);
    if (place.active && place.row == 0) {
        hr_finish_total(&params.reduction, pass.job, place.output, total, pass.element_count);
    }
}
