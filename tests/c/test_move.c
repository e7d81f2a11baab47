/* The host's moves against the definition, with every byte around them left as it was. */
#include "base/random.h"
#include "check.h"
#include "kernels/move/move.h"

#define CASES 3000
#define MAX_AXES 4
#define GUARD 0xA5

static int64_t draw_between(hr_rng *rng, int64_t low, int64_t high) {
    return low + (int64_t)hr_rng_below(rng, high - low + 1);
}

static void draw_extents(hr_rng *rng, hr_move *move) {
    static const int64_t longest[] = {0, 1200, 70, 20, 7};
    move->ndim = (int32_t)draw_between(rng, 0, MAX_AXES);
    for (int number = 0; number < move->ndim; number++) {
        bool has_channels = hr_rng_below(rng, 3) == 0;
        move->axes[number].extent = has_channels ? 3 : draw_between(rng, 1, longest[move->ndim]);
    }
}

/* Each gives the bytes that its side spans. */

static int64_t draw_output(hr_rng *rng, hr_move *move) {
    int64_t stride = move->cell;
    for (int number = move->ndim - 1; number >= 0; number--) {
        move->axes[number].out_stride = stride;
        stride *= move->axes[number].extent + (hr_rng_below(rng, 4) == 0);
    }
    return stride;
}

static int64_t draw_input(hr_rng *rng, hr_move *move, int64_t *start) {
    static const int64_t steps[] = {1, 1, 1, 1, 1, 0, -1, 2};
    int64_t stride = (int64_t)hr_dtype_size(move->from);
    int64_t rotation = draw_between(rng, 0, move->ndim);
    for (int number = move->ndim - 1; number >= 0; number--) {
        hr_move_axis *axis = &move->axes[(number + rotation) % move->ndim];
        int64_t step = steps[hr_rng_below(rng, HR_COUNT(steps))];
        axis->in_stride = step * stride;
        *start += step < 0 ? (axis->extent - 1) * stride : 0;
        stride *= axis->extent * HR_MAX(step, 1);
    }
    return stride;
}

static void make_fill(hr_rng *rng, hr_move *move) {
    uint8_t bytes[sizeof move->pattern];
    for (int64_t i = 0; i < HR_COUNT(bytes); i++) {
        bytes[i] = i < move->cell ? (uint8_t)hr_rng_below(rng, 2) : bytes[i % move->cell];
    }
    memcpy(&move->pattern, bytes, sizeof bytes);
    move->in = NULL;
    move->from = move->to;
    for (int number = 0; number < move->ndim; number++) {
        move->axes[number].in_stride = move->axes[number].out_stride;
    }
}

static void test_matches_definition(hr_rng *rng) {
    static const hr_dtype dtypes[] = {HR_UINT8, HR_FLOAT32, HR_INT16, HR_INT64};
    hr_move move = {.from = dtypes[hr_rng_below(rng, HR_COUNT(dtypes))]};
    move.to = hr_rng_below(rng, 4) ? move.from : dtypes[hr_rng_below(rng, HR_COUNT(dtypes))];
    move.cell = (int64_t)hr_dtype_size(move.to);
    draw_extents(rng, &move);
    int64_t start = 0;
    int64_t in_size = draw_input(rng, &move, &start);
    int64_t out_size = draw_output(rng, &move);
    char *in = malloc(in_size);
    char *expected = malloc(out_size);
    char *actual = malloc(out_size);
    CHECK(in && expected && actual);
    for (int64_t i = 0; i < in_size / (int64_t)hr_dtype_size(move.from); i++) {
        hr_store_float(in, move.from, i, (float)draw_between(rng, -100, 1000) / 4);
    }
    move.in = in + start;
    if (hr_rng_below(rng, 6) == 0) {
        make_fill(rng, &move);
    }
    move.out = memset(expected, GUARD, out_size);
    hr_move_run_reference(&move);
    move.out = memset(actual, GUARD, out_size);
    hr_move_run(&move);
    CHECK(memcmp(expected, actual, out_size) == 0);
    free(in);
    free(expected);
    free(actual);
}

static void test_a_window_of_an_image_is_one_axis_of_rows(void) {
    hr_move move = {.cell = 1, .ndim = 3, .axes = {{2, 30, 12}, {4, 3, 3}, {3, 1, 1}}};
    hr_move_simplify(&move);
    CHECK(move.ndim == 1 && move.axes[0].extent == 2 && move.cell == 12);
}

int main(void) {
    test_a_window_of_an_image_is_one_axis_of_rows();
    for (int i = 0; i < CASES; i++) {
        hr_rng rng = hr_rng_at(1, i);
        test_matches_definition(&rng);
    }
    return 0;
}
