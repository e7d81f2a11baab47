/* hr_warp_sample() for the common types and filters. A sampler reads a few pixels at once, with no
 * branch between their loads, so that these overlap. */
#ifndef HR_KERNELS_WARP_WARP_SAMPLERS_CUH
#define HR_KERNELS_WARP_WARP_SAMPLERS_CUH

#include "device/kernel.cuh"
#include "kernels/warp/warp.h"

template <typename Element, int CHANNELS> struct pixel_of {
    /* Bytes are held as ints, which the compiler does not pack into shared registers. */
    decltype(+Element()) values[CHANNELS];

    __device__ void store(Element *row, int32_t column) const {
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            row[column * CHANNELS + channel] = (Element)values[channel];
        }
    }
};

template <typename Element> HR_DEVICE Element to_element(float value) {
    if constexpr (sizeof(Element) == 1) {
        return hr_round_uint8(value);
    } else {
        return value;
    }
}

HR_DEVICE bool lies_within(float position, int32_t extent) {
    return position >= 0 && position < (float)extent;
}

HR_DEVICE uint32_t nearest_index(float position, int32_t extent) {
    return (uint32_t)fminf(fmaxf(position, 0), (float)(extent - 1));
}

template <typename Element, int CHANNELS>
HR_DEVICE pixel_of<Element, CHANNELS> nearest_pixel(const hr_warp &warp, hr_point point) {
    uint32_t plane = warp.volume ? nearest_index(point.z, warp.input.z) : 0;
    uint32_t row = plane * warp.input.y + nearest_index(point.y, warp.input.y);
    uint32_t index = row * warp.input.x + nearest_index(point.x, warp.input.x);
    const Element *in = (const Element *)warp.in + (size_t)index * CHANNELS;
    bool inside = lies_within(point.x, warp.input.x) && lies_within(point.y, warp.input.y) &&
                  (!warp.volume || lies_within(point.z, warp.input.z));
    Element fill = to_element<Element>(warp.fill);
    pixel_of<Element, CHANNELS> pixel;
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
        Element value = __ldg(in + channel);
        pixel.values[channel] = warp.fills && !inside ? fill : value;
    }
    return pixel;
}

template <typename Element, int CHANNELS>
HR_DEVICE pixel_of<Element, CHANNELS> linear_pixel(const hr_warp &warp, hr_point point) {
    hr_warp_cell cell = hr_warp_cell_at(&warp, point);
    auto load = [&](hr_warp_tap tap, int channel) {
        float value = __ldg((const Element *)warp.in + (uint32_t)tap.offset + channel);
        return tap.filled ? warp.fill : value;
    };
    auto blend_row = [&](hr_warp_tap row, int channel) {
        return hr_warp_mix(load(hr_warp_join(row, cell.x.low), channel),
                           load(hr_warp_join(row, cell.x.high), channel), cell.x.fraction);
    };
    auto blend_plane = [&](hr_warp_tap plane, int channel) {
        return hr_warp_mix(blend_row(hr_warp_join(plane, cell.y.low), channel),
                           blend_row(hr_warp_join(plane, cell.y.high), channel), cell.y.fraction);
    };
    pixel_of<Element, CHANNELS> pixel;
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
        float value = blend_plane(cell.z.low, channel);
        if (warp.volume) {
            value = hr_warp_mix(value, blend_plane(cell.z.high, channel), cell.z.fraction);
        }
        pixel.values[channel] = to_element<Element>(value);
    }
    return pixel;
}

template <typename ElementType, int CHANNEL_COUNT, hr_interp FILTER> struct plain_sampler {
    using Element = ElementType;
    using Pixel = pixel_of<Element, CHANNEL_COUNT>;
    static constexpr int CHANNELS = CHANNEL_COUNT;
    static constexpr hr_interp INTERP = FILTER;
    static constexpr int PIXELS = INTERP == HR_INTERP_NN ? 4 : 2;

    HR_DEVICE void read(const hr_warp &warp, const hr_point *points, Pixel *pixels) {
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            pixels[i] = INTERP == HR_INTERP_NN ? nearest_pixel<Element, CHANNELS>(warp, points[i])
                                               : linear_pixel<Element, CHANNELS>(warp, points[i]);
        }
    }
};

/* Blends RGB bytes, in images of at least two pixels a side. Away from the edge it loads words,
 * and needs neither clamps nor the slow unit that converts bytes to floats. */
struct rgb_blender : plain_sampler<uint8_t, 3, HR_INTERP_LINEAR> {
    static constexpr uint32_t WORD = sizeof(uint32_t);
    /* From here on, a float's last bit counts one. */
    static constexpr float BIAS = 1 << 23;

    /* Two neighbouring pixels, which start `shift` % 32 bits into the words. */
    struct pixel_pair {
        uint32_t words[3];
        uint32_t shift;
    };

    /* It reads no word that has none of their bytes. */
    HR_DEVICE pixel_pair load_pair(const hr_warp &warp, uint32_t offset) {
        uint32_t lead = (uint32_t)((uintptr_t)warp.in % WORD);
        uint32_t start = offset + lead;
        const uint32_t *words = (const uint32_t *)((const char *)warp.in - lead) + start / WORD;
        uint32_t third = start % WORD == WORD - 1 ? __ldg(words + 2) : 0;
        return {{__ldg(words), __ldg(words + 1), third}, 8 * start};
    }

    /* BIAS plus one of the bytes. */
    HR_DEVICE float biased_byte(const pixel_pair &pair, uint32_t index) {
        const uint32_t upper_bytes_of_bias = 0x7650;
        uint32_t word =
            __funnelshift_r(pair.words[index / WORD], pair.words[index / WORD + 1], pair.shift);
        return __uint_as_float(
            __byte_perm(word, __float_as_uint(BIAS), upper_bytes_of_bias + index % WORD));
    }

    HR_DEVICE float blend_pair(const pixel_pair &pair, int channel, float fraction) {
        float low = biased_byte(pair, channel);
        float high = biased_byte(pair, CHANNELS + channel);
        return (low - BIAS) + (high - low) * fraction;
    }

    /* Whether all four pixels around the point lie in the input. */
    HR_DEVICE bool is_inside(const hr_warp &warp, hr_point point) {
        return lies_within(point.x - 0.5F, warp.input.x - 1) &&
               lies_within(point.y - 0.5F, warp.input.y - 1);
    }

    /* Whether none does. */
    HR_DEVICE bool is_outside(const hr_warp &warp, hr_point point) {
        float x = point.x - 0.5F;
        float y = point.y - 0.5F;
        return x < -1 || y < -1 || x >= (float)warp.input.x || y >= (float)warp.input.y;
    }

    struct square {
        pixel_pair upper, lower;
        float across, down;
    };

    /* For a point that is not inside, it reads the image's first pixels. */
    HR_DEVICE square load_square(const hr_warp &warp, hr_point point) {
        float x = point.x - 0.5F;
        float y = point.y - 0.5F;
        int32_t left = __float2int_rz(x);
        int32_t top = __float2int_rz(y);
        uint32_t pitch = warp.input.x * CHANNELS;
        uint32_t offset = is_inside(warp, point) ? top * pitch + (uint32_t)left * CHANNELS : 0;
        return {load_pair(warp, offset), load_pair(warp, offset + pitch), x - (float)left,
                y - (float)top};
    }

    /* Right only for the points that are inside. */
    HR_DEVICE void blend_inside(const hr_warp &warp, const hr_point *points, Pixel *pixels) {
        square squares[PIXELS];
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            squares[i] = load_square(warp, points[i]);
        }
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            const square &around = squares[i];
#pragma unroll
            for (int channel = 0; channel < CHANNELS; channel++) {
                float value =
                    hr_warp_mix(blend_pair(around.upper, channel, around.across),
                                blend_pair(around.lower, channel, around.across), around.down);
                pixels[i].values[channel] = __float2int_rz(value + HR_ALMOST_HALF);
            }
        }
    }

    HR_DEVICE void read(const hr_warp &warp, const hr_point *points, Pixel *pixels) {
        bool any_inside = false;
        bool all_inside = true;
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            any_inside |= is_inside(warp, points[i]);
            all_inside &= is_inside(warp, points[i]);
        }
        if (any_inside) {
            blend_inside(warp, points, pixels);
        }
        if (all_inside) {
            return;
        }
        uint8_t fill = hr_round_uint8(warp.fill);
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
            if (warp.fills && is_outside(warp, points[i])) {
                pixels[i] = {{fill, fill, fill}};
            } else if (!is_inside(warp, points[i])) {
                pixels[i] = linear_pixel<uint8_t, CHANNELS>(warp, points[i]);
            }
        }
    }
};

#endif
