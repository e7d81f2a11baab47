#include "kernels/color/color_space.h"
#include "kernels/pixels_avx2.h"

/* Gives the number of pixels that it has done. */
static int64_t convert_to_gray(hr_color_space_job job) {
    hr_pixel_pairs weights = job.from == HR_COLOR_RGB
                                 ? hr_pixel_weights(HR_LUMA_RED, HR_LUMA_GREEN, HR_LUMA_BLUE)
                                 : hr_pixel_weights(HR_LUMA_BLUE, HR_LUMA_GREEN, HR_LUMA_RED);
    int64_t done = 0;
    for (; done + HR_VECTOR_PIXELS + HR_VECTOR_OVERHANG <= job.pixels; done += HR_VECTOR_PIXELS) {
        hr_pixel_pairs pairs = hr_load_pixel_pairs(job.in + 3 * done);
        hr_store_levels(job.out + done,
                        hr_weigh_pixels(pairs, weights, 1 << (HR_LUMA_BITS - 1), HR_LUMA_BITS));
    }
    return done;
}

void hr_color_space_avx2(const hr_color_space_job *job) {
    bool has_primaries = job->from == HR_COLOR_RGB || job->from == HR_COLOR_BGR;
    int64_t done = has_primaries && job->to == HR_COLOR_GRAY ? convert_to_gray(*job) : 0;
    hr_color_space_reference(*job, (hr_pixel_range){done, job->pixels, 1});
}
