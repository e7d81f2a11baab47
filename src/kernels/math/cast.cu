#include "device/kernel.cuh"

#include "kernels/math/cast.h"

#define QUAD 4

/* A thread loads this many quads before it stores, so that they wait for memory together. */
#define THREAD_QUADS (HR_CAST_TILE / QUAD / HR_CAST_THREADS)

/* Elements that one access moves. */
template <typename Element> struct alignas(QUAD * sizeof(Element)) quad {
    Element elements[QUAD];
};

HR_DEVICE void cast_elements(const hr_cast_job &job, hr_dtype from, hr_dtype to, int64_t begin,
                             int64_t end) {
#pragma unroll 1
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_CAST_THREADS) {
        hr_cast_element(&job, from, to, index);
    }
}

template <typename In, typename Out>
HR_DEVICE void cast_quads(const quad<In> *in, hr_dtype from, quad<Out> *out, hr_dtype to,
                          int count) {
    quad<In> loaded[THREAD_QUADS];
#pragma unroll
    for (int i = 0; i < THREAD_QUADS; i++) {
        loaded[i] = in[min((int)threadIdx.x + i * HR_CAST_THREADS, count - 1)];
    }
#pragma unroll
    for (int i = 0; i < THREAD_QUADS; i++) {
        quad<Out> converted;
#pragma unroll
        for (int element = 0; element < QUAD; element++) {
            hr_cast_value(loaded[i].elements, from, element, converted.elements, to, element);
        }
        int index = (int)threadIdx.x + i * HR_CAST_THREADS;
        if (index < count) {
            out[index] = converted;
        }
    }
}

/* By quads, where both sides reach a quad's boundary at the same element. */
template <typename In, typename Out>
HR_DEVICE void cast_tile(const hr_cast_job &job, hr_dtype from, hr_dtype to, int64_t begin,
                         int64_t end) {
    int64_t first = begin + (int64_t)(-(uintptr_t)job.out / sizeof(Out) % QUAD);
    const In *in = (const In *)job.in + first;
    int quads = (int)(end - first) / QUAD;
    if (quads <= 0 || (uintptr_t)in % sizeof(quad<In>) != 0) {
        cast_elements(job, from, to, begin, end);
        return;
    }
    cast_quads((const quad<In> *)in, from, (quad<Out> *)((Out *)job.out + first), to, quads);
    cast_elements(job, from, to, begin, first);
    cast_elements(job, from, to, first + quads * QUAD, end);
}

HR_KERNEL(cast, HR_CAST_THREADS, hr_cast_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_cast_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_CAST_TILE;
    int64_t end = HR_MIN(begin + HR_CAST_TILE, job.count);
    if (params.from == HR_UINT8 && params.to == HR_FLOAT32) {
        cast_tile<uint8_t, float>(job, HR_UINT8, HR_FLOAT32, begin, end);
    } else if (params.from == HR_UINT8 && params.to == HR_FLOAT16) {
        cast_tile<uint8_t, uint16_t>(job, HR_UINT8, HR_FLOAT16, begin, end);
    } else if (params.from == HR_FLOAT32 && params.to == HR_UINT8) {
        cast_tile<float, uint8_t>(job, HR_FLOAT32, HR_UINT8, begin, end);
    } else if (params.from == HR_FLOAT32 && params.to == HR_FLOAT16) {
        cast_tile<float, uint16_t>(job, HR_FLOAT32, HR_FLOAT16, begin, end);
    } else {
        cast_elements(job, params.from, params.to, begin, end);
    }
}
