/* The fixed-point colour twist against its scalar form, and against floats. */
#include "base/random.h"
#include "check.h"
#include "kernels/color/twist.h"

#define CASES 3000
#define MAX_WIDTH 150
#define MAX_VALUES (MAX_WIDTH * HR_TWIST_CHANNELS)
#define MAX_ERROR 0.6F /* half a level from rounding, and a tenth from the factors */

static float draw_signed(hr_rng *rng, float limit) {
    return (float)(2 * hr_rng_unit(rng) - 1) * limit;
}

static hr_twist draw_twist(hr_rng *rng) {
    float limit = hr_rng_below(rng, 2) ? 1 : 7.99F;
    hr_twist twist = {.offset = draw_signed(rng, 300)};
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            twist.matrix[row][column] = draw_signed(rng, limit);
        }
    }
    return twist;
}

static void test_matches_references(hr_rng *rng) {
    int32_t width = 1 + (int32_t)hr_rng_below(rng, MAX_WIDTH);
    uint8_t in[MAX_VALUES];
    for (int i = 0; i < MAX_VALUES; i++) {
        in[i] = (uint8_t)hr_rng_u32(rng);
    }
    float exact[MAX_VALUES];
    int64_t values = (int64_t)width * HR_TWIST_CHANNELS;
    hr_twist_job float_job = {in, exact, values, HR_UINT8, HR_FLOAT32, draw_twist(rng)};
    hr_twist_run(&float_job);

    uint8_t row[MAX_VALUES];
    uint8_t out[MAX_VALUES];
    hr_store store = hr_store_copy(1, width, HR_TWIST_CHANNELS);
    hr_fixed_twist_job job = {.images = hr_store_job_for(&store, in, 1, 1, width, out)};
    CHECK(hr_fix_twist(&float_job.twist, &job.twist));
    hr_fixed_twist_run(&job, row);

    for (int i = 0; i < values; i++) {
        int channel = i % HR_TWIST_CHANNELS;
        const uint8_t *rgb = &in[i - channel];
        CHECK(out[i] == hr_fixed_twist_channel(&job.twist, channel, rgb[0], rgb[1], rgb[2]));
        CHECK(fabsf((float)out[i] - HR_CLAMP(exact[i], 0, UINT8_MAX)) < MAX_ERROR);
    }
}

static void test_declines_what_would_overflow(void) {
    hr_fixed_twist fixed;
    CHECK(!hr_fix_twist(&(hr_twist){.matrix[1][2] = 8}, &fixed));
    CHECK(!hr_fix_twist(&(hr_twist){.matrix[2][0] = -3e38F}, &fixed));
    CHECK(!hr_fix_twist(&(hr_twist){.offset = -1e6F}, &fixed));
}

int main(void) {
    test_declines_what_would_overflow();
    for (int i = 0; i < CASES; i++) {
        hr_rng rng = hr_rng_at(1, i);
        test_matches_references(&rng);
    }
    return 0;
}
