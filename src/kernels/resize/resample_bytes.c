#include "kernels/resize/resample_bytes.h"

#include "base/cpu.h"
#include "kernels/resize/resample.h"

static void blend_rows(hr_row_blend blend, int16_t *out) {
    for (int32_t index = 0; index < blend.count; index++) {
        int32_t sum = HR_ROW_HALF;
        for (int32_t tap = 0; tap < blend.taps; tap++) {
            sum += blend.weights[tap] * blend.in[tap * blend.pitch + index];
        }
        out[index] = (int16_t)(sum >> HR_ROW_SHIFT);
    }
}

static void blend_columns_of_row(const hr_column_blend *blend, const int16_t *in, uint8_t *out) {
    int64_t channels = blend->channels;
    for (int64_t x = 0; x < blend->count; x++) {
        const int16_t *pixels = in + (blend->first[x] - blend->first_column) * channels;
        const int16_t *weights = blend->weights + x * hr_fixed_stride(blend->taps);
        for (int32_t channel = 0; channel < channels; channel++) {
            int32_t sum = HR_COLUMN_HALF;
            for (int32_t tap = 0; tap < blend->taps; tap++) {
                sum += weights[tap] * pixels[tap * channels + channel];
            }
            out[x * channels + channel] = hr_column_result(sum);
        }
    }
}

static void blend_columns(hr_column_blend blend) {
    blend_columns_of_row(&blend, blend.in[0], blend.out[0]);
    blend_columns_of_row(&blend, blend.in[1], blend.out[1]);
}

const hr_blenders hr_blenders_reference = {blend_rows, blend_columns};

const hr_blenders *hr_choose_blenders(void) {
#if defined(__x86_64__)
    return hr_cpu_features() & HR_CPU_AVX2 ? &hr_blenders_avx2 : &hr_blenders_reference;
#elif defined(__aarch64__)
    return hr_cpu_features() & HR_CPU_NEON ? &hr_blenders_neon : &hr_blenders_reference;
#else
    return &hr_blenders_reference;
#endif
}

/* Two output rows on their way through both steps, which stay in the first-level cache. */
typedef struct strip {
    const hr_resampling *resampling;
    const hr_blenders *blenders;
    hr_tap_table row_weights;
    hr_span reach; /* of the columns */
    int16_t *blended[2];
    hr_column_blend columns;
} strip;

/* `y` counts from the first wanted row, here and below. */
static void blend_row(const strip *work, int64_t frame, int64_t y, int16_t *out) {
    const hr_resampling *resampling = work->resampling;
    const hr_filter *rows = &resampling->filters[HR_HEIGHT];
    int64_t pitch = resampling->filters[HR_WIDTH].input_size * resampling->channels;
    int64_t first_row = frame * rows->input_size + work->row_weights.first[y];
    const uint8_t *in = resampling->in;
    hr_row_blend blend = {
        .in = in + first_row * pitch + work->reach.first * resampling->channels,
        .pitch = pitch,
        .weights = work->row_weights.fixed + y * hr_fixed_stride(rows->taps),
        .taps = rows->taps,
        .count = work->reach.count * (int32_t)resampling->channels,
    };
    work->blenders->blend_rows(blend, out);
}

static void store_row(const hr_resampling *resampling, int64_t frame, int32_t y,
                      const uint8_t *pixels) {
    if (resampling->folded) {
        hr_store_row(&resampling->store, resampling->out, y, pixels);
        return;
    }
    const hr_filter *columns = &resampling->filters[HR_WIDTH];
    int64_t row =
        frame * resampling->output_size[HR_HEIGHT] + resampling->filters[HR_HEIGHT].begin + y;
    int64_t pixel = row * resampling->output_size[HR_WIDTH] + columns->begin;
    memcpy((uint8_t *)resampling->out + pixel * resampling->channels, pixels,
           columns->count * resampling->channels);
}

static void resample_frame(const strip *work, int64_t frame) {
    int32_t height = work->resampling->filters[HR_HEIGHT].count;
    for (int32_t y = 0; y < height; y += 2) {
        int32_t rows = HR_MIN(2, height - y);
        for (int32_t row = 0; row < rows; row++) {
            blend_row(work, frame, y + row, work->blended[row]);
        }
        work->blenders->blend_columns(work->columns);
        for (int32_t row = 0; row < rows; row++) {
            store_row(work->resampling, frame, y + row, work->columns.out[row]);
        }
    }
}

bool hr_resample_bytes(const hr_resampling *resampling, const hr_tap_table *weights,
                       const hr_blenders *blenders, hr_arena *scratch) {
    const hr_filter *columns = &resampling->filters[HR_WIDTH];
    strip work = {
        .resampling = resampling,
        .blenders = blenders,
        .row_weights = weights[HR_HEIGHT],
        .reach = hr_filter_reach(columns),
    };
    work.columns = (hr_column_blend){
        .first_column = work.reach.first,
        .first = weights[HR_WIDTH].first,
        .weights = weights[HR_WIDTH].fixed,
        .taps = columns->taps,
        .count = columns->count,
        .channels = (int32_t)resampling->channels,
    };
    size_t blended_size =
        work.reach.count * resampling->channels * sizeof(int16_t) + HR_BLEND_SLACK;
    size_t result_size = columns->count * resampling->channels + HR_BLEND_SLACK;
    for (int row = 0; row < 2; row++) {
        work.blended[row] = hr_arena_allocate(scratch, blended_size);
        work.columns.out[row] = hr_arena_allocate(scratch, result_size);
        if (!work.blended[row] || !work.columns.out[row]) {
            return false;
        }
        work.columns.in[row] = memset(work.blended[row], 0, blended_size);
    }
    for (int64_t frame = 0; frame < resampling->frames; frame++) {
        resample_frame(&work, frame);
    }
    return true;
}
