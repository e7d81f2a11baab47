#include "kernels/resize/filter.h"

/* A running sum drifts, and a GPU thread must repeat it from the start. */
#define MAX_RUNNING_SUM 8192

/* In inputs, for a filter that is stretched by `stretch`. The Gaussian ends in a step, so the
 * last bit of its width can decide whether an input counts: it goes by way of sigma, as in DALI. */
static float width_of(hr_interp shape, float stretch) {
    switch (shape) {
    case HR_INTERP_CUBIC:
        return 4 * stretch;
    case HR_INTERP_LANCZOS3:
        return 6 * stretch;
    case HR_INTERP_GAUSSIAN:
        return (float)(4 * M_SQRT2) * (float)(stretch * 0.5F / M_SQRT2);
    default:
        return 2 * stretch;
    }
}

static float knots_of(hr_interp shape) {
    switch (shape) {
    case HR_INTERP_CUBIC:
        return HR_CUBIC_KNOTS;
    case HR_INTERP_LANCZOS3:
        return HR_LANCZOS_KNOTS;
    case HR_INTERP_GAUSSIAN:
        return HR_GAUSSIAN_KNOTS;
    default:
        return 1;
    }
}

hr_filter hr_filter_of(hr_mapping mapping, hr_interp shape, bool antialias, bool innermost) {
    hr_filter filter = {
        .shape = shape == HR_INTERP_TRIANGULAR ? HR_INTERP_LINEAR : shape,
        .input_size = mapping.input_size,
        .count = mapping.output_size,
        .support = 1,
        .taps = 1,
        .origin = mapping.start,
        .scale = (mapping.end - mapping.start) / (float)mapping.output_size,
    };
    if (shape == HR_INTERP_NN) {
        filter.running_sum = !innermost && mapping.output_size <= MAX_RUNNING_SUM;
        return filter;
    }
    float stretch = antialias ? HR_MAX(1, fabsf(filter.scale)) : 1;
    float knots = knots_of(shape);
    filter.knots_per_input = 2 * knots / width_of(shape, stretch);
    filter.radius = knots / filter.knots_per_input;
    filter.support = (int32_t)ceilf(2 * filter.radius);
    filter.taps = HR_MIN(filter.support, filter.input_size);
    filter.origin += 0.5F * filter.scale - 0.5F - filter.radius;
    return filter;
}

hr_span hr_filter_reach(const hr_filter *filter) {
    int32_t last = filter->begin + filter->count - 1;
    int32_t one_end = hr_filter_first(filter, hr_filter_position(filter, filter->begin));
    int32_t other_end = hr_filter_first(filter, hr_filter_position(filter, last));
    int32_t first = HR_MIN(one_end, other_end);
    return (hr_span){first, HR_MAX(one_end, other_end) + filter->taps - first};
}

size_t hr_weights_size(const hr_filter *filter) {
    return filter->count * (sizeof(int32_t) + filter->taps * sizeof(float) +
                            hr_fixed_stride(filter->taps) * sizeof(int16_t));
}

hr_tap_table hr_weights_in(void *memory, const hr_filter *filter, bool fixed) {
    hr_tap_table weights = {.first = memory};
    weights.real = (float *)(weights.first + filter->count);
    if (fixed) {
        weights.fixed = (int16_t *)(weights.real + (int64_t)filter->count * filter->taps);
    }
    return weights;
}
