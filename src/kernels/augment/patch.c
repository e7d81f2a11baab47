#include "kernels/augment/patch.h"

#include <string.h>

static void copy_box(const hr_patch_job *job) {
    size_t size = hr_dtype_size(job->dtype);
    for (int32_t channel = 0; channel < job->channels; channel++) {
        for (int32_t y = job->box.y; y < job->box.y + job->box.height; y++) {
            size_t start = size * ((channel * job->height + y) * job->width + job->box.x);
            memcpy((char *)job->image + start, (const char *)job->other + start,
                   size * job->box.width);
        }
    }
}

void hr_patch_run(const hr_patch_job *job) {
    if (job->kind == HR_PATCH_IMAGE) {
        copy_box(job);
        return;
    }
    uint32_t groups = hr_patch_groups(job);
    for (uint32_t group = 0; group < groups; group++) {
        hr_patch_group(job, group);
    }
}

void hr_mixture_run(const hr_mixture_job *job) {
    const hr_mixture_job copy = *job; /* which no store can change */
    if (copy.dtype == HR_FLOAT32) {
        HR_INDEPENDENT_ITERATIONS
        for (uint32_t i = 0; i < copy.count; i++) {
            hr_mix_element(&copy, HR_FLOAT32, i);
        }
        return;
    }
    for (uint32_t i = 0; i < copy.count; i++) {
        hr_mix_element(&copy, copy.dtype, i);
    }
}

void hr_targets_run(const hr_targets_job *job) {
    const hr_targets_job copy = *job;
    for (uint32_t i = 0; i < copy.count; i++) {
        copy.out[i] = hr_target(&copy, i);
    }
}
