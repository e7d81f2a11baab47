/* The two steps of the main job's resize: RGB rows of 290 pixels to 224, with three taps. */
#include "kernels.h"
#include "kernels/resize/resample_bytes.h"

enum {
    INPUT_WIDTH = 290,
    OUTPUT_WIDTH = 224,
    CHANNELS = 3,
    TAPS = 3,
    INPUT_VALUES = INPUT_WIDTH * CHANNELS,
};

static int32_t first[OUTPUT_WIDTH];
static int16_t weights[OUTPUT_WIDTH * (TAPS + 1)];

__attribute__((constructor)) static void fill_weights(void) {
    hr_mapping mapping = {INPUT_WIDTH, OUTPUT_WIDTH, 0, INPUT_WIDTH};
    hr_filter filter = hr_filter_of(mapping, HR_INTERP_LINEAR, true, true);
    float real[OUTPUT_WIDTH * TAPS] = {0};
    hr_fill_weights(filter, (hr_tap_table){first, real, weights}, 0, OUTPUT_WIDTH);
}

static const hr_blenders *blenders(bool fast) {
    return fast ? hr_choose_blenders() : &hr_blenders_reference;
}

BENCH_CASE(resize_rows, "pixel") {
    hr_row_blend blend = {
        .in = bench_noise,
        .pitch = INPUT_VALUES,
        .weights = weights,
        .taps = TAPS,
        .count = INPUT_VALUES,
    };
    blenders(fast)->blend_rows(blend, bench_output);
    return INPUT_WIDTH;
}

BENCH_CASE(resize_columns, "pixel") {
    const int16_t *in = (const int16_t *)bench_noise;
    uint8_t *out = bench_output;
    hr_column_blend blend = {
        .in = {in, in + INPUT_VALUES},
        .out = {out, out + OUTPUT_WIDTH * CHANNELS + HR_BLEND_SLACK},
        .first = first,
        .weights = weights,
        .taps = TAPS,
        .count = OUTPUT_WIDTH,
        .channels = CHANNELS,
    };
    blenders(fast)->blend_columns(blend);
    return 2 * OUTPUT_WIDTH;
}
