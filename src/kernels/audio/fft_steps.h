/* The arithmetic of the transform, for one frame or for a vector of them. The includer defines
 * FFT_REAL as float or as a vector type, and a kernel also FFT_INLINE and FFT_BARRIER. */
#ifndef HR_KERNELS_AUDIO_FFT_STEPS_H
#define HR_KERNELS_AUDIO_FFT_STEPS_H

#include "kernels/audio/fft.h"

#ifndef FFT_REAL
#define FFT_REAL float
#endif
#ifndef FFT_BARRIER
#define FFT_INLINE HR_INLINE
#define FFT_BARRIER() ((void)0)
#endif

#define FFT_LARGEST_RADIX 5

typedef struct fft_point {
    FFT_REAL re, im;
} fft_point;

/* The threads that share a frame, and the distance between its points in memory. */
typedef struct fft_team {
    int member, size;
    int stride;
} fft_team;

/* Each has room for fft->size points. A pass reads `now`, writes `spare` and swaps them. */
typedef struct fft_buffers {
    fft_point *now, *spare;
} fft_buffers;

FFT_INLINE fft_point fft_point_of(FFT_REAL re, FFT_REAL im) {
    fft_point point = {re, im};
    return point;
}

FFT_INLINE fft_point fft_add(fft_point a, fft_point b) {
    return fft_point_of(a.re + b.re, a.im + b.im);
}

FFT_INLINE fft_point fft_subtract(fft_point a, fft_point b) {
    return fft_point_of(a.re - b.re, a.im - b.im);
}

FFT_INLINE fft_point fft_scale(fft_point a, float factor) {
    return fft_point_of(a.re * factor, a.im * factor);
}

FFT_INLINE fft_point fft_multiply(fft_point a, hr_complex b) {
    return fft_point_of(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

FFT_INLINE fft_point fft_conjugate(fft_point a) {
    return fft_point_of(a.re, -a.im);
}

/* Gives a - ib and a + ib. */
FFT_INLINE void fft_cross(fft_point a, fft_point b, fft_point *minus, fft_point *plus) {
    *minus = fft_point_of(a.re + b.im, a.im - b.re);
    *plus = fft_point_of(a.re - b.im, a.im + b.re);
}

FFT_INLINE void fft_of_two(fft_point *x) {
    fft_point difference = fft_subtract(x[0], x[1]);
    x[0] = fft_add(x[0], x[1]);
    x[1] = difference;
}

FFT_INLINE void fft_of_three(fft_point *x) {
    const float sin_third = 0.866025404F;
    fft_point sum = fft_add(x[1], x[2]);
    fft_point odd = fft_scale(fft_subtract(x[1], x[2]), sin_third);
    fft_cross(fft_subtract(x[0], fft_scale(sum, 0.5F)), odd, &x[1], &x[2]);
    x[0] = fft_add(x[0], sum);
}

FFT_INLINE void fft_of_four(fft_point *x) {
    fft_point even = fft_add(x[0], x[2]);
    fft_point odd = fft_add(x[1], x[3]);
    fft_cross(fft_subtract(x[0], x[2]), fft_subtract(x[1], x[3]), &x[1], &x[3]);
    x[0] = fft_add(even, odd);
    x[2] = fft_subtract(even, odd);
}

FFT_INLINE fft_point fft_blend(fft_point a, float a_weight, fft_point b, float b_weight) {
    return fft_add(fft_scale(a, a_weight), fft_scale(b, b_weight));
}

FFT_INLINE void fft_of_five(fft_point *x) {
    /* Of one fifth of a turn, and of two. */
    const float cos_one = 0.309016994F;
    const float cos_two = -0.809016994F;
    const float sin_one = 0.951056516F;
    const float sin_two = 0.587785252F;
    fft_point outer_sum = fft_add(x[1], x[4]);
    fft_point inner_sum = fft_add(x[2], x[3]);
    fft_point outer_gap = fft_subtract(x[1], x[4]);
    fft_point inner_gap = fft_subtract(x[2], x[3]);
    fft_cross(fft_add(x[0], fft_blend(outer_sum, cos_one, inner_sum, cos_two)),
              fft_blend(outer_gap, sin_one, inner_gap, sin_two), &x[1], &x[4]);
    fft_cross(fft_add(x[0], fft_blend(outer_sum, cos_two, inner_sum, cos_one)),
              fft_blend(outer_gap, sin_two, inner_gap, -sin_one), &x[2], &x[3]);
    x[0] = fft_add(x[0], fft_add(outer_sum, inner_sum));
}

FFT_INLINE void fft_butterfly(fft_point *x, int radix) {
    switch (radix) {
    case 2:
        fft_of_two(x);
        break;
    case 3:
        fft_of_three(x);
        break;
    case 4:
        fft_of_four(x);
        break;
    default:
        fft_of_five(x);
    }
}

/* Joins transforms of `span` points, `radix` at a time. The radix is a constant. */
FFT_INLINE void fft_pass(const hr_fft *fft, fft_buffers buffers, fft_team team, int span,
                         int radix) {
    const hr_complex *twiddles = hr_fft_twiddles(fft);
    int butterflies = fft->size / radix;
    int twiddle_step = butterflies / span;
    int advance = team.size % span;
    int within = team.member % span;
    for (int butterfly = team.member; butterfly < butterflies; butterfly += team.size) {
        fft_point x[FFT_LARGEST_RADIX];
        for (int leg = 0; leg < radix; leg++) {
            x[leg] = buffers.now[(butterfly + leg * butterflies) * team.stride];
            if (leg > 0 && span > 1) {
                x[leg] = fft_multiply(x[leg], twiddles[leg * within * twiddle_step]);
            }
        }
        fft_butterfly(x, radix);
        int first = (butterfly - within) * radix + within;
        for (int leg = 0; leg < radix; leg++) {
            buffers.spare[(first + leg * span) * team.stride] = x[leg];
        }
        within += advance;
        within -= within >= span ? span : 0;
    }
}

FFT_INLINE fft_buffers fft_passes(const hr_fft *fft, fft_buffers buffers, fft_team team) {
    int span = 1;
    FFT_BARRIER();
    for (int pass = 0; pass < fft->pass_count; pass++) {
        switch (fft->radices[pass]) {
        case 2:
            fft_pass(fft, buffers, team, span, 2);
            break;
        case 3:
            fft_pass(fft, buffers, team, span, 3);
            break;
        case 4:
            fft_pass(fft, buffers, team, span, 4);
            break;
        default:
            fft_pass(fft, buffers, team, span, FFT_LARGEST_RADIX);
        }
        span *= fft->radices[pass];
        fft_buffers swapped = {buffers.spare, buffers.now};
        buffers = swapped;
        FFT_BARRIER();
    }
    return buffers;
}

/* The second transform is an inverse one, by way of conjugates. */
FFT_INLINE fft_buffers fft_bluestein(const hr_fft *fft, fft_buffers buffers, fft_team team) {
    const hr_complex *chirp = hr_fft_chirp(fft);
    const hr_complex *filter = hr_fft_filter(fft);
    const FFT_REAL zero = {0};
    for (int i = team.member; i < fft->size; i += team.size) {
        fft_point *point = &buffers.now[i * team.stride];
        *point = i < fft->points ? fft_multiply(*point, chirp[i]) : fft_point_of(zero, zero);
    }
    buffers = fft_passes(fft, buffers, team);
    for (int i = team.member; i < fft->size; i += team.size) {
        fft_point *point = &buffers.now[i * team.stride];
        *point = fft_conjugate(fft_multiply(*point, filter[i]));
    }
    buffers = fft_passes(fft, buffers, team);
    for (int i = team.member; i < fft->points; i += team.size) {
        fft_point *point = &buffers.now[i * team.stride];
        *point = fft_multiply(fft_conjugate(*point), chirp[i]);
    }
    FFT_BARRIER();
    return buffers;
}

/* Transforms the points in buffers.now, of which each member has written every team.size-th. */
FFT_INLINE fft_buffers fft_transform(const hr_fft *fft, fft_buffers buffers, fft_team team) {
    if (fft->size != fft->points) {
        return fft_bluestein(fft, buffers, team);
    }
    return fft_passes(fft, buffers, team);
}

FFT_INLINE FFT_REAL fft_norm(fft_point a) {
    return a.re * a.re + a.im * a.im;
}

/* The squared magnitudes of two bins, which come from the same transformed points: `bin`, which is
 * at most points / 2, and fft_mirror_bin(). */
FFT_INLINE void fft_powers(const hr_fft *fft, const fft_point *points, int stride, int bin,
                           FFT_REAL *power, FFT_REAL *mirror_power) {
    fft_point point = points[bin * stride];
    if (fft->points == fft->length) {
        *power = *mirror_power = fft_norm(point);
        return;
    }
    fft_point mirror = fft_conjugate(points[(bin == 0 ? 0 : fft->points - bin) * stride]);
    fft_point odd = fft_multiply(fft_subtract(point, mirror), hr_fft_bin_roots(fft)[bin]);
    fft_point twice_bin;
    fft_point twice_mirror;
    fft_cross(fft_add(point, mirror), odd, &twice_bin, &twice_mirror);
    *power = fft_norm(twice_bin) * 0.25F;
    *mirror_power = fft_norm(twice_mirror) * 0.25F;
}

FFT_INLINE int fft_mirror_bin(const hr_fft *fft, int bin) {
    return fft->points == fft->length ? bin : fft->points - bin;
}

#endif
