/* The host's gather, with its axes merged, against the definition. */
#include "base/random.h"
#include "check.h"
#include "kernels/move/gather.h"

#define CASES 4000
#define MAX_EXTENT 20

static int64_t draw_between(hr_rng *rng, int64_t low, int64_t high) {
    return low + (int64_t)hr_rng_below(rng, high - low + 1);
}

static hr_gather_axis draw_axis(hr_rng *rng, int64_t max_extent) {
    int64_t limit = draw_between(rng, 1, max_extent);
    if (hr_rng_below(rng, 2)) {
        return (hr_gather_axis){.extent = limit, .step = 1, .limit = limit};
    }
    return (hr_gather_axis){
        .extent = draw_between(rng, 1, max_extent),
        .first = draw_between(rng, -2, limit + 1),
        .step = hr_rng_below(rng, 2) ? 1 : -1,
        .limit = limit,
    };
}

/* Gives the number of elements in the input. */
static int64_t draw_axes(hr_rng *rng, hr_gather *gather) {
    gather->ndim = (int32_t)draw_between(rng, 2, HR_GATHER_MAX_AXES);
    int64_t stride = 1;
    for (int number = gather->ndim - 1; number >= 0; number--) {
        gather->axes[number] = draw_axis(rng, number >= gather->ndim - 2 ? MAX_EXTENT : 3);
        gather->axes[number].stride = stride;
        stride *= gather->axes[number].limit;
    }
    hr_gather_axis *one = &gather->axes[hr_rng_below(rng, gather->ndim)];
    hr_gather_axis *other = &gather->axes[hr_rng_below(rng, gather->ndim)];
    hr_gather_axis swapped = *one;
    *one = *other;
    *other = swapped;
    return stride;
}

static void test_matches_definition(hr_rng *rng) {
    static const hr_dtype dtypes[] = {HR_UINT8, HR_FLOAT32, HR_INT16, HR_FLOAT16, HR_INT64};
    hr_gather_channel channels[MAX_EXTENT];
    for (int number = 0; number < MAX_EXTENT; number++) {
        channels[number] = (hr_gather_channel){0.25F * (float)number, -3, (float)number + 1};
    }
    hr_gather gather = {.channels = channels};
    gather.from = dtypes[hr_rng_below(rng, HR_COUNT(dtypes))];
    gather.to = hr_rng_below(rng, 2) ? gather.from : dtypes[hr_rng_below(rng, HR_COUNT(dtypes))];
    gather.element_size = (int32_t)hr_dtype_size(gather.to);
    gather.normalize = hr_rng_below(rng, 2);
    int64_t input_count = draw_axes(rng, &gather);
    gather.channel_axis = (int32_t)draw_between(rng, HR_GATHER_NO_AXIS, gather.ndim - 1);

    int64_t count = hr_gather_elements(&gather);
    void *in = calloc(input_count, hr_dtype_size(gather.from));
    void *expected = calloc(count, gather.element_size);
    void *actual = calloc(count, gather.element_size);
    CHECK(in && expected && actual);
    for (int64_t i = 0; i < input_count; i++) {
        hr_store_float(in, gather.from, i, (float)draw_between(rng, -100, 1000) / 4);
    }
    gather.in = in;
    gather.out = expected;
    for (int64_t i = 0; i < count; i++) {
        hr_gather_element(&gather, i);
    }
    gather.out = actual;
    hr_gather_merge_axes(&gather);
    hr_gather_run(&gather);
    CHECK(memcmp(expected, actual, count * gather.element_size) == 0);
    free(in);
    free(expected);
    free(actual);
}

static void test_a_plain_copy_merges_into_one_axis(void) {
    hr_gather gather = {
        .ndim = 3,
        .channel_axis = HR_GATHER_NO_AXIS,
        .axes = {{2, 0, 1, 2, 12}, {4, 0, 1, 4, 3}, {3, 0, 1, 3, 1}},
    };
    hr_gather_merge_axes(&gather);
    CHECK(gather.ndim == 1 && gather.axes[0].extent == 24 && gather.axes[0].stride == 1);
}

int main(void) {
    test_a_plain_copy_merges_into_one_axis();
    for (int i = 0; i < CASES; i++) {
        hr_rng rng = hr_rng_at(1, i);
        test_matches_definition(&rng);
    }
    return 0;
}
