/* The fast conversion of pictures against the reference, and the reference against the formula. */
#include <math.h>

#include "base/random.h"
#include "check.h"
#include "kernels/color/picture.h"

#define MAX_WIDTH 70
#define ROWS 3
#define VALUES (ROWS * MAX_WIDTH * HR_PICTURE_COMPONENTS)
#define CASES 3000

/* Planes have their exact size, so that a sanitizer sees any read past them. */
static hr_picture draw_picture(hr_rng *rng) {
    static const int32_t depths[] = {8, 8, 10, 12, 16};
    hr_picture picture = {.height = ROWS, .width = 1 + (int32_t)hr_rng_below(rng, MAX_WIDTH)};
    picture.bits = picture.depth = depths[hr_rng_below(rng, HR_COUNT(depths))];
    picture.chroma_shift_x = (int32_t)hr_rng_below(rng, 3);
    picture.chroma_shift_y = (int32_t)hr_rng_below(rng, 2);
    picture.coding.matrix =
        (hr_matrix)(HR_MATRIX_GRAY + (int)hr_rng_below(rng, HR_MATRIX_BT2020 + 2));
    picture.coding.is_full_range = hr_rng_below(rng, 2);
    int32_t bytes = picture.bits > 8 ? 2 : 1;
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        int32_t pitch =
            bytes * HR_DIVIDE_UP(picture.width, i > 0 ? 1 << picture.chroma_shift_x : 1);
        uint8_t *plane = malloc((size_t)ROWS * pitch);
        CHECK(plane != NULL);
        for (int32_t k = 0; k < ROWS * pitch; k++) {
            uint32_t extreme = hr_rng_below(rng, 2) * UINT8_MAX;
            plane[k] = (uint8_t)(hr_rng_below(rng, 2) ? extreme : hr_rng_u32(rng));
        }
        picture.components[i] = (hr_component){plane, pitch, bytes};
    }
    return picture;
}

static void test_matches_reference(hr_rng *rng) {
    _Alignas(float) uint8_t expected[sizeof(float[VALUES])] = {0};
    _Alignas(float) uint8_t actual[sizeof expected] = {0};
    hr_picture picture = draw_picture(rng);
    uint32_t choices = hr_rng_u32(rng);
    hr_pixel_format format = {choices & 1, choices & 2, choices & 4};
    hr_picture_job job = hr_picture_job_of(&picture, format, actual);
    hr_picture_convert(&job);
    job.out = expected;
    for (int32_t i = 0; i < ROWS * picture.width; i++) {
        hr_picture_convert_pixel(&job, i / picture.width, i % picture.width);
    }
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        free((void *)picture.components[i].data);
    }
    CHECK(memcmp(expected, actual, sizeof expected) == 0);
}

static void test_follows_bt709(hr_rng *rng) {
    uint32_t bits = hr_rng_u32(rng);
    const uint8_t samples[] = {bits, bits >> 8, bits >> 16};
    hr_picture picture = {
        .components = {{samples, 1, 1}, {samples + 1, 1, 1}, {samples + 2, 1, 1}},
        .width = 1,
        .height = 1,
        .bits = 8,
        .depth = 8,
        .coding = {HR_MATRIX_BT709, false},
    };
    float actual[HR_PICTURE_COMPONENTS];
    hr_picture_job job = hr_picture_job_of(&picture, (hr_pixel_format){.is_float = true}, actual);
    hr_picture_convert(&job);
    double y = 1.164384 * (samples[0] - 16);
    double cb = samples[1] - 128;
    double cr = samples[2] - 128;
    const double expected[] = {y + 1.792741 * cr, y - 0.213249 * cb - 0.532909 * cr,
                               y + 2.112402 * cb};
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        CHECK(fabs(actual[i] - HR_CLAMP(expected[i], 0, UINT8_MAX)) < 0.07);
    }
}

int main(void) {
    hr_rng rng = hr_rng_at(1, 0);
    for (int i = 0; i < CASES; i++) {
        test_matches_reference(&rng);
        test_follows_bt709(&rng);
    }
    return 0;
}
