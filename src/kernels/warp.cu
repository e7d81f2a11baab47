#include "device/kernel.cuh"

#include "kernels/warp.h"

/* Calls sample(position, pixel) for this thread's pixels of the tile. */
template <typename Sample>
HR_DEVICE void for_tile(const hr_warp &warp, uint32_t tile, Sample sample) {
    uint32_t in_plane = tile % hr_warp_plane_tiles(&warp);
    int32_t z = (int32_t)(tile / hr_warp_plane_tiles(&warp));
    int32_t top = (int32_t)(in_plane / hr_warp_row_tiles(&warp)) * HR_WARP_TILE_HEIGHT;
    int32_t left = (int32_t)(in_plane % hr_warp_row_tiles(&warp)) * HR_WARP_TILE_WIDTH;
    int32_t bottom = min(top + HR_WARP_TILE_HEIGHT, warp.output.y);
    int32_t right = min(left + HR_WARP_TILE_WIDTH, warp.output.x);
    top += (int32_t)threadIdx.x / HR_WARP_BLOCK_SIDE;
    left += (int32_t)threadIdx.x % HR_WARP_BLOCK_SIDE;
#pragma unroll 1
    for (int32_t y = top; y < bottom; y += HR_WARP_BLOCK_SIDE) {
        int32_t row = (z * warp.output.y + y) * warp.output.x;
#pragma unroll 1
        for (int32_t x = left; x < right; x += HR_WARP_BLOCK_SIDE) {
            sample(hr_map_pixel(&warp.map, warp.map.kind, x, y, z), row + x);
        }
    }
}

HR_DEVICE void warp_tile(const hr_warp &warp, uint32_t tile) {
    for_tile(warp, tile,
             [&](hr_point point, int32_t pixel) { hr_warp_sample(&warp, point, pixel); });
}

/* hr_warp_linear() for most pixels: those whose four inputs are all inside. False for the rest. */
template <typename Element, int CHANNELS>
HR_DEVICE bool blend_inside(const hr_warp &warp, hr_point point, float *values) {
    float x = point.x - 0.5F;
    float y = point.y - 0.5F;
    if (!(x >= 0 && y >= 0 && x < (float)(warp.input.x - 1) && y < (float)(warp.input.y - 1))) {
        return false;
    }
    int32_t left = (int32_t)x;
    int32_t top = (int32_t)y;
    const Element *upper = (const Element *)warp.in + (top * warp.input.x + left) * CHANNELS;
    const Element *lower = upper + warp.input.x * CHANNELS;
    auto blend_row = [&](const Element *pixel) {
        return hr_warp_mix(__ldg(pixel), __ldg(pixel + CHANNELS), x - (float)left);
    };
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
        values[channel] =
            hr_warp_mix(blend_row(upper + channel), blend_row(lower + channel), y - (float)top);
    }
    return true;
}

/* Here and below, fields are set to the values that they have: as constants, these take the
 * switches out of the loop. All of a pixel's loads come before its stores, and so overlap. */
template <typename Element, int CHANNELS, hr_interp INTERP>
HR_DEVICE void warp_image_tile(hr_warp warp, uint32_t tile) {
    warp.volume = false;
    warp.channels = CHANNELS;
    for_tile(warp, tile, [&](hr_point point, int32_t pixel) {
        float values[CHANNELS];
        if (INTERP == HR_INTERP_NN || !blend_inside<Element, CHANNELS>(warp, point, values)) {
            hr_warp_cell cell = hr_warp_cell_at(&warp, point);
#pragma unroll
            for (int channel = 0; channel < CHANNELS; channel++) {
                hr_warp_tap nearest = hr_warp_join(hr_warp_nearest(&cell), {channel, false});
                values[channel] = INTERP == HR_INTERP_NN ? hr_warp_load(&warp, nearest)
                                                         : hr_warp_linear(&warp, &cell, channel);
            }
        }
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            hr_store_float(warp.out, warp.to, (int64_t)pixel * CHANNELS + channel, values[channel]);
        }
    });
}

template <typename Element, hr_interp INTERP>
HR_DEVICE void warp_plain_tile(hr_warp warp, uint32_t tile) {
    warp.interp = INTERP;
    if (!warp.volume && warp.channels == 3) {
        warp_image_tile<Element, 3, INTERP>(warp, tile);
    } else if (!warp.volume && warp.channels == 1) {
        warp_image_tile<Element, 1, INTERP>(warp, tile);
    } else {
        warp_tile(warp, tile);
    }
}

template <typename Element, hr_dtype DTYPE>
HR_DEVICE void warp_plain(const hr_warp_params &params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_warp warp = params.jobs[tile.job];
    warp.from = DTYPE;
    warp.to = DTYPE;
    if (warp.interp == HR_INTERP_NN) {
        warp_plain_tile<Element, HR_INTERP_NN>(warp, tile.index);
    } else {
        warp_plain_tile<Element, HR_INTERP_LINEAR>(warp, tile.index);
    }
}

HR_KERNEL(warp_bytes, HR_WARP_THREADS, hr_warp_params) {
    warp_plain<uint8_t, HR_UINT8>(params);
}

HR_KERNEL(warp_floats, HR_WARP_THREADS, hr_warp_params) {
    warp_plain<float, HR_FLOAT32>(params);
}

HR_KERNEL(warp_any, HR_WARP_THREADS, hr_warp_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_warp warp = params.jobs[tile.job];
    warp_tile(warp, tile.index);
}
