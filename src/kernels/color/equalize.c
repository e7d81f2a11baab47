#include "kernels/color/equalize.h"

static void fill_table(const uint32_t *histogram, uint32_t pixels, uint8_t *table) {
    uint32_t up_to = 0;
    uint32_t darkest = 0;
    for (int level = 0; level < HR_EQUALIZE_LEVELS; level++) {
        up_to += histogram[level];
        darkest = darkest > 0 ? darkest : up_to;
        table[level] = hr_equalized_level(level, up_to, darkest, pixels);
    }
}

/* Inlined with a constant number of channels, the inner loops are unrolled. */
HR_INLINE void equalize(hr_equalize_job job, int channels) {
    uint32_t histograms[HR_EQUALIZE_MAX_CHANNELS][HR_EQUALIZE_LEVELS] = {0};
    uint8_t tables[HR_EQUALIZE_MAX_CHANNELS][HR_EQUALIZE_LEVELS];
    int64_t end = job.pixels * job.stride;
    for (int64_t pixel = 0; pixel < end; pixel += job.stride) {
        for (int channel = 0; channel < channels; channel++) {
            histograms[channel][job.in[pixel + channel]]++;
        }
    }
    for (int channel = 0; channel < channels; channel++) {
        fill_table(histograms[channel], job.pixels, tables[channel]);
    }
    for (int64_t pixel = 0; pixel < end; pixel += job.stride) {
        for (int channel = 0; channel < channels; channel++) {
            job.out[pixel + channel] = tables[channel][job.in[pixel + channel]];
        }
    }
}

void hr_equalize_run(const hr_equalize_job *job) {
    if (job->channels == 1) {
        equalize(*job, 1);
    } else if (job->channels == 3) {
        equalize(*job, 3);
    } else {
        equalize(*job, job->channels);
    }
}
