/* Works out, on the host, which parts of an image the kernels decode and how they find them. */
#ifndef HR_CODECS_JPEG_CUDA_LAYOUT_H
#define HR_CODECS_JPEG_CUDA_LAYOUT_H

#include "codecs/jpeg/cuda/job.h"
#include "codecs/jpeg/gpu.h"

/* One thread walks a whole restart interval, so a file with longer ones is declined. */
#define HR_JPEG_MAX_INTERVAL_BLOCKS 16384

/* Fills in all but the job's memory. False where the kernels would not take the file. */
bool hr_jpeg_lay_out(const hr_jpeg_request *request, hr_color color, hr_jpeg_gpu_job *job);

/* How many entry points the job reads, from its first_entry on. */
uint32_t hr_jpeg_entries_read(const hr_jpeg_gpu_job *job);

static inline bool hr_jpeg_is_walked(const hr_jpeg_gpu_job *job) {
    return job->segment_mcus > 0;
}

#endif
