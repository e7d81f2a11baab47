#include "device/kernel.cuh"

#include "kernels/math/cast.h"
#include "kernels/packs.cuh"

/* A thread loads this many packs before it stores, so that they wait for memory together. */
#define THREAD_PACKS (HR_CAST_TILE / HR_PACK / HR_CAST_THREADS)

HR_DEVICE void cast_elements(const hr_cast_job &job, hr_dtype from, hr_dtype to, int64_t begin,
                             int64_t end) {
#pragma unroll 1
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_CAST_THREADS) {
        hr_cast_element(&job, from, to, index);
    }
}

template <typename In, typename Out>
HR_DEVICE void cast_packs(const hr_pack<In> *in, hr_dtype from, hr_pack<Out> *out, hr_dtype to,
                          int count) {
    hr_pack<In> loaded[THREAD_PACKS];
#pragma unroll
    for (int i = 0; i < THREAD_PACKS; i++) {
        loaded[i] = in[min((int)threadIdx.x + i * HR_CAST_THREADS, count - 1)];
    }
#pragma unroll
    for (int i = 0; i < THREAD_PACKS; i++) {
        hr_pack<Out> converted;
#pragma unroll
        for (int element = 0; element < HR_PACK; element++) {
            hr_cast_value(loaded[i].at, from, element, converted.at, to, element);
        }
        int index = (int)threadIdx.x + i * HR_CAST_THREADS;
        if (index < count) {
            out[index] = converted;
        }
    }
}

/* By packs, where both sides reach a pack's boundary at the same element. */
template <typename In, typename Out>
HR_DEVICE void cast_tile(const hr_cast_job &job, hr_dtype from, hr_dtype to, int64_t begin,
                         int64_t end) {
    int64_t first = begin + (int64_t)(-(uintptr_t)job.out / sizeof(Out) % HR_PACK);
    const In *in = (const In *)job.in + first;
    int packs = (int)(end - first) / HR_PACK;
    if (packs <= 0 || (uintptr_t)in % sizeof(hr_pack<In>) != 0) {
        cast_elements(job, from, to, begin, end);
        return;
    }
    cast_packs((const hr_pack<In> *)in, from, (hr_pack<Out> *)((Out *)job.out + first), to, packs);
    cast_elements(job, from, to, begin, first);
    cast_elements(job, from, to, first + packs * HR_PACK, end);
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
