/* The host's two blurs against their definitions. */
#include "base/random.h"
#include "check.h"
#include "kernels/filters/blur.h"

#define CASES 400
#define MAX_SIDE 40
#define MAX_VALUES (MAX_SIDE * MAX_SIDE * HR_STORE_MAX_CHANNELS)
#define FIXED_ONE (1 << HR_BLUR_FRACTION_BITS)

static int32_t draw_between(hr_rng *rng, int32_t low, int32_t high) {
    return low + (int32_t)hr_rng_below(rng, high - low + 1);
}

/* Falls off at a random rate. Gives the radius. */
static int32_t draw_weights(hr_rng *rng, float *weights) {
    int32_t radius = draw_between(rng, 0, HR_BLUR_MAX_RADIUS);
    double rate = hr_rng_unit(rng);
    double sum = 1;
    for (int32_t distance = 1; distance <= radius; distance++) {
        sum += 2 * pow(rate, distance);
    }
    for (int32_t distance = 0; distance <= radius; distance++) {
        weights[distance] = (float)(pow(rate, distance) / sum);
    }
    return radius;
}

static hr_blur_taps draw_taps(hr_rng *rng) {
    float weights[HR_BLUR_MAX_RADIUS + 1];
    int32_t radius = draw_weights(rng, weights);
    hr_blur_taps taps = hr_blur_taps_of(weights, radius);
    int32_t sum = 0;
    for (int32_t distance = 0; distance <= taps.radius; distance++) {
        CHECK(taps.weights[distance] >= 0);
        sum += 2 * taps.weights[distance];
    }
    CHECK(sum == FIXED_ONE);
    return taps;
}

static void fill_pixels(hr_rng *rng, uint8_t *pixels) {
    bool extremes = hr_rng_below(rng, 2);
    for (int i = 0; i < MAX_VALUES; i++) {
        pixels[i] = extremes ? (hr_rng_below(rng, 8) > 0) * UINT8_MAX : (uint8_t)hr_rng_u32(rng);
    }
}

static void blur_axis(const hr_blur_taps *taps, const uint8_t *in, uint8_t *out, int count,
                      int length, int stride) {
    for (int i = 0; i < count; i++) {
        int position = i / stride % length;
        const uint8_t *line = in + i - position * stride;
        int32_t sum = FIXED_ONE / 2;
        for (int distance = 0; distance <= taps->radius; distance++) {
            sum += taps->weights[distance] * line[hr_reflect(position - distance, length) * stride];
            sum += taps->weights[distance] * line[hr_reflect(position + distance, length) * stride];
        }
        out[i] = (uint8_t)(sum / FIXED_ONE);
    }
}

static hr_region draw_window(hr_rng *rng, int32_t height, int32_t width) {
    int32_t y = draw_between(rng, 0, height / 2);
    int32_t x = draw_between(rng, 0, width / 2);
    return (hr_region){y, x, draw_between(rng, 1, height - y), draw_between(rng, 1, width - x)};
}

static void test_fixed_blur(hr_rng *rng) {
    static uint8_t in[MAX_VALUES], across[MAX_VALUES], expected[MAX_VALUES], actual[MAX_VALUES];
    fill_pixels(rng, in);
    hr_blur_job job = {0};
    job.height = draw_between(rng, 1, MAX_SIDE);
    job.width = draw_between(rng, 1, MAX_SIDE);
    job.horizontal = draw_taps(rng);
    job.vertical = draw_taps(rng);
    int32_t channels = draw_between(rng, 1, HR_STORE_MAX_CHANNELS);
    hr_store store = hr_store_copy(job.height, job.width, channels);
    store.window = draw_window(rng, job.height, job.width);
    job.images = hr_store_job_for(&store, in, 1, job.height, job.width, actual);
    void *scratch = malloc(hr_blur_scratch_size(&job));
    CHECK(scratch != NULL);
    hr_blur_run(&job, scratch);
    free(scratch);

    int row_size = job.width * channels;
    blur_axis(&job.horizontal, in, across, job.height * row_size, job.width, channels);
    blur_axis(&job.vertical, across, expected, job.height * row_size, job.height, row_size);
    size_t size = (size_t)store.window.width * channels;
    for (int32_t y = 0; y < store.window.height; y++) {
        const uint8_t *row = expected + (store.window.y + y) * row_size + store.window.x * channels;
        CHECK(memcmp(row, actual + y * size, size) == 0);
    }
}

static void test_float_pass(hr_rng *rng) {
    static const hr_dtype dtypes[] = {HR_UINT8, HR_FLOAT32, HR_INT16};
    static _Alignas(float) uint8_t in[MAX_VALUES * sizeof(float)], expected[sizeof in],
        actual[sizeof in];
    float weights[HR_BLUR_MAX_RADIUS + 1] = {0};
    hr_convolve_job job = {.in = in, .weights = weights, .radius = draw_weights(rng, weights)};
    job.from = dtypes[hr_rng_below(rng, HR_COUNT(dtypes))];
    job.to = dtypes[hr_rng_below(rng, HR_COUNT(dtypes))];
    job.outer = draw_between(rng, 1, 2);
    job.length = draw_between(rng, 1, MAX_SIDE / 2);
    job.inner = draw_between(rng, 1, MAX_SIDE * HR_STORE_MAX_CHANNELS);
    int64_t count = hr_convolve_elements(&job);
    for (int64_t i = 0; i < count; i++) {
        hr_store_float(in, job.from, i, (float)draw_between(rng, -100, 1000) / 4);
    }
    job.out = expected;
    for (int64_t i = 0; i < count; i++) {
        hr_convolve_element(&job, job.from, i);
    }
    job.out = actual;
    void *scratch = malloc(hr_convolve_scratch_size(&job));
    CHECK(scratch != NULL);
    hr_convolve_run(&job, scratch);
    free(scratch);
    CHECK(memcmp(expected, actual, count * hr_dtype_size(job.to)) == 0);
}

static void test_reflection(void) {
    const int64_t expected[] = {1, 0, 1, 2, 1, 0, 1, 2, 1, 0, 1};
    for (int i = 0; i < HR_COUNT(expected); i++) {
        CHECK(hr_reflect(i - 5, 3) == expected[i]);
        CHECK(hr_reflect(i - 5, 1) == 0);
    }
}

int main(void) {
    test_reflection();
    for (int i = 0; i < CASES; i++) {
        hr_rng rng = hr_rng_at(1, i);
        test_fixed_blur(&rng);
        test_float_pass(&rng);
    }
    return 0;
}
