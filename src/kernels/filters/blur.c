#include "kernels/filters/blur.h"

#include "base/cpu.h"

#define FIXED_HALF (1 << (HR_BLUR_FRACTION_BITS - 1))
#define MAX_WINDOW (2 * HR_BLUR_MAX_RADIUS + 1)

/* Rounding the running sum, and not each weight, keeps the total exact: flat areas stay flat. */
hr_blur_taps hr_blur_taps_of(const float *weights, int32_t radius) {
    hr_blur_taps taps = {0};
    double tail = 0;
    int32_t fixed_tail = 0;
    for (int32_t distance = radius; distance > 0; distance--) {
        tail += weights[distance];
        int32_t rounded = (int32_t)(tail * (1 << HR_BLUR_FRACTION_BITS) + 0.5);
        taps.weights[distance] = (int16_t)(rounded - fixed_tail);
        if (fixed_tail == 0 && rounded > 0) {
            taps.radius = distance;
        }
        fixed_tail = rounded;
    }
    taps.weights[0] = (int16_t)(FIXED_HALF - fixed_tail);
    return taps;
}

/* A square tile's input, and what the first pass makes of it. */
static int shared_patches(const hr_blur_job *job, int side) {
    int rows = side + 2 * hr_blur_reach(&job->vertical);
    int input_columns = side + 2 * hr_blur_reach(&job->horizontal);
    return job->images.store.channels * rows * (input_columns + side);
}

int64_t hr_blur_choose_tiles(hr_blur_job *job) {
    int side = HR_BLUR_MAX_TILE_SIDE;
    while (shared_patches(job, side) > HR_BLUR_SHARED_PATCHES) {
        side--;
    }
    int32_t rows = HR_DIVIDE_UP(job->images.store.window.height, HR_QUAD);
    int32_t columns = HR_DIVIDE_UP(job->images.store.window.width, HR_QUAD);
    job->tiles_down = HR_DIVIDE_UP(rows, side);
    job->tiles_across = HR_DIVIDE_UP(columns, side);
    job->tile_rows = HR_DIVIDE_UP(rows, job->tiles_down);
    job->tile_columns = HR_DIVIDE_UP(columns, job->tiles_across);
    return job->images.images * job->tiles_down * job->tiles_across;
}

void hr_blur_line_reference(const hr_blur_taps *taps, const uint8_t *const *lines, uint8_t *out,
                            int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        int32_t sum = FIXED_HALF;
        for (int32_t distance = 0; distance <= taps->radius; distance++) {
            sum += taps->weights[distance] * (lines[-distance][i] + lines[distance][i]);
        }
        out[i] = (uint8_t)(sum >> HR_BLUR_FRACTION_BITS);
    }
}

static hr_blur_line *choose_line_function(int64_t count) {
    if (count < HR_BLUR_VECTOR) {
        return hr_blur_line_reference;
    }
#if defined(__x86_64__)
    return hr_cpu_features() & HR_CPU_AVX2 ? hr_blur_line_avx2 : hr_blur_line_reference;
#elif defined(__aarch64__)
    return hr_cpu_features() & HR_CPU_NEON ? hr_blur_line_neon : hr_blur_line_reference;
#else
    return hr_blur_line_reference;
#endif
}

static void copy_reflected(const hr_blur_job *job, const uint8_t *row, int64_t x, uint8_t *pixel) {
    int32_t channels = job->images.store.channels;
    const uint8_t *source = row + hr_reflect(x, job->width) * channels;
    for (int32_t channel = 0; channel < channels; channel++) {
        pixel[channel] = source[channel];
    }
}

/* Copies the window's part of a row, and the radius more to either side. */
static void pad_row(const hr_blur_job *job, const uint8_t *row, uint8_t *padded) {
    hr_region window = job->images.store.window;
    int64_t channels = job->images.store.channels;
    int64_t begin = window.x - job->horizontal.radius;
    int64_t end = window.x + window.width + job->horizontal.radius;
    int64_t inside_begin = HR_MAX(begin, 0);
    int64_t inside_end = HR_MIN(end, job->width);
    for (int64_t x = begin; x < inside_begin; x++) {
        copy_reflected(job, row, x, padded + (x - begin) * channels);
    }
    memcpy(padded + (inside_begin - begin) * channels, row + inside_begin * channels,
           (inside_end - inside_begin) * channels);
    for (int64_t x = inside_end; x < end; x++) {
        copy_reflected(job, row, x, padded + (x - begin) * channels);
    }
}

static int64_t row_size_of(const hr_blur_job *job) {
    return (int64_t)job->images.store.window.width * job->images.store.channels;
}

/* A ring of filtered rows, one finished row, and one padded row. */
size_t hr_blur_scratch_size(const hr_blur_job *job) {
    int64_t ring_rows = 2 * job->vertical.radius + 1;
    int64_t padding = 2 * job->horizontal.radius * job->images.store.channels;
    return (ring_rows + 2) * row_size_of(job) + padding;
}

static void blur_image(const hr_blur_job *job, const uint8_t *pixels, void *output, uint8_t *ring) {
    const hr_store *store = &job->images.store;
    int32_t radius = job->vertical.radius;
    int32_t ring_rows = 2 * radius + 1;
    int64_t row_size = row_size_of(job);
    uint8_t *finished = ring + ring_rows * row_size;
    uint8_t *padded = finished + row_size;
    hr_blur_line *blur_line = choose_line_function(row_size);

    const uint8_t *shifted[MAX_WINDOW];
    for (int32_t tap = 0; tap <= 2 * job->horizontal.radius; tap++) {
        shifted[tap] = padded + tap * store->channels;
    }
    /* The ring is listed twice, so that a window may start anywhere in it. */
    const uint8_t *rows[2 * MAX_WINDOW];
    for (int32_t slot = 0; slot < 2 * ring_rows; slot++) {
        rows[slot] = ring + slot % ring_rows * row_size;
    }

    for (int32_t step = 0; step < store->window.height + 2 * radius; step++) {
        int64_t source_y = hr_reflect(store->window.y - radius + step, job->height);
        pad_row(job, pixels + source_y * job->images.row_stride, padded);
        blur_line(&job->horizontal, shifted + job->horizontal.radius,
                  ring + step % ring_rows * row_size, row_size);
        int32_t y = step - 2 * radius;
        if (y >= 0) {
            blur_line(&job->vertical, rows + y % ring_rows + radius, finished, row_size);
            hr_store_row(store, output, y, finished);
        }
    }
}

void hr_blur_run(const hr_blur_job *job, void *scratch) {
    for (int64_t image = 0; image < job->images.images; image++) {
        blur_image(job, job->images.pixels + image * job->images.image_stride,
                   hr_store_job_output(&job->images, image), scratch);
    }
}
