/* The jobs of one launch, for an operator whose samples go to different kernels. A list that
 * stays empty takes no memory and launches nothing. */
#ifndef HR_DEVICE_JOBS_H
#define HR_DEVICE_JOBS_H

#include "device/queue.h"

typedef struct hr_job_list {
    hr_queue *queue;
    size_t job_size;
    int capacity, count;
    hr_table table;
    hr_tiling tiling;
} hr_job_list;

hr_job_list hr_job_list_of(hr_queue *queue, size_t job_size, int capacity);

/* Copies the job, which takes that many thread blocks. */
hr_status hr_job_list_add(hr_job_list *list, const void *job, int64_t tile_count);

/* The kernel's parameters must be a pointer to the jobs, followed by an hr_tiles. */
void hr_job_list_launch(const hr_job_list *list, const hr_kernel *kernel);

/* A table filled from `data`, by its address on the GPU. NULL means HR_NO_MEMORY. */
const void *hr_queue_upload(hr_queue *queue, const void *data, size_t size);

#endif
