/* A Philox block serves four neighbouring draws. Unless one thread can store them together, its
 * words pass through shared memory, so that neighbouring threads make those draws and their
 * accesses are coalesced. */
#include "device/jobs.cuh"

#include "kernels/packs.cuh"
#include "kernels/random/draw.h"

struct share {
    const hr_draw_job *job;
    const uint32_t *words;
    int64_t begin;
    uint32_t count;
};

HR_DEVICE share make_words(const hr_draw_params &params) {
    __shared__ hr_draw_job job;
    __shared__ uint4 blocks[HR_DRAW_TILE / HR_PHILOX_WORDS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_share_job(&job, &params.jobs[tile.job]);
    int64_t begin = (int64_t)tile.index * HR_DRAW_TILE;
    uint32_t count = (uint32_t)HR_MIN(job.count - begin, HR_DRAW_TILE);
    for (uint32_t block = threadIdx.x; block * HR_PHILOX_WORDS < count; block += HR_DRAW_THREADS) {
        uint32_t words[HR_PHILOX_WORDS];
        hr_draw_words(&job, begin / HR_PHILOX_WORDS + block, words);
        blocks[block] = make_uint4(words[0], words[1], words[2], words[3]);
    }
    __syncthreads();
    return {&job, (const uint32_t *)blocks, begin, count};
}

HR_DEVICE void draw_as(const share &tile, hr_draw_kind kind, hr_dtype dtype) {
    for (uint32_t i = threadIdx.x; i < tile.count; i += HR_DRAW_THREADS) {
        hr_draw_element(tile.job, kind, dtype, tile.begin + i, tile.words[i]);
    }
}

/* All loads of a whole tile come before its stores, so that they wait for memory together. */
template <typename T> HR_DEVICE void add_gaussian_noise(const share &tile, hr_dtype dtype) {
    const int share_length = HR_DRAW_TILE / HR_DRAW_THREADS;
    const T *in = (const T *)tile.job->in + tile.begin;
    T *out = (T *)tile.job->out + tile.begin;
    hr_normal normal = tile.job->normal;
    T values[share_length];
#pragma unroll
    for (int k = 0; k < share_length; k++) {
        values[k] = in[k * HR_DRAW_THREADS + threadIdx.x];
    }
#pragma unroll
    for (int k = 0; k < share_length; k++) {
        uint32_t i = k * HR_DRAW_THREADS + threadIdx.x;
        hr_store_float(out, dtype, i, (float)values[k] + hr_draw_normal(normal, tile.words[i]));
    }
}

#define COMMON_LOOP(loop_kind, loop_dtype)                                                         \
    if (kind == (loop_kind) && dtype == (loop_dtype)) {                                            \
        draw_as(tile, loop_kind, loop_dtype);                                                      \
    }

/* Apart from the others, whose doubles need many registers. */
HR_KERNEL(draw_common, HR_DRAW_THREADS, hr_draw_params) {
    share tile = make_words(params);
    hr_draw_kind kind = tile.job->kind;
    hr_dtype dtype = tile.job->dtype;
    bool whole_gaussian = kind == HR_DRAW_GAUSSIAN_NOISE && tile.count == HR_DRAW_TILE;
    if (whole_gaussian && dtype == HR_UINT8) {
        add_gaussian_noise<uint8_t>(tile, HR_UINT8);
    } else if (whole_gaussian) {
        add_gaussian_noise<float>(tile, HR_FLOAT32);
    } else {
        HR_COMMON_DRAWS(COMMON_LOOP)
    }
}

HR_KERNEL(draw_any, HR_DRAW_THREADS, hr_draw_params) {
    share tile = make_words(params);
    draw_as(tile, tile.job->kind, tile.job->dtype);
}

/* The job is a copy in registers, whose output is pointed at each pack in turn. */
template <typename T>
HR_DEVICE void draw_packs(hr_draw_job job, hr_draw_kind kind, hr_dtype dtype, uint32_t tile) {
    static_assert(HR_PACK == HR_PHILOX_WORDS, "a block makes a pack");
    int64_t begin = (int64_t)tile * HR_DRAW_PACKED_TILE;
    uint32_t count = (uint32_t)HR_MIN(job.count - begin, HR_DRAW_PACKED_TILE);
    T *out = (T *)job.out + begin;
    job.kind = kind;
    for (uint32_t pack = threadIdx.x; pack * HR_PACK < count; pack += HR_DRAW_THREADS) {
        uint32_t words[HR_PACK];
        hr_draw_words(&job, begin / HR_PACK + pack, words);
        hr_pack<T> draws;
        job.out = draws.at;
#pragma unroll
        for (int i = 0; i < HR_PACK; i++) {
            hr_draw_element(&job, kind, dtype, i, words[i]);
        }
        if ((pack + 1) * HR_PACK <= count) {
            ((hr_pack<T> *)out)[pack] = draws;
            continue;
        }
#pragma unroll
        for (int i = 0; i < HR_PACK - 1; i++) {
            if (pack * HR_PACK + i < count) {
                out[pack * HR_PACK + i] = draws.at[i];
            }
        }
    }
}

#define PACKED_LOOP(loop_kind, loop_dtype, type)                                                   \
    if (job.kind == (loop_kind) && job.dtype == (loop_dtype)) {                                    \
        draw_packs<type>(job, loop_kind, loop_dtype, tile.index);                                  \
    }

HR_KERNEL(draw_packed, HR_DRAW_THREADS, hr_draw_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_draw_job job = params.jobs[tile.job];
    HR_PACKED_DRAWS(PACKED_LOOP)
}
