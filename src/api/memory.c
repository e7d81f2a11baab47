#include "headrace/memory.h"

#include "api/pipeline.h"

hr_status hr_pipeline_reserve_memory(hr_pipeline *pipeline, hr_memory_type type, size_t bytes) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    return hr_resources_reserve(&pipeline->resources, type, bytes);
}

hr_status hr_pipeline_release_memory(hr_pipeline *pipeline) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    hr_resources_trim(&pipeline->resources);
    return HR_OK;
}
