/* The vector forms of hr_store_row() against the reference. */
#include "base/random.h"
#include "check.h"
#include "kernels/store/store.h"

#define ROWS 3
#define MAX_WIDTH 70
#define OUTPUT_SIZE (sizeof(float) * (ROWS + 1) * MAX_WIDTH * HR_STORE_MAX_CHANNELS)
#define CASES 20000

static float draw_from(hr_rng *rng, const float *choices, int count) {
    return choices[hr_rng_below(rng, count)];
}

static hr_store draw_store(hr_rng *rng) {
    /* These give ties, saturation at both ends, and float16's subnormals and infinities. */
    static const float factors[] = {1, 1, 0.5F, -1, 1 / 58.4F, 3e-7F, 300, 3e38F, -3e38F};
    static const float offsets[] = {0, 0, 0.5F, HR_ALMOST_HALF, -2.1179F, 255, -128};
    static const hr_dtype dtypes[] = {HR_UINT8, HR_FLOAT16, HR_FLOAT32, HR_INT8};
    hr_store store = {.window.height = ROWS};
    store.window.width = 1 + (int32_t)hr_rng_below(rng, MAX_WIDTH);
    store.mirror = hr_rng_below(rng, 2);
    store.planar = hr_rng_below(rng, 2);
    store.channels = 1 + (int32_t)hr_rng_below(rng, HR_STORE_MAX_CHANNELS);
    store.output_channels = hr_rng_below(rng, 2) ? store.channels : HR_STORE_MAX_CHANNELS;
    store.dtype = dtypes[hr_rng_below(rng, HR_COUNT(dtypes))];
    for (int channel = 0; channel < store.channels; channel++) {
        store.multiply[channel] = draw_from(rng, factors, HR_COUNT(factors));
        store.add[channel] = draw_from(rng, offsets, HR_COUNT(offsets));
    }
    return store;
}

static void test_matches_reference(hr_rng *rng) {
    static _Alignas(float) uint8_t expected[OUTPUT_SIZE];
    static _Alignas(float) uint8_t actual[OUTPUT_SIZE];
    hr_store store = draw_store(rng);
    /* Of the exact size, so that a sanitizer sees any read past the row. */
    size_t row_size = (size_t)store.window.width * store.channels;
    uint8_t *pixels = malloc(row_size);
    CHECK(pixels != NULL);
    for (size_t i = 0; i < row_size; i++) {
        pixels[i] = (uint8_t)hr_rng_u32(rng);
    }
    int32_t y = (int32_t)hr_rng_below(rng, ROWS);
    memset(expected, 0xA5, sizeof expected);
    memset(actual, 0xA5, sizeof actual);
    hr_store_row_reference(&store, expected, y, pixels);
    hr_store_row(&store, actual, y, pixels);
    free(pixels);
    CHECK(memcmp(expected, actual, sizeof actual) == 0);
}

static void test_known_values(void) {
    const uint8_t pixels[] = {1, 2, 3, 4};
    hr_store store = {
        .window = {.height = 1, .width = 2},
        .mirror = true,
        .planar = true,
        .channels = 2,
        .output_channels = 3,
        .dtype = HR_INT8,
        .multiply = {0.5F, -100},
        .add = {0, 100},
    };
    const int8_t expected[] = {2, 1, -128, -100, 0, 0};
    int8_t actual[sizeof expected];
    hr_store_row(&store, actual, 0, pixels);
    CHECK(memcmp(expected, actual, sizeof actual) == 0);
}

static void test_rounding_around_every_tie(void) {
    for (int level = 0; level < UINT8_MAX; level++) {
        float tie = (float)level + 0.5F;
        CHECK(hr_round_uint8(tie) == level + 1);
        CHECK(hr_round_uint8(nextafterf(tie, 0)) == level);
    }
    CHECK(hr_round_uint8(NAN) == 0);
    CHECK(hr_round_uint8(-INFINITY) == 0);
    CHECK(hr_round_uint8(INFINITY) == UINT8_MAX);
}

int main(void) {
    test_known_values();
    test_rounding_around_every_tie();
    for (int i = 0; i < CASES; i++) {
        hr_rng rng = hr_rng_at(1, i);
        test_matches_reference(&rng);
    }
    return 0;
}
