#include "base/cpu.h"
#include "kernels/augment/step_loops.h"

static void count_levels(const hr_step_job *job, uint32_t histograms[HR_RGB][HR_LEVELS]) {
    int32_t pixels = job->height * job->width;
    for (int32_t i = 0; i < pixels; i++) {
        hr_rgb counted = hr_counted(job->step.kind, hr_rgb_load(job->in, i));
        for (int channel = 0; channel < HR_RGB; channel++) {
            histograms[channel][hr_rgb_level(counted, channel)]++;
        }
    }
}

void hr_step_curves(const hr_step_job *job, uint8_t *curves) {
    uint32_t histograms[HR_RGB][HR_LEVELS] = {0};
    if (hr_step_counts(job->step.kind)) {
        count_levels(job, histograms);
    }
    for (int channel = 0; channel < HR_RGB; channel++) {
        hr_tones tones = hr_tones_of(histograms[channel]);
        uint32_t darker = 0;
        for (int32_t level = 0; level < HR_LEVELS; level++) {
            *curves++ = (uint8_t)hr_curve_level(&job->step, tones, level, darker);
            darker += histograms[channel][level];
        }
    }
}

void hr_step_run_reference(const hr_step_job *job) {
    uint8_t curves[HR_RGB * HR_LEVELS] = {0};
    if (hr_step_is_curve(job->step.kind)) {
        hr_step_curves(job, curves);
    }
    each_pixel(job, curves);
}

void hr_step_run(const hr_step_job *job) {
#ifdef __x86_64__
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_step_run_avx2(job);
        return;
    }
#endif
    run_step(job);
}
