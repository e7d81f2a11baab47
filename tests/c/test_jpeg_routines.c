/* The vector routines of the CPU JPEG decoder against those in plain C. */
#include "base/random.h"
#include "check.h"
#include "codecs/jpeg/cpu/routines.h"

enum {
    MAX_COUNT = 300,
    ROW_BYTES = 3 * MAX_COUNT + 2 * HR_JPEG_ROW_SLACK,
};

static const hr_jpeg_routines *const plain = &hr_jpeg_routines_reference;
static const hr_jpeg_routines *fast;
static hr_rng rng;

static int below(int limit) {
    return (int)hr_rng_below(&rng, limit);
}

static void randomize(uint8_t *bytes, int count) {
    for (int i = 0; i < count; i++) {
        bytes[i] = below(4) ? below(256) : UINT8_MAX * below(2);
    }
}

static void test_unstuff(void) {
    for (int trial = 0; trial < 3000; trial++) {
        uint8_t data[MAX_COUNT + 1];
        int rarity = 2 + below(100);
        for (int i = 0; i <= MAX_COUNT; i++) {
            bool is_stuffed = i > 0 && data[i - 1] == UINT8_MAX && below(30);
            data[i] = below(rarity) ? below(256) : UINT8_MAX;
            data[i] = is_stuffed ? 0 : data[i];
        }
        uint8_t expected[ROW_BYTES];
        uint8_t actual[ROW_BYTES];
        hr_jpeg_copy plain_copy = {data, data + below(MAX_COUNT + 1), expected};
        hr_jpeg_copy fast_copy = {data, plain_copy.end, actual};
        plain->unstuff(&plain_copy);
        fast->unstuff(&fast_copy);
        CHECK(fast_copy.from == plain_copy.from);
        CHECK(fast_copy.to - actual == plain_copy.to - expected);
        CHECK(memcmp(actual, expected, plain_copy.to - expected) == 0);
    }
}

/* Magnitudes of every order, so that blocks fall on both sides of the range rule. */
static void test_transform(void) {
    enum {
        TRIALS = 40000
    };
    int accepted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        _Alignas(32) int16_t coefficients[HR_JPEG_BLOCK_VALUES] = {0};
        _Alignas(32) int16_t quantization[HR_JPEG_BLOCK_VALUES];
        int magnitude = 1 << below(16);
        int factor_limit = 2 << (below(4) ? below(4) : below(15));
        for (int i = 0; i < HR_JPEG_BLOCK_VALUES; i++) {
            quantization[i] = below(factor_limit);
        }
        for (int left = 1 << below(8); left > 0; left--) {
            coefficients[below(HR_JPEG_BLOCK_VALUES)] = below(2 * magnitude) - magnitude;
        }
        uint8_t expected[HR_JPEG_BLOCK_VALUES];
        uint8_t actual[HR_JPEG_BLOCK_VALUES];
        hr_jpeg_blocks blocks = {coefficients, quantization, expected, 1, 0, 0, HR_JPEG_BLOCK_SIDE};
        bool in_range = plain->transform(&blocks);
        blocks.samples = actual;
        CHECK(fast->transform(&blocks) == in_range);
        CHECK(!in_range || memcmp(actual, expected, sizeof actual) == 0);
        accepted += in_range;
    }
    CHECK(accepted > TRIALS / 4 && accepted < TRIALS * 3 / 4);
}

static void test_upsampling(void) {
    for (int count = 1; count <= MAX_COUNT; count++) {
        uint8_t rows[2][ROW_BYTES];
        randomize(rows[0], ROW_BYTES);
        randomize(rows[1], ROW_BYTES);
        const uint8_t *near = rows[0] + 1;
        const uint8_t *far = rows[1] + 1;
        uint8_t expected[ROW_BYTES];
        uint8_t actual[ROW_BYTES];
        for (int variant = 0; variant < 2; variant++) {
            plain->upsample_across(near, variant ? far : NULL, count, expected);
            fast->upsample_across(near, variant ? far : NULL, count, actual);
            CHECK(memcmp(actual, expected, 2 * count) == 0);
            plain->upsample_down(near, far, variant, count, expected);
            fast->upsample_down(near, far, variant, count, actual);
            CHECK(memcmp(actual, expected, count) == 0);
        }
    }
}

static void check_conversion(const uint8_t *const rows[3], int count, hr_color color) {
    uint8_t expected[ROW_BYTES] = {0};
    uint8_t actual[ROW_BYTES] = {0};
    plain->convert(rows, count, color, expected);
    fast->convert(rows, count, color, actual);
    CHECK(memcmp(actual, expected, ROW_BYTES) == 0);
}

static void test_conversion(void) {
    uint8_t samples[3][ROW_BYTES];
    const uint8_t *const rows[3] = {samples[0], samples[1], samples[2]};
    for (int count = 1; count <= MAX_COUNT; count++) {
        for (int c = 0; c < 3; c++) {
            randomize(samples[c], ROW_BYTES);
        }
        check_conversion(rows, count, HR_COLOR_RGB);
        check_conversion(rows, count, HR_COLOR_BGR);
        check_conversion(rows, count, HR_COLOR_YCBCR);
    }
    /* Every pair of chroma values, each with a luma at which it does not saturate. */
    for (int cr = 0; cr <= UINT8_MAX; cr++) {
        for (int cb = 0; cb <= UINT8_MAX; cb++) {
            samples[1][cb] = cb;
            samples[2][cb] = cr;
        }
        for (int luma = 0; luma <= UINT8_MAX; luma += UINT8_MAX / 3) {
            memset(samples[0], luma, ROW_BYTES);
            check_conversion(rows, UINT8_MAX + 1, HR_COLOR_RGB);
        }
    }
}

int main(void) {
    fast = hr_jpeg_best_routines();
    rng = hr_rng_at(1, 0);
    test_unstuff();
    test_transform();
    test_upsampling();
    test_conversion();
    return 0;
}
