/* The steps that read other pixels than their own: filters, windows and Pillow's affine maps. */
#ifndef HR_KERNELS_AUGMENT_NEIGHBOURS_H
#define HR_KERNELS_AUGMENT_NEIGHBOURS_H

#include "kernels/augment/tones.h"

#define HR_SMOOTH_CENTRE 5 /* its eight neighbours weigh 1 */
#define HR_SMOOTH_TOTAL 13
#define HR_BOX_BITS 24
#define HR_NEAREST_BITS 16
#define HR_LINEAR_TAPS 2
#define HR_CUBIC_TAPS 4

/* Before a loop over taps or channels: the loop around it vectorises only without it. */
#ifdef __CUDACC__
#define HR_UNROLLED _Pragma("unroll")
#else
#define HR_UNROLLED _Pragma("GCC unroll 4")
#endif

/* For a level that is not on the border. `row` is the bytes in a row. */
HR_INLINE int32_t hr_sharpened_level(const uint8_t *level, ptrdiff_t row, float factor) {
    uint16_t sum = (uint16_t)((HR_SMOOTH_CENTRE - 1) * *level + HR_SMOOTH_TOTAL / 2);
    for (ptrdiff_t y = -1; y <= 1; y++) {
        sum += level[y * row - HR_RGB] + level[y * row] + level[y * row + HR_RGB];
    }
    return hr_enhanced(sum / HR_SMOOTH_TOTAL, *level, factor);
}

HR_INLINE hr_rgb hr_sharpened(const hr_step_job *job, int32_t y, int32_t x) {
    int32_t pixel = y * job->width + x;
    if (y == 0 || x == 0 || y == job->height - 1 || x == job->width - 1) {
        return hr_rgb_load(job->in, pixel);
    }
    const uint8_t *red = job->in + (ptrdiff_t)pixel * HR_RGB;
    ptrdiff_t row = (ptrdiff_t)job->width * HR_RGB;
    return hr_rgb_of(hr_sharpened_level(red, row, job->step.amount),
                     hr_sharpened_level(red + 1, row, job->step.amount),
                     hr_sharpened_level(red + 2, row, job->step.amount));
}

/* Edge pixels repeat. */
HR_INLINE hr_rgb hr_pixel_near(const hr_step_job *job, int32_t y, int32_t x) {
    return hr_rgb_load(job->in, HR_CLAMP(y, 0, job->height - 1) * job->width +
                                    HR_CLAMP(x, 0, job->width - 1));
}

HR_INLINE uint32_t hr_box_weight(const hr_box_blur *box, int32_t tap) {
    return tap < -box->radius || tap > box->radius ? box->outer_weight : box->inner_weight;
}

HR_INLINE int32_t hr_box_level(uint32_t sum) {
    return (int32_t)((sum + (1U << (HR_BOX_BITS - 1))) >> HR_BOX_BITS);
}

HR_INLINE hr_rgb hr_box_blurred(const hr_step_job *job, int32_t y, int32_t x) {
    const hr_box_blur *box = &job->step.box;
    uint32_t sums[HR_RGB] = {0};
    int32_t reach = box->radius + 1;
    for (int32_t tap = -reach; tap <= reach; tap++) {
        hr_rgb pixel =
            hr_pixel_near(job, box->is_vertical ? y + tap : y, box->is_vertical ? x : x + tap);
        uint32_t weight = hr_box_weight(box, tap);
        for (int channel = 0; channel < HR_RGB; channel++) {
            sums[channel] += weight * hr_rgb_level(pixel, channel);
        }
    }
    return hr_rgb_of(hr_box_level(sums[0]), hr_box_level(sums[1]), hr_box_level(sums[2]));
}

/* The index that stands in for one outside of [0, size); -1 for the fill. */
HR_INLINE int32_t hr_padded_index(int32_t index, int32_t size, hr_step_padding padding) {
    if (index >= 0 && index < size) {
        return index;
    }
    if (padding == HR_STEP_PAD_CONSTANT) {
        return -1;
    }
    if (padding == HR_STEP_PAD_EDGE || size == 1) {
        return HR_CLAMP(index, 0, size - 1);
    }
    int32_t repeated_edge = padding == HR_STEP_PAD_SYMMETRIC ? 1 : 0;
    int32_t period = 2 * (size - 1 + repeated_edge);
    int32_t phase = (index % period + period) % period;
    return phase < size ? phase : period - repeated_edge - phase;
}

HR_INLINE hr_rgb hr_windowed(const hr_step_job *job, int32_t y, int32_t x) {
    const hr_step_window *window = &job->step.window;
    int32_t row = hr_padded_index(window->top + y * window->down, job->height, window->padding);
    int32_t column =
        hr_padded_index(window->left + x * window->across, job->width, window->padding);
    return row < 0 || column < 0 ? job->step.fill : hr_rgb_load(job->in, row * job->width + column);
}

HR_INLINE hr_rgb hr_nearest(const hr_step_job *job, int32_t y, int32_t x) {
    const int64_t *across = job->step.fixed[0];
    const int64_t *down = job->step.fixed[1];
    int64_t column = (across[0] * x + across[1] * y + across[2]) >> HR_NEAREST_BITS;
    int64_t row = (down[0] * x + down[1] * y + down[2]) >> HR_NEAREST_BITS;
    bool is_inside = column >= 0 && column < job->width && row >= 0 && row < job->height;
    return is_inside ? hr_rgb_load(job->in, (int32_t)(row * job->width + column)) : job->step.fill;
}

/* Where an output pixel's centre falls along one axis of the input. */
typedef struct hr_footing {
    int32_t before; /* the last pixel whose centre is not past it */
    float fraction; /* of the way from that one to the next */
    bool is_inside;
} hr_footing;

HR_INLINE hr_footing hr_footing_of(const double *coefficients, int32_t size, int32_t y, int32_t x) {
    double place = coefficients[0] * (x + 0.5) + coefficients[1] * (y + 0.5) + coefficients[2];
    double from_border = HR_CLAMP(place, 0.0, (double)size) + 0.5; /* the centre of pixel -1 */
    int32_t after = (int32_t)from_border;
    hr_footing spot = {after - 1, (float)(from_border - after), place >= 0 && place < size};
    return spot;
}

/* In this form, equal values give just that value, which truncation then keeps. */
HR_INLINE float hr_interpolate(const float *values, int taps, float fraction) {
    if (taps == HR_LINEAR_TAPS) {
        return values[0] + (values[1] - values[0]) * fraction;
    }
    float linear = values[2] - values[0];
    float cubic = (values[1] - values[0]) + (values[3] - values[2]);
    float square = (values[0] - values[1]) - cubic;
    return values[1] + fraction * (linear + fraction * (square + fraction * cubic));
}

/* Fetches taps x taps pixels, row by row, into every `stride`-th place. */
HR_INLINE void hr_fetch_taps(const hr_step_job *job, int32_t row_before, int32_t column_before,
                             int taps, hr_rgb *pixels, ptrdiff_t stride) {
    int32_t top = row_before + 1 - taps / 2;
    int32_t left = column_before + 1 - taps / 2;
    HR_UNROLLED
    for (int y = 0; y < taps; y++) {
        HR_UNROLLED
        for (int x = 0; x < taps; x++) {
            pixels[(y * taps + x) * stride] = hr_pixel_near(job, top + y, left + x);
        }
    }
}

HR_INLINE hr_rgb hr_blend_taps(const hr_rgb *pixels, ptrdiff_t stride, int taps, float down,
                               float across) {
    hr_rgb blended = 0;
    HR_UNROLLED
    for (int channel = 0; channel < HR_RGB; channel++) {
        float rows[HR_CUBIC_TAPS] = {0};
        HR_UNROLLED
        for (int y = 0; y < taps; y++) {
            float levels[HR_CUBIC_TAPS] = {0};
            HR_UNROLLED
            for (int x = 0; x < taps; x++) {
                levels[x] = (float)hr_rgb_level(pixels[(y * taps + x) * stride], channel);
            }
            rows[y] = hr_interpolate(levels, taps, across);
        }
        blended |= (hr_rgb)hr_truncated_level(hr_interpolate(rows, taps, down)) << (8 * channel);
    }
    return blended;
}

HR_INLINE hr_rgb hr_interpolated(const hr_step_job *job, int taps, int32_t y, int32_t x) {
    hr_footing column = hr_footing_of(job->step.matrix[0], job->width, y, x);
    hr_footing row = hr_footing_of(job->step.matrix[1], job->height, y, x);
    if (!column.is_inside || !row.is_inside) {
        return job->step.fill;
    }
    hr_rgb pixels[HR_CUBIC_TAPS * HR_CUBIC_TAPS];
    hr_fetch_taps(job, row.before, column.before, taps, pixels, 1);
    return hr_blend_taps(pixels, 1, taps, row.fraction, column.fraction);
}

HR_INLINE hr_rgb hr_faded(const hr_step_job *job, int32_t y, int32_t x) {
    /* In the image with a border of one pixel. */
    double places[2];
    for (int axis = 0; axis < 2; axis++) {
        const double *row = job->step.matrix[axis];
        double place = row[0] * (x + 0.5) + row[1] * (y + 0.5) + row[2] + 0.5;
        places[axis] = HR_CLAMP(place, 0.0, (axis == 0 ? job->width : job->height) + 1.0);
    }
    int32_t left = (int32_t)places[0] - 1;
    int32_t top = (int32_t)places[1] - 1;
    float across = (float)(places[0] - 1 - left);
    float down = (float)(places[1] - 1 - top);
    float sums[HR_RGB] = {0.5F, 0.5F, 0.5F};
    for (int32_t row = HR_MAX(top, 0); row < HR_MIN(top + 2, job->height); row++) {
        for (int32_t column = HR_MAX(left, 0); column < HR_MIN(left + 2, job->width); column++) {
            float weight = (row == top ? 1 - down : down) * (column == left ? 1 - across : across);
            hr_rgb pixel = hr_rgb_load(job->in, row * job->width + column);
            for (int channel = 0; channel < HR_RGB; channel++) {
                sums[channel] += weight * (float)hr_rgb_level(pixel, channel);
            }
        }
    }
    return hr_rgb_of(hr_truncated_level(sums[0]), hr_truncated_level(sums[1]),
                     hr_truncated_level(sums[2]));
}

/* The definition of every step. `curves` is read for a tone curve alone. */
HR_INLINE hr_rgb hr_step_pixel(const hr_step_job *job, const uint8_t *curves, int32_t y,
                               int32_t x) {
    switch (job->step.kind) {
    case HR_STEP_SATURATION:
        return hr_saturated(hr_rgb_load(job->in, y * job->width + x), job->step.amount);
    case HR_STEP_HUE:
        return hr_hue_turned(hr_rgb_load(job->in, y * job->width + x), (int32_t)job->step.amount);
    case HR_STEP_SHARPNESS:
        return hr_sharpened(job, y, x);
    case HR_STEP_BOX_BLUR:
        return hr_box_blurred(job, y, x);
    case HR_STEP_WINDOW:
        return hr_windowed(job, y, x);
    case HR_STEP_NEAREST:
        return hr_nearest(job, y, x);
    case HR_STEP_BILINEAR:
        return hr_interpolated(job, HR_LINEAR_TAPS, y, x);
    case HR_STEP_BICUBIC:
        return hr_interpolated(job, HR_CUBIC_TAPS, y, x);
    case HR_STEP_FADING:
        return hr_faded(job, y, x);
    default:
        return hr_curved(hr_rgb_load(job->in, y * job->width + x), curves);
    }
}

#endif
