/* Pillow's weights along one axis. Its arithmetic is followed step by step, since the last bit of
 * a double can change a weight. Host and GPU run this same code, and get the same bits. */
#ifndef HR_KERNELS_RESIZE_PILLOW_FILTER_H
#define HR_KERNELS_RESIZE_PILLOW_FILTER_H

#include <math.h>

#include "base/common.h"
#include "headrace/core.h"

#define HR_PILLOW_WEIGHT_BITS 22

/* The weights of a row are read in pairs. */
#define HR_PILLOW_STRIDE(taps) HR_ROUND_UP(taps, 2)

typedef struct hr_pillow_filter {
    hr_interp shape;       /* HR_INTERP_NN, LINEAR, CUBIC or LANCZOS3 */
    int32_t offset, limit; /* the inputs that count as the image: `limit` of them, from `offset` */
    int32_t begin, count;  /* the outputs that are wanted */
    int32_t taps;          /* inputs that each output reads, some perhaps with no weight */
    double origin;         /* of output 0's left edge, from `offset` */
    double scale;          /* inputs per output */
} hr_pillow_filter;

/* One entry for each wanted output. */
typedef struct hr_pillow_weights {
    double *real;   /* [output][stride], before they are normalised */
    int32_t *fixed; /* [output][stride] */
    int32_t *first; /* the first input that it reads */
} hr_pillow_weights;

/* Within a few units in the last place of libm's, whose own results differ between devices. For a
 * weight of 22 bits to change by that, it must lie within about 1e-9 of a rounding boundary. */
HR_INLINE double hr_sine(double x) {
    const double pi_remainder = 1.2246467991473532e-16; /* what M_PI lacks */
    const double terms[] = {
        -1 / 25852016738884976640000.0,
        1 / 51090942171709440000.0,
        -1 / 121645100408832000.0,
        1 / 355687428096000.0,
        -1 / 1307674368000.0,
        1 / 6227020800.0,
        -1 / 39916800.0,
        1 / 362880.0,
        -1 / 5040.0,
        1 / 120.0,
        -1 / 6.0,
    };
    /* For x from 0 to 3 pi, the first product is exact. */
    int32_t half_turns = (int32_t)((x + M_PI_2) * M_1_PI);
    double rest = (x - half_turns * M_PI) - half_turns * pi_remainder;
    double series = 0;
    for (int i = 0; i < HR_COUNT(terms); i++) {
        series = (series + terms[i]) * (rest * rest);
    }
    double sine = rest + rest * series;
    return half_turns % 2 == 0 ? sine : -sine;
}

HR_INLINE double hr_pillow_sinc(double x) {
    return x == 0 ? 1 : hr_sine(x * M_PI) / (x * M_PI);
}

HR_INLINE double hr_pillow_shape(hr_interp shape, double distance) {
    double x = fabs(distance);
    if (shape == HR_INTERP_LINEAR) {
        return x < 1 ? 1 - x : 0;
    }
    if (shape == HR_INTERP_LANCZOS3) {
        return x < 3 ? hr_pillow_sinc(x) * hr_pillow_sinc(x / 3) : 0;
    }
    if (x < 1) {
        return (1.5 * x - 2.5) * x * x + 1;
    }
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

/* In inputs. */
HR_INLINE double hr_pillow_radius(const hr_pillow_filter *filter) {
    double stretch = HR_MAX(filter->scale, 1.0);
    switch (filter->shape) {
    case HR_INTERP_NN:
        return 0;
    case HR_INTERP_LINEAR:
        return stretch;
    case HR_INTERP_CUBIC:
        return 2 * stretch;
    default:
        return 3 * stretch;
    }
}

HR_INLINE double hr_pillow_centre(const hr_pillow_filter *filter, int32_t output) {
    return filter->origin + (output + 0.5) * filter->scale;
}

/* The edge between inputs that is nearest to a position. */
HR_INLINE int32_t hr_pillow_edge(const hr_pillow_filter *filter, double position) {
    int32_t edge = (int32_t)(position + 0.5); /* NOLINT(bugprone-incorrect-roundings): Pillow's */
    return HR_CLAMP(edge, 0, filter->limit);
}

HR_INLINE int32_t hr_pillow_round_weight(double weight) {
    return (int32_t)((weight < 0 ? -0.5 : 0.5) + weight * (1 << HR_PILLOW_WEIGHT_BITS));
}

/* Inputs past the image's ends are left out, and the other weights make up for them. */
HR_INLINE void hr_pillow_weigh(const hr_pillow_filter *filter, hr_pillow_weights weights,
                               int32_t entry) {
    double centre = hr_pillow_centre(filter, filter->begin + entry);
    double step = 1 / HR_MAX(filter->scale, 1.0);
    int32_t left = hr_pillow_edge(filter, centre - hr_pillow_radius(filter));
    int32_t right = hr_pillow_edge(filter, centre + hr_pillow_radius(filter));
    int32_t first = HR_MIN(left, filter->limit - filter->taps);
    int32_t stride = HR_PILLOW_STRIDE(filter->taps);
    double *real = weights.real + (int64_t)entry * stride;
    double total = 0;
    for (int32_t tap = 0; tap < stride; tap++) {
        int32_t input = first + tap;
        bool counts = input >= left && input < right && tap < filter->taps;
        real[tap] = counts ? hr_pillow_shape(filter->shape, (input - centre + 0.5) * step) : 0;
        total += real[tap];
    }
    for (int32_t tap = 0; tap < stride; tap++) {
        double weight = total != 0 ? real[tap] / total : real[tap];
        weights.fixed[(int64_t)entry * stride + tap] = hr_pillow_round_weight(weight);
    }
    weights.first[entry] = filter->offset + first;
}

/* Fills all entries for HR_INTERP_NN, whose positions are a running sum. */
HR_INLINE void hr_pillow_pick(const hr_pillow_filter *filter, hr_pillow_weights weights) {
    double position = hr_pillow_centre(filter, 0);
    for (int32_t entry = -filter->begin; entry < filter->count; entry++) {
        if (entry >= 0) {
            int32_t *fixed = weights.fixed + (int64_t)entry * HR_PILLOW_STRIDE(1);
            fixed[0] = 1 << HR_PILLOW_WEIGHT_BITS;
            fixed[1] = 0;
            weights.first[entry] = filter->offset + HR_MIN((int32_t)position, filter->limit - 1);
        }
        position += filter->scale;
    }
}

/* The steps that fill a filter's weights, which may run at once. */
HR_INLINE int32_t hr_pillow_filling_steps(const hr_pillow_filter *filter) {
    return filter->shape == HR_INTERP_NN ? 1 : filter->count;
}

HR_INLINE void hr_pillow_fill(const hr_pillow_filter *filter, hr_pillow_weights weights,
                              int32_t step) {
    if (filter->shape == HR_INTERP_NN) {
        hr_pillow_pick(filter, weights);
    } else {
        hr_pillow_weigh(filter, weights, step);
    }
}

#endif
