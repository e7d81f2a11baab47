#include "exec/resources.h"

#include <stdlib.h>

#include "base/allowance.h"
#include "base/clock.h"

/* The batches under way take at most this part of the process's memory, but for the first. */
#define MEMORY_DIVISOR 4
#define MOST_POOLS 5

typedef struct pool_list {
    hr_pool *pools[MOST_POOLS];
    int count;
} pool_list;

/* Those that exist. The first of each type holds the bulk of it. */
static pool_list list_pools(const hr_resources *resources) {
    hr_pool *const all[MOST_POOLS] = {resources->pageable_pool, resources->upload_pool,
                                      resources->gpu_pool, resources->host_pool,
                                      resources->workers_gpu_pool};
    pool_list list = {0};
    for (int i = 0; i < MOST_POOLS; i++) {
        if (all[i]) {
            list.pools[list.count++] = all[i];
        }
    }
    return list;
}

static hr_status create_pools(hr_resources *resources) {
    hr_gpu *gpu = resources->gpu;
    HR_TRY(hr_pool_create(HR_MEMORY_HOST, NULL, &resources->pageable_pool));
    HR_TRY(hr_pool_create(gpu ? HR_MEMORY_PINNED : HR_MEMORY_HOST, gpu, &resources->host_pool));
    if (!gpu) {
        return HR_OK;
    }
    HR_TRY(hr_pool_create(HR_MEMORY_PINNED_LATE, gpu, &resources->upload_pool));
    HR_TRY(hr_pool_create(HR_MEMORY_GPU, gpu, &resources->workers_gpu_pool));
    return hr_pool_create(HR_MEMORY_GPU, gpu, &resources->gpu_pool);
}

hr_status hr_resources_init(hr_resources *resources, const hr_program *program, hr_gpu *gpu,
                            const hr_pipeline_options *options) {
    *resources = (hr_resources){
        .program = program,
        .batch_size = options->batch_size,
        .on_error = options->on_error,
        .max_bad_samples = options->max_bad_samples,
        .gpu = gpu,
        .guesses = calloc(program->value_count, sizeof(hr_output_guess)),
        .gauges = calloc(1, sizeof(hr_gauges) + program->step_count * sizeof(hr_step_gauge)),
    };
    if (!resources->guesses || !resources->gauges) {
        return hr_fail_no_memory();
    }
    pthread_mutex_init(&resources->gauges->trace.lock, NULL);
    resources->gauges->built_at = hr_nanoseconds();
    resources->memory_budget = hr_allowance_find().memory_bytes / MEMORY_DIVISOR;
    return create_pools(resources);
}

void hr_resources_free(hr_resources *resources) {
    pool_list list = list_pools(resources);
    for (int i = 0; i < list.count; i++) {
        hr_pool_close(list.pools[i]);
    }
    if (resources->gauges) {
        free(resources->gauges->trace.events.items);
    }
    free(resources->gauges);
    free(resources->guesses);
}

void hr_resources_tick(const hr_resources *resources) {
    pool_list list = list_pools(resources);
    for (int i = 0; i < list.count; i++) {
        hr_pool_tick(list.pools[i]);
    }
}

void hr_resources_trim(const hr_resources *resources) {
    pool_list list = list_pools(resources);
    for (int i = 0; i < list.count; i++) {
        hr_pool_trim(list.pools[i]);
    }
}

static hr_memory_type type_of(const hr_pool *pool) {
    hr_memory_kind kind = hr_pool_kind(pool);
    if (kind == HR_MEMORY_GPU) {
        return HR_GPU_MEMORY;
    }
    return kind == HR_MEMORY_HOST ? HR_HOST_MEMORY : HR_PINNED_MEMORY;
}

hr_status hr_resources_reserve(const hr_resources *resources, hr_memory_type type, size_t size) {
    pool_list list = list_pools(resources);
    for (int i = 0; i < list.count; i++) {
        if (type_of(list.pools[i]) == type) {
            return hr_pool_reserve(list.pools[i], size);
        }
    }
    return hr_fail(HR_INVALID, "a pipeline that uses no GPU has only host memory");
}

int64_t hr_resources_bytes(const hr_resources *resources, hr_memory_type type) {
    pool_list list = list_pools(resources);
    int64_t bytes = 0;
    for (int i = 0; i < list.count; i++) {
        bytes += type_of(list.pools[i]) == type ? hr_pool_bytes(list.pools[i]) : 0;
    }
    return bytes;
}
