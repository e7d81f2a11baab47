#include "kernels/color/twist.h"

#include "base/cpu.h"

#define FIXED_ONE (1 << HR_TWIST_FRACTION_BITS)
/* Leaves room in 32 bits for the three products. */
#define MAX_FIXED_OFFSET (1 << 30)

void hr_twist_run(const hr_twist_job *job) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_twist_avx2(job);
        return;
    }
#endif
    hr_twist_reference(job);
}

bool hr_fix_twist(const hr_twist *twist, hr_fixed_twist *fixed) {
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            float factor = roundf(twist->matrix[row][column] * FIXED_ONE);
            if (fabsf(factor) > INT16_MAX) {
                return false;
            }
            fixed->matrix[row][column] = (int16_t)factor;
        }
    }
    float offset = roundf(twist->offset * FIXED_ONE);
    if (fabsf(offset) > MAX_FIXED_OFFSET) {
        return false;
    }
    fixed->offset = (int32_t)offset + FIXED_ONE / 2;
    return true;
}

static void twist_row(const hr_fixed_twist *twist, const uint8_t *in, uint8_t *out,
                      int64_t pixels) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_fixed_twist_row_avx2(twist, in, out, pixels);
        return;
    }
#endif
    hr_fixed_twist_row_reference(*twist, in, out, pixels);
}

void hr_fixed_twist_run(const hr_fixed_twist_job *job, uint8_t *row) {
    const hr_store *store = &job->images.store;
    int64_t width = store->window.width;
    bool is_one_run =
        hr_store_only_copies(store) && job->images.row_stride == width * HR_TWIST_CHANNELS;
    for (int64_t image = 0; image < job->images.images; image++) {
        void *output = hr_store_job_output(&job->images, image);
        if (is_one_run) {
            twist_row(&job->twist, hr_store_job_row(&job->images, image, 0), output,
                      width * store->window.height);
            continue;
        }
        for (int32_t y = 0; y < store->window.height; y++) {
            const uint8_t *pixels = hr_store_job_row(&job->images, image, y);
            twist_row(&job->twist, pixels, row, width);
            hr_store_row(store, output, y, row);
        }
    }
}
