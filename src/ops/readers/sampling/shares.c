#include "ops/readers/sampling/shares.h"

#include <inttypes.h>
#include <math.h>

hr_status hr_shares_cut(hr_floats weights, int64_t total, int64_t *shares) {
    double sum = 0;
    for (int64_t i = 0; i < weights.count; i++) {
        sum += weights.values[i];
    }
    if (sum == 0) {
        return hr_fail(HR_INVALID, "weights are all zero");
    }
    double passed = 0;
    int64_t start = 0;
    for (int64_t i = 0; i < weights.count; i++) {
        passed += weights.values[i];
        int64_t end = llround(passed / sum * (double)total);
        shares[i] = end - start;
        start = end;
        if (shares[i] == 0 && weights.values[i] > 0) {
            return hr_fail(HR_INVALID,
                           "set %" PRId64 " would get no sample in an epoch of %" PRId64
                           ": raise its weight, or epoch_size",
                           i, total);
        }
    }
    return HR_OK;
}

static int64_t scale(int64_t value, int64_t numerator, int64_t denominator) {
    return (int64_t)((__int128)value * numerator / denominator);
}

/* Each set in turn takes its slots, as Bresenham's line would, from those that are left. */
int hr_shares_deal(const int64_t *shares, int64_t total, int64_t slot, int64_t *rank) {
    for (int set = 0;; set++) {
        *rank = scale(slot, shares[set], total);
        if (scale(slot + 1, shares[set], total) > *rank) {
            return set;
        }
        slot -= *rank;
        total -= shares[set];
    }
}
