/* The memory that a pipeline keeps for reuse, which hr_pipeline_statistics() counts. Any thread
 * may call these at any time. */
#ifndef HEADRACE_MEMORY_H
#define HEADRACE_MEMORY_H

#include "headrace/pipeline.h"

typedef enum hr_memory_type {
    HR_HOST_MEMORY = 0,   /* outputs on the host, and the workers' scratch space */
    HR_PINNED_MEMORY = 1, /* data on its way to the GPU */
    HR_GPU_MEMORY = 2,
} hr_memory_type;

/* Allocates `bytes` at once, which later batches are made in before more is allocated. It is kept
 * however long it is idle. */
HR_API hr_status hr_pipeline_reserve_memory(hr_pipeline *pipeline, hr_memory_type type,
                                            size_t bytes);

/* Frees what no batch and no thread holds, and each reservation that is wholly unused. */
HR_API hr_status hr_pipeline_release_memory(hr_pipeline *pipeline);

#endif
