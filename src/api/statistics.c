#include "headrace/statistics.h"

#include "api/pipeline.h"
#include "base/clock.h"

/* A caller's struct may be an earlier version's, which is shorter. */
static hr_status hand_over(void *to, size_t room, const void *whole, size_t size) {
    if (room < sizeof room || room > size) {
        return hr_fail(HR_INVALID, "struct_size is not that of this library, or an earlier one");
    }
    memcpy((char *)to + sizeof room, (const char *)whole + sizeof room, room - sizeof room);
    return HR_OK;
}

hr_status hr_pipeline_statistics(const hr_pipeline *pipeline, hr_run_statistics *statistics) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    const hr_resources *resources = &pipeline->resources;
    hr_run_statistics whole = {
        .seconds =
            (double)(hr_nanoseconds() - resources->gauges->built_at) / HR_NANOSECONDS_PER_SECOND,
        .waiting_seconds = hr_scheduler_seconds(pipeline->scheduler, HR_TRACE_WAITING),
        .batching_seconds = hr_scheduler_seconds(pipeline->scheduler, HR_TRACE_BATCHING),
        .host_bytes = hr_resources_bytes(resources, HR_HOST_MEMORY),
        .pinned_bytes = hr_resources_bytes(resources, HR_PINNED_MEMORY),
        .gpu_bytes = hr_resources_bytes(resources, HR_GPU_MEMORY),
    };
    hr_scheduler_count(pipeline->scheduler, &whole);
    return hand_over(statistics, statistics->struct_size, &whole, sizeof whole);
}

static hr_work_kind kind_of(const hr_step *step) {
    if (hr_step_is_given(step)) {
        return step->op->process ? HR_WORK_CALLS : HR_WORK_IS_FED;
    }
    return step->op->interrupt ? HR_WORK_READS : HR_WORK_COMPUTES;
}

hr_status hr_pipeline_operator_statistics(const hr_pipeline *pipeline, int node,
                                          hr_operator_statistics *statistics) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    if (node < 0 || node >= pipeline->program.step_count) {
        return hr_fail(HR_UNKNOWN_NAME, "the pipeline has no node %d", node);
    }
    const hr_step *step = &pipeline->program.steps[node];
    const hr_step_gauge *gauge = &pipeline->resources.gauges->steps[node];
    int64_t timed = gauge->timed_batches;
    double gpu_seconds = (double)gauge->gpu_nanoseconds / HR_NANOSECONDS_PER_SECOND;
    const hr_operator_statistics whole = {
        .op = step->op->info.name,
        .name = step->node->name,
        .location = step->node->location,
        .kind = kind_of(step),
        .device = step->device,
        .stage = step->stage,
        .partner = step->follower ? step->follower->index : -1,
        .rewrites =
            (step->may_narrow ? HR_REWRITE_REGIONS : 0) | (step->may_fold ? HR_REWRITE_STORES : 0),
        .host_seconds = hr_scheduler_seconds(pipeline->scheduler, node),
        .gpu_seconds_per_batch = gpu_seconds / (double)HR_MAX(timed, 1),
        .output_bytes = gauge->output_bytes,
    };
    return hand_over(statistics, statistics->struct_size, &whole, sizeof whole);
}

void hr_pipeline_trace(hr_pipeline *pipeline, int64_t most) {
    if (!hr_pipeline_is_inherited(pipeline)) {
        hr_trace_restart(&pipeline->resources.gauges->trace, most);
    }
}

int64_t hr_pipeline_trace_events(const hr_pipeline *pipeline, int64_t first, hr_trace_event *events,
                                 int64_t room) {
    if (hr_pipeline_is_inherited(pipeline)) {
        return 0; /* a worker may have been adding one at the fork */
    }
    return hr_trace_copy(&pipeline->resources.gauges->trace, first, events, room);
}
