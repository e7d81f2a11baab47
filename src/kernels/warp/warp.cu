/* Half a warp of threads makes one row of a tile at a time. What a warp reads at once then lies
 * close together at any angle.
 *
 * Some fields of a job are set here to the values that they already have: as constants, these take
 * the switches out of the loops. */
#include "device/kernel.cuh"

#include "kernels/warp/warp_samplers.cuh"

#define ROW_LANES (HR_WARP_SIZE / 2)
#define BLOCK_ROWS (HR_WARP_THREADS / ROW_LANES)
#define RGB 3

/* In place of a map's kind, where that is not a constant. */
#define ANY_MAP (-1)

struct tile_place {
    int32_t left, width, top, bottom, z;
};

HR_DEVICE tile_place place_of(const hr_warp &warp, uint32_t tile) {
    uint32_t z = warp.volume ? tile / hr_warp_plane_tiles(&warp) : 0;
    uint32_t in_plane = tile - z * hr_warp_plane_tiles(&warp);
    int32_t top = (int32_t)(in_plane / hr_warp_row_tiles(&warp)) * HR_WARP_TILE_HEIGHT;
    int32_t left = (int32_t)(in_plane % hr_warp_row_tiles(&warp)) * HR_WARP_TILE_WIDTH;
    return {left, min(HR_WARP_TILE_WIDTH, warp.output.x - left), top,
            min(top + HR_WARP_TILE_HEIGHT, warp.output.y), (int32_t)z};
}

HR_DEVICE int32_t first_pixel(const hr_warp &warp, tile_place place, int32_t y) {
    return (place.z * warp.output.y + y) * warp.output.x + place.left;
}

HR_DEVICE int32_t row_lane() {
    return (int32_t)(threadIdx.x % ROW_LANES);
}

HR_DEVICE int32_t block_row() {
    return (int32_t)(threadIdx.x / ROW_LANES);
}

/* By the definition. */
HR_DEVICE void warp_tile(const hr_warp &warp, tile_place place) {
#pragma unroll 1
    for (int32_t y = place.top + block_row(); y < place.bottom; y += BLOCK_ROWS) {
#pragma unroll 1
        for (int32_t column = row_lane(); column < place.width; column += ROW_LANES) {
            hr_point point =
                hr_map_pixel(&warp.map, warp.map.kind, place.left + column, y, place.z);
            hr_warp_sample(&warp, point, first_pixel(warp, place, y) + column);
        }
    }
}

/* Calls put(column, pixel) for this thread's share of a row. Some columns may lie past the tile's
 * width, though not past HR_WARP_TILE_WIDTH. */
template <typename Sampler, typename Put>
HR_DEVICE void sample_row(const hr_warp &warp, tile_place place, int32_t y, Put put) {
    constexpr int STEP = Sampler::PIXELS * ROW_LANES;
    static_assert(HR_WARP_TILE_WIDTH % STEP == 0, "a row has whole steps");
#pragma unroll 1
    for (int32_t column = row_lane(); column < place.width; column += STEP) {
        hr_point points[Sampler::PIXELS];
        typename Sampler::Pixel pixels[Sampler::PIXELS] = {};
#pragma unroll
        for (int i = 0; i < Sampler::PIXELS; i++) {
            int32_t x = place.left + column + i * ROW_LANES;
            bool has_tables = warp.map.kind == HR_MAP_TABLES || warp.map.kind == HR_MAP_WAVES;
            x = has_tables ? min(x, warp.output.x - 1) : x;
            points[i] = hr_map_pixel(&warp.map, warp.map.kind, x, y, place.z);
        }
        Sampler::read(warp, points, pixels);
#pragma unroll
        for (int i = 0; i < Sampler::PIXELS; i++) {
            put(column + i * ROW_LANES, pixels[i]);
        }
    }
}

/* With one channel, neighbouring threads write neighbouring values. */
template <typename Sampler> HR_DEVICE void write_directly(const hr_warp &warp, tile_place place) {
    using Element = typename Sampler::Element;
    using Pixel = typename Sampler::Pixel;
#pragma unroll 1
    for (int32_t y = place.top + block_row(); y < place.bottom; y += BLOCK_ROWS) {
        Element *out = (Element *)warp.out + first_pixel(warp, place, y);
        sample_row<Sampler>(warp, place, y, [&](int32_t column, Pixel pixel) {
            if (column < place.width) {
                pixel.store(out, column);
            }
        });
    }
}

/* Shared memory for this thread's row, with a vector to spare. */
template <typename Element> HR_DEVICE Element *row_buffer() {
    constexpr int VECTORS = HR_WARP_TILE_WIDTH * RGB * sizeof(Element) / sizeof(uint4) + 1;
    __shared__ uint4 rows[BLOCK_ROWS][VECTORS];
    return (Element *)rows[block_row()];
}

/* By a row's threads, between arrays that are aligned to vectors. `begin` lies in the first. */
template <typename Element>
HR_DEVICE void copy_row(Element *out, const Element *row, int32_t begin, int32_t end) {
    constexpr int32_t VECTOR = sizeof(uint4) / sizeof(Element);
    static_assert(VECTOR <= ROW_LANES, "each value of a partial vector has a thread");
#pragma unroll
    for (int32_t start = 0; start < HR_WARP_TILE_WIDTH * RGB; start += ROW_LANES * VECTOR) {
        int32_t at = start + row_lane() * VECTOR;
        if (at >= begin && at + VECTOR <= end) {
            *(uint4 *)(out + at) = *(const uint4 *)(row + at);
        }
    }
    int32_t head = row_lane();
    if (begin > 0 && head >= begin && head < min(VECTOR, end)) {
        out[head] = row[head];
    }
    int32_t tail = (end & -VECTOR) + row_lane();
    if (tail >= VECTOR * (begin > 0) && tail < end) {
        out[tail] = row[tail];
    }
}

/* With three, a row is put together in shared memory, aligned as the output is. */
template <typename Sampler> HR_DEVICE void write_in_vectors(const hr_warp &warp, tile_place place) {
    using Element = typename Sampler::Element;
    using Pixel = typename Sampler::Pixel;
    Element *row = row_buffer<Element>();
#pragma unroll 1
    for (int32_t top = place.top; top < place.bottom; top += BLOCK_ROWS) {
        int32_t y = top + block_row();
        Element *out = (Element *)warp.out +
                       (uint32_t)first_pixel(warp, place, min(y, place.bottom - 1)) * RGB;
        int32_t lead = (int32_t)((uintptr_t)out % sizeof(uint4) / sizeof(Element));
        if (y < place.bottom) {
            sample_row<Sampler>(warp, place, y, [&](int32_t column, Pixel pixel) {
                pixel.store(row + lead, column);
            });
        }
        __syncwarp();
        if (y < place.bottom) {
            copy_row(out - lead, row, lead, lead + place.width * RGB);
        }
        __syncwarp();
    }
}

template <typename Sampler, int KIND> HR_DEVICE void warp_with(hr_warp warp, tile_place place) {
    warp.channels = Sampler::CHANNELS;
    warp.interp = Sampler::INTERP;
    if constexpr (KIND != ANY_MAP) {
        warp.map.kind = (hr_map_kind)KIND;
    }
    if constexpr (Sampler::CHANNELS == 1) {
        write_directly<Sampler>(warp, place);
    } else {
        write_in_vectors<Sampler>(warp, place);
    }
}

/* Each of the listed kinds of map has a loop of its own. The list ends with ANY_MAP. */
template <typename Sampler, int KIND, int... OTHERS>
HR_DEVICE void warp_image(hr_warp warp, tile_place place) {
    warp.volume = false;
    if (KIND == ANY_MAP || warp.map.kind == KIND) {
        warp_with<Sampler, KIND>(warp, place);
    } else if constexpr (KIND != ANY_MAP) {
        warp_image<Sampler, OTHERS...>(warp, place);
    }
}

template <typename Sampler, bool FILLS> HR_DEVICE void warp_volume(hr_warp warp, tile_place place) {
    warp.volume = true;
    warp.fills = FILLS;
    warp_with<Sampler, HR_MAP_AFFINE>(warp, place);
}

/* False if no sampler suits. */
template <typename Element, hr_interp INTERP>
HR_DEVICE bool warp_quickly(const hr_warp &warp, tile_place place) {
    using Grey = plain_sampler<Element, 1, INTERP>;
    using Color = plain_sampler<Element, RGB, INTERP>;
    if (warp.volume) {
        if (warp.channels != 1 || warp.map.kind != HR_MAP_AFFINE) {
            return false;
        }
        warp.fills ? warp_volume<Grey, true>(warp, place) : warp_volume<Grey, false>(warp, place);
    } else if (warp.channels == 1) {
        warp_image<Grey, HR_MAP_AFFINE, ANY_MAP>(warp, place);
    } else if (warp.channels != RGB || warp.input.x == 1 || warp.input.y == 1) {
        return false;
    } else if constexpr (sizeof(Element) > 1) {
        warp_image<Color, HR_MAP_AFFINE, ANY_MAP>(warp, place);
    } else if constexpr (INTERP == HR_INTERP_LINEAR) {
        warp_image<rgb_blender, HR_MAP_AFFINE, ANY_MAP>(warp, place);
    } else {
        warp_image<Color, HR_MAP_AFFINE, HR_MAP_WAVES, HR_MAP_SPHERE, HR_MAP_GRID, ANY_MAP>(warp,
                                                                                            place);
    }
    return true;
}

template <typename Element, hr_dtype DTYPE>
HR_DEVICE void warp_plain(const hr_warp_params &params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_warp warp = params.jobs[tile.job];
    tile_place place = place_of(warp, tile.index);
    bool nearest = warp.interp == HR_INTERP_NN;
    bool done = nearest ? warp_quickly<Element, HR_INTERP_NN>(warp, place)
                        : warp_quickly<Element, HR_INTERP_LINEAR>(warp, place);
    if (!done) {
        warp.from = DTYPE;
        warp.to = DTYPE;
        warp.interp = nearest ? HR_INTERP_NN : HR_INTERP_LINEAR;
        warp_tile(warp, place);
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
    warp_tile(warp, place_of(warp, tile.index));
}
