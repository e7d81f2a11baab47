#include "ops/torchvision/steps.h"

#include "ops/color/images.h"

hr_status hr_steps_infer(hr_inference *inference) {
    const hr_spec *in = &inference->inputs[0];
    if (in->dtype != HR_UINT8 || in->ndim != 3 ||
        (in->layout[0] && strcmp(in->layout, "HWC") != 0)) {
        return hr_fail(HR_INVALID, "takes decoded images, uint8 and HWC, but got %s",
                       hr_format_spec(in).text);
    }
    inference->outputs[0] = hr_spec_of(HR_UINT8, 3, "HWC");
    return HR_OK;
}

hr_status hr_steps_start(hr_sample *sample, int64_t capacity) {
    const hr_tensor *in = sample->inputs[0];
    HR_TRY(hr_require_channels(in, HR_RGB));
    if (hr_tensor_elements(in) == 0 || HR_MAX(in->shape[0], in->shape[1]) > HR_STEP_MAX_SIDE) {
        return hr_fail(HR_BAD_SAMPLE, "the image is %s, but a side must have 1 to %d pixels",
                       hr_format_shape(in->shape, 2).text, HR_STEP_MAX_SIDE);
    }
    hr_steps *steps = sample->plan;
    steps->list = hr_sample_keep(sample, capacity * sizeof *steps->list);
    return steps->list ? hr_plan_same_shape(sample) : HR_NO_MEMORY;
}

/* The steps write to the output and to a spare image in turn, so that the last has the output. */
static hr_step_job job_for(const hr_steps *steps, int number, const hr_tensor *in,
                           const hr_tensor *out, uint8_t *spare) {
    bool writes_output = (steps->count - number) % 2 == 1;
    const uint8_t *previous = writes_output ? spare : out->data;
    return (hr_step_job){
        .step = steps->list[number],
        .in = number == 0 ? in->data : previous,
        .out = writes_output ? out->data : spare,
        .height = (int32_t)in->shape[0],
        .width = (int32_t)in->shape[1],
        .out_height = (int32_t)out->shape[0],
        .out_width = (int32_t)out->shape[1],
    };
}

hr_status hr_steps_run(hr_sample *sample) {
    const hr_steps *steps = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    uint8_t *spare = NULL;
    if (steps->count > 1) {
        spare = hr_arena_allocate(sample->scratch, hr_tensor_bytes(in) + sizeof(hr_rgb));
        if (!spare) {
            return HR_NO_MEMORY;
        }
    }
    for (int number = 0; number < steps->count; number++) {
        hr_step_job job = job_for(steps, number, in, sample->outputs[0], spare);
        hr_step_run(&job);
    }
    return HR_OK;
}

/* The jobs of the three kernels, for the same place in all samples' lists. */
typedef struct stage {
    hr_job_list counts, curves, pixels;
} stage;

static hr_status add_job(stage *jobs, hr_queue *queue, hr_step_job job) {
    const size_t entries = (size_t)HR_RGB * HR_LEVELS;
    int32_t pixels = job.out_height * job.out_width;
    if (hr_step_counts(job.step.kind)) {
        job.histograms = hr_queue_table(queue, entries * sizeof *job.histograms).device;
        if (!job.histograms) {
            return HR_NO_MEMORY;
        }
        HR_TRY(hr_job_list_add(&jobs->counts, &job, HR_DIVIDE_UP(pixels, HR_STEP_COUNT_TILE)));
    }
    if (hr_step_is_curve(job.step.kind)) {
        job.curves = hr_queue_scratch(queue, entries);
        if (!job.curves) {
            return HR_NO_MEMORY;
        }
        HR_TRY(hr_job_list_add(&jobs->curves, &job, HR_RGB));
    }
    return hr_job_list_add(&jobs->pixels, &job, HR_DIVIDE_UP(pixels, HR_STEP_TILE));
}

static hr_status launch_stage(hr_launch *batch, int number, uint8_t *const *spares) {
    static const hr_kernel count = {"step", "step_count", HR_STEP_THREADS};
    static const hr_kernel tabulate = {"step", "step_tabulate", HR_STEP_THREADS};
    static const hr_kernel apply = {"step", "step_apply", HR_STEP_THREADS};
    const hr_steps *plans = batch->plans;
    hr_job_list empty = hr_job_list_of(batch->queue, sizeof(hr_step_job), batch->count);
    stage jobs = {empty, empty, empty};
    for (int i = 0; i < batch->count; i++) {
        if (number < plans[i].count) {
            hr_step_job job =
                job_for(&plans[i], number, &batch->inputs[0][i], &batch->outputs[0][i], spares[i]);
            HR_TRY(add_job(&jobs, batch->queue, job));
        }
    }
    hr_job_list_launch(&jobs.counts, &count);
    hr_job_list_launch(&jobs.curves, &tabulate);
    hr_job_list_launch(&jobs.pixels, &apply);
    return HR_OK;
}

hr_status hr_steps_launch(hr_launch *batch) {
    const hr_steps *plans = batch->plans;
    uint8_t **spares =
        (uint8_t **)hr_queue_host_scratch(batch->queue, batch->count * sizeof *spares);
    if (!spares) {
        return HR_NO_MEMORY;
    }
    int stages = 0;
    for (int i = 0; i < batch->count; i++) {
        stages = HR_MAX(stages, plans[i].count);
        size_t size = plans[i].count > 1 ? hr_tensor_bytes(&batch->inputs[0][i]) : 0;
        spares[i] = hr_queue_scratch(batch->queue, size);
        if (!spares[i]) {
            return HR_NO_MEMORY;
        }
        /* A neighbour may load its last word back before this output's first is written. */
        const hr_tensor *output = &batch->outputs[0][i];
        hr_queue_allow_stray_loads(batch->queue, output->data, hr_tensor_bytes(output));
    }
    for (int number = 0; number < stages; number++) {
        HR_TRY(launch_stage(batch, number, spares));
    }
    return HR_OK;
}
