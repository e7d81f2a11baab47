#include "ops/readers/sampling/weights.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/random.h"

hr_status hr_weights_init(hr_weights *weights, hr_floats values, int64_t count) {
    if (values.count != count) {
        return hr_fail(HR_INVALID,
                       "sample_weights needs one value for each sample, but has %" PRId64
                       " for %" PRId64,
                       values.count, count);
    }
    *weights = (hr_weights){.sums = malloc(count * sizeof(double))};
    if (!weights->sums) {
        return hr_fail_no_memory();
    }
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += values.values[i];
        weights->sums[i] = sum;
        /* Weightless samples at the end are left off, so that no rounding can reach them. */
        weights->count = values.values[i] > 0 ? i + 1 : weights->count;
    }
    return sum > 0 ? HR_OK : hr_fail(HR_INVALID, "sample_weights are all zero");
}

void hr_weights_free(hr_weights *weights) {
    free(weights->sums);
}

int64_t hr_weights_draw(const hr_weights *weights, uint64_t key, int64_t turn) {
    hr_rng rng = hr_rng_at(key, turn);
    int64_t low = 0;
    int64_t high = weights->count - 1;
    double target = hr_rng_unit(&rng) * weights->sums[high];
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (weights->sums[middle] > target) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}
