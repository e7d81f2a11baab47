/* The plan of a Fourier transform of real values, of any length.
 *
 * An even length is taken as half as many complex points. If their number has no prime factor
 * above 5, they go through Stockham passes. Otherwise Bluestein's method makes the transform a
 * convolution, of a larger size that has no such factor. */
#ifndef HR_KERNELS_AUDIO_FFT_H
#define HR_KERNELS_AUDIO_FFT_H

#include "base/common.h"

#define HR_MAX_FFT_LENGTH (1 << 24)
#define HR_MAX_FFT_PASSES 24

typedef struct hr_complex {
    float re, im;
} hr_complex;

/* Its tables follow it in memory, so that one copy takes it to the GPU. */
typedef struct hr_fft {
    int32_t length; /* in real values */
    int32_t points;
    int32_t size; /* of the passes */
    int32_t pass_count;
    uint8_t radices[HR_MAX_FFT_PASSES];
} hr_fft;

HR_INLINE int32_t hr_fft_bins(int32_t length) {
    return length / 2 + 1;
}

/* The roots of unity of order `size`. */
HR_INLINE const hr_complex *hr_fft_twiddles(const hr_fft *fft) {
    return (const hr_complex *)(fft + 1);
}

/* A root of order `length` for each bin. */
HR_INLINE const hr_complex *hr_fft_bin_roots(const hr_fft *fft) {
    return hr_fft_twiddles(fft) + fft->size;
}

/* For Bluestein's method: a factor for each point, and the transform of what is convolved. */
HR_INLINE const hr_complex *hr_fft_chirp(const hr_fft *fft) {
    return hr_fft_bin_roots(fft) + hr_fft_bins(fft->length);
}

HR_INLINE const hr_complex *hr_fft_filter(const hr_fft *fft) {
    return hr_fft_chirp(fft) + fft->points;
}

/* The plan without its tables, for a length from 1 to HR_MAX_FFT_LENGTH. */
hr_fft hr_fft_outline(int32_t length);
size_t hr_fft_bytes(const hr_fft *outline);

/* Makes the plan in hr_fft_bytes() of memory. `scratch` holds 2 * size complex values. */
void hr_fft_make(const hr_fft *outline, hr_fft *fft, void *scratch);

#endif
