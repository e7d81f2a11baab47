#include "device/kernel.cuh"

#include "kernels/move/move_vector.cuh"
#include "kernels/move/place.h"

/* A thread fetches this many vectors before it stores, so that they wait for memory together. */
#define GROUP 2
#define STEP (HR_PLACE_THREADS * HR_MOVE_VECTOR)

/* The part of an output vector that lies in one row. */
struct row_part {
    hr_fetched_vector fetched;
    int begin, end; /* the vector's bytes that come from the input */
    int next;       /* the byte at which the next row starts */
};

/* Takes the axis's index out of `rest`, and counts it from the box's start. */
HR_DEVICE int take_index(const hr_place_axis &axis, uint32_t &rest) {
    uint32_t outer = __umulhi(2 * rest, axis.reciprocal) >> axis.shift;
    int index = (int)(rest - outer * axis.extent);
    rest = outer;
    return index - axis.begin;
}

/* The part from byte `first` on, of the vector at `position` of the output. */
HR_DEVICE row_part fetch_part(const hr_place_job &job, int position, int first) {
    const hr_place_axis &row = job.axes[0];
    bool inside = position + first < job.size;
    uint32_t rest = position + first;
    int column = take_index(row, rest) - first;
    const char *in = job.in + column;
#pragma unroll
    for (int number = 1; number < HR_PLACE_AXES; number++) {
        const hr_place_axis &axis = job.axes[number];
        int index = number < HR_PLACE_AXES - 1 ? take_index(axis, rest) : (int)rest - axis.begin;
        inside &= (uint32_t)index < (uint32_t)axis.count;
        in += (int64_t)index * axis.in_stride;
    }
    int begin = max(first, -column);
    int end = inside ? min(row.count - column, HR_MOVE_VECTOR) : 0;
    return {hr_fetch_vector(in, begin, end), begin, end, (int)row.extent - row.begin - column};
}

/* `taken` has a bit for each byte. */
HR_DEVICE uint32_t blend_word(uint32_t kept, uint32_t fetched, uint32_t taken) {
    const uint32_t spread_bits = 0x00204081;
    const uint32_t lowest_bits = 0x01010101;
    uint32_t mask = ((taken & 0xF) * spread_bits & lowest_bits) * UINT8_MAX;
    return (kept & ~mask) | (fetched & mask);
}

HR_DEVICE uint4 blend(uint4 kept, const row_part &part) {
    if (part.begin >= part.end) {
        return kept;
    }
    uint4 fetched = hr_align_vector(part.fetched);
    if (part.end - part.begin == HR_MOVE_VECTOR) {
        return fetched;
    }
    uint32_t taken = (1U << (uint32_t)part.end) - (1U << (uint32_t)part.begin);
    return make_uint4(blend_word(kept.x, fetched.x, taken),
                      blend_word(kept.y, fetched.y, taken >> HR_MOVE_WORD),
                      blend_word(kept.z, fetched.z, taken >> 2 * HR_MOVE_WORD),
                      blend_word(kept.w, fetched.w, taken >> 3 * HR_MOVE_WORD));
}

/* Rows are longer than vectors, so a vector has at most one more part. */
HR_DEVICE void finish_vector(const hr_place_job &job, int position, const row_part &part) {
    int end = min(job.size - position, HR_MOVE_VECTOR);
    if (end <= 0) {
        return;
    }
    uint4 vector = blend(hr_repeat_pattern(job.pattern), part);
    if (part.next < end) {
        vector = blend(vector, fetch_part(job, position, part.next));
    }
    hr_store_vector(job.out + position, vector, max(-position, 0), end);
}

HR_KERNEL(place_box, HR_PLACE_THREADS, hr_place_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_place_job job = params.jobs[tile.job];
    int begin = (int)tile.index * HR_PLACE_TILE - (int)((uintptr_t)job.out % HR_MOVE_VECTOR);
    int end = min(begin + HR_PLACE_TILE, job.size);
    for (int first = begin + (int)threadIdx.x * HR_MOVE_VECTOR; first < end;
         first += GROUP * STEP) {
        row_part parts[GROUP];
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            int position = first + i * STEP;
            parts[i] = fetch_part(job, position, max(-position, 0));
        }
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            finish_vector(job, first + i * STEP, parts[i]);
        }
    }
}
