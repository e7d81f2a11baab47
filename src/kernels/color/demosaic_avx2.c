#include "kernels/color/demosaic.h"

void hr_demosaic_inside_row_avx2(const hr_demosaic_job *job, int32_t y) {
    hr_demosaic_inside_row(job, y);
}
