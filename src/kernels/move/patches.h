/* Cuts RGB frames into the rows of patches that a vision transformer takes.
 *
 * A patch is `depth` frames of size x size pixels, in the order channel, frame, y, x. The last
 * frame repeats to fill it. Patches come by squares of merge x merge, row by row in and among
 * those. */
#ifndef HR_KERNELS_MOVE_PATCHES_H
#define HR_KERNELS_MOVE_PATCHES_H

#include "device/tiles.h"

#define HR_PATCH_CHANNELS 3
#define HR_PATCH_LEVELS 256
#define HR_PATCHING_THREADS 256
#define HR_PATCHES_PER_TILE 16

typedef struct hr_patch_form {
    int32_t size, merge, depth;
    int32_t element_size; /* of the output: 2 or 4 bytes */
} hr_patch_form;

typedef struct hr_patching_job {
    const uint8_t *in;
    void *out;
    const uint32_t *values; /* the output's bits for each channel, and each level in it */
    hr_patch_form form;
    int32_t frames, height, width; /* the last two are multiples of size x merge */
} hr_patching_job;

typedef struct hr_patching_params {
    const hr_patching_job *jobs;
    hr_tiles tiles;
} hr_patching_params;

/* Where a patch begins, or where an element lies in its patch. */
typedef struct hr_patch_place {
    int32_t channel, frame;
    int64_t offset; /* in bytes, within a frame */
} hr_patch_place;

HR_INLINE int32_t hr_patch_elements(hr_patch_form form) {
    return HR_PATCH_CHANNELS * form.depth * form.size * form.size;
}

HR_INLINE int64_t hr_patch_count(const hr_patching_job *job) {
    int64_t in_frame = (int64_t)(job->height / job->form.size) * (job->width / job->form.size);
    return HR_DIVIDE_UP(job->frames, job->form.depth) * in_frame;
}

HR_INLINE hr_patch_place hr_patch_start(const hr_patching_job *job, int64_t patch) {
    int32_t size = job->form.size;
    int32_t merge = job->form.merge;
    int64_t in_frame = (int64_t)(job->height / size) * (job->width / size);
    int32_t square = (int32_t)(patch % in_frame) / (merge * merge);
    int32_t within = (int32_t)(patch % in_frame) % (merge * merge);
    int32_t squares_in_row = job->width / size / merge;
    int64_t row = square / squares_in_row * merge + within / merge;
    int64_t column = square % squares_in_row * merge + within % merge;
    hr_patch_place start = {0, (int32_t)(patch / in_frame) * job->form.depth,
                            (row * job->width + column) * size * HR_PATCH_CHANNELS};
    return start;
}

HR_INLINE hr_patch_place hr_patch_element(const hr_patching_job *job, int32_t element) {
    int32_t size = job->form.size;
    int32_t plane = element / (size * size);
    int32_t channel = plane / job->form.depth;
    int64_t pixel = (int64_t)(element / size % size) * job->width + element % size;
    hr_patch_place place = {channel, plane % job->form.depth, pixel * HR_PATCH_CHANNELS + channel};
    return place;
}

HR_INLINE const uint8_t *hr_patch_frame(const hr_patching_job *job, int32_t frame) {
    int64_t frame_size = (int64_t)job->height * job->width * HR_PATCH_CHANNELS;
    return job->in + HR_MIN(frame, job->frames - 1) * frame_size;
}

/* The definition of the output's element at `index`. */
HR_INLINE void hr_patch_store(const hr_patching_job *job, hr_patch_place start,
                              hr_patch_place element, int64_t index) {
    uint8_t level = hr_patch_frame(job, start.frame + element.frame)[start.offset + element.offset];
    uint32_t bits = job->values[element.channel * HR_PATCH_LEVELS + level];
    if (job->form.element_size == sizeof(uint16_t)) {
        ((uint16_t *)job->out)[index] = (uint16_t)bits;
    } else {
        ((uint32_t *)job->out)[index] = bits;
    }
}

void hr_cut_patches(const hr_patching_job *job);
void hr_cut_patches_reference(const hr_patching_job *job);

#endif
