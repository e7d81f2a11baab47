/* Resampling along one axis: which inputs each output takes, and with what weights. Host and GPU
 * run this same code, and get the same bits.
 *
 * Past the ends of the input, its edge values repeat. Their weights are added to the edge's own,
 * so every output takes the same number of consecutive inputs, all of them in bounds. */
#ifndef HR_KERNELS_RESIZE_FILTER_H
#define HR_KERNELS_RESIZE_FILTER_H

#include "device/tiles.h"
#include "kernels/resize/filter_shapes.h"

/* Positions are floats, which hold whole numbers up to here. */
#define HR_FILTER_MAX_EXTENT (1 << 24)
#define HR_FILTER_MAX_SUPPORT (1 << 20)

#define HR_WEIGHT_BITS 14
#define HR_FILTER_THREADS 128

/* The span from `start` to `end` of the input becomes the output. It may be reversed, and may
 * reach past the input. Input i covers the span from i to i + 1. */
typedef struct hr_mapping {
    int32_t input_size, output_size; /* neither is zero */
    float start, end;
} hr_mapping;

typedef struct hr_filter {
    hr_interp shape; /* never HR_INTERP_TRIANGULAR, which is a wide HR_INTERP_LINEAR */
    int32_t input_size;
    int32_t begin, count; /* the outputs that are wanted */
    int32_t support;      /* inputs under the filter, counting those past the ends */
    int32_t taps;         /* inputs that each output reads */
    float origin;         /* of output 0's left edge; for HR_INTERP_NN, of the mapping */
    float scale;          /* inputs per output */
    float radius;         /* in inputs */
    float knots_per_input;
    bool running_sum; /* HR_INTERP_NN alone: see hr_filter_of() */
} hr_filter;

/* One entry for each wanted output. */
typedef struct hr_tap_table {
    int32_t *first; /* the first input that it reads */
    float *real;    /* [output][tap]; they sum to one */
    int16_t *fixed; /* [output][hr_fixed_stride()], with HR_WEIGHT_BITS; NULL if not wanted */
} hr_tap_table;

/* Consecutive inputs. */
typedef struct hr_span {
    int32_t first, count;
} hr_span;

typedef struct hr_filter_job {
    hr_filter filter;
    hr_tap_table weights;
} hr_filter_job;

typedef struct hr_filter_params {
    const hr_filter_job *jobs;
    hr_tiles tiles;
} hr_filter_params;

/* A filter that wants all outputs. Where a nearest neighbour is a tie, rounding errors decide it.
 * DALI's come from a product along the innermost axis, and from a running sum along the others. */
hr_filter hr_filter_of(hr_mapping mapping, hr_interp shape, bool antialias, bool innermost);

/* All that the wanted outputs read. */
hr_span hr_filter_reach(const hr_filter *filter);

/* Lays the tables out in `memory`, which has hr_weights_size() bytes, on either device. */
size_t hr_weights_size(const hr_filter *filter);
hr_tap_table hr_weights_in(void *memory, const hr_filter *filter, bool fixed);

/* Fixed weights are read in pairs, so an odd number of them is followed by a zero. */
HR_INLINE int32_t hr_fixed_stride(int32_t taps) {
    return (taps + 1) & ~1;
}

/* Where the filter's left edge lies for that output; or its centre, for HR_INTERP_NN. */
HR_INLINE float hr_filter_position(const hr_filter *filter, int32_t output) {
    if (filter->shape != HR_INTERP_NN) {
        return (float)output * filter->scale + filter->origin;
    }
    if (!filter->running_sum) {
        return filter->origin + ((float)output + 0.5F) * filter->scale;
    }
    float position = filter->origin + 0.5F * filter->scale;
    for (int32_t step = 0; step < output; step++) {
        position += filter->scale;
    }
    return position;
}

/* The first input under the filter, which may be out of bounds. */
HR_INLINE int32_t hr_filter_leftmost(const hr_filter *filter, float position) {
    int32_t whole = (int32_t)position;
    if (filter->shape == HR_INTERP_NN) {
        return whole - ((float)whole > position);
    }
    return whole + ((float)whole < position);
}

HR_INLINE int32_t hr_filter_first(const hr_filter *filter, float position) {
    int32_t leftmost = hr_filter_leftmost(filter, position);
    return HR_CLAMP(leftmost, 0, filter->input_size - filter->taps);
}

HR_INLINE void hr_real_weights(const hr_filter *filter, float position, float *weights) {
    if (filter->taps == 1) {
        weights[0] = 1;
        return;
    }
    int32_t leftmost = hr_filter_leftmost(filter, position);
    int32_t first = hr_filter_first(filter, position);
    float offset = (float)leftmost - position - filter->radius;
    float total = 0;
    int32_t under = 0;
    for (int32_t tap = 0; tap < filter->taps; tap++) {
        /* The first and last taps also take what lies beyond them. */
        int32_t end = tap == filter->taps - 1 ? filter->support : first + tap + 1 - leftmost;
        float weight = 0;
        for (; under < HR_MIN(end, filter->support); under++) {
            float distance = fabsf(offset + (float)under) * filter->knots_per_input;
            weight += hr_shape_at(filter->shape, distance);
        }
        weights[tap] = weight;
        total += weight;
    }
    float normaliser = 1 / total;
    for (int32_t tap = 0; tap < filter->taps; tap++) {
        weights[tap] *= normaliser;
    }
}

/* Rounds the running sum, not each weight: errors then cancel, and the total is exactly one. */
HR_INLINE void hr_fixed_weights(const float *real, int32_t taps, int16_t *fixed) {
    const int32_t one = 1 << HR_WEIGHT_BITS;
    float sum = 0;
    int32_t given = 0;
    for (int32_t tap = 0; tap < taps - 1; tap++) {
        sum += real[tap];
        /* The sum is above -1, and truncation rounds only positive numbers down. */
        int32_t halves = (int32_t)((sum + 1) * (float)(2 * one));
        int32_t rounded = (halves + 1) / 2 - one;
        fixed[tap] = (int16_t)(rounded - given);
        given = rounded;
    }
    fixed[hr_fixed_stride(taps) - 1] = 0;
    fixed[taps - 1] = (int16_t)(one - given);
}

/* Fills the entries from `begin` up to `end`, which count from the first wanted output. */
HR_INLINE void hr_fill_weights(hr_filter filter, hr_tap_table weights, int32_t begin, int32_t end) {
    float position = 0;
    for (int32_t entry = begin; entry < end; entry++) {
        bool continues = filter.running_sum && entry > begin;
        position =
            continues ? position + filter.scale : hr_filter_position(&filter, filter.begin + entry);
        float *real = weights.real + (int64_t)entry * filter.taps;
        weights.first[entry] = hr_filter_first(&filter, position);
        hr_real_weights(&filter, position, real);
        if (weights.fixed) {
            int16_t *fixed = weights.fixed + (int64_t)entry * hr_fixed_stride(filter.taps);
            hr_fixed_weights(real, filter.taps, fixed);
        }
    }
}

#endif
