#include "kernels/filters/correlate.h"

void hr_correlate_line_avx2(const float *weights, int32_t taps, const float *line,
                            int64_t tap_stride, float *sums, int64_t count) {
    hr_correlate_line(weights, taps, line, tap_stride, sums, count);
}
