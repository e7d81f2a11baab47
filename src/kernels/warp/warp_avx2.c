/* The sampler of warp.h, for eight pixels at a time. */
#include <immintrin.h>

#include "kernels/warp/warp.h"

#define LANES 8

/* Pixels of one row, whose positions are worked out before any is sampled. */
#define SPAN 256

typedef struct span_positions {
    float x[SPAN], y[SPAN];
} span_positions;

typedef struct taps {
    __m256i offset;
    __m256i inside; /* all ones, unless the pixel is filled */
} taps;

typedef struct pairs {
    taps low, high;
    __m256 fraction;
} pairs;

/* The channels of eight pixels. */
typedef struct pixels {
    __m256 channels[HR_WARP_AVX2_CHANNELS];
} pixels;

HR_INLINE void map_span_of(hr_map map, hr_map_kind kind, int32_t left, int32_t y, int32_t count,
                           span_positions *restrict positions) {
    for (int32_t i = 0; i < count; i++) {
        hr_point point = hr_map_pixel(&map, kind, left + i, y, 0);
        positions->x[i] = point.x;
        positions->y[i] = point.y;
    }
}

/* A loop for each kind, which the compiler can vectorise. */
static void map_span(const hr_map *map, int32_t left, int32_t y, int32_t count,
                     span_positions *positions) {
    switch (map->kind) {
    case HR_MAP_AFFINE:
        map_span_of(*map, HR_MAP_AFFINE, left, y, count, positions);
        break;
    case HR_MAP_TABLES:
        map_span_of(*map, HR_MAP_TABLES, left, y, count, positions);
        break;
    case HR_MAP_WAVES:
        map_span_of(*map, HR_MAP_WAVES, left, y, count, positions);
        break;
    case HR_MAP_GRID:
        map_span_of(*map, HR_MAP_GRID, left, y, count, positions);
        break;
    default:
        map_span_of(*map, map->kind, left, y, count, positions);
    }
}

HR_INLINE taps taps_at(const hr_warp *warp, __m256i index, int32_t extent, int32_t stride) {
    __m256i nearest = _mm256_min_epi32(_mm256_max_epi32(index, _mm256_setzero_si256()),
                                       _mm256_set1_epi32(extent - 1));
    __m256i repeats = _mm256_set1_epi32(warp->fills ? 0 : -1);
    return (taps){_mm256_mullo_epi32(nearest, _mm256_set1_epi32(stride)),
                  _mm256_or_si256(_mm256_cmpeq_epi32(nearest, index), repeats)};
}

HR_INLINE pairs pairs_at(const hr_warp *warp, const float *positions, int32_t extent,
                         int32_t stride) {
    __m256 shift = _mm256_set1_ps(warp->interp == HR_INTERP_NN ? 0 : 0.5F);
    __m256 bounded = _mm256_sub_ps(_mm256_loadu_ps(positions), shift);
    bounded = _mm256_max_ps(bounded, _mm256_set1_ps(hr_warp_bound(-INFINITY, extent)));
    bounded = _mm256_min_ps(bounded, _mm256_set1_ps(hr_warp_bound(INFINITY, extent)));
    __m256i low = _mm256_cvttps_epi32(_mm256_floor_ps(bounded));
    __m256i high = _mm256_add_epi32(low, _mm256_set1_epi32(1));
    return (pairs){taps_at(warp, low, extent, stride), taps_at(warp, high, extent, stride),
                   _mm256_sub_ps(bounded, _mm256_cvtepi32_ps(low))};
}

/* Here and below, each pixel is read as four values, whose end may lie in the slack after the
 * input. Whole pixels and a transposition are quicker than a gather for each channel. */
HR_INLINE pixels load_floats(const float *in, __m256i offset) {
    uint32_t offsets[LANES];
    _mm256_storeu_si256((__m256i *)offsets, offset);
    __m256 two[LANES / 2];
    for (int i = 0; i < LANES / 2; i++) {
        two[i] = _mm256_loadu2_m128(in + offsets[LANES / 2 + i], in + offsets[i]);
    }
    __m256 front[] = {_mm256_unpacklo_ps(two[0], two[1]), _mm256_unpacklo_ps(two[2], two[3])};
    __m256 back[] = {_mm256_unpackhi_ps(two[0], two[1]), _mm256_unpackhi_ps(two[2], two[3])};
    return (pixels){{
        _mm256_shuffle_ps(front[0], front[1], _MM_SHUFFLE(1, 0, 1, 0)),
        _mm256_shuffle_ps(front[0], front[1], _MM_SHUFFLE(3, 2, 3, 2)),
        _mm256_shuffle_ps(back[0], back[1], _MM_SHUFFLE(1, 0, 1, 0)),
        _mm256_shuffle_ps(back[0], back[1], _MM_SHUFFLE(3, 2, 3, 2)),
    }};
}

HR_INLINE pixels load_bytes(const void *in, __m256i offset) {
    __m256i words = _mm256_i32gather_epi32(in, offset, 1);
    pixels loaded;
    for (int channel = 0; channel < HR_WARP_AVX2_CHANNELS; channel++) {
        __m256i bytes =
            _mm256_and_si256(_mm256_srli_epi32(words, 8 * channel), _mm256_set1_epi32(UINT8_MAX));
        loaded.channels[channel] = _mm256_cvtepi32_ps(bytes);
    }
    return loaded;
}

HR_INLINE pixels load(const hr_warp *warp, taps row, taps column) {
    __m256i offset = _mm256_add_epi32(row.offset, column.offset);
    __m256 inside = _mm256_castsi256_ps(_mm256_and_si256(row.inside, column.inside));
    pixels loaded =
        warp->from == HR_UINT8 ? load_bytes(warp->in, offset) : load_floats(warp->in, offset);
    for (int32_t channel = 0; channel < warp->channels; channel++) {
        loaded.channels[channel] =
            _mm256_blendv_ps(_mm256_set1_ps(warp->fill), loaded.channels[channel], inside);
    }
    return loaded;
}

HR_INLINE pixels mix(const hr_warp *warp, pixels low, pixels high, __m256 fraction) {
    for (int32_t channel = 0; channel < warp->channels; channel++) {
        __m256 rise = _mm256_sub_ps(high.channels[channel], low.channels[channel]);
        low.channels[channel] = _mm256_add_ps(low.channels[channel], _mm256_mul_ps(rise, fraction));
    }
    return low;
}

HR_INLINE pixels sample(const hr_warp *warp, const span_positions *positions, int32_t first) {
    pairs x = pairs_at(warp, positions->x + first, warp->input.x, warp->channels);
    pairs y = pairs_at(warp, positions->y + first, warp->input.y, warp->input.x * warp->channels);
    if (warp->interp == HR_INTERP_NN) {
        return load(warp, y.low, x.low);
    }
    pixels upper = mix(warp, load(warp, y.low, x.low), load(warp, y.low, x.high), x.fraction);
    pixels lower = mix(warp, load(warp, y.high, x.low), load(warp, y.high, x.high), x.fraction);
    return mix(warp, upper, lower, y.fraction);
}

/* Writes 16 bytes for each four pixels, of which the surplus is to be overwritten. */
HR_INLINE void put_bytes(const hr_warp *warp, pixels values, uint8_t *out) {
    static const int8_t drop_unused[HR_WARP_AVX2_CHANNELS][sizeof(__m128i)] = {
        {0, 4, 8, 12},
        {0, 1, 4, 5, 8, 9, 12, 13},
        {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14},
        {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    };
    __m256i words = _mm256_setzero_si256();
    for (int32_t channel = 0; channel < warp->channels; channel++) {
        __m256 value = _mm256_max_ps(values.channels[channel], _mm256_setzero_ps());
        value = _mm256_min_ps(value, _mm256_set1_ps(UINT8_MAX));
        __m256i level = _mm256_cvttps_epi32(_mm256_add_ps(value, _mm256_set1_ps(HR_ALMOST_HALF)));
        words = _mm256_or_si256(words, _mm256_slli_epi32(level, 8 * channel));
    }
    __m128i order = _mm_loadu_si128((const __m128i *)drop_unused[warp->channels - 1]);
    __m256i packed = _mm256_shuffle_epi8(words, _mm256_broadcastsi128_si256(order));
    _mm_storeu_si128((__m128i *)out, _mm256_castsi256_si128(packed));
    _mm_storeu_si128((__m128i *)(out + LANES / 2 * warp->channels),
                     _mm256_extracti128_si256(packed, 1));
}

HR_INLINE void put_floats(const hr_warp *warp, pixels values, float *out) {
    for (int lane = 0; lane < LANES; lane++) {
        for (int32_t channel = 0; channel < warp->channels; channel++) {
            out[lane * warp->channels + channel] = values.channels[channel][lane];
        }
    }
}

/* `from` and `channels` are the warp's, as constants. */
HR_INLINE void warp_rows(hr_warp warp, hr_dtype from, int32_t channels) {
    warp.from = from;
    warp.channels = channels;
    span_positions positions = {0};
    float results[(SPAN + LANES) * HR_WARP_AVX2_CHANNELS];
    size_t pixel_size = channels * hr_dtype_size(warp.to);
    char *out = warp.out;
    for (int32_t y = 0; y < warp.output.y; y++) {
        for (int32_t left = 0; left < warp.output.x; left += SPAN) {
            int32_t count = HR_MIN(SPAN, warp.output.x - left);
            map_span(&warp.map, left, y, count, &positions);
            for (int32_t first = 0; first < count; first += LANES) {
                pixels values = sample(&warp, &positions, first);
                if (warp.to == HR_UINT8) {
                    put_bytes(&warp, values, (uint8_t *)results + first * channels);
                } else {
                    put_floats(&warp, values, results + first * channels);
                }
            }
            memcpy(out, results, count * pixel_size);
            out += count * pixel_size;
        }
    }
}

HR_INLINE void warp_from(const hr_warp *warp, hr_dtype from) {
    switch (warp->channels) {
    case 1:
        warp_rows(*warp, from, 1);
        break;
    case 2:
        warp_rows(*warp, from, 2);
        break;
    case 3:
        warp_rows(*warp, from, 3);
        break;
    default:
        warp_rows(*warp, from, HR_WARP_AVX2_CHANNELS);
    }
}

void hr_warp_run_avx2(const hr_warp *warp) {
    if (warp->from == HR_UINT8) {
        warp_from(warp, HR_UINT8);
    } else {
        warp_from(warp, HR_FLOAT32);
    }
}
