#include "kernels/store/store_job.h"

hr_store_job hr_store_job_for(const hr_store *store, const void *pixels, int64_t images,
                              int64_t height, int64_t width, void *output) {
    int64_t output_pixel_size = store->output_channels * (int64_t)hr_dtype_size(store->dtype);
    return (hr_store_job){
        .pixels = pixels,
        .output = output,
        .images = images,
        .row_stride = width * store->channels,
        .image_stride = height * width * store->channels,
        .output_stride = output_pixel_size * store->window.height * store->window.width,
        .store = *store,
    };
}

void hr_store_job_run(const hr_store_job *job) {
    for (int64_t image = 0; image < job->images; image++) {
        void *output = hr_store_job_output(job, image);
        for (int32_t y = 0; y < job->store.window.height; y++) {
            hr_store_row(&job->store, output, y, hr_store_job_row(job, image, y));
        }
    }
}
