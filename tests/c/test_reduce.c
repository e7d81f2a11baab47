/* The host's lanes against totals that are taken one element at a time. */
#include "base/random.h"
#include "check.h"
#include "kernels/math/reduce_run.h"

enum {
    RANK = 4,
    MAX_ELEMENTS = 1 << 17,
    TRIALS = 600,
};

static void draw_shape(hr_rng *rng, int64_t shape[RANK]) {
    static const int64_t extents[] = {1, 1, 2, 3, 3, 5, 33, 70, 401};
    int64_t volume = 1;
    for (int axis = 0; axis < RANK; axis++) {
        shape[axis] = extents[hr_rng_below(rng, HR_COUNT(extents))];
        shape[axis] = volume * shape[axis] > MAX_ELEMENTS ? 1 : shape[axis];
        volume *= shape[axis];
    }
}

/* The elements are small integers, so that their order cannot change a total. */
static void compare(const hr_reduction *reduction, hr_reduce_job job) {
    static uint64_t fast[MAX_ELEMENTS];
    static uint64_t plain[MAX_ELEMENTS];
    job.out = fast;
    hr_reduce_run(reduction, &job, 1);
    job.out = plain;
    for (int64_t output = 0; output < job.output_count; output++) {
        double origin = hr_moment_origin(reduction, &job, output);
        hr_total total = hr_total_over(hr_total_kind_of(reduction), reduction->in, &job, output,
                                       origin, 0, job.reduced_count, 1);
        hr_finish_total(reduction, &job, output, total, job.reduced_count);
    }
    CHECK(memcmp(fast, plain, job.output_count * sizeof *fast) == 0);
}

static void test_random_shapes(void) {
    static uint8_t bytes[MAX_ELEMENTS];
    static int16_t shorts[MAX_ELEMENTS];
    static float floats[MAX_ELEMENTS];
    hr_rng rng = hr_rng_at(1, 0);
    for (int i = 0; i < MAX_ELEMENTS; i++) {
        bytes[i] = (uint8_t)hr_rng_u32(&rng);
        floats[i] = shorts[i] = (int16_t)hr_rng_u32(&rng);
    }
    const hr_dtype types[] = {HR_UINT8, HR_FLOAT32, HR_INT16, HR_UINT16, HR_INT8};
    const void *arrays[] = {bytes, floats, shorts, shorts, bytes};
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t shape[RANK];
        draw_shape(&rng, shape);
        hr_reduction reduction = {
            .statistic = (hr_statistic)hr_rng_below(&rng, HR_STATISTIC_NORMALIZER),
            .in = types[trial % HR_COUNT(types)],
            .out = hr_rng_below(&rng, 2) ? HR_INT64 : HR_FLOAT64,
            .mean_type = HR_NO_TYPE,
        };
        const void *data = arrays[trial % HR_COUNT(types)];
        hr_reduce_job job = hr_reduce_job_of(data, shape, RANK, hr_rng_below(&rng, 1 << RANK));
        if (reduction.statistic >= HR_STATISTIC_VARIANCE) {
            reduction.mean_type = HR_FLOAT32;
            job.mean = hr_operand_of(floats, &job.output_count, 1, &job.output_count, 1);
        }
        compare(&reduction, job);
    }
}

/* Each lane takes more bright rows than its 32 bits could hold the squares of. */
static void test_long_columns(void) {
    const int64_t shape[] = {70000, 200};
    uint8_t *bytes = malloc(shape[0] * shape[1]);
    CHECK(bytes);
    memset(bytes, UINT8_MAX, shape[0] * shape[1]);
    hr_reduction reduction = {
        .statistic = HR_STATISTIC_RMS, .in = HR_UINT8, .out = HR_FLOAT64, .mean_type = HR_NO_TYPE};
    compare(&reduction, hr_reduce_job_of(bytes, shape, 2, 1));
    free(bytes);
}

int main(void) {
    test_random_shapes();
    test_long_columns();
    return 0;
}
