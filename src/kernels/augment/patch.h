/* Erasing and mixing, on planar (CHW) images of any type. */
#ifndef HR_KERNELS_AUGMENT_PATCH_H
#define HR_KERNELS_AUGMENT_PATCH_H

#include "device/tiles.h"
#include "kernels/convert.h"
#include "kernels/random/variates.h"

#define HR_PATCH_THREADS 256
#define HR_PATCH_TILE 4096 /* elements */
#define HR_PATCH_MAX_CHANNELS 4

typedef enum hr_patch_kind {
    HR_PATCH_COLOR,
    HR_PATCH_NOISE,
    HR_PATCH_IMAGE, /* the same place of another image */
} hr_patch_kind;

/* Overwrites a box, which is not empty, in all channels. */
typedef struct hr_patch_job {
    hr_patch_kind kind;
    hr_dtype dtype;
    void *image;
    int32_t channels, height, width;
    hr_region box;
    float color[HR_PATCH_MAX_CHANNELS];
    uint64_t noise_key;
    const void *other;
} hr_patch_job;

/* out = own * own_weight + other * other_weight */
typedef struct hr_mixture_job {
    hr_dtype dtype;
    const void *own, *other;
    void *out;
    uint32_t count;
    float own_weight, other_weight;
} hr_mixture_job;

/* The same mixture, of two classes' one-hot vectors. */
typedef struct hr_targets_job {
    float *out;
    uint32_t count;
    uint32_t own, other;
    float own_weight, other_weight;
    float on, off;
} hr_targets_job;

typedef struct hr_patch_params {
    const hr_patch_job *jobs;
    hr_tiles tiles;
} hr_patch_params;

typedef struct hr_mixture_params {
    const hr_mixture_job *jobs;
    hr_tiles tiles;
} hr_mixture_params;

typedef struct hr_targets_params {
    const hr_targets_job *jobs;
    hr_tiles tiles;
} hr_targets_params;

/* A patch is painted in groups of neighbours in a row: as many as one block of noise gives. */
#define HR_PATCH_GROUP 4

HR_INLINE uint32_t hr_patch_groups(const hr_patch_job *job) {
    return (uint32_t)job->channels * job->box.height * HR_DIVIDE_UP(job->box.width, HR_PATCH_GROUP);
}

HR_INLINE void hr_patch_group(const hr_patch_job *job, uint32_t group) {
    uint32_t in_row = HR_DIVIDE_UP(job->box.width, HR_PATCH_GROUP);
    int32_t x = (int32_t)(group % in_row) * HR_PATCH_GROUP;
    int32_t y = (int32_t)(group / in_row % job->box.height);
    int32_t channel = (int32_t)(group / in_row / job->box.height);
    int32_t first = (channel * job->height + job->box.y + y) * job->width + job->box.x + x;

    uint32_t noise[HR_PATCH_GROUP] = {0};
    if (job->kind == HR_PATCH_NOISE) {
        hr_philox(job->noise_key, 0, group, noise);
        hr_words_to_normals(noise);
        hr_words_to_normals(noise + 2);
    }
    for (int32_t i = 0; i < HR_PATCH_GROUP; i++) {
        if (x + i < job->box.width) {
            float value = job->kind == HR_PATCH_IMAGE
                              ? hr_load_float(job->other, job->dtype, first + i)
                              : job->color[channel];
            value = job->kind == HR_PATCH_NOISE ? hr_float_from_bits(noise[i]) : value;
            hr_store_float(job->image, job->dtype, first + i, value);
        }
    }
}

/* `dtype` is the job's, given apart so that a caller can make it a constant. */
HR_INLINE void hr_mix_element(const hr_mixture_job *job, hr_dtype dtype, uint32_t index) {
    float own = hr_load_float(job->own, dtype, index) * job->own_weight;
    float other = hr_load_float(job->other, dtype, index) * job->other_weight;
    hr_store_float(job->out, dtype, index, own + other);
}

HR_INLINE float hr_target(const hr_targets_job *job, uint32_t index) {
    return (index == job->own ? job->on : job->off) * job->own_weight +
           (index == job->other ? job->on : job->off) * job->other_weight;
}

void hr_patch_run(const hr_patch_job *job);
void hr_mixture_run(const hr_mixture_job *job);
void hr_targets_run(const hr_targets_job *job);

#endif
