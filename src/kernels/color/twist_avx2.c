#include "kernels/color/twist.h"
#include "kernels/pixels_avx2.h"

void hr_twist_avx2(const hr_twist_job *job) {
    hr_twist_reference(job);
}

void hr_fixed_twist_row_avx2(const hr_fixed_twist *twist, const uint8_t *in, uint8_t *out,
                             int64_t pixels) {
    hr_pixel_pairs weights[HR_TWIST_CHANNELS];
    for (int channel = 0; channel < HR_TWIST_CHANNELS; channel++) {
        const int16_t *row = twist->matrix[channel];
        weights[channel] = hr_pixel_weights(row[0], row[1], row[2]);
    }
    int32_t offset = twist->offset;
    for (; pixels >= HR_VECTOR_PIXELS + HR_VECTOR_OVERHANG; pixels -= HR_VECTOR_PIXELS) {
        hr_pixel_pairs pairs = hr_load_pixel_pairs(in);
        __m256i channels[HR_TWIST_CHANNELS];
        for (int channel = 0; channel < HR_TWIST_CHANNELS; channel++) {
            channels[channel] =
                hr_weigh_pixels(pairs, weights[channel], offset, HR_TWIST_FRACTION_BITS);
        }
        hr_store_pixels(out, channels);
        in += (ptrdiff_t)HR_VECTOR_PIXELS * HR_TWIST_CHANNELS;
        out += (ptrdiff_t)HR_VECTOR_PIXELS * HR_TWIST_CHANNELS;
    }
    hr_fixed_twist_row_reference(*twist, in, out, pixels);
}
