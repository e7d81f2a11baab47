#include "device/jobs.h"
#include "kernels/color/color_space.h"
#include "ops/color/images.h"

typedef struct conversion_args {
    hr_color image_type, output_type;
} conversion_args;

static const hr_arg_info conversion_rows[] = {
    {HR_FIELD(conversion_args, image_type, HR_ARG_COLOR), .flags = HR_ARG_REQUIRED,
     .help = "The input's colour space."},
    {HR_FIELD(conversion_args, output_type, HR_ARG_COLOR), .flags = HR_ARG_REQUIRED,
     .help = "The output's colour space."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const conversion_args *args = context->args;
    if (args->image_type == HR_COLOR_ANY || args->output_type == HR_COLOR_ANY) {
        return hr_fail(HR_INVALID,
                       "`image_type` and `output_type` must be RGB, BGR, GRAY or YCbCr");
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    HR_TRY(hr_require_bytes(&inference->inputs[0]));
    return hr_infer_channels_last(&inference->inputs[0], &inference->outputs[0]);
}

static hr_status plan(hr_sample *sample) {
    const conversion_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    HR_TRY(hr_require_channels(in, hr_color_channels(args->image_type)));
    memcpy(sample->outputs[0]->shape, in->shape, sizeof in->shape);
    sample->outputs[0]->shape[in->spec.ndim - 1] = hr_color_channels(args->output_type);
    return HR_OK;
}

static hr_color_space_job job_for(const conversion_args *args, const hr_tensor *in,
                                  const hr_tensor *out) {
    return (hr_color_space_job){
        .in = in->data,
        .out = out->data,
        .pixels = hr_shape_volume(in->shape, 0, in->spec.ndim - 1),
        .from = args->image_type,
        .to = args->output_type,
    };
}

static hr_status run(hr_sample *sample) {
    hr_color_space_job job = job_for(sample->args, sample->inputs[0], sample->outputs[0]);
    hr_color_space_run(&job);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"color_space", "color_space", HR_COLOR_SPACE_THREADS};
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_color_space_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_color_space_job job = job_for(batch->args, &batch->inputs[0][i], &batch->outputs[0][i]);
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.pixels, HR_COLOR_SPACE_TILE)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(color_space_conversion) = {
    .info =
        {
            .name = "color_space_conversion",
            .help = "Converts uint8 pixels between RGB, BGR, grey and YCbCr.\n\n"
                    "The weights are BT.601's. YCbCr has its limited range: black is 16, and white "
                    "235.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{conversion_rows, 0}},
    .args_size = sizeof(conversion_args),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
