#include "kernels/filters/convolve.h"

void hr_convolve_line_avx2(const hr_convolve_job *job, const float *centre, int64_t tap_stride,
                           float *sums, int64_t count) {
    hr_convolve_line(job, centre, tap_stride, sums, count);
}
