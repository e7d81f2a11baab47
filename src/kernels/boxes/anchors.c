#include "base/cpu.h"
#include "kernels/boxes/anchors_loops.h"

void hr_match_anchors_reference(const hr_anchor_job *job, uint32_t *scratch) {
    match_anchors(job, scratch);
}

void hr_match_anchors(const hr_anchor_job *job, uint32_t *scratch) {
#ifdef __x86_64__
    if (hr_cpu_features() & HR_CPU_AVX2) {
        hr_match_anchors_avx2(job, scratch);
        return;
    }
#endif
    hr_match_anchors_reference(job, scratch);
}
