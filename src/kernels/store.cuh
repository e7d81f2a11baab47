/* Loads and stores of quads, for the kernels that end in an hr_store. */
#ifndef HR_KERNELS_STORE_CUH
#define HR_KERNELS_STORE_CUH

#include "device/kernel.cuh"

#include "kernels/store_job.h"

/* One word for each channel, with the leftmost pixel in its low byte. */
template <int CHANNELS> struct hr_quad {
    uint32_t planes[CHANNELS];
};

HR_DEVICE uint32_t hr_byte(uint32_t word, int index) {
    return __byte_perm(word, 0, 0x4440 + index);
}

/* Joins the low bytes of four words. */
HR_DEVICE uint32_t hr_pack_bytes(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

/* Four bytes of an array of words, by their indices in it, which must be constants. */
HR_DEVICE uint32_t hr_pick_bytes(const uint32_t *words, int a, int b, int c, int d) {
    uint32_t low = __byte_perm(words[a / 4], words[b / 4], a % 4 | (4 + b % 4) << 4);
    uint32_t high = __byte_perm(words[c / 4], words[d / 4], c % 4 | (4 + d % 4) << 4);
    return __byte_perm(low, high, 0x5410);
}

/* Takes any address, and reads only aligned words that hold some of the first `count` pixels. */
template <int CHANNELS> HR_DEVICE hr_quad<CHANNELS> hr_load_quad(const uint8_t *pixels, int count) {
    int skipped = (int)((uintptr_t)pixels % sizeof(uint32_t));
    const uint32_t *aligned = (const uint32_t *)(pixels - skipped);
    uint32_t words[CHANNELS + 1];
#pragma unroll
    for (int i = 0; i <= CHANNELS; i++) {
        words[i] = i * (int)sizeof(uint32_t) < skipped + count * CHANNELS ? __ldg(aligned + i) : 0;
    }
#pragma unroll
    for (int i = 0; i < CHANNELS; i++) {
        words[i] = __funnelshift_r(words[i], words[i + 1], 8 * skipped);
    }
    hr_quad<CHANNELS> quad;
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
        quad.planes[channel] = hr_pick_bytes(words, channel, channel + CHANNELS,
                                             channel + 2 * CHANNELS, channel + 3 * CHANNELS);
    }
    return quad;
}

/* Writes four neighbouring elements, with one instruction if they are aligned. */
template <typename Element> HR_DEVICE void hr_write_four(Element *output, const Element *values) {
    struct alignas(HR_QUAD * sizeof(Element)) vector {
        Element values[HR_QUAD];
    };
    if ((uintptr_t)output % sizeof(vector) == 0) {
        *(vector *)output = {{values[0], values[1], values[2], values[3]}};
        return;
    }
#pragma unroll
    for (int i = 0; i < HR_QUAD; i++) {
        output[i] = values[i];
    }
}

/* `values` has four elements for each channel, already mirrored. */
template <int CHANNELS, typename Element>
HR_DEVICE void hr_write_quad(const hr_store &store, Element *output, int32_t y, int32_t x,
                             const Element *values) {
    int32_t width = store.window.width;
    int64_t pixel = y * width + (store.mirror ? width - HR_QUAD - x : x);
    if (store.planar) {
        int64_t plane_size = width * store.window.height;
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            hr_write_four(output + channel * plane_size + pixel, values + channel * HR_QUAD);
        }
        return;
    }
    Element interleaved[HR_QUAD * CHANNELS];
#pragma unroll
    for (int i = 0; i < HR_QUAD * CHANNELS; i++) {
        interleaved[i] = values[i % CHANNELS * HR_QUAD + i / CHANNELS];
    }
#pragma unroll
    for (int i = 0; i < HR_QUAD * CHANNELS; i += HR_QUAD) {
        hr_write_four(output + pixel * CHANNELS + i, interleaved + i);
    }
}

template <hr_dtype DTYPE, typename Element, int OUTPUT_CHANNELS, int CHANNELS>
HR_DEVICE void hr_store_whole_quad(const hr_store &store, void *output, int32_t y, int32_t x,
                                   hr_quad<CHANNELS> quad) {
    bool keeps_bytes = DTYPE == HR_UINT8 && hr_store_keeps_values(&store);
    Element values[HR_QUAD * OUTPUT_CHANNELS] = {};
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
        quad.planes[channel] = __byte_perm(quad.planes[channel], 0, store.mirror ? 0x0123 : 0x3210);
    }
    if (keeps_bytes) {
#pragma unroll
        for (int i = 0; i < HR_QUAD * CHANNELS; i++) {
            values[i] = hr_byte(quad.planes[i / HR_QUAD], i % HR_QUAD);
        }
    } else {
#pragma unroll
        for (int i = 0; i < HR_QUAD * CHANNELS; i++) {
            int channel = i / HR_QUAD;
            float value = (float)hr_byte(quad.planes[channel], i % HR_QUAD);
            hr_store_float(values, DTYPE, i, value * store.multiply[channel] + store.add[channel]);
        }
    }
    hr_write_quad<OUTPUT_CHANNELS>(store, (Element *)output, y, x, values);
}

/* For the ends of rows and the rarer types. Not inlined, as it holds every conversion. */
template <int CHANNELS>
static __device__ __noinline__ void hr_store_quad_by_element(hr_store store, void *output,
                                                             int32_t y, int32_t x,
                                                             hr_quad<CHANNELS> quad) {
    int count = min(HR_QUAD, store.window.width - x);
#pragma unroll 1
    for (int channel = 0; channel < store.output_channels; channel++) {
        uint32_t plane = channel < CHANNELS ? quad.planes[channel] : 0;
#pragma unroll 1
        for (int i = 0; i < count; i++) {
            hr_store_value(&store, output, y, x + i, channel, (uint8_t)hr_byte(plane, i));
        }
    }
}

/* Stores the quad at (y, x) of the window, as far as it lies inside. */
template <int CHANNELS>
HR_DEVICE void hr_store_quad(const hr_store &store, void *output, int32_t y, int32_t x,
                             hr_quad<CHANNELS> quad) {
    bool whole = x + HR_QUAD <= store.window.width;
    bool plain = whole && store.output_channels == CHANNELS;
    bool padded_rgb = whole && CHANNELS == 3 && store.output_channels == 4;
    if (plain && store.dtype == HR_FLOAT16) {
        hr_store_whole_quad<HR_FLOAT16, uint16_t, CHANNELS>(store, output, y, x, quad);
    } else if (plain && store.dtype == HR_UINT8) {
        hr_store_whole_quad<HR_UINT8, uint8_t, CHANNELS>(store, output, y, x, quad);
    } else if (plain && store.dtype == HR_FLOAT32) {
        hr_store_whole_quad<HR_FLOAT32, float, CHANNELS>(store, output, y, x, quad);
    } else if (padded_rgb && store.dtype == HR_FLOAT16) {
        hr_store_whole_quad<HR_FLOAT16, uint16_t, 4>(store, output, y, x, quad);
    } else {
        hr_store_quad_by_element(store, output, y, x, quad);
    }
}

/* Does one block's share of a job, passing each quad through `change` on its way. */
template <int CHANNELS, typename Change>
HR_DEVICE void hr_store_tile(const hr_store_job &job, uint32_t tile, Change change) {
    hr_region window = job.store.window;
    uint32_t image_tiles = hr_store_image_tiles(&job.store);
    uint32_t image = tile / image_tiles;
    void *output = hr_store_job_output(&job, image);
    uint32_t row_quads = HR_DIVIDE_UP((uint32_t)window.width, HR_QUAD);
    uint32_t begin = tile % image_tiles * HR_STORE_TILE_QUADS;
    uint32_t end = min(begin + HR_STORE_TILE_QUADS, row_quads * window.height);
#pragma unroll 1
    for (uint32_t index = begin + threadIdx.x; index < end; index += HR_STORE_THREADS) {
        int32_t y = (int32_t)(index / row_quads);
        int32_t x = (int32_t)(index % row_quads * HR_QUAD);
        const uint8_t *pixels = hr_store_job_row(&job, image, y) + (int64_t)x * CHANNELS;
        hr_quad<CHANNELS> quad = hr_load_quad<CHANNELS>(pixels, min(HR_QUAD, window.width - x));
        hr_store_quad(job.store, output, y, x, change(quad));
    }
}

#endif
