#include "device/jobs.h"
#include "kernels/audio/routines.h"
#include "operator/operator.h"

enum {
    CLAMP,
    ZERO,
    REFLECT,
};

typedef struct preemphasis_args {
    float preemph_coeff;
    int border;
    hr_dtype dtype;
} preemphasis_args;

static const hr_arg_info preemphasis_rows[] = {
    {HR_FIELD(preemphasis_args, preemph_coeff, HR_ARG_FLOAT), HR_DEFAULT(0.97),
     .flags = HR_ARG_PER_SAMPLE, .help = "The share of the earlier element that is subtracted."},
    {HR_FIELD(preemphasis_args, border, HR_ARG_CHOICE), HR_CHOICES("clamp", "zero", "reflect"),
     .help = "What stands before the first element: itself, 0, or the second element."},
    {HR_FIELD(preemphasis_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32),
     .help = "The output's type. Values are not scaled to its range."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const preemphasis_args *args = inference->args;
    inference->outputs[0] = hr_spec_of(args->dtype, inference->inputs[0].ndim, "");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const preemphasis_args *args = sample->args;
    int64_t count = hr_tensor_elements(sample->inputs[0]);
    int32_t border = args->border == REFLECT && count > 1 ? 1 : 0;
    *(hr_preemphasis_job *)sample->plan = (hr_preemphasis_job){
        .count = count,
        .from = sample->inputs[0]->spec.dtype,
        .to = args->dtype,
        .share = args->preemph_coeff,
        .border = args->border == ZERO ? HR_ZERO_BORDER : border,
    };
    return hr_plan_same_shape(sample);
}

static hr_status run(hr_sample *sample) {
    hr_preemphasis_job *job = sample->plan;
    job->in = sample->inputs[0]->data;
    job->out = sample->outputs[0]->data;
    hr_audio_fastest()->emphasize(job);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"preemphasis", "emphasize", HR_PREEMPHASIS_THREADS};
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_preemphasis_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_preemphasis_job job = ((const hr_preemphasis_job *)batch->plans)[i];
        job.in = batch->inputs[0][i].data;
        job.out = batch->outputs[0][i].data;
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.count, HR_PREEMPHASIS_TILE)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(preemphasis_filter) = {
    .info =
        {
            .name = "preemphasis_filter",
            .help = "Raises a signal's high frequencies: y[t] = x[t] - preemph_coeff * x[t - 1]."
                    "\n\nThe elements are taken in the order of memory, whatever the shape.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{preemphasis_rows, 0}},
    .args_size = sizeof(preemphasis_args),
    .plan_size = sizeof(hr_preemphasis_job),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
