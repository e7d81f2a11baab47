#include "kernels/augment/step_loops.h"

void hr_step_run_avx2(const hr_step_job *job) {
    run_step(job);
}
