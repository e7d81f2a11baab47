/* Loads and stores of quads, for the kernels that end in an hr_store. */
#ifndef HR_KERNELS_STORE_STORE_CUH
#define HR_KERNELS_STORE_STORE_CUH

#include "device/kernel.cuh"

#include "kernels/store/store_job.h"

/* One word for each channel, with the leftmost pixel in its low byte. */
template <int CHANNELS> struct hr_quad {
    uint32_t planes[CHANNELS];
};

HR_DEVICE uint32_t hr_byte(uint32_t word, int index) {
    return __byte_perm(word, 0, 0x4440 + index);
}

/* Four bytes of an array of words, by their indices in it, which must be constants. */
HR_DEVICE uint32_t hr_pick_bytes(const uint32_t *words, int a, int b, int c, int d) {
    uint32_t low = __byte_perm(words[a / 4], words[b / 4], a % 4 | (4 + b % 4) << 4);
    uint32_t high = __byte_perm(words[c / 4], words[d / 4], c % 4 | (4 + d % 4) << 4);
    return __byte_perm(low, high, 0x5410);
}

/* The same byte of each of four words. */
HR_DEVICE uint32_t hr_pack_bytes(const uint32_t *words, int byte) {
    return hr_pick_bytes(words, byte, byte + 4, byte + 8, byte + 12);
}

/* Moves the rest up. A loop that is not unrolled can so go through an array in registers. */
template <int COUNT, typename Item> HR_DEVICE Item hr_take_first(Item *items) {
    Item first = items[0];
#pragma unroll
    for (int i = 1; i < COUNT; i++) {
        items[i - 1] = items[i];
    }
    return first;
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

/* Writes GROUPS groups of four neighbouring elements, `stride` apart. */
template <int GROUPS, typename Element>
HR_DEVICE void hr_write_groups(Element *output, int64_t stride, const Element *values,
                               bool aligned) {
    struct alignas(HR_QUAD * sizeof(Element)) vector {
        Element values[HR_QUAD];
    };
    if (aligned) {
#pragma unroll
        for (int group = 0; group < GROUPS; group++) {
            const Element *four = values + group * HR_QUAD;
            *(vector *)(output + group * stride) = {{four[0], four[1], four[2], four[3]}};
        }
        return;
    }
#pragma unroll
    for (int i = 0; i < GROUPS * HR_QUAD; i++) {
        output[i / HR_QUAD * stride + i % HR_QUAD] = values[i];
    }
}

/* `values` has four elements for each channel, already mirrored. */
template <int CHANNELS, typename Element>
HR_DEVICE void hr_write_quad(const hr_store &store, Element *output, int32_t y, int32_t x,
                             const Element *values) {
    uint32_t width = store.window.width;
    uint32_t pixel = y * width + (store.mirror ? width - HR_QUAD - x : x);
    bool aligned = width % HR_QUAD == 0 && (uintptr_t)output % (HR_QUAD * sizeof(Element)) == 0;
    if (store.planar) {
        hr_write_groups<CHANNELS>(output + pixel, width * store.window.height, values, aligned);
        return;
    }
    Element interleaved[HR_QUAD * CHANNELS];
#pragma unroll
    for (int i = 0; i < HR_QUAD * CHANNELS; i++) {
        interleaved[i] = values[i % CHANNELS * HR_QUAD + i / CHANNELS];
    }
    hr_write_groups<CHANNELS>(output + pixel * CHANNELS, HR_QUAD, interleaved, aligned);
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
static __device__ __noinline__ void hr_store_quad_by_element(const hr_store &store, void *output,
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
    uint32_t image_tiles = hr_store_image_tiles(&job.store);
    const uint8_t *pixels = hr_store_job_row(&job, tile / image_tiles, 0);
    void *output = hr_store_job_output(&job, tile / image_tiles);
    uint32_t width = job.store.window.width;
    uint32_t row_quads = HR_DIVIDE_UP(width, HR_QUAD);
    uint32_t first = tile % image_tiles * HR_STORE_TILE_QUADS + threadIdx.x;
    uint32_t y = first / row_quads;
    uint32_t x = first % row_quads * HR_QUAD;
    /* Stepping saves a division for each quad. */
    uint32_t y_step = HR_STORE_THREADS / row_quads;
    uint32_t x_step = HR_STORE_THREADS % row_quads * HR_QUAD;
#pragma unroll 1
    for (int i = 0; i < HR_STORE_THREAD_QUADS && y < (uint32_t)job.store.window.height; i++) {
        const uint8_t *source = pixels + y * job.row_stride + x * CHANNELS;
        hr_quad<CHANNELS> quad = hr_load_quad<CHANNELS>(source, min(HR_QUAD, (int)(width - x)));
        hr_store_quad(job.store, output, y, x, change(quad));
        y += y_step;
        x += x_step;
        if (x >= width) {
            x -= row_quads * HR_QUAD;
            y++;
        }
    }
}

#endif
