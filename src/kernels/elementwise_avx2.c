#include "kernels/elementwise_strip.h"

bool hr_strip_apply_avx2(const hr_instruction *step, const void *const *in, void *out, int count) {
    return hr_strip_apply(step, in, out, count);
}
