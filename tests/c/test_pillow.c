/* Pillow's resize: its sine against libm's, its reach, and its fast path against its reference. */
#include "base/random.h"
#include "check.h"
#include "device/arena.h"
#include "kernels/resize/pillow.h"

#define CASES 1500
#define LONGEST 60
#define SINE_STEPS 100000

static hr_arena scratch;

static int32_t below(hr_rng *rng, int32_t limit) {
    return (int32_t)hr_rng_below(rng, limit);
}

static void test_sine_is_libms(void) {
    for (int step = 0; step <= SINE_STEPS; step++) {
        double x = 3 * M_PI * step / SINE_STEPS;
        CHECK(fabs(hr_sine(x) - sin(x)) <= 1e-15 * fabs(sin(x)));
    }
}

/* For a random span of a window of the input, of which only some outputs are wanted. */
static hr_pillow_filter draw_filter(hr_rng *rng, hr_interp shape, int32_t extent) {
    int32_t offset = below(rng, 2) ? below(rng, extent) : 0;
    int32_t limit = extent - offset;
    float start = below(rng, 2) ? (float)(hr_rng_unit(rng) * limit / 2) : 0;
    int32_t outputs = 1 + below(rng, 1 + below(rng, 3 * LONGEST));
    hr_pillow_filter filter =
        hr_pillow_filter_of(shape, limit, start, (float)limit - start, outputs);
    filter.offset = offset;
    filter.begin = below(rng, outputs);
    filter.count = 1 + below(rng, outputs - filter.begin);
    return filter;
}

static void check_reach(const hr_pillow_filter *filter, int32_t first, int32_t count) {
    size_t size = (size_t)filter->count * HR_PILLOW_STRIDE(filter->taps) * sizeof(double);
    hr_pillow_weights weights = {0};
    weights.real = hr_arena_allocate(&scratch, size);
    weights.fixed = hr_arena_allocate(&scratch, size);
    weights.first = hr_arena_allocate(&scratch, size);
    CHECK(weights.real && weights.fixed && weights.first);
    for (int32_t step = 0; step < hr_pillow_filling_steps(filter); step++) {
        hr_pillow_fill(filter, weights, step);
    }
    CHECK(first >= filter->offset && first + count <= filter->offset + filter->limit);
    for (int32_t entry = 0; entry < filter->count; entry++) {
        CHECK(weights.first[entry] >= first &&
              weights.first[entry] + filter->taps <= first + count);
    }
}

static void test_rows_match_the_reference(hr_rng *rng) {
    hr_pillow pillow = {.frames = 1};
    pillow.height = 1 + below(rng, LONGEST);
    pillow.width = 1 + below(rng, LONGEST);
    pillow.rows_first = below(rng, 2);
    hr_interp shape = (hr_interp)below(rng, HR_INTERP_LANCZOS3 + 1);
    pillow.rows = draw_filter(rng, shape, pillow.height);
    pillow.columns = draw_filter(rng, shape, pillow.width);
    hr_region reach = hr_pillow_reach(&pillow);
    check_reach(&pillow.rows, reach.y, reach.height);
    check_reach(&pillow.columns, reach.x, reach.width);

    int32_t channels = 1 + below(rng, HR_STORE_MAX_CHANNELS);
    pillow.store = hr_store_copy(pillow.rows.count, pillow.columns.count, channels);
    size_t input_size = (size_t)pillow.height * pillow.width * channels;
    size_t size = (size_t)pillow.rows.count * pillow.columns.count * channels;
    uint8_t *input = hr_arena_allocate(&scratch, input_size);
    uint8_t *outputs = hr_arena_allocate(&scratch, 2 * size);
    CHECK(input && outputs);
    for (size_t i = 0; i < input_size; i++) {
        input[i] = (uint8_t)hr_rng_u32(rng);
    }
    pillow.in = input;
    pillow.out = outputs;
    CHECK_OK(hr_pillow_run(&pillow, hr_pillow_row_reference, &scratch));
    pillow.out = outputs + size;
    CHECK_OK(hr_pillow_run(&pillow, hr_pillow_choose_row(), &scratch));
    CHECK(memcmp(outputs, outputs + size, size) == 0);
}

int main(void) {
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &scratch.pool));
    test_sine_is_libms();
    for (int index = 0; index < CASES; index++) {
        hr_rng rng = hr_rng_at(1, index);
        test_rows_match_the_reference(&rng);
        hr_arena_reset(&scratch);
    }
    hr_arena_release(&scratch);
    hr_pool_close(scratch.pool);
    return 0;
}
