/* The colour and filter kernels that the processor chooses, against their plain forms. */
#include <string.h>

#include "base/random.h"
#include "check.h"
#include "codecs/jpeg/round_trip_loops.h"
#include "kernels/color/color_space.h"
#include "kernels/color/demosaic.h"
#include "kernels/color/twist.h"
#include "kernels/filters/correlate.h"

#define CASES 60
#define MAX_HEIGHT 20
#define MAX_WIDTH 300
#define MAX_VALUES (MAX_HEIGHT * MAX_WIDTH * 3)
#define RADIUS 2

static uint16_t in[MAX_VALUES];
static float actual[MAX_VALUES], expected[MAX_VALUES];

/* Both arrays are compared whole, which also shows a write past the end. */
static void check_and_clear(void) {
    CHECK(memcmp((const char *)actual, (const char *)expected, sizeof actual) == 0);
    memset(actual, 0, sizeof actual);
    memset(expected, 0, sizeof expected);
}

static void test_color_spaces(int64_t pixels) {
    for (hr_color from = HR_COLOR_RGB; from < HR_COLOR_ANY; from++) {
        for (hr_color to = HR_COLOR_RGB; to < HR_COLOR_ANY; to++) {
            hr_color_space_run(
                &(hr_color_space_job){(uint8_t *)in, (uint8_t *)actual, pixels, from, to});
            for (int64_t i = 0; i < pixels; i++) {
                hr_convert_color((uint8_t *)in, from, (uint8_t *)expected, to, i);
            }
            check_and_clear();
        }
    }
}

static void test_twist(int64_t pixels, hr_dtype to, bool is_uniform) {
    hr_twist twist = {{{1.3F, -0.2F, 0.1F}, {0.3F, 0.9F, 0}, {-1, 0.5F, 2}}, -20.5F, is_uniform};
    hr_twist_job job = {in, actual, pixels * HR_TWIST_CHANNELS, HR_UINT8, to, twist};
    hr_twist_run(&job);
    job.out = expected;
    hr_twist_all(job, HR_UINT8, to);
    check_and_clear();
}

static void test_demosaic(hr_demosaic_job job) {
    job.in = in;
    job.out = actual;
    hr_demosaic_run(&job);
    job.out = expected;
    for (int32_t y = 0; y < job.height; y++) {
        for (int32_t x = 0; x < job.width; x++) {
            hr_demosaic_pixel(&job, hr_mosaic_row(&job, y), y, x, false);
        }
    }
    check_and_clear();
}

static void test_round_trip(int32_t height, int32_t width, int64_t quality) {
    static uint8_t planes[2 * MAX_VALUES];
    static uint8_t scratch[2 * HR_TRIP_SCRATCH_ROWS * MAX_WIDTH];
    hr_trip_job job = {.in = (uint8_t *)in, .planes = planes, .height = height, .width = width};
    hr_trip_set_quality(&job, quality);
    job.out = (uint8_t *)actual;
    hr_trip_run(&job, scratch);
    job.out = (uint8_t *)expected;
    hr_trip_reference(&job, scratch);
    check_and_clear();
}

static void test_correlate(int32_t width) {
    static const float weights[] = {0.3F, -0.7F, 1.1F};
    static float scratch[MAX_VALUES];
    hr_correlate_job job = {
        .in = in,
        .out = actual,
        .weights = weights,
        .from = HR_UINT16,
        .to = HR_FLOAT32,
        .volumes = 1,
        .channels = 1,
        .in_size = {1, 1, width + HR_COUNT(weights) - 1},
        .out_size = {1, 1, width},
        .window = {1, 1, HR_COUNT(weights)},
    };
    hr_correlate_run(&job, scratch);
    for (int32_t x = 0; x < width; x++) {
        for (int tap = 0; tap < HR_COUNT(weights); tap++) {
            expected[x] += weights[tap] * (float)in[x + tap];
        }
    }
    check_and_clear();
}

static void test_convolve(int32_t length, int32_t inner) {
    static const float weights[RADIUS + 1] = {0.3F, -0.7F, 1.1F};
    static float scratch[MAX_VALUES];
    hr_convolve_job job = {in,     actual, HR_UINT8, HR_FLOAT32, 1,
                           length, inner,  weights,  RADIUS,     NULL};
    hr_convolve_run(&job, scratch);
    job.out = expected;
    for (int64_t i = 0; i < hr_convolve_elements(&job); i++) {
        hr_convolve_element(&job, HR_UINT8, i);
    }
    check_and_clear();
}

int main(void) {
    for (int number = 0; number < CASES; number++) {
        hr_rng rng = hr_rng_at(1, number);
        for (int i = 0; i < MAX_VALUES; i++) {
            in[i] = (uint16_t)hr_rng_u32(&rng);
        }
        int32_t height = 2 + (int32_t)hr_rng_below(&rng, MAX_HEIGHT - 1);
        int32_t width = 2 + (int32_t)hr_rng_below(&rng, MAX_WIDTH - 1);
        test_color_spaces(width);
        test_twist(width, number % 2 ? HR_UINT8 : HR_FLOAT32, number % 3 == 0);
        test_demosaic((hr_demosaic_job){.height = height,
                                        .width = width,
                                        .blue_y = number / 2 % 2,
                                        .blue_x = number % 3 % 2,
                                        .method = number % (HR_DEMOSAIC_CHROMA + 1),
                                        .is_wide = number % 2});
        test_round_trip(height, width, (int64_t)hr_rng_below(&rng, 101));
        test_correlate(width);
        test_convolve(height, width);
    }
    return 0;
}
