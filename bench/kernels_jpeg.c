/* The routines of the CPU JPEG decoder, and the digest of its index. */
#include "base/digest.h"
#include "codecs/jpeg/cpu/routines.h"
#include "codecs/jpeg/markers.h"
#include "kernels.h"

enum {
    WIDTH = 1024,
    SCAN_BYTES = 100000,
    BLOCKS = WIDTH / HR_JPEG_BLOCK_SIDE,
};

static _Alignas(32) int16_t coefficients[BLOCKS * HR_JPEG_BLOCK_VALUES];
static _Alignas(32) int16_t quantization[HR_JPEG_BLOCK_VALUES];
static uint8_t scan[SCAN_BYTES + 1];

static const hr_jpeg_routines *routines(bool fast) {
    return fast ? hr_jpeg_best_routines() : &hr_jpeg_routines_reference;
}

/* Small coefficients, and a scan whose marks are all stuffed. */
static void prepare(void) {
    if (quantization[0] != 0) {
        return;
    }
    for (int i = 0; i < HR_COUNT(coefficients); i++) {
        coefficients[i] = bench_noise[i] % 16 - 8;
        quantization[i % HR_JPEG_BLOCK_VALUES] = 4;
    }
    for (int i = 1; i < SCAN_BYTES; i++) {
        scan[i] = scan[i - 1] == HR_JPEG_MARK ? 0 : bench_noise[i];
    }
}

BENCH_CASE(digest, "byte") {
    (fast ? hr_digest : hr_digest_reference)(bench_noise, SCAN_BYTES, 0);
    return SCAN_BYTES;
}

BENCH_CASE(jpeg_unstuff, "byte") {
    prepare();
    hr_jpeg_copy copy = {scan, scan + SCAN_BYTES, bench_output};
    routines(fast)->unstuff(&copy);
    return copy.from - scan;
}

BENCH_CASE(jpeg_transform, "block") {
    prepare();
    hr_jpeg_blocks blocks = {
        .coefficients = coefficients,
        .quantization = quantization,
        .samples = bench_output,
        .count = BLOCKS,
        .coefficient_step = HR_JPEG_BLOCK_VALUES,
        .sample_step = HR_JPEG_BLOCK_SIDE,
        .row_stride = WIDTH,
    };
    routines(fast)->transform(&blocks);
    return BLOCKS;
}

BENCH_CASE(jpeg_upsample_across, "pixel") {
    routines(fast)->upsample_across(bench_noise + 1, bench_noise + WIDTH, WIDTH / 2, bench_output);
    return WIDTH;
}

BENCH_CASE(jpeg_upsample_down, "pixel") {
    routines(fast)->upsample_down(bench_noise, bench_noise + WIDTH, 0, WIDTH, bench_output);
    return WIDTH;
}

BENCH_CASE(jpeg_convert, "pixel") {
    const uint8_t *const rows[3] = {bench_noise, bench_noise + WIDTH, bench_noise + 2 * WIDTH};
    routines(fast)->convert(rows, WIDTH, HR_COLOR_RGB, bench_output);
    return WIDTH;
}
