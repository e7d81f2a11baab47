#include "kernels/color_space.h"

void hr_color_space_avx2(const hr_color_space_job *job) {
    hr_color_space_reference(*job, (hr_pixel_range){0, job->pixels, 1});
}
