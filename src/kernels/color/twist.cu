#include "device/kernel.cuh"

#include "device/jobs.cuh"
#include "kernels/color/twist.h"
#include "kernels/packs.cuh"
#include "kernels/store/store.cuh"

typedef hr_quad<HR_TWIST_CHANNELS> rgb_quad;

/* Any types and any alignment. All of a thread's values are of one channel. */
template <int AT_ONCE>
HR_DEVICE void twist_singly(const hr_twist_job &job, hr_dtype from, hr_dtype to, int64_t first,
                            int64_t end) {
    int channel = (int)((first + threadIdx.x) % HR_TWIST_CHANNELS);
    auto result_at = [&](uint32_t index) {
        int64_t pixel = first + index - channel;
        return job.twist.is_uniform ? hr_twist_uniformly(&job, from, first + index)
                                    : hr_twist_mix(job.twist.matrix[channel], job.twist.offset,
                                                   hr_load_float(job.in, from, pixel),
                                                   hr_load_float(job.in, from, pixel + 1),
                                                   hr_load_float(job.in, from, pixel + 2));
    };
    hr_load_ahead<HR_TWIST_THREADS, AT_ONCE>(
        (uint32_t)(end - first), result_at,
        [&](uint32_t index, float result) { hr_store_float(job.out, to, first + index, result); });
}

template <hr_dtype TO, typename In, typename Out>
HR_DEVICE void scale_values(const hr_twist &twist, const In *in, Out *out, uint32_t count) {
    float factor = twist.matrix[0][0];
    float offset = twist.offset;
    hr_map_packs<HR_TWIST_THREADS>(in, out, count, [&](uint32_t, auto values, auto &results) {
#pragma unroll
        for (int i = 0; i < values.length; i++) {
            hr_store_float(results.at, TO, i, factor * (float)values.at[i] + offset);
        }
    });
}

/* A thread makes packs, not pixels, so that a warp's stores are contiguous. A pack draws on two
 * pixels, and all of a thread's packs start at the same channel. */
template <hr_dtype TO, typename In, typename Out>
HR_DEVICE void mix_packs(const hr_twist &twist, const In *in, Out *out, uint32_t packs) {
    struct two_pixels {
        float at[2][HR_TWIST_CHANNELS];
    };
    uint32_t first_channel = threadIdx.x * HR_PACK % HR_TWIST_CHANNELS;
    float offset = twist.offset;
    float rows[HR_TWIST_CHANNELS][HR_TWIST_CHANNELS];
#pragma unroll
    for (int i = 0; i < HR_TWIST_CHANNELS; i++) {
        const float *row = twist.matrix[(first_channel + i) % HR_TWIST_CHANNELS];
        rows[i][0] = row[0];
        rows[i][1] = row[1];
        rows[i][2] = row[2];
    }
    auto load = [&](uint32_t pack) {
        const In *values = in + (pack * HR_PACK - first_channel);
        return two_pixels{{{(float)values[0], (float)values[1], (float)values[2]},
                           {(float)values[3], (float)values[4], (float)values[5]}}};
    };
    auto mix = [&](uint32_t pack, two_pixels pixels) {
        hr_pack<Out> results;
#pragma unroll
        for (int i = 0; i < HR_PACK; i++) {
            bool is_second = first_channel + i >= HR_TWIST_CHANNELS;
            auto value = [&](int channel) {
                return is_second ? +pixels.at[1][channel] : +pixels.at[0][channel];
            };
            const float *row = rows[i % HR_TWIST_CHANNELS];
            hr_store_float(results.at, TO, i,
                           hr_twist_mix(row, offset, value(0), value(1), value(2)));
        }
        ((hr_pack<Out> *)out)[pack] = results;
    };
    hr_load_ahead<HR_TWIST_THREADS, HR_PACKS_IN_FLIGHT>(packs, load, mix);
}

template <hr_dtype FROM, typename In, hr_dtype TO, typename Out>
HR_DEVICE void twist_tile(const hr_twist_job &job, int64_t begin, uint32_t count) {
    const In *in = (const In *)job.in + begin;
    Out *out = (Out *)job.out + begin;
    if (job.twist.is_uniform) {
        scale_values<TO>(job.twist, in, out, count);
        return;
    }
    uint32_t packs = hr_starts_pack(out) ? count / HR_PACK : 0;
    mix_packs<TO>(job.twist, in, out, packs);
    twist_singly<2 * HR_PACKS_IN_FLIGHT>(job, FROM, TO, begin + packs * HR_PACK, begin + count);
}

HR_KERNEL(twist, HR_TWIST_THREADS, hr_twist_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    __shared__ hr_twist_job job;
    hr_share_job(&job, &params.jobs[tile.job]);
    int64_t begin = (int64_t)tile.index * HR_TWIST_TILE;
    uint32_t count = (uint32_t)HR_MIN(job.values - begin, HR_TWIST_TILE);
    if (job.from == HR_FLOAT32 && job.to == HR_FLOAT32) {
        twist_tile<HR_FLOAT32, float, HR_FLOAT32, float>(job, begin, count);
    } else if (job.from == HR_UINT8 && job.to == HR_FLOAT32) {
        twist_tile<HR_UINT8, uint8_t, HR_FLOAT32, float>(job, begin, count);
    } else if (job.from == HR_FLOAT32 && job.to == HR_UINT8) {
        twist_tile<HR_FLOAT32, float, HR_UINT8, uint8_t>(job, begin, count);
    } else {
        twist_singly<1>(job, job.from, job.to, begin, begin + count);
    }
}

HR_DEVICE rgb_quad twist_quad(const hr_fixed_twist &twist, rgb_quad in) {
    rgb_quad out;
#pragma unroll
    for (int channel = 0; channel < HR_TWIST_CHANNELS; channel++) {
        uint32_t levels[HR_QUAD];
#pragma unroll
        for (int i = 0; i < HR_QUAD; i++) {
            levels[i] = hr_fixed_twist_channel(&twist, channel, hr_byte(in.planes[0], i),
                                               hr_byte(in.planes[1], i), hr_byte(in.planes[2], i));
        }
        out.planes[channel] = hr_pack_bytes(levels, 0);
    }
    return out;
}

HR_KERNEL(fixed_twist, HR_STORE_THREADS, hr_fixed_twist_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    __shared__ hr_fixed_twist_job job;
    hr_share_job(&job, &params.jobs[tile.job]);
    hr_store_tile<HR_TWIST_CHANNELS>(job.images, tile.index,
                                     [&](rgb_quad quad) { return twist_quad(job.twist, quad); });
}

/* The three words that hold a quad's pixels. */
struct quad_words {
    uint32_t at[HR_TWIST_CHANNELS];
};

HR_DEVICE quad_words twist_words(const hr_fixed_twist &twist, quad_words in) {
    uint32_t levels[HR_QUAD * HR_TWIST_CHANNELS];
    auto byte = [&](int index) { return (int)hr_byte(in.at[index / HR_QUAD], index % HR_QUAD); };
#pragma unroll
    for (int i = 0; i < HR_QUAD * HR_TWIST_CHANNELS; i++) {
        int channel = i % HR_TWIST_CHANNELS;
        int red = i - channel;
        levels[i] =
            hr_fixed_twist_channel(&twist, channel, byte(red), byte(red + 1), byte(red + 2));
    }
    quad_words out;
#pragma unroll
    for (int word = 0; word < HR_TWIST_CHANNELS; word++) {
        out.at[word] = hr_pack_bytes(&levels[word * HR_QUAD], 0);
    }
    return out;
}

HR_KERNEL(dense_twist, HR_STORE_THREADS, hr_dense_twist_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_dense_twist_job job = params.jobs[tile.job];
    uint32_t begin = tile.index * HR_STORE_TILE_QUADS;
    const quad_words *in = (const quad_words *)job.in + begin;
    quad_words *out = (quad_words *)job.out + begin;
    hr_load_ahead<HR_STORE_THREADS, HR_STORE_THREAD_QUADS>(
        HR_MIN(job.quads - begin, HR_STORE_TILE_QUADS), [&](uint32_t quad) { return in[quad]; },
        [&](uint32_t quad, quad_words words) { out[quad] = twist_words(job.twist, words); });
}
