#include "check.h"

#include "base/random.h"
#include "kernels/move/patches.h"

#define CASES 200

static int32_t up_to(hr_rng *rng, int most) {
    return 1 + (int32_t)hr_rng_below(rng, most);
}

static void *noise(hr_rng *rng, size_t size) {
    uint8_t *bytes = malloc(size);
    CHECK(bytes != NULL);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)hr_rng_u32(rng);
    }
    return bytes;
}

static void test_matches_reference(hr_rng *rng) {
    hr_patch_form form = {up_to(rng, 16), up_to(rng, 3), up_to(rng, 3), 2 * up_to(rng, 2)};
    hr_patching_job job = {
        .form = form,
        .frames = up_to(rng, 4),
        .height = form.size * form.merge * up_to(rng, 3),
        .width = form.size * form.merge * up_to(rng, 3),
    };
    size_t size = hr_patch_count(&job) * hr_patch_elements(form) * form.element_size;
    void *in = noise(rng, (size_t)job.frames * job.height * job.width * HR_PATCH_CHANNELS);
    void *values = noise(rng, sizeof(uint32_t) * HR_PATCH_CHANNELS * HR_PATCH_LEVELS);
    void *expected = noise(rng, size);
    job.in = in;
    job.values = values;
    job.out = expected;
    hr_cut_patches_reference(&job);
    job.out = noise(rng, size);
    hr_cut_patches(&job);
    CHECK(memcmp(job.out, expected, size) == 0);
    free(job.out);
    free(expected);
    free(values);
    free(in);
}

int main(void) {
    for (int i = 0; i < CASES; i++) {
        hr_rng rng = hr_rng_at(1, i);
        test_matches_reference(&rng);
    }
    return 0;
}
