#include "kernels/twist.h"

void hr_twist_avx2(const hr_twist_job *job) {
    hr_twist_reference(job);
}

void hr_fixed_twist_row_avx2(const hr_fixed_twist *twist, const uint8_t *in, uint8_t *out,
                             int64_t pixels) {
    hr_fixed_twist_row_reference(*twist, in, out, pixels);
}
