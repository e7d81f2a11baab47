/* The host's strips against single draws, and the series against the C library. */
#include "check.h"
#include "kernels/random/draw.h"

enum {
    CHANNELS = 3,
    MAX_DRAWS = 2500,
    MAX_ELEMENTS = MAX_DRAWS * CHANNELS,
};

static void test_series(void) {
    hr_rng rng = hr_rng_at(1, 0);
    for (int trial = 0; trial < 100000; trial++) {
        double value = ldexp(hr_rng_positive(&rng), (int)hr_rng_below(&rng, 42) - 32);
        CHECK(fabs(hr_series_log(value) - log(value)) < 1e-14);
        CHECK(fabs(hr_series_logf((float)value) - log(value)) < 4e-6);
        CHECK(fabs(hr_series_exp(-value) / exp(-value) - 1) < 1e-12);
        CHECK(fabs(hr_series_exp(value) / exp(value) - 1) < 1e-12);
        double count = 2 + (double)hr_rng_below(&rng, 100);
        double chance = count * log(value) - value - lgamma(count + 1);
        CHECK(fabs(hr_poisson_log_chance(count, value) - chance) < 1e-4);
    }
}

static void test_extreme_words(void) {
    uint32_t least[] = {0, 0};
    uint32_t most[] = {UINT32_MAX, UINT32_MAX};
    hr_words_to_normals(least);
    hr_words_to_normals(most);
    CHECK(fabs(hr_float_from_bits(least[0]) - sqrt(64 * HR_LN2)) < 1e-5);
    CHECK(hr_float_from_bits(most[0]) == 0 && hr_float_from_bits(most[1]) == 0);
    for (int mean = 0; mean <= HR_POISSON_SEARCH_LIMIT; mean++) {
        CHECK(hr_word_to_poisson(INT32_MAX, (float)mean) <= mean + 8 * sqrt(mean) + 3);
    }
}

static void compare(hr_rng *rng, hr_draw_job job) {
    static uint64_t in[MAX_ELEMENTS];
    static uint64_t results[2][MAX_ELEMENTS];
    for (int i = 0; i < MAX_ELEMENTS; i++) {
        hr_store_double(in, job.dtype, i, 255 * hr_rng_unit(rng));
    }
    memset(results, 0, sizeof results);
    job.key = hr_rng_u64(rng);
    job.position = hr_rng_u64(rng);
    job.count = (int64_t)hr_rng_below(rng, MAX_DRAWS);
    job.in = in;
    job.out = results[0];
    hr_draw_run(&job);
    job.out = results[1];
    hr_draw_run_reference(&job);
    CHECK(memcmp(results[0], results[1], sizeof *results) == 0);
}

static void test_strips(void) {
    static const hr_dtype types[] = {HR_UINT8, HR_INT32, HR_FLOAT32, HR_BOOL, HR_FLOAT16};
    const hr_threshold third = hr_threshold_of(1.0 / 3);
    const hr_draw_job jobs[] = {
        {.kind = HR_DRAW_UNIFORM, .uniform = {-5, 300, 299, 299}},
        {.kind = HR_DRAW_NORMAL, .normal = {3, 50}},
        {.kind = HR_DRAW_COIN, .heads = third},
        {.kind = HR_DRAW_BETA, .beta = {0.5F, 2}},
        {.kind = HR_DRAW_CHOICE, .choice.item_count = 7},
        {.kind = HR_DRAW_GAUSSIAN_NOISE, .normal = {3, 50}},
        {.kind = HR_DRAW_SHOT_NOISE, .shot_factor = 5},
        {.kind = HR_DRAW_SHOT_NOISE, .shot_factor = 20},
        {.kind = HR_DRAW_SALT_AND_PEPPER, .speckles = {third, 2 * third, {1}, {0}, CHANNELS, 1}},
    };
    hr_rng rng = hr_rng_at(2, 0);
    for (int i = 0; i < HR_COUNT(jobs); i++) {
        for (int trial = 0; trial < 4 * HR_COUNT(types); trial++) {
            hr_draw_job job = jobs[i];
            job.dtype = types[trial % HR_COUNT(types)];
            compare(&rng, job);
        }
    }
}

int main(void) {
    test_series();
    test_extreme_words();
    test_strips();
    return 0;
}
