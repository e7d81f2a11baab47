#include "kernels/color/color_space.h"

#include "base/cpu.h"

void hr_color_space_run(const hr_color_space_job *job) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_color_space_avx2(job);
        return;
    }
#endif
    hr_color_space_reference(*job, (hr_pixel_range){0, job->pixels, 1});
}
