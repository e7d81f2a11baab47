#include <math.h>
#include <string.h>

#include "kernels/audio/fft_steps.h"

/* Fills in the radices, unless the size has another prime factor. */
static bool factorize(hr_fft *fft) {
    static const uint8_t radices[] = {5, 4, 3, 2};
    int32_t rest = fft->size;
    fft->pass_count = 0;
    for (int i = 0; i < HR_COUNT(radices); i++) {
        for (; rest % radices[i] == 0; rest /= radices[i]) {
            fft->radices[fft->pass_count++] = radices[i];
        }
    }
    return rest == 1;
}

hr_fft hr_fft_outline(int32_t length) {
    int32_t points = length % 2 == 0 ? length / 2 : length;
    hr_fft fft = {.length = length, .points = points, .size = points};
    while (!factorize(&fft)) {
        fft.size = HR_MAX(fft.size + 1, 2 * points - 1);
    }
    return fft;
}

size_t hr_fft_bytes(const hr_fft *outline) {
    size_t values = (size_t)outline->size + hr_fft_bins(outline->length);
    if (outline->size != outline->points) {
        values += (size_t)outline->points + outline->size;
    }
    return sizeof(hr_fft) + values * sizeof(hr_complex);
}

static hr_complex root_of_unity(int64_t index, int64_t order) {
    double angle = -2 * M_PI * (double)(index % order) / (double)order;
    return (hr_complex){(float)cos(angle), (float)sin(angle)};
}

static void make_convolution(hr_fft *fft, fft_point *points) {
    hr_complex *chirp = (hr_complex *)hr_fft_chirp(fft);
    memset(points, 0, fft->size * sizeof *points);
    for (int64_t i = 0; i < fft->points; i++) {
        chirp[i] = root_of_unity(i * i, 2 * (int64_t)fft->points);
        points[i] = fft_scale(fft_point_of(chirp[i].re, -chirp[i].im), 1.0F / (float)fft->size);
        points[(fft->size - i) % fft->size] = points[i];
    }
    fft_buffers buffers = {points, points + fft->size};
    buffers = fft_passes(fft, buffers, (fft_team){.size = 1, .stride = 1});
    memcpy((hr_complex *)hr_fft_filter(fft), buffers.now, fft->size * sizeof *points);
}

void hr_fft_make(const hr_fft *outline, hr_fft *fft, void *scratch) {
    *fft = *outline;
    hr_complex *twiddles = (hr_complex *)hr_fft_twiddles(fft);
    for (int32_t i = 0; i < fft->size; i++) {
        twiddles[i] = root_of_unity(i, fft->size);
    }
    hr_complex *bin_roots = (hr_complex *)hr_fft_bin_roots(fft);
    for (int32_t bin = 0; bin < hr_fft_bins(fft->length); bin++) {
        bin_roots[bin] = root_of_unity(bin, fft->length);
    }
    if (fft->size != fft->points) {
        make_convolution(fft, scratch);
    }
}
