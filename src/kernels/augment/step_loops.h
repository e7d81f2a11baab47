/* The steps on the host, in loops that the compiler vectorises for each instruction set. */
#ifndef HR_KERNELS_AUGMENT_STEP_LOOPS_H
#define HR_KERNELS_AUGMENT_STEP_LOOPS_H

#include "kernels/augment/neighbours.h"

#define STRIP 64 /* pixels */

/* Fills in [HR_RGB][HR_LEVELS] levels, for a step that is a tone curve. */
void hr_step_curves(const hr_step_job *job, uint8_t *curves);

HR_INLINE void apply_curves(const hr_step_job *job) {
    uint8_t curves[HR_RGB][HR_LEVELS];
    hr_step_curves(job, curves[0]);
    const uint8_t *in = job->in;
    uint8_t *out = job->out;
    int32_t size = job->height * job->width * HR_RGB;
    for (int32_t red = 0; red < size; red += HR_RGB) {
        for (int channel = 0; channel < HR_RGB; channel++) {
            out[red + channel] = curves[channel][in[red + channel]];
        }
    }
}

HR_INLINE void recolor(const hr_step_job *job, hr_step_kind kind) {
    const uint8_t *in = job->in;
    uint8_t *out = job->out;
    float amount = job->step.amount;
    int32_t pixels = job->height * job->width;
    HR_INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < pixels; i++) {
        const uint8_t *levels = in + (ptrdiff_t)i * HR_RGB;
        hr_rgb pixel = hr_rgb_of(levels[0], levels[1], levels[2]);
        hr_rgb_store(out, i,
                     kind == HR_STEP_HUE ? hr_hue_turned(pixel, (int32_t)amount)
                                         : hr_saturated(pixel, amount));
    }
}

HR_INLINE void sharpen(const hr_step_job *job) {
    ptrdiff_t row = (ptrdiff_t)job->width * HR_RGB;
    float factor = job->step.amount;
    memcpy(job->out, job->in, row * job->height);
    for (int32_t y = 1; y < job->height - 1; y++) {
        const uint8_t *in = job->in + y * row;
        uint8_t *out = job->out + y * row;
        HR_INDEPENDENT_ITERATIONS
        for (ptrdiff_t i = HR_RGB; i < row - HR_RGB; i++) {
            out[i] = (uint8_t)hr_sharpened_level(in + i, row, factor);
        }
    }
}

/* For pixels whose box does not reach past the left or right edge. */
HR_INLINE void blur_strip(const hr_step_job *job, int32_t y, int32_t x, int32_t count) {
    const hr_box_blur *box = &job->step.box;
    uint32_t sums[STRIP * HR_RGB] = {0};
    int32_t reach = box->radius + 1;
    for (int32_t tap = -reach; tap <= reach; tap++) {
        int32_t row = box->is_vertical ? HR_CLAMP(y + tap, 0, job->height - 1) : y;
        int32_t column = box->is_vertical ? x : x + tap;
        const uint8_t *in = job->in + (ptrdiff_t)(row * job->width + column) * HR_RGB;
        uint32_t weight = hr_box_weight(box, tap);
        for (int32_t i = 0; i < count * HR_RGB; i++) {
            sums[i] += weight * in[i];
        }
    }
    uint8_t *out = job->out + (ptrdiff_t)(y * job->width + x) * HR_RGB;
    for (int32_t i = 0; i < count * HR_RGB; i++) {
        out[i] = (uint8_t)hr_box_level(sums[i]);
    }
}

HR_INLINE void blur(const hr_step_job *job) {
    int32_t margin = job->step.box.is_vertical ? 0 : job->step.box.radius + 1;
    for (int32_t y = 0; y < job->height; y++) {
        int32_t x = 0;
        while (x < job->width) {
            int32_t count = x < margin ? 0 : HR_MIN(STRIP, job->width - margin - x);
            if (count > 0) {
                blur_strip(job, y, x, count);
            } else {
                hr_rgb_store(job->out, y * job->width + x, hr_box_blurred(job, y, x));
            }
            x += HR_MAX(count, 1);
        }
    }
}

/* The same as hr_fetch_taps(), but quicker away from the border. */
HR_INLINE void fetch_taps(const hr_step_job *job, int32_t row_before, int32_t column_before,
                          int taps, hr_rgb *pixels) {
    int32_t top = row_before + 1 - taps / 2;
    int32_t left = column_before + 1 - taps / 2;
    int32_t width = job->width;
    if (top < 0 || left < 0 || top + taps > job->height || left + taps > width) {
        hr_fetch_taps(job, row_before, column_before, taps, pixels, STRIP);
        return;
    }
    HR_UNROLLED
    for (int y = 0; y < taps; y++) {
        const uint8_t *row = job->in + (ptrdiff_t)((top + y) * width + left) * HR_RGB;
        HR_UNROLLED
        for (int x = 0; x < taps; x++) {
            pixels[(ptrdiff_t)(y * taps + x) * STRIP] = hr_rgb_load(row, x);
        }
    }
}

/* Fetching is scalar, so it is kept apart from the arithmetic. */
HR_INLINE void interpolate_strip(const hr_step_job *job, int taps, int32_t y, int32_t first,
                                 int32_t count) {
    hr_rgb pixels[HR_CUBIC_TAPS * HR_CUBIC_TAPS][STRIP];
    float down[STRIP];
    float across[STRIP];
    int32_t places[STRIP];
    int32_t inside = 0;
    for (int32_t x = first; x < first + count; x++) {
        hr_footing column = hr_footing_of(job->step.matrix[0], job->width, y, x);
        hr_footing row = hr_footing_of(job->step.matrix[1], job->height, y, x);
        if (!column.is_inside || !row.is_inside) {
            hr_rgb_store(job->out, y * job->width + x, job->step.fill);
            continue;
        }
        fetch_taps(job, row.before, column.before, taps, &pixels[0][inside]);
        down[inside] = row.fraction;
        across[inside] = column.fraction;
        places[inside++] = y * job->width + x;
    }
    hr_rgb blended[STRIP];
    for (int32_t i = 0; i < inside; i++) {
        blended[i] = hr_blend_taps(&pixels[0][0] + i, STRIP, taps, down[i], across[i]);
    }
    for (int32_t i = 0; i < inside; i++) {
        hr_rgb_store(job->out, places[i], blended[i]);
    }
}

HR_INLINE void interpolate(const hr_step_job *job, int taps) {
    for (int32_t y = 0; y < job->height; y++) {
        for (int32_t x = 0; x < job->width; x += STRIP) {
            interpolate_strip(job, taps, y, x, HR_MIN(STRIP, job->width - x));
        }
    }
}

/* Copies the part of each row that lies inside the input. */
HR_INLINE void cut_window(const hr_step_job *job) {
    const hr_step_window *window = &job->step.window;
    for (int32_t y = 0; y < job->out_height; y++) {
        int32_t row = hr_padded_index(window->top + y * window->down, job->height, window->padding);
        uint8_t *out = job->out + (ptrdiff_t)y * job->out_width * HR_RGB;
        int32_t x = 0;
        while (x < job->out_width) {
            int32_t column = window->left + x;
            if (window->across == 1 && row >= 0 && column >= 0 && column < job->width) {
                int32_t count = HR_MIN(job->out_width - x, job->width - column);
                memcpy(out + (ptrdiff_t)x * HR_RGB,
                       job->in + (ptrdiff_t)(row * job->width + column) * HR_RGB,
                       (size_t)count * HR_RGB);
                x += count;
            } else {
                hr_rgb_store(out, x, hr_windowed(job, y, x));
                x++;
            }
        }
    }
}

HR_INLINE void each_pixel(const hr_step_job *job, const uint8_t *curves) {
    for (int32_t y = 0; y < job->out_height; y++) {
        for (int32_t x = 0; x < job->out_width; x++) {
            hr_rgb_store(job->out, y * job->out_width + x, hr_step_pixel(job, curves, y, x));
        }
    }
}

HR_INLINE void run_step(const hr_step_job *shared) {
    const hr_step_job job = *shared; /* a copy, which no store to the image can change */
    switch (job.step.kind) {
    case HR_STEP_SATURATION:
        recolor(&job, HR_STEP_SATURATION);
        break;
    case HR_STEP_HUE:
        recolor(&job, HR_STEP_HUE);
        break;
    case HR_STEP_SHARPNESS:
        sharpen(&job);
        break;
    case HR_STEP_WINDOW:
        cut_window(&job);
        break;
    case HR_STEP_BOX_BLUR:
        blur(&job);
        break;
    case HR_STEP_FADING:
    case HR_STEP_NEAREST:
        each_pixel(&job, NULL);
        break;
    case HR_STEP_BILINEAR:
        interpolate(&job, HR_LINEAR_TAPS);
        break;
    case HR_STEP_BICUBIC:
        interpolate(&job, HR_CUBIC_TAPS);
        break;
    default:
        apply_curves(shared);
    }
}

#endif
