#include "ops/coordinates/mapper.h"

#include "device/jobs.h"

hr_point_map *hr_mapper_start(hr_sample *sample, int coordinates) {
    memcpy(sample->outputs[0]->shape, sample->inputs[0]->shape, sizeof sample->inputs[0]->shape);
    hr_point_map *map = sample->plan;
    map->rows = coordinates;
    map->columns = coordinates;
    for (int i = 0; i < coordinates; i++) {
        map->matrix[i][i] = 1;
    }
    return map;
}

hr_status hr_mapper_infer_floats(hr_inference *inference) {
    const hr_spec *in = &inference->inputs[0];
    if (in->dtype != HR_FLOAT32 || in->ndim == 0) {
        return hr_fail(HR_INVALID, "needs float32 coordinates, not %s", hr_format_spec(in).text);
    }
    inference->outputs[0] = hr_spec_of(HR_FLOAT32, in->ndim, "");
    return HR_OK;
}

static hr_points_job job_for(const hr_point_map *map, const hr_tensor *in, const hr_tensor *out) {
    return (hr_points_job){
        .in = in->data,
        .out = out->data,
        .count = hr_tensor_elements(in) / map->columns,
        .from = in->spec.dtype,
        .to = out->spec.dtype,
        .map = *map,
    };
}

hr_status hr_mapper_run(hr_sample *sample) {
    hr_points_job job = job_for(sample->plan, sample->inputs[0], sample->outputs[0]);
    hr_map_points(&job);
    return HR_OK;
}

hr_status hr_mapper_launch(hr_launch *batch) {
    static const hr_kernel kernel = {"points", "map_points", HR_POINTS_THREADS};
    const hr_point_map *maps = batch->plans;
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_points_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_points_job job = job_for(&maps[i], &batch->inputs[0][i], &batch->outputs[0][i]);
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.count, HR_POINTS_TILE)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}
