#include "kernels/color/demosaic.h"

#include "base/cpu.h"

static void demosaic_inside(const hr_demosaic_job *job, int32_t y) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_demosaic_inside_row_avx2(job, y);
        return;
    }
#endif
    hr_demosaic_inside_row(job, y);
}

void hr_demosaic_run(const hr_demosaic_job *job) {
    for (int32_t y = 0; y < job->height; y++) {
        demosaic_inside(job, y);
        hr_mosaic_window row = hr_mosaic_row(job, y);
        for (int i = 0; i < 2 * HR_MOSAIC_REACH; i++) {
            int32_t x = i % 2 ? job->width - 1 - i / 2 : i / 2;
            hr_demosaic_pixel(job, row, y, x, false);
        }
    }
}
