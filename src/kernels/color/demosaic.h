/* Finds the two colours that each pixel of a Bayer mosaic lacks, in integers.
 *
 * Rows alternate green with either red or blue. So that one formula serves both, a pixel's colours
 * are called `along`, which its row has, `green`, and `across`, which the neighbouring rows have.
 */
#ifndef HR_KERNELS_COLOR_DEMOSAIC_H
#define HR_KERNELS_COLOR_DEMOSAIC_H

#include <math.h>
#include <stdlib.h>

#include "kernels/color.h"
#include "kernels/filters/convolve.h"
#include "kernels/move/cells.h"

#define HR_MOSAIC_REACH 2
#define HR_MOSAIC_WINDOW (2 * HR_MOSAIC_REACH + 1)

typedef enum hr_demosaic_method {
    HR_DEMOSAIC_BILINEAR,
    HR_DEMOSAIC_EDGE_AWARE,
    HR_DEMOSAIC_GRADIENTS,
    HR_DEMOSAIC_GRAY,
    HR_DEMOSAIC_CHROMA,
} hr_demosaic_method;

/* One image of uint8 or uint16, at least two pixels a side. */
typedef struct hr_demosaic_job {
    const void *in;
    void *out;
    int32_t height, width;
    int32_t blue_y, blue_x; /* of the first blue pixel */
    hr_demosaic_method method;
    bool is_wide;
} hr_demosaic_job;

typedef struct hr_demosaic_params {
    const hr_demosaic_job *jobs;
    hr_tiles tiles;
} hr_demosaic_params;

typedef struct hr_mosaic_window {
    const void *in;
    bool is_wide;
    int32_t is_green, is_red_row;                              /* 0 or 1 */
    int64_t rows[HR_MOSAIC_WINDOW], columns[HR_MOSAIC_WINDOW]; /* as offsets */
} hr_mosaic_window;

typedef struct hr_mosaic_colors {
    int32_t along, green, across;
} hr_mosaic_colors;

HR_INLINE int32_t hr_mosaic_at(const hr_mosaic_window *window, int down, int right) {
    int64_t index = window->rows[HR_MOSAIC_REACH + down] + window->columns[HR_MOSAIC_REACH + right];
    return window->is_wide ? ((const uint16_t *)window->in)[index]
                           : ((const uint8_t *)window->in)[index];
}

/* `flag ? one : other`, in the form that compilers vectorise in narrow lanes. */
HR_INLINE int32_t hr_mosaic_choose(int32_t flag, int32_t one, int32_t other) {
    return (one & -flag) | (other & (flag - 1));
}

/* The sum of two opposite neighbours. */
HR_INLINE int32_t hr_mosaic_pair(const hr_mosaic_window *window, int down, int right) {
    return hr_mosaic_at(window, down, right) + hr_mosaic_at(window, -down, -right);
}

/* The distance between the two opposite neighbours of the pixel at (y, x). */
HR_INLINE int32_t hr_mosaic_step(const hr_mosaic_window *window, int y, int x, int down,
                                 int right) {
    return abs(hr_mosaic_at(window, y + down, x + right) -
               hr_mosaic_at(window, y - down, x - right));
}

/* Means of the nearest pixels of each colour. Some methods take green along an edge. */
HR_INLINE hr_mosaic_colors hr_mosaic_means(const hr_mosaic_window *window,
                                           hr_demosaic_method method) {
    int32_t centre = hr_mosaic_at(window, 0, 0);
    int32_t sides = hr_mosaic_pair(window, 0, 1);
    int32_t ends = hr_mosaic_pair(window, 1, 0);
    int32_t corners = hr_mosaic_pair(window, 1, 1) + hr_mosaic_pair(window, 1, -1);
    int32_t greens = sides + ends;
    if (method == HR_DEMOSAIC_EDGE_AWARE) {
        bool is_upright = hr_mosaic_step(window, 0, 0, 0, 1) > hr_mosaic_step(window, 0, 0, 1, 0);
        greens = 2 * (is_upright ? ends : sides);
    } else if (method == HR_DEMOSAIC_CHROMA) {
        int32_t bend_across = abs(2 * centre - hr_mosaic_pair(window, 0, 2));
        int32_t bend_down = abs(2 * centre - hr_mosaic_pair(window, 2, 0));
        greens = bend_across < bend_down ? 2 * sides : greens;
        greens = bend_down < bend_across ? 2 * ends : greens;
    }
    hr_mosaic_colors colors = {
        hr_mosaic_choose(window->is_green, (sides + 1) >> 1, centre),
        hr_mosaic_choose(window->is_green, centre, (greens + 2) >> 2),
        hr_mosaic_choose(window->is_green, (ends + 1) >> 1, (corners + 2) >> 2),
    };
    return colors;
}

/* Variable number of gradients, after Chang, Cheung and Pang (1999): a pixel takes the colour
 * differences of those of its eight directions in which the image is smoothest. */

#define HR_MOSAIC_DIRECTIONS 8

typedef struct hr_mosaic_direction {
    int32_t gradient;
    hr_mosaic_colors doubled; /* twice the colours that lie that way */
} hr_mosaic_direction;

HR_INLINE hr_mosaic_direction hr_mosaic_straight(const hr_mosaic_window *window, int down,
                                                 int right) {
    int32_t gradient = 0;
    for (int reach = 0; reach <= 1; reach++) {
        int y = reach * down;
        int x = reach * right;
        gradient += 2 * hr_mosaic_step(window, y, x, down, right) +
                    hr_mosaic_step(window, y + right, x + down, down, right) +
                    hr_mosaic_step(window, y - right, x - down, down, right);
    }
    int32_t own = hr_mosaic_at(window, 0, 0) + hr_mosaic_at(window, 2 * down, 2 * right);
    int32_t next = 2 * hr_mosaic_at(window, down, right);
    int32_t near_flanks = hr_mosaic_at(window, down + right, right + down) +
                          hr_mosaic_at(window, down - right, right - down);
    int32_t far_flanks = hr_mosaic_at(window, 2 * down + right, 2 * right + down) +
                         hr_mosaic_at(window, 2 * down - right, 2 * right - down);
    hr_mosaic_direction on_color = {gradient, {own, next, near_flanks}};
    hr_mosaic_direction on_green = {gradient,
                                    {down ? far_flanks : next, own, down ? next : far_flanks}};
    return window->is_green ? on_green : on_color;
}

/* The diagonal gradient of the green pixels around the one at (y, x). */
HR_INLINE int32_t hr_mosaic_green_steps(const hr_mosaic_window *window, int y, int x, int down,
                                        int right) {
    return abs(hr_mosaic_at(window, y + down, x) - hr_mosaic_at(window, y, x - right)) +
           abs(hr_mosaic_at(window, y, x + right) - hr_mosaic_at(window, y - down, x));
}

HR_INLINE hr_mosaic_direction hr_mosaic_diagonal(const hr_mosaic_window *window, int down,
                                                 int right) {
    int32_t gradient = 2 * (hr_mosaic_step(window, 0, 0, down, right) +
                            hr_mosaic_step(window, down, right, down, right));
    int32_t next = 2 * hr_mosaic_at(window, down, right);
    int32_t column = hr_mosaic_at(window, 0, right) + hr_mosaic_at(window, 2 * down, right);
    int32_t row = hr_mosaic_at(window, down, 0) + hr_mosaic_at(window, down, 2 * right);
    if (window->is_green) {
        gradient += 2 * (hr_mosaic_step(window, down, 0, down, right) +
                         hr_mosaic_step(window, 0, right, down, right));
        hr_mosaic_direction on_green = {gradient, {column, next, row}};
        return on_green;
    }
    gradient += hr_mosaic_green_steps(window, 0, 0, down, right) +
                hr_mosaic_green_steps(window, down, right, down, right);
    int32_t own = hr_mosaic_at(window, 0, 0) + hr_mosaic_at(window, 2 * down, 2 * right);
    hr_mosaic_direction on_color = {gradient, {own, (column + row) >> 1, next}};
    return on_color;
}

HR_INLINE int32_t hr_mosaic_adjust(const hr_mosaic_window *window, int32_t difference,
                                   float scale) {
    int32_t white = window->is_wide ? UINT16_MAX : UINT8_MAX;
    int32_t level = hr_mosaic_at(window, 0, 0) + (int32_t)rintf((float)difference * scale);
    return HR_CLAMP(level, 0, white);
}

HR_INLINE hr_mosaic_colors hr_mosaic_gradients(const hr_mosaic_window *window) {
    hr_mosaic_direction directions[HR_MOSAIC_DIRECTIONS] = {
        hr_mosaic_straight(window, -1, 0),  hr_mosaic_straight(window, 1, 0),
        hr_mosaic_straight(window, 0, -1),  hr_mosaic_straight(window, 0, 1),
        hr_mosaic_diagonal(window, -1, -1), hr_mosaic_diagonal(window, -1, 1),
        hr_mosaic_diagonal(window, 1, -1),  hr_mosaic_diagonal(window, 1, 1),
    };
    int32_t least = INT32_MAX;
    int32_t most = 0;
    for (int i = 0; i < HR_MOSAIC_DIRECTIONS; i++) {
        least = HR_MIN(least, directions[i].gradient);
        most = HR_MAX(most, directions[i].gradient);
    }
    int32_t threshold = least + HR_MAX(most / 2, 1);
    hr_mosaic_colors sums = {0, 0, 0};
    int32_t count = 0;
    for (int i = 0; i < HR_MOSAIC_DIRECTIONS; i++) {
        int32_t is_smooth = directions[i].gradient < threshold;
        sums.along += is_smooth * directions[i].doubled.along;
        sums.green += is_smooth * directions[i].doubled.green;
        sums.across += is_smooth * directions[i].doubled.across;
        count += is_smooth;
    }
    int32_t own = window->is_green ? sums.green : sums.along;
    float scale = 0.5F / (float)count;
    hr_mosaic_colors colors = {
        hr_mosaic_adjust(window, sums.along - own, scale),
        hr_mosaic_adjust(window, sums.green - own, scale),
        hr_mosaic_adjust(window, sums.across - own, scale),
    };
    return colors;
}

/* Methods that see only 3 x 3 pixels give the outermost pixels their inner neighbours' colours. */
HR_INLINE int32_t hr_mosaic_centre(hr_demosaic_method method, int32_t position, int32_t length) {
    bool sees_far = method == HR_DEMOSAIC_GRADIENTS || method == HR_DEMOSAIC_CHROMA;
    return sees_far || length < 3 ? position : HR_CLAMP(position, 1, length - 2);
}

HR_INLINE void hr_mosaic_store(const hr_demosaic_job *job, int64_t index, int32_t level) {
    if (job->is_wide) {
        ((uint16_t *)job->out)[index] = (uint16_t)level;
    } else {
        ((uint8_t *)job->out)[index] = (uint8_t)level;
    }
}

/* The part of a window that all pixels of a row share. */
HR_INLINE hr_mosaic_window hr_mosaic_row(const hr_demosaic_job *job, int32_t y) {
    int32_t centre = hr_mosaic_centre(job->method, y, job->height);
    hr_mosaic_window window = {job->in, job->is_wide, 0, (centre ^ job->blue_y) & 1, {0}, {0}};
    for (int i = 0; i < HR_MOSAIC_WINDOW; i++) {
        window.rows[i] = hr_reflect(centre + i - HR_MOSAIC_REACH, job->height) * job->width;
    }
    return window;
}

/* `is_inside` promises that the window meets neither the left nor the right border. */
HR_INLINE void hr_demosaic_pixel(const hr_demosaic_job *job, hr_mosaic_window window, int32_t y,
                                 int32_t x, bool is_inside) {
    int32_t centre = is_inside ? x : hr_mosaic_centre(job->method, x, job->width);
    window.is_green = (window.is_red_row ^ centre ^ job->blue_x) & 1;
    for (int i = 0; i < HR_MOSAIC_WINDOW; i++) {
        int64_t column = (int64_t)centre + i - HR_MOSAIC_REACH;
        window.columns[i] = is_inside ? column : hr_reflect(column, job->width);
    }
    hr_mosaic_colors colors = job->method == HR_DEMOSAIC_GRADIENTS
                                  ? hr_mosaic_gradients(&window)
                                  : hr_mosaic_means(&window, job->method);
    int32_t red = hr_mosaic_choose(window.is_red_row, colors.along, colors.across);
    int32_t blue = hr_mosaic_choose(window.is_red_row, colors.across, colors.along);
    int64_t pixel = (int64_t)y * job->width + x;
    if (job->method == HR_DEMOSAIC_GRAY) {
        hr_mosaic_store(job, pixel, hr_luma(red, colors.green, blue));
    } else {
        hr_mosaic_store(job, 3 * pixel, red);
        hr_mosaic_store(job, 3 * pixel + 1, colors.green);
        hr_mosaic_store(job, 3 * pixel + 2, blue);
    }
}

/* Inlined with a constant method and type, the inner loop is vectorised. */
HR_INLINE void hr_demosaic_inside(hr_demosaic_job job, hr_demosaic_method method, bool is_wide,
                                  int32_t y) {
    job.method = method;
    job.is_wide = is_wide;
    hr_mosaic_window row = hr_mosaic_row(&job, y);
    HR_INDEPENDENT_ITERATIONS
    for (int32_t x = HR_MOSAIC_REACH; x < job.width - HR_MOSAIC_REACH; x++) {
        hr_demosaic_pixel(&job, row, y, x, true);
    }
}

HR_INLINE void hr_demosaic_inside_row(const hr_demosaic_job *job, int32_t y) {
    if (job->method == HR_DEMOSAIC_BILINEAR && !job->is_wide) {
        hr_demosaic_inside(*job, HR_DEMOSAIC_BILINEAR, false, y);
    } else if (job->method == HR_DEMOSAIC_BILINEAR) {
        hr_demosaic_inside(*job, HR_DEMOSAIC_BILINEAR, true, y);
    } else if (job->method == HR_DEMOSAIC_EDGE_AWARE && !job->is_wide) {
        hr_demosaic_inside(*job, HR_DEMOSAIC_EDGE_AWARE, false, y);
    } else if (job->method == HR_DEMOSAIC_GRAY && !job->is_wide) {
        hr_demosaic_inside(*job, HR_DEMOSAIC_GRAY, false, y);
    } else {
        hr_demosaic_inside(*job, job->method, job->is_wide, y);
    }
}

void hr_demosaic_inside_row_avx2(const hr_demosaic_job *job, int32_t y);
void hr_demosaic_run(const hr_demosaic_job *job);

#endif
