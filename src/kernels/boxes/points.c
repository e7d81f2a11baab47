#include "base/cpu.h"
#include "kernels/boxes/points_loops.h"

void hr_map_points_reference(const hr_points_job *job) {
    map_points(job);
}

void hr_map_points(const hr_points_job *job) {
#ifdef __x86_64__
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_map_points_avx2(job);
        return;
    }
#endif
    hr_map_points_reference(job);
}
