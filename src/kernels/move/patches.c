#include "kernels/move/patches.h"

#include <string.h>

void hr_cut_patches_reference(const hr_patching_job *job) {
    int32_t elements = hr_patch_elements(job->form);
    for (int64_t patch = 0; patch < hr_patch_count(job); patch++) {
        for (int32_t element = 0; element < elements; element++) {
            hr_patch_store(job, hr_patch_start(job, patch), hr_patch_element(job, element),
                           patch * elements + element);
        }
    }
}

/* One channel of one frame of a patch. */
static void cut_plane(const hr_patching_job *job, const uint8_t *restrict in,
                      const uint32_t *restrict values, void *restrict out) {
    int64_t size = job->form.size;
    int64_t stride = (int64_t)job->width * HR_PATCH_CHANNELS;
    bool is_narrow = job->form.element_size == sizeof(uint16_t);
    for (int64_t y = 0; y < size; y++, in += stride) {
        for (int64_t x = 0; is_narrow && x < size; x++) {
            ((uint16_t *)out)[y * size + x] = (uint16_t)values[in[x * HR_PATCH_CHANNELS]];
        }
        for (int64_t x = 0; !is_narrow && x < size; x++) {
            ((uint32_t *)out)[y * size + x] = values[in[x * HR_PATCH_CHANNELS]];
        }
    }
}

void hr_cut_patches(const hr_patching_job *job) {
    size_t plane_bytes = (size_t)job->form.size * job->form.size * job->form.element_size;
    uint8_t *out = job->out;
    for (int64_t patch = 0; patch < hr_patch_count(job); patch++) {
        hr_patch_place start = hr_patch_start(job, patch);
        for (int64_t channel = 0; channel < HR_PATCH_CHANNELS; channel++) {
            for (int32_t frame = start.frame; frame < start.frame + job->form.depth; frame++) {
                if (frame < job->frames) {
                    cut_plane(job, hr_patch_frame(job, frame) + start.offset + channel,
                              job->values + channel * HR_PATCH_LEVELS, out);
                } else {
                    memcpy(out, out - plane_bytes, plane_bytes);
                }
                out += plane_bytes;
            }
        }
    }
}
