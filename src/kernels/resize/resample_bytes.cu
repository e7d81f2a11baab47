/* A block takes a tile of the output, a band of four rows at a time. It blends input rows straight
 * from global memory into shared memory, then blends columns and stores the results.
 *
 * A word of shared memory holds the same column of two rows, so one load serves both. */
#include "device/kernel.cuh"

#include "kernels/resize/resample_bytes.h"

#define ROW_PAIRS (HR_BAND_ROWS / 2)
#define PAIR_THREADS (HR_BYTES_THREADS / ROW_PAIRS)

/* The bytes of an input row that a thread blends at once. */
#define RUN 8

#define CACHE_LINE 128
#define ROW_LINES 16

/* Selectors for __byte_perm(). */
#define INTERLEAVE_LOW 0x5140
#define INTERLEAVE_HIGH 0x7362
#define MIDDLE_HALVES 0x6521

static_assert(HR_ROW_SHIFT == 8, "MIDDLE_HALVES does the shift");
static_assert(HR_BAND_VALUES <= ROW_LINES * CACHE_LINE, "a thread prefetches one line of a row");
static_assert(HR_BAND_VALUES % RUN == 0, "the last run is stored whole");

typedef uint32_t band_values[ROW_PAIRS * HR_BAND_VALUES];

/* A block's tile. Rows and columns count from the first wanted ones. */
struct tile_view {
    int32_t top, bottom, left, right;
    int32_t first_column;  /* of the input */
    int32_t values;        /* that are read in each input row */
    const uint32_t *words; /* the aligned address at or below the frame's */
    uint32_t offset;       /* from there to the first column of row 0, in bytes */
    int64_t output_start;
};

/* Adds two signed 16-bit weights times two unsigned bytes: the word's low pair, or its high one.
 * CUDA's intrinsics do not mix the signs. */
template <bool HIGH> HR_DEVICE int32_t add_products(int32_t sum, uint32_t weights, uint32_t bytes) {
#ifdef __CUDA_ARCH__
    if (HIGH) {
        asm("dp2a.hi.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
    } else {
        asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(weights), "r"(bytes));
    }
    return sum;
#else
    uint32_t pair = HIGH ? bytes >> 16 : bytes;
    return sum + (int16_t)weights * (uint8_t)pair + (int16_t)(weights >> 16) * (uint8_t)(pair >> 8);
#endif
}

HR_DEVICE void prefetch([[maybe_unused]] const void *address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#endif
}

/* Rows start at any byte, so a run is cut from three aligned words. */
struct loose_run {
    uint32_t words[3];
    uint32_t shift;
};

HR_DEVICE loose_run load_run(const uint32_t *words, uint32_t offset) {
    const uint32_t *at = words + offset / 4;
    return {{__ldg(at), __ldg(at + 1), __ldg(at + 2)}, offset * 8};
}

HR_DEVICE uint32_t word_of(const loose_run &run, int word) {
    return __funnelshift_r(run.words[word], run.words[word + 1], run.shift);
}

/* These two add to the sums of four columns. */
HR_DEVICE void add_two_rows(int32_t *sums, uint32_t weights, uint32_t upper, uint32_t lower) {
    uint32_t left = __byte_perm(upper, lower, INTERLEAVE_LOW);
    uint32_t right = __byte_perm(upper, lower, INTERLEAVE_HIGH);
    sums[0] = add_products<false>(sums[0], weights, left);
    sums[1] = add_products<true>(sums[1], weights, left);
    sums[2] = add_products<false>(sums[2], weights, right);
    sums[3] = add_products<true>(sums[3], weights, right);
}

HR_DEVICE void add_one_row(int32_t *sums, uint32_t weight_and_zero, uint32_t bytes) {
    uint32_t zero_and_weight = weight_and_zero << 16;
    sums[0] = add_products<false>(sums[0], weight_and_zero, bytes);
    sums[1] = add_products<false>(sums[1], zero_and_weight, bytes);
    sums[2] = add_products<true>(sums[2], weight_and_zero, bytes);
    sums[3] = add_products<true>(sums[3], zero_and_weight, bytes);
}

/* What one output row reads. */
struct row_source {
    uint32_t offset;
    const uint32_t *weight_pairs;
};

HR_DEVICE row_source source_of(const hr_bytes_job &job, const tile_view &tile, int32_t y) {
    const int16_t *weights = job.rows.weights + y * hr_fixed_stride(job.rows.taps);
    return {tile.offset + __ldg(job.rows.first + y) * job.pitch, (const uint32_t *)weights};
}

/* Adds one or two taps, from an even one on. All loads come first, so that their waits overlap. */
template <int TAPS>
HR_DEVICE void add_taps(const hr_bytes_job &job, const tile_view &tile,
                        const row_source (&sources)[2], uint32_t index, uint32_t tap,
                        int32_t (&sums)[2][RUN]) {
    uint32_t weights[2];
    loose_run runs[2][2];
#pragma unroll
    for (int row = 0; row < 2; row++) {
        uint32_t offset = sources[row].offset + index + tap * job.pitch;
        weights[row] = __ldg(sources[row].weight_pairs + tap / 2);
        runs[row][0] = load_run(tile.words, offset);
        if (TAPS == 2) {
            runs[row][1] = load_run(tile.words, offset + job.pitch);
        }
    }
#pragma unroll
    for (int row = 0; row < 2; row++) {
#pragma unroll
        for (int word = 0; word < RUN / 4; word++) {
            int32_t *four = sums[row] + 4 * word;
            uint32_t upper = word_of(runs[row][0], word);
            if (TAPS == 2) {
                add_two_rows(four, weights[row], upper, word_of(runs[row][1], word));
            } else {
                add_one_row(four, weights[row], upper);
            }
        }
    }
}

HR_DEVICE uint4 pack_rows(const int32_t *upper, const int32_t *lower) {
    return make_uint4(__byte_perm(upper[0], lower[0], MIDDLE_HALVES),
                      __byte_perm(upper[1], lower[1], MIDDLE_HALVES),
                      __byte_perm(upper[2], lower[2], MIDDLE_HALVES),
                      __byte_perm(upper[3], lower[3], MIDDLE_HALVES));
}

/* A band that passes the tile's bottom repeats its last row, here and in store_pixels(). */
HR_DEVICE void blend_rows(const hr_bytes_job &job, const tile_view &tile, int32_t top,
                          band_values &band) {
    int32_t pair = (int32_t)(threadIdx.x / PAIR_THREADS);
    const row_source sources[2] = {
        source_of(job, tile, min(top + 2 * pair, tile.bottom - 1)),
        source_of(job, tile, min(top + 2 * pair + 1, tile.bottom - 1)),
    };
    int32_t start = (int32_t)(threadIdx.x % PAIR_THREADS) * RUN;
    for (int32_t index = start; index < tile.values; index += PAIR_THREADS * RUN) {
        int32_t sums[2][RUN];
#pragma unroll
        for (int column = 0; column < RUN; column++) {
            sums[0][column] = HR_ROW_HALF;
            sums[1][column] = HR_ROW_HALF;
        }
        int32_t tap = 0;
#pragma unroll 1
        for (; tap + 1 < job.rows.taps; tap += 2) {
            add_taps<2>(job, tile, sources, index, tap, sums);
        }
        if (tap < job.rows.taps) {
            add_taps<1>(job, tile, sources, index, tap, sums);
        }
        uint4 *out = (uint4 *)&band[pair * HR_BAND_VALUES + index];
        out[0] = pack_rows(sums[0], sums[1]);
        out[1] = pack_rows(sums[0] + 4, sums[1] + 4);
    }
}

/* The sums of one column of a band. */
template <int CHANNELS> struct column_sums {
    int32_t at[HR_BAND_ROWS][CHANNELS];
};

template <int CHANNELS>
HR_DEVICE column_sums<CHANNELS> blend_column(const hr_bytes_axis &columns, const tile_view &tile,
                                             const band_values &band, int32_t x) {
    column_sums<CHANNELS> sums;
#pragma unroll
    for (int value = 0; value < HR_BAND_ROWS * CHANNELS; value++) {
        sums.at[value / CHANNELS][value % CHANNELS] = HR_COLUMN_HALF;
    }
    const int16_t *weights = columns.weights + x * hr_fixed_stride(columns.taps);
    const uint32_t *pixel = band + (__ldg(columns.first + x) - tile.first_column) * CHANNELS;
    const uint32_t *end = pixel + columns.taps * CHANNELS;
#pragma unroll 1
    do {
        int32_t weight = __ldg(weights++);
#pragma unroll
        for (int word = 0; word < ROW_PAIRS * CHANNELS; word++) {
            int pair = word / CHANNELS;
            int channel = word % CHANNELS;
            int32_t both = (int32_t)pixel[pair * HR_BAND_VALUES + channel];
            sums.at[2 * pair][channel] += weight * (int16_t)both;
            sums.at[2 * pair + 1][channel] += weight * (both >> 16);
        }
        pixel += CHANNELS;
    } while (pixel != end);
    return sums;
}

/* Neighbouring threads have neighbouring columns, so a warp's stores are coalesced. */
template <int CHANNELS, hr_dtype DTYPE>
HR_DEVICE void store_pixels(const hr_bytes_target &target, const tile_view &tile, int32_t top,
                            int32_t x, const column_sums<CHANNELS> &sums) {
#pragma unroll
    for (int row = 0; row < HR_BAND_ROWS; row++) {
        int32_t y = min(top + row, tile.bottom - 1);
        int32_t pixel = target.start + y * target.row_stride + x * target.pixel_stride;
#pragma unroll
        for (int channel = 0; channel < CHANNELS; channel++) {
            /* In this form, the clamp is one instruction on recent GPUs. */
            int32_t value = max(min(sums.at[row][channel] >> HR_COLUMN_SHIFT, UINT8_MAX), 0);
            if (DTYPE == HR_NO_TYPE) {
                ((uint8_t *)target.data + tile.output_start + pixel)[channel] = (uint8_t)value;
            } else {
                float result = (float)value * target.multiply[channel] + target.add[channel];
                hr_store_float(target.data, DTYPE, pixel + channel * target.channel_stride, result);
            }
        }
    }
}

template <hr_dtype DTYPE>
HR_DEVICE void store_padding(const hr_bytes_target &target, const tile_view &tile, int32_t top,
                             int32_t x, int32_t channel) {
#pragma unroll 1
    for (int32_t y = top; y < min(top + HR_BAND_ROWS, tile.bottom); y++) {
        int32_t pixel = target.start + y * target.row_stride + x * target.pixel_stride;
        hr_store_float(target.data, DTYPE, pixel + channel * target.channel_stride, 0);
    }
}

template <int CHANNELS, hr_dtype DTYPE>
HR_DEVICE void blend_columns(const hr_bytes_job &job, const tile_view &tile, int32_t top,
                             const band_values &band) {
    for (int32_t x = tile.left + (int32_t)threadIdx.x; x < tile.right; x += HR_BYTES_THREADS) {
        column_sums<CHANNELS> sums = blend_column<CHANNELS>(job.columns, tile, band, x);
        store_pixels<CHANNELS, DTYPE>(job.target, tile, top, x, sums);
#pragma unroll 1
        for (int channel = CHANNELS; DTYPE != HR_NO_TYPE && channel < job.target.channels;
             channel++) {
            store_padding<DTYPE>(job.target, tile, top, x, channel);
        }
    }
}

template <int CHANNELS>
HR_DEVICE void blend_columns(const hr_bytes_job &job, const tile_view &tile, int32_t top,
                             const band_values &band) {
    if (job.target.dtype == HR_FLOAT16) {
        blend_columns<CHANNELS, HR_FLOAT16>(job, tile, top, band);
    } else if (job.target.dtype == HR_FLOAT32) {
        blend_columns<CHANNELS, HR_FLOAT32>(job, tile, top, band);
    } else if (job.target.dtype == HR_NO_TYPE) {
        blend_columns<CHANNELS, HR_NO_TYPE>(job, tile, top, band);
    } else if (job.target.dtype == HR_BFLOAT16) {
        blend_columns<CHANNELS, HR_BFLOAT16>(job, tile, top, band);
    } else {
        blend_columns<CHANNELS, HR_UINT8>(job, tile, top, band);
    }
}

HR_DEVICE tile_view view_of(const hr_bytes_job &job, uint32_t index) {
    uint32_t across = index % job.columns.tiles;
    uint32_t down = index / job.columns.tiles % job.rows.tiles;
    uint32_t frame = index / job.columns.tiles / job.rows.tiles;
    tile_view tile;
    tile.top = (int32_t)down * job.rows.tile_size;
    tile.bottom = min(tile.top + job.rows.tile_size, job.rows.count);
    tile.left = (int32_t)across * job.columns.tile_size;
    tile.right = min(tile.left + job.columns.tile_size, job.columns.count);

    /* A flip makes the leftmost output read the rightmost inputs. */
    int32_t one_end = __ldg(job.columns.first + tile.left);
    int32_t other_end = __ldg(job.columns.first + tile.right - 1);
    tile.first_column = min(one_end, other_end);
    tile.values = (max(one_end, other_end) + job.columns.taps - tile.first_column) * job.channels;

    const uint8_t *in = job.in + (int64_t)frame * job.frame_stride;
    uint32_t misalignment = (uintptr_t)in % sizeof(uint32_t);
    tile.words = (const uint32_t *)(in - misalignment);
    tile.offset = misalignment + tile.first_column * job.channels;
    tile.output_start = frame * job.target.frame_stride;
    return tile;
}

/* Asks for all of the tile's input at once, so that later bands do not wait for memory. */
HR_DEVICE void prefetch_rows(const hr_bytes_job &job, const tile_view &tile) {
    int32_t one_end = __ldg(job.rows.first + tile.top);
    int32_t other_end = __ldg(job.rows.first + tile.bottom - 1);
    int32_t rows = abs(other_end - one_end) + job.rows.taps;
    int32_t index = (int32_t)(threadIdx.x % ROW_LINES) * CACHE_LINE;
    bool skips_rows = rows > (tile.bottom - tile.top) * job.rows.taps;
    if (skips_rows || index >= tile.values) {
        return;
    }
    uint32_t start = tile.offset + min(one_end, other_end) * job.pitch + index;
#pragma unroll 1
    for (int32_t row = (int32_t)(threadIdx.x / ROW_LINES); row < rows;
         row += HR_BYTES_THREADS / ROW_LINES) {
        prefetch((const uint8_t *)tile.words + (start + row * job.pitch));
    }
}

HR_KERNEL(resample_bytes, HR_BYTES_THREADS, hr_bytes_params) {
    __shared__ __align__(16) band_values band;
    hr_tile found = hr_find_tile(params.tiles, blockIdx.x);
    const hr_bytes_job job = params.jobs[found.job];
    const tile_view tile = view_of(job, found.index);
    prefetch_rows(job, tile);
    for (int32_t top = tile.top; top < tile.bottom; top += HR_BAND_ROWS) {
        blend_rows(job, tile, top, band);
        __syncthreads();
        if (job.channels == 3) {
            blend_columns<3>(job, tile, top, band);
        } else if (job.channels == 1) {
            blend_columns<1>(job, tile, top, band);
        } else if (job.channels == 2) {
            blend_columns<2>(job, tile, top, band);
        } else {
            blend_columns<4>(job, tile, top, band);
        }
        __syncthreads();
    }
}
