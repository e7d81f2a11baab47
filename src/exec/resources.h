/* What all iterations of a pipeline share. */
#ifndef HR_EXEC_RESOURCES_H
#define HR_EXEC_RESOURCES_H

#include "exec/meter.h"
#include "graph/program.h"
#include "headrace/memory.h"

/* The sizes of a host output's latest batch. The next is written in place, as if it were alike. */
typedef struct hr_output_guess {
    atomic_size_t sample_bytes; /* 0 where the samples differed */
    atomic_size_t ragged_bytes; /* then their sum, if the output may be scattered */
} hr_output_guess;

/* What exec/probe.h has measured. */
typedef struct hr_step_gauge {
    atomic_int_fast64_t output_bytes, gpu_nanoseconds, timed_batches;
} hr_step_gauge;

typedef struct hr_gauges {
    int64_t built_at;
    hr_trace trace;
    atomic_bool has_sizes;
    hr_step_gauge steps[];
} hr_gauges;

typedef struct hr_resources {
    const hr_program *program;
    int batch_size;
    hr_on_error on_error;
    int64_t max_bad_samples;
    hr_gpu *gpu; /* NULL where the program uses none */
    hr_pool *pageable_pool;
    hr_pool *host_pool;   /* for what outlasts one sample's turn; pinned where there is a GPU */
    hr_pool *upload_pool; /* these two are NULL where there is no GPU */
    hr_pool *gpu_pool;
    hr_pool *workers_gpu_pool; /* likewise; no queued work touches its idle blocks */
    hr_output_guess *guesses;  /* by value */
    hr_gauges *gauges;
    int64_t memory_budget; /* of the host, for the batches under way */
} hr_resources;

/* hr_resources_free() follows, even on failure. All zeros may be freed too. */
hr_status hr_resources_init(hr_resources *resources, const hr_program *program, hr_gpu *gpu,
                            const hr_pipeline_options *options);
void hr_resources_free(hr_resources *resources);

/* As the hr_pool functions of these names, over all the pools or those of one type. */
void hr_resources_tick(const hr_resources *resources);
void hr_resources_trim(const hr_resources *resources);
hr_status hr_resources_reserve(const hr_resources *resources, hr_memory_type type, size_t size);
int64_t hr_resources_bytes(const hr_resources *resources, hr_memory_type type);

/* Outputs on the host are never pinned: a framework would go on copying from pinned memory after
 * it has released the batch. */
static inline hr_pool *hr_pool_for(const hr_resources *resources, const hr_value *value,
                                   hr_device device) {
    if (device == HR_GPU) {
        return resources->gpu_pool;
    }
    return value->output_on[HR_CPU] ? resources->pageable_pool : resources->host_pool;
}

#endif
