#include "device/kernel.cuh"

#include "kernels/move/lookup.h"

/* A thread loads this many keys before it stores, so that they wait for memory together. */
#define GROUP 4

#define QUAD 4

template <typename Element>
HR_DEVICE void look_up_tile(const hr_lookup_job &job, hr_dtype from, int64_t begin) {
    int64_t end = HR_MIN(begin + HR_LOOKUP_TILE, job.count);
    for (int64_t first = begin + threadIdx.x; first < end; first += GROUP * HR_LOOKUP_THREADS) {
        uint64_t keys[GROUP];
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            keys[i] = hr_load_key(job.in, from, HR_MIN(first + i * HR_LOOKUP_THREADS, end - 1));
        }
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            int64_t index = first + i * HR_LOOKUP_THREADS;
            Element value = __ldg((const Element *)job.table + HR_MIN(keys[i], job.last));
            if (index < end) {
                ((Element *)job.out)[index] = value;
            }
        }
    }
}

template <typename Element> HR_DEVICE void look_up(const hr_lookup_job &job, int64_t begin) {
    if (job.from == HR_UINT8) {
        look_up_tile<Element>(job, HR_UINT8, begin);
    } else {
        look_up_tile<Element>(job, job.from, begin);
    }
}

HR_KERNEL(lookup_table, HR_LOOKUP_THREADS, hr_lookup_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_lookup_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_LOOKUP_TILE;
    if (job.element_size == sizeof(uint8_t)) {
        look_up<uint8_t>(job, begin);
    } else if (job.element_size == sizeof(uint16_t)) {
        look_up<uint16_t>(job, begin);
    } else if (job.element_size == sizeof(uint32_t)) {
        look_up<uint32_t>(job, begin);
    } else {
        look_up<uint64_t>(job, begin);
    }
}

/* An index of the output, by axis. Adding two takes no division. */
struct code_place {
    uint64_t outer, label, inner;
};

HR_DEVICE code_place place_of(const hr_one_hot_job &job, uint64_t index) {
    uint64_t row = index / job.inner;
    uint64_t outer = row / job.classes;
    return {outer, row - outer * job.classes, index - row * job.inner};
}

HR_DEVICE void advance(const hr_one_hot_job &job, code_place &place, code_place step) {
    place.inner += step.inner;
    place.label += step.label;
    place.outer += step.outer;
    if (place.inner >= (uint64_t)job.inner) {
        place.inner -= job.inner;
        place.label++;
    }
    if (place.label >= (uint64_t)job.classes) {
        place.label -= job.classes;
        place.outer++;
    }
}

HR_DEVICE void encode_tile(const hr_one_hot_job &job, hr_dtype from, int size, int64_t begin) {
    int64_t end = HR_MIN(begin + HR_ONE_HOT_TILE, job.outer * job.classes * job.inner);
    code_place place = place_of(job, begin + threadIdx.x);
    code_place step = place_of(job, HR_LOOKUP_THREADS);
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_LOOKUP_THREADS) {
        uint64_t key = hr_load_key(job.in, from, (int64_t)(place.outer * job.inner + place.inner));
        hr_store_bits(job.out, index, key == place.label ? job.on : job.off, size);
        advance(job, place, step);
    }
}

/* Where the marks of a quad's two keys lie, counted from its start. They may lie outside it. */
struct quad_marks {
    uint32_t first, second;
};

template <typename Key>
HR_DEVICE quad_marks find_marks(const hr_one_hot_job &job, uint32_t outer, uint32_t label) {
    uint32_t classes = (uint32_t)job.classes;
    uint32_t last = (uint32_t)job.outer - 1;
    uint32_t key = __ldg((const Key *)job.in + min(outer, last));
    uint32_t next_key = __ldg((const Key *)job.in + min(outer + 1, last));
    return {key < classes ? key - label : QUAD,
            next_key < classes ? next_key + classes - label : QUAD};
}

HR_DEVICE uint4 encode_quad(const hr_one_hot_job &job, quad_marks marks) {
    uint32_t codes[QUAD];
#pragma unroll
    for (uint32_t i = 0; i < QUAD; i++) {
        codes[i] = (uint32_t)(i == marks.first || i == marks.second ? job.on : job.off);
    }
    return make_uint4(codes[0], codes[1], codes[2], codes[3]);
}

/* For classes along the last axis, and 32-bit elements: a thread stores four at a time. */
template <typename Key> HR_DEVICE void encode_quads(const hr_one_hot_job &job, uint32_t begin) {
    const uint32_t step = QUAD * HR_LOOKUP_THREADS;
    uint32_t classes = (uint32_t)job.classes;
    uint32_t end = min(begin + HR_ONE_HOT_TILE, (uint32_t)job.outer * classes);
    uint32_t start = begin + QUAD * threadIdx.x;
    uint32_t outer = start / classes;
    uint32_t label = start % classes;
    uint32_t *out = (uint32_t *)job.out;
    for (uint32_t first = start; first < end; first += GROUP * step) {
        quad_marks marks[GROUP];
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            marks[i] = find_marks<Key>(job, outer, label);
            label += step % classes;
            outer += step / classes + (label >= classes);
            label -= label >= classes ? classes : 0;
        }
#pragma unroll
        for (int i = 0; i < GROUP; i++) {
            uint32_t index = first + i * step;
            if (index + QUAD <= end) {
                *(uint4 *)(out + index) = encode_quad(job, marks[i]);
            }
        }
    }
    uint32_t odd_one = end - end % QUAD + threadIdx.x;
    if (odd_one < end) {
        out[odd_one] =
            encode_quad(job, find_marks<Key>(job, odd_one / classes, odd_one % classes)).x;
    }
}

/* A quad must be aligned, and span no more than two keys. */
HR_DEVICE bool suits_quads(const hr_one_hot_job &job) {
    return job.inner == 1 && job.element_size == sizeof(uint32_t) && job.classes >= QUAD - 1 &&
           job.outer * job.classes <= INT32_MAX && (uintptr_t)job.out % sizeof(uint4) == 0;
}

HR_KERNEL(one_hot, HR_LOOKUP_THREADS, hr_one_hot_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_one_hot_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_ONE_HOT_TILE;
    if (job.from == HR_UINT8 && suits_quads(job)) {
        encode_quads<uint8_t>(job, (uint32_t)begin);
    } else if (job.from == HR_INT32 && suits_quads(job)) {
        encode_quads<int32_t>(job, (uint32_t)begin);
    } else if (job.from == HR_UINT8 && job.element_size == sizeof(float)) {
        encode_tile(job, HR_UINT8, sizeof(float), begin);
    } else if (job.from == HR_INT32 && job.element_size == sizeof(float)) {
        encode_tile(job, HR_INT32, sizeof(float), begin);
    } else {
        encode_tile(job, job.from, job.element_size, begin);
    }
}
