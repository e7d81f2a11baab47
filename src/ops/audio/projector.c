#include "ops/audio/projector.h"

#include <inttypes.h>

#include "device/jobs.h"

hr_status hr_projector_setup(const hr_setup *setup) {
    return hr_table_cache_create(setup->state);
}

void hr_projector_teardown(void *state) {
    hr_table_cache_destroy(*(hr_table_cache **)state);
}

hr_status hr_projector_plan_axis(hr_sample *sample, const hr_table_recipe *recipe, int axis,
                                 int64_t rows) {
    hr_projector_plan *plan = sample->plan;
    int64_t columns = sample->inputs[0]->shape[axis];
    if (columns < 1 || columns > HR_MAX_PROJECTED) {
        return hr_fail(HR_INVALID, "takes 1 to %d values along axis %d, but got %" PRId64,
                       HR_MAX_PROJECTED, axis, columns);
    }
    hr_table_cache *matrices = *(hr_table_cache *const *)sample->state;
    HR_TRY(hr_table_cache_get(matrices, recipe, sample, columns, &plan->matrix));
    hr_plan_new_extent(sample, axis, rows);
    plan->job.from = hr_lines_along(sample->inputs[0], axis);
    plan->job.to = hr_lines_along(sample->outputs[0], axis);
    return HR_OK;
}

hr_status hr_projector_run(hr_sample *sample) {
    const hr_projector_plan *plan = sample->plan;
    hr_projection_job job = plan->job;
    job.in = sample->inputs[0]->data;
    job.out = sample->outputs[0]->data;
    job.bands = plan->matrix.data;
    size_t vectors = job.from.length + job.to.length;
    void *scratch = hr_arena_allocate(sample->scratch, vectors * HR_AUDIO_VECTOR_BYTES);
    if (!scratch) {
        return HR_NO_MEMORY;
    }
    hr_audio_fastest()->project(&job, scratch);
    return HR_OK;
}

hr_status hr_projector_launch(hr_launch *batch) {
    static const hr_kernel kernel = {"projection", "project_lines", HR_PROJECTION_THREADS};
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_projection_job), batch->count);
    hr_table_upload matrices = {0};
    for (int i = 0; i < batch->count; i++) {
        const hr_projector_plan *plan = (const hr_projector_plan *)batch->plans + i;
        hr_projection_job job = plan->job;
        job.in = batch->inputs[0][i].data;
        job.out = batch->outputs[0][i].data;
        job.bands = hr_table_on_gpu(&matrices, batch->queue, plan->matrix);
        if (!job.bands) {
            return HR_NO_MEMORY;
        }
        int64_t outputs = job.to.count * job.to.length;
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(outputs, HR_PROJECTION_TILE)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}
