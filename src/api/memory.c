#include "headrace/memory.h"

#include "api/pipeline.h"

enum {
    POOL_COUNT = 4
};

/* The first of each type holds the bulk of it. Without a GPU, those for its sake are NULL. */
static hr_pool *pool_at(const hr_pipeline *pipeline, int index) {
    const hr_resources *resources = &pipeline->resources;
    hr_pool *const pools[POOL_COUNT] = {resources->pageable_pool, resources->upload_pool,
                                        resources->gpu_pool, resources->host_pool};
    return pools[index];
}

static hr_memory_type type_of(const hr_pool *pool) {
    hr_memory_kind kind = hr_pool_kind(pool);
    if (kind == HR_MEMORY_GPU) {
        return HR_GPU_MEMORY;
    }
    return kind == HR_MEMORY_HOST ? HR_HOST_MEMORY : HR_PINNED_MEMORY;
}

hr_status hr_pipeline_reserve_memory(hr_pipeline *pipeline, hr_memory_type type, size_t bytes) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    for (int i = 0; i < POOL_COUNT; i++) {
        hr_pool *pool = pool_at(pipeline, i);
        if (pool && type_of(pool) == type) {
            return hr_pool_reserve(pool, bytes);
        }
    }
    return hr_fail(HR_INVALID, "a pipeline that uses no GPU has only host memory");
}

hr_status hr_pipeline_release_memory(hr_pipeline *pipeline) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    for (int i = 0; i < POOL_COUNT; i++) {
        if (pool_at(pipeline, i)) {
            hr_pool_trim(pool_at(pipeline, i));
        }
    }
    return HR_OK;
}
