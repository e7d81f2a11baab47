#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/math/reduce.h"
#include "kernels/packs.cuh"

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

/* For one slice of adjoining floats. A warp does what a block of reduce_slices would, in the same
 * order, so that a short run does not pay for a whole block. */
HR_KERNEL(reduce_runs, HR_REDUCE_RUN_THREADS, hr_reduce_params) {
    __shared__ hr_total totals_of_warps[HR_REDUCE_RUNS][HR_REDUCE_THREADS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_reduce_pass pass = params.passes[tile.job];
    uint32_t lane = threadIdx.x % HR_WARP_SIZE;
    uint32_t warp = threadIdx.x / HR_WARP_SIZE;
    int64_t output = (int64_t)tile.index * HR_REDUCE_RUNS + warp;
    if (output >= pass.job->output_count) {
        return;
    }
    hr_total_kind kind = hr_total_kind_of(&params.reduction);
    double origin = hr_moment_origin(&params.reduction, pass.job, output);
    const float *first =
        (const float *)pass.job->kept.data + hr_operand_offset(&pass.job->kept, output);
    hr_total *totals = totals_of_warps[warp];
    for (uint32_t row = lane; row < pass.rows; row += HR_WARP_SIZE) {
        uint32_t count = HR_DIVIDE_UP((uint32_t)pass.element_count - row, pass.rows);
        totals[row] = total_of(kind, {first + row, pass.rows, count}, origin);
    }
    for (uint32_t rows = pass.rows; rows > 1;) {
        uint32_t half = HR_DIVIDE_UP(rows, 2);
        __syncwarp();
        for (uint32_t row = lane; row + half < rows; row += HR_WARP_SIZE) {
            hr_total_join(kind, &totals[row], totals[row + half]);
        }
        rows = half;
    }
    if (lane == 0) {
        pass.totals[output] = totals[0];
    }
}

struct byte_moments {
    uint32_t sums[HR_REDUCE_MAX_CHANNELS], squares[HR_REDUCE_MAX_CHANNELS];
};

/* The bytes of a word that belong to a channel, given the channel of its first byte. */
HR_DEVICE uint32_t mask_of_channel(uint32_t channel, uint32_t first_channel, uint32_t channels) {
    uint32_t mask = 0;
#pragma unroll
    for (uint32_t byte = 0; byte < sizeof mask; byte++) {
        mask |= (first_channel + byte) % channels == channel ? 0xFFU << 8 * byte : 0;
    }
    return mask;
}

/* Adds interleaved bytes to the block's moments: by the word, but for those at either end. */
template <uint32_t CHANNELS>
HR_DEVICE void add_pixels(const uint8_t *bytes, uint32_t count, byte_moments *moments) {
    const uint32_t word_size = sizeof(uint32_t);
    const uint32_t ones = 0x01010101;
    const int words_in_flight = 8;
    uint32_t head = HR_MIN((uint32_t)(-(uintptr_t)bytes % word_size), count);
    uint32_t word_count = (count - head) / word_size;
    uint32_t masks[CHANNELS];
    byte_moments own = {};
#pragma unroll
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        masks[channel] = mask_of_channel(channel, head + threadIdx.x * word_size, CHANNELS);
    }
    const uint32_t *words = (const uint32_t *)(bytes + head);
    hr_load_ahead<HR_REDUCE_PIXEL_THREADS, words_in_flight>(
        word_count, [&](uint32_t index) { return words[index]; },
        [&](uint32_t, uint32_t word) {
#pragma unroll
            for (uint32_t channel = 0; channel < CHANNELS; channel++) {
                uint32_t values = word & masks[channel];
                own.sums[channel] = __dp4a(values, ones, own.sums[channel]);
                own.squares[channel] = __dp4a(values, values, own.squares[channel]);
            }
        });
#pragma unroll
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        for (int distance = HR_WARP_SIZE / 2; distance > 0; distance /= 2) {
            own.sums[channel] += __shfl_xor_sync(HR_FULL_WARP, own.sums[channel], distance);
            own.squares[channel] += __shfl_xor_sync(HR_FULL_WARP, own.squares[channel], distance);
        }
        if (threadIdx.x % HR_WARP_SIZE == 0) {
            atomicAdd(&moments->sums[channel], own.sums[channel]);
            atomicAdd(&moments->squares[channel], own.squares[channel]);
        }
    }
    uint32_t end_byte = threadIdx.x < head ? threadIdx.x : word_count * word_size + threadIdx.x;
    if (end_byte < count) {
        uint32_t value = bytes[end_byte];
        atomicAdd(&moments->sums[end_byte % CHANNELS], value);
        atomicAdd(&moments->squares[end_byte % CHANNELS], value * value);
    }
}

/* Sums over all pixels of 8-bit images, which are exact in any order. A block takes a slice. */
HR_KERNEL(reduce_pixels, HR_REDUCE_PIXEL_THREADS, hr_reduce_params) {
    __shared__ byte_moments moments;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_reduce_pass pass = params.passes[tile.job];
    uint32_t channels = pass.columns;
    int64_t begin = tile.index * pass.slice_length;
    uint32_t count = (uint32_t)HR_MIN(pass.element_count - begin, pass.slice_length) * channels;
    const uint8_t *bytes = (const uint8_t *)pass.job->kept.data + begin * channels;
    if (threadIdx.x == 0) {
        moments = {};
    }
    __syncthreads();
    if (channels == 1) {
        add_pixels<1>(bytes, count, &moments);
    } else if (channels == 2) {
        add_pixels<2>(bytes, count, &moments);
    } else if (channels == 3) {
        add_pixels<3>(bytes, count, &moments);
    } else {
        add_pixels<HR_REDUCE_MAX_CHANNELS>(bytes, count, &moments);
    }
    __syncthreads();
    if (threadIdx.x < channels) {
        hr_total total = {{(double)moments.sums[threadIdx.x]},
                          (double)moments.squares[threadIdx.x]};
        if (hr_total_kind_of(&params.reduction) == HR_TOTAL_INTEGER_SUM) {
            total.bits = moments.sums[threadIdx.x];
        }
        pass.totals[(int64_t)tile.index * channels + threadIdx.x] = total;
    }
}

/* The mean of each pixel's channels. The quotient of such small numbers is that of doubles. */
template <int CHANNELS>
HR_DEVICE void average_channels(const uint8_t *bytes, float *means, uint32_t count) {
    hr_load_ahead<HR_REDUCE_THREADS, HR_PACKS_IN_FLIGHT>(
        count,
        [&](uint32_t pixel) {
            uint32_t sum = 0;
#pragma unroll
            for (int channel = 0; channel < CHANNELS; channel++) {
                sum += (bytes + pixel * CHANNELS)[channel];
            }
            return sum;
        },
        [&](uint32_t pixel, uint32_t sum) { means[pixel] = (float)sum / CHANNELS; });
}

/* For outputs with so few elements that one thread takes them all, and finishes the result. */
HR_KERNEL(reduce_short, HR_REDUCE_THREADS, hr_reduce_params) {
    const int rgb = 3;
    __shared__ hr_reduce_job job;
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    int64_t length = params.passes[tile.job].element_count;
    hr_share_job(&job, params.passes[tile.job].job);
    const hr_reduction &reduction = params.reduction;
    int64_t begin = (int64_t)tile.index * HR_REDUCE_SHORT_TILE;
    int64_t end = HR_MIN(begin + HR_REDUCE_SHORT_TILE, job.output_count);
    if (reduction.statistic == HR_STATISTIC_MEAN && reduction.in == HR_UINT8 &&
        reduction.out == HR_FLOAT32 && length == rgb && job.kept.axis_count == 1 &&
        job.kept.strides[0] == rgb) {
        average_channels<rgb>((const uint8_t *)job.kept.data + begin * rgb,
                              (float *)job.out + begin, (uint32_t)(end - begin));
        return;
    }
    hr_total_kind kind = hr_total_kind_of(&reduction);
    for (int64_t output = begin + threadIdx.x; output < end; output += HR_REDUCE_THREADS) {
        double origin = hr_moment_origin(&reduction, &job, output);
        hr_total total = hr_total_over(kind, reduction.in, &job, output, origin, 0, length, 1);
        hr_finish_total(&reduction, &job, output, total, length);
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
