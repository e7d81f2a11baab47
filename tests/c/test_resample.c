/* The resampling kernels: each fast path against its reference, and the weights' promises. */
#include "base/random.h"
#include "check.h"
#include "kernels/resize/resample.h"
#include "kernels/resize/resample_bytes.h"
#include "kernels/resize/resample_floats.h"

#define CASES 3000
#define GUARD_SIZE 64
#define GUARD_BYTE 0xA5

static hr_arena scratch;

static int32_t draw_up_to(hr_rng *rng, int32_t most) {
    return 1 + (int32_t)hr_rng_below(rng, most);
}

/* Short axes are as likely as long ones. A region may be flipped, and reach past the input. */
static hr_filter draw_filter(hr_rng *rng, int32_t longest, bool innermost) {
    int32_t input_size = draw_up_to(rng, draw_up_to(rng, longest));
    hr_mapping mapping = {input_size, draw_up_to(rng, draw_up_to(rng, longest)), 0, input_size};
    if (hr_rng_below(rng, 2)) {
        mapping.start = (float)((1.4 * hr_rng_unit(rng) - 0.2) * input_size);
        mapping.end = (float)((1.4 * hr_rng_unit(rng) - 0.2) * input_size);
    }
    hr_interp shape = (hr_interp)hr_rng_below(rng, HR_INTERP_GAUSSIAN + 1);
    return hr_filter_of(mapping, shape, hr_rng_below(rng, 4) > 0, innermost);
}

static hr_tap_table weights_of(const hr_filter *filter) {
    void *memory = hr_arena_allocate(&scratch, hr_weights_size(filter));
    CHECK(memory != NULL);
    hr_tap_table weights = hr_weights_in(memory, filter, true);
    hr_fill_weights(*filter, weights, 0, filter->count);
    return weights;
}

static double sinc(double x) {
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static void test_knots_follow_their_formulas(void) {
    for (int32_t knot = 0; knot <= HR_LANCZOS_KNOTS; knot++) {
        double x = 3.0 * knot / HR_LANCZOS_KNOTS;
        CHECK(fabs(hr_lanczos_knot(knot) - sinc(x) * sinc(x / 3)) < 1e-7);
    }
    for (int32_t knot = 0; knot <= HR_GAUSSIAN_KNOTS; knot++) {
        double x = 2.0 * knot / HR_GAUSSIAN_KNOTS;
        CHECK(fabs(hr_gaussian_knot(knot) - exp(-x * x)) < 1e-7);
    }
}

static void test_weights_sum_to_one_within_reach(hr_rng *rng) {
    hr_filter filter = draw_filter(rng, 200, hr_rng_below(rng, 2));
    filter.begin = (int32_t)hr_rng_below(rng, filter.count);
    filter.count = draw_up_to(rng, filter.count - filter.begin);
    hr_tap_table weights = weights_of(&filter);
    hr_span reach = hr_filter_reach(&filter);
    CHECK(reach.first >= 0 && reach.first + reach.count <= filter.input_size);
    int32_t stride = hr_fixed_stride(filter.taps);
    for (int32_t entry = 0; entry < filter.count; entry++) {
        int32_t first = weights.first[entry];
        CHECK(first >= reach.first && first + filter.taps <= reach.first + reach.count);
        int32_t total = 0;
        for (int32_t tap = 0; tap < stride; tap++) {
            float real = tap < filter.taps ? weights.real[entry * filter.taps + tap] : 0;
            int32_t fixed = weights.fixed[entry * stride + tap];
            CHECK(fabsf((float)fixed - real * (1 << HR_WEIGHT_BITS)) < 1.1F);
            total += fixed;
        }
        CHECK(total == 1 << HR_WEIGHT_BITS);
    }
}

static size_t input_bytes(const hr_resampling *resampling) {
    int64_t count = resampling->frames * resampling->channels;
    for (int axis = resampling->first_axis; axis < HR_RESAMPLED_AXES; axis++) {
        count *= resampling->filters[axis].input_size;
    }
    return count;
}

/* Of the exact size, so that a sanitizer sees any read past it. Black and white give the largest
 * sums. */
static uint8_t *draw_input(hr_rng *rng, size_t size) {
    uint8_t *bytes = malloc(size);
    CHECK(bytes != NULL);
    bool extreme = hr_rng_below(rng, 2);
    for (size_t i = 0; i < size; i++) {
        uint32_t bits = hr_rng_u32(rng);
        bytes[i] = (uint8_t)(extreme ? (bits & 1) * UINT8_MAX : bits);
    }
    return bytes;
}

static hr_resampling draw_resampling(hr_rng *rng, int first_axis, const int32_t *longest,
                                     hr_tap_table *weights) {
    hr_resampling resampling = {.from = HR_UINT8, .to = HR_UINT8, .first_axis = first_axis};
    resampling.frames = draw_up_to(rng, 2);
    resampling.channels = draw_up_to(rng, HR_STORE_MAX_CHANNELS);
    for (int axis = first_axis; axis < HR_RESAMPLED_AXES; axis++) {
        resampling.filters[axis] = draw_filter(rng, longest[axis], axis == HR_WIDTH);
        resampling.output_size[axis] = resampling.filters[axis].count;
        weights[axis] = weights_of(&resampling.filters[axis]);
    }
    return resampling;
}

/* Gives the output with a guard on each side. */
static uint8_t *resample_with(const hr_blenders *blenders, hr_resampling resampling,
                              const hr_tap_table *weights, size_t guarded_size) {
    uint8_t *guarded = hr_arena_allocate(&scratch, guarded_size);
    CHECK(guarded != NULL);
    memset(guarded, GUARD_BYTE, guarded_size);
    resampling.out = guarded + GUARD_SIZE;
    CHECK(hr_resample_bytes(&resampling, weights, blenders, &scratch));
    for (size_t i = 0; i < GUARD_SIZE; i++) {
        CHECK(guarded[i] == GUARD_BYTE && guarded[guarded_size - 1 - i] == GUARD_BYTE);
    }
    return guarded;
}

static void test_blenders_match_the_reference(hr_rng *rng) {
    static const int32_t longest[HR_RESAMPLED_AXES] = {[HR_HEIGHT] = 24, [HR_WIDTH] = 150};
    hr_tap_table weights[HR_RESAMPLED_AXES];
    hr_resampling resampling = draw_resampling(rng, HR_HEIGHT, longest, weights);
    CHECK(hr_fits_integers(&resampling));
    uint8_t *input = draw_input(rng, input_bytes(&resampling));
    resampling.in = input;
    size_t size = resampling.frames * resampling.output_size[HR_HEIGHT] *
                      resampling.output_size[HR_WIDTH] * resampling.channels +
                  2 * GUARD_SIZE;
    const uint8_t *expected = resample_with(&hr_blenders_reference, resampling, weights, size);
    const uint8_t *actual = resample_with(hr_choose_blenders(), resampling, weights, size);
    free(input);
    CHECK(memcmp(actual, expected, size) == 0);
}

static void check_pass(const hr_pass *pass) {
    CHECK(hr_run_pass(pass, &scratch));
    const float *actual = pass->out;
    for (uint32_t row = 0; row < pass->rows; row++) {
        hr_pass_source source = hr_pass_row(pass, row);
        for (uint32_t value = 0; value < pass->row_values; value++) {
            CHECK(hr_float_bits(*actual++) == hr_float_bits(hr_pass_value(pass, source, value)));
        }
    }
}

static void test_passes_match_their_definition(hr_rng *rng) {
    static const int32_t longest[HR_RESAMPLED_AXES] = {6, 10, 40};
    hr_tap_table weights[HR_RESAMPLED_AXES];
    int first_axis = hr_rng_below(rng, 2) ? HR_DEPTH : HR_HEIGHT;
    hr_resampling resampling = draw_resampling(rng, first_axis, longest, weights);
    uint8_t *input = draw_input(rng, input_bytes(&resampling));
    resampling.in = input;
    resampling.from = hr_rng_below(rng, 2) ? HR_UINT8 : HR_INT8;
    resampling.to = HR_FLOAT32;
    hr_pass passes[HR_RESAMPLED_AXES];
    int count = hr_plan_passes(&resampling, weights, passes);
    for (int step = 0; step < count; step++) {
        passes[step].in = step == 0 ? input : passes[step - 1].out;
        passes[step].out = hr_arena_allocate(&scratch, hr_pass_size(&passes[step]));
        CHECK(passes[step].out != NULL);
        check_pass(&passes[step]);
    }
    free(input);
}

int main(void) {
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &scratch.pool));
    test_knots_follow_their_formulas();
    for (int index = 0; index < CASES; index++) {
        hr_rng rng = hr_rng_at(1, index);
        test_weights_sum_to_one_within_reach(&rng);
        test_blenders_match_the_reference(&rng);
        test_passes_match_their_definition(&rng);
        hr_arena_reset(&scratch);
    }
    hr_arena_release(&scratch);
    hr_pool_close(scratch.pool);
    return 0;
}
