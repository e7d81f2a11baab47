/* A block makes one run of outputs. */
#include "device/kernel.cuh"

#include "kernels/audio/sinc.h"

HR_KERNEL(resample_sinc, HR_SINC_RUN, hr_sinc_params) {
    __shared__ float offsets[HR_SINC_RUN];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_sinc_job job = params.jobs[tile.job];
    int64_t run = (int64_t)tile.index * HR_SINC_RUN;
    int64_t input;
    float offset = hr_sinc_run_start(&job, run, &input);
    if (threadIdx.x == 0) {
        float step = (float)job.step;
        for (int i = 0; i < HR_SINC_RUN; i++) {
            offsets[i] = offset;
            offset += step;
        }
    }
    __syncthreads();
    int64_t output = run + threadIdx.x;
    if (output >= job.out_length) {
        return;
    }
    hr_sinc_place place = hr_sinc_place_at(offsets[threadIdx.x]);
    for (int64_t channel = 0; channel < job.channels; channel++) {
        float value = job.from == HR_FLOAT32
                          ? hr_sinc_value(&job, HR_FLOAT32, input, place, channel)
                          : hr_sinc_value(&job, job.from, input, place, channel);
        hr_store_float(job.out, job.to, output * job.channels + channel, value);
    }
}
