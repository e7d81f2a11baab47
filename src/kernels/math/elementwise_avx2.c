#include <immintrin.h>

#include "kernels/math/elementwise_strip.h"

enum {
    FLOATS_IN_A_VECTOR = 8,
};

static void floats_to_halves(const float *in, uint16_t *out, int count) {
    __m256 plain_nan = _mm256_castsi256_ps(_mm256_set1_epi32(INT32_MAX)); /* as convert.h has it */
    int i = 0;
    for (; i + FLOATS_IN_A_VECTOR <= count; i += FLOATS_IN_A_VECTOR) {
        __m256 values = _mm256_loadu_ps(in + i);
        values = _mm256_blendv_ps(values, plain_nan, _mm256_cmp_ps(values, values, _CMP_UNORD_Q));
        _mm_storeu_si128((__m128i *)(out + i), _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
    }
    for (; i < count; i++) {
        out[i] = hr_float_to_half(in[i]);
    }
}

bool hr_strip_apply_avx2(const hr_instruction *step, const void *const *in, void *out, int count) {
    if (step->action == HR_ACTION_CAST && step->from == HR_FLOAT32 && step->to == HR_FLOAT16) {
        floats_to_halves(in[0], out, count);
        return true;
    }
    return hr_strip_apply(step, in, out, count);
}
