#include "kernels/boxes/anchors_loops.h"

void hr_match_anchors_avx2(const hr_anchor_job *job, uint32_t *scratch) {
    match_anchors(job, scratch);
}
