#include "device/kernel.cuh"

#include "kernels/move/weave.h"

#define WORD_BYTES 4

/* A thread loads this many units before it stores, so that they wait for memory together. */
#define GROUP_UNITS 16

/* Where one unit of each of a thread's words comes from. */
struct unit_source {
    const char *in;
    int step; /* from word to word */
};

/* `index` counts the plane's units. It is negative for those before the plane in its first word. */
HR_DEVICE unit_source find_source(const hr_weave_job *job, int plane, int index, int index_step) {
    const int margin = sizeof(uint32_t);
    uint32_t channels = job->channels;
    uint32_t shifted = index + margin * channels;
    int pixel = (int)(shifted / channels) - margin;
    int step = job->steps[shifted % channels];
    return {job->sources[shifted % channels] + plane * job->plane_stride + pixel * step,
            (int)(index_step / channels) * step};
}

template <typename Unit> HR_DEVICE uint32_t load_unit(unit_source source, int word) {
    return __ldg((const Unit *)(source.in + word * source.step));
}

template <typename Unit> HR_DEVICE void weave_tile(const hr_weave_job *job, uint32_t tile) {
    const int word_units = WORD_BYTES / sizeof(Unit);
    const int group = GROUP_UNITS / word_units;
    const int step = HR_WEAVE_THREADS * word_units;
    /* Planes take turns, as they often read the same memory. */
    int plane = (int)(tile % job->planes);
    int count = job->pixels * job->channels;
    Unit *out = (Unit *)job->out + plane * count;
    int lead = (int)((uintptr_t)out % sizeof(uint32_t) / sizeof(Unit));
    int begin = (int)(tile / job->planes) * HR_WEAVE_THREAD_WORDS * step - lead;
    int end = min(begin + HR_WEAVE_THREAD_WORDS * step, count);
    int index = begin + (int)threadIdx.x * word_units;
    unit_source sources[word_units];
#pragma unroll
    for (int unit = 0; unit < word_units; unit++) {
        sources[unit] = find_source(job, plane, index + unit, step);
    }
    for (; index < end; index += group * step) {
        if (index >= 0 && index + (group - 1) * step + word_units <= end) {
            uint32_t words[group] = {};
#pragma unroll
            for (int i = 0; i < GROUP_UNITS; i++) {
                int unit = i % word_units;
                words[i / word_units] |= load_unit<Unit>(sources[unit], i / word_units)
                                         << unit * sizeof(Unit) * 8;
            }
#pragma unroll
            for (int word = 0; word < group; word++) {
                *(uint32_t *)(out + index + word * step) = words[word];
            }
        } else {
#pragma unroll
            for (int i = 0; i < GROUP_UNITS; i++) {
                int place = index + i / word_units * step + i % word_units;
                if (place >= 0 && place < end) {
                    out[place] = (Unit)load_unit<Unit>(sources[i % word_units], i / word_units);
                }
            }
        }
#pragma unroll
        for (int unit = 0; unit < word_units; unit++) {
            sources[unit].in += group * sources[unit].step;
        }
    }
}

HR_KERNEL(weave_channels, HR_WEAVE_THREADS, hr_weave_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_weave_job *job = &params.jobs[tile.job];
    if (job->unit == sizeof(uint8_t)) {
        weave_tile<uint8_t>(job, tile.index);
    } else if (job->unit == sizeof(uint16_t)) {
        weave_tile<uint16_t>(job, tile.index);
    } else {
        weave_tile<uint32_t>(job, tile.index);
    }
}
