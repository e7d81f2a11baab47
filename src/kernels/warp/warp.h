/* Fills an image or a volume, channels last, from positions in another. A map gives each output
 * pixel its position, and a sampler reads the input there. Every device does the same arithmetic.
 *
 * Axes are in the order x, y, z. Pixel i covers the span from i to i + 1. */
#ifndef HR_KERNELS_WARP_WARP_H
#define HR_KERNELS_WARP_WARP_H

#include "device/tiles.h"
#include "kernels/math/cast.h"
#include "kernels/resize/filter_shapes.h"
#include "kernels/warp/warp_maps.h"

/* Floats hold the centres of this many pixels. */
#define HR_WARP_MAX_EXTENT (1 << 23)

/* Of the widest filter, in pixels. */
#define HR_WARP_MAX_RADIUS 3

/* A tile is square, so that what it reads lies close together at any angle. */
#define HR_WARP_THREADS 128
#define HR_WARP_TILE_WIDTH 64
#define HR_WARP_TILE_HEIGHT 64

typedef struct hr_extents {
    int32_t x, y, z;
} hr_extents;

/* Neither array has more than INT32_MAX elements, and neither is empty. */
typedef struct hr_warp {
    const void *in;
    void *out;
    hr_dtype from, to;
    hr_extents input, output;
    int32_t channels;
    bool volume;
    bool fills; /* outside the input; otherwise its edge repeats */
    float fill;
    hr_interp interp; /* HR_INTERP_NN or HR_INTERP_LINEAR; for images, CUBIC or LANCZOS3 too */
    hr_map map;
} hr_warp;

typedef struct hr_warp_params {
    const hr_warp *jobs;
    hr_tiles tiles;
} hr_warp_params;

/* A pixel's place along one axis. */
typedef struct hr_warp_tap {
    int32_t offset; /* of the nearest pixel of the input, in elements */
    bool filled;
} hr_warp_tap;

/* The two pixels whose centres lie on either side of a position. */
typedef struct hr_warp_pair {
    hr_warp_tap low, high;
    float fraction;
} hr_warp_pair;

typedef struct hr_warp_cell {
    hr_warp_pair x, y, z;
} hr_warp_cell;

/* Brings a position near enough to the input to become an integer. NaN lies before the input. */
HR_INLINE float hr_warp_bound(float position, int32_t extent) {
    const float margin = HR_WARP_MAX_RADIUS + 1;
    float above = position > -margin ? position : -margin;
    return HR_MIN(above, (float)extent + margin);
}

HR_INLINE hr_warp_tap hr_warp_tap_at(const hr_warp *warp, int32_t index, int32_t extent,
                                     int32_t stride) {
    int32_t nearest = HR_CLAMP(index, 0, extent - 1);
    hr_warp_tap tap = {nearest * stride, warp->fills && nearest != index};
    return tap;
}

/* For HR_INTERP_NN, `low` is the pixel that holds the position. */
HR_INLINE hr_warp_pair hr_warp_pair_at(const hr_warp *warp, float position, int32_t extent,
                                       int32_t stride) {
    float bounded = hr_warp_bound(position - (warp->interp == HR_INTERP_NN ? 0 : 0.5F), extent);
    int32_t low = hr_floor_to_int(bounded);
    hr_warp_pair pair = {hr_warp_tap_at(warp, low, extent, stride),
                         hr_warp_tap_at(warp, low + 1, extent, stride), bounded - (float)low};
    return pair;
}

HR_INLINE hr_warp_cell hr_warp_cell_at(const hr_warp *warp, hr_point point) {
    int32_t pitch = warp->input.x * warp->channels;
    hr_warp_pair flat = {{0, false}, {0, false}, 0};
    hr_warp_cell cell = {
        hr_warp_pair_at(warp, point.x, warp->input.x, warp->channels),
        hr_warp_pair_at(warp, point.y, warp->input.y, pitch),
        warp->volume ? hr_warp_pair_at(warp, point.z, warp->input.z, pitch * warp->input.y) : flat,
    };
    return cell;
}

HR_INLINE hr_warp_tap hr_warp_join(hr_warp_tap first, hr_warp_tap second) {
    hr_warp_tap tap = {first.offset + second.offset, first.filled || second.filled};
    return tap;
}

HR_INLINE float hr_warp_load(const hr_warp *warp, hr_warp_tap tap) {
    float value = hr_load_float(warp->in, warp->from, tap.offset);
    return tap.filled ? warp->fill : value;
}

HR_INLINE float hr_warp_mix(float low, float high, float fraction) {
    return low + (high - low) * fraction;
}

HR_INLINE float hr_warp_blend_row(const hr_warp *warp, const hr_warp_cell *cell, hr_warp_tap row) {
    return hr_warp_mix(hr_warp_load(warp, hr_warp_join(row, cell->x.low)),
                       hr_warp_load(warp, hr_warp_join(row, cell->x.high)), cell->x.fraction);
}

HR_INLINE float hr_warp_blend_plane(const hr_warp *warp, const hr_warp_cell *cell,
                                    hr_warp_tap plane) {
    return hr_warp_mix(hr_warp_blend_row(warp, cell, hr_warp_join(plane, cell->y.low)),
                       hr_warp_blend_row(warp, cell, hr_warp_join(plane, cell->y.high)),
                       cell->y.fraction);
}

HR_INLINE float hr_warp_linear(const hr_warp *warp, const hr_warp_cell *cell, int32_t channel) {
    hr_warp_tap start = {channel, false};
    float front = hr_warp_blend_plane(warp, cell, hr_warp_join(start, cell->z.low));
    if (!warp->volume) {
        return front;
    }
    float back = hr_warp_blend_plane(warp, cell, hr_warp_join(start, cell->z.high));
    return hr_warp_mix(front, back, cell->z.fraction);
}

HR_INLINE hr_warp_tap hr_warp_nearest(const hr_warp_cell *cell) {
    return hr_warp_join(cell->x.low, hr_warp_join(cell->y.low, cell->z.low));
}

/* With the cubic or the Lanczos filter of filter_shapes.h. */
HR_INLINE float hr_warp_curved(const hr_warp *warp, hr_point point, int32_t channel) {
    bool cubic = warp->interp == HR_INTERP_CUBIC;
    int32_t radius = cubic ? 2 : HR_WARP_MAX_RADIUS;
    float knots_per_pixel = (float)(cubic ? HR_CUBIC_KNOTS : HR_LANCZOS_KNOTS) / (float)radius;
    float x = hr_warp_bound(point.x - 0.5F, warp->input.x);
    float y = hr_warp_bound(point.y - 0.5F, warp->input.y);
    int32_t left = hr_floor_to_int(x) + 1 - radius;
    int32_t top = hr_floor_to_int(y) + 1 - radius;
    float sum = 0;
    float total = 0;
    for (int32_t row = top; row < top + 2 * radius; row++) {
        hr_warp_tap line = hr_warp_tap_at(warp, row, warp->input.y, warp->input.x * warp->channels);
        line.offset += channel;
        float line_weight = hr_shape_at(warp->interp, fabsf((float)row - y) * knots_per_pixel);
        for (int32_t column = left; column < left + 2 * radius; column++) {
            hr_warp_tap tap = hr_warp_tap_at(warp, column, warp->input.x, warp->channels);
            float distance = fabsf((float)column - x) * knots_per_pixel;
            float weight = line_weight * hr_shape_at(warp->interp, distance);
            sum += weight * hr_warp_load(warp, hr_warp_join(line, tap));
            total += weight;
        }
    }
    return sum / total;
}

HR_INLINE void hr_warp_copy(const hr_warp *warp, hr_warp_tap tap, int32_t channel, int32_t index) {
    if (tap.filled) {
        hr_store_float(warp->out, warp->to, index, warp->fill);
    } else {
        hr_cast_value(warp->in, warp->from, tap.offset + channel, warp->out, warp->to, index);
    }
}

/* The definition of the sampler: sets an output pixel, counted from the first, from a position. */
HR_INLINE void hr_warp_sample(const hr_warp *warp, hr_point point, int32_t pixel) {
    hr_warp_cell cell = hr_warp_cell_at(warp, point);
    for (int32_t channel = 0; channel < warp->channels; channel++) {
        int32_t index = pixel * warp->channels + channel;
        if (warp->interp == HR_INTERP_NN) {
            hr_warp_copy(warp, hr_warp_nearest(&cell), channel, index);
        } else if (warp->interp == HR_INTERP_LINEAR) {
            hr_store_float(warp->out, warp->to, index, hr_warp_linear(warp, &cell, channel));
        } else {
            hr_store_float(warp->out, warp->to, index, hr_warp_curved(warp, point, channel));
        }
    }
}

HR_INLINE bool hr_warp_is_curved(const hr_warp *warp) {
    return warp->interp != HR_INTERP_NN && warp->interp != HR_INTERP_LINEAR;
}

/* Whether it goes from one type to the same, with one of the two common filters. */
HR_INLINE bool hr_warp_is_plain(const hr_warp *warp, hr_dtype dtype) {
    return warp->from == dtype && warp->to == dtype && !hr_warp_is_curved(warp);
}

HR_INLINE uint32_t hr_warp_row_tiles(const hr_warp *warp) {
    return HR_DIVIDE_UP((uint32_t)warp->output.x, HR_WARP_TILE_WIDTH);
}

HR_INLINE uint32_t hr_warp_plane_tiles(const hr_warp *warp) {
    return hr_warp_row_tiles(warp) * HR_DIVIDE_UP((uint32_t)warp->output.y, HR_WARP_TILE_HEIGHT);
}

struct hr_job_list;

/* On the GPU: one launch for a list of hr_warp. */
hr_status hr_warp_enqueue(struct hr_job_list *list, const hr_warp *warp);
void hr_warp_launch(const struct hr_job_list *list);

/* On the host: with the fastest code that suits, and by the definition alone. */
void hr_warp_run(const hr_warp *warp);
void hr_warp_run_reference(const hr_warp *warp);

/* For images of uint8 or float32 with up to four channels, and a filter that is not curved. */
#define HR_WARP_AVX2_CHANNELS 4
void hr_warp_run_avx2(const hr_warp *warp);

#endif
