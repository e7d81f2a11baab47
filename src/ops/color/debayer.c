#include "device/jobs.h"
#include "kernels/color/demosaic.h"
#include "ops/color/images.h"

typedef struct debayer_args {
    hr_ints blue_position;
    int algorithm; /* an hr_demosaic_method, after the default */
} debayer_args;

static const hr_arg_info debayer_rows[] = {
    {HR_FIELD(debayer_args, blue_position, HR_ARG_INTS), HR_RANGE(0, 1),
     .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "The row and column of blue in the 2 x 2 tile that starts at pixel (1, 1). So (0, 0) "
             "is an image that starts with red, and (1, 1) one that starts with blue."},
    {HR_FIELD(debayer_args, algorithm, HR_ARG_CHOICE),
     HR_CHOICES("default", "bilinear_ocv", "edgeaware_ocv", "vng_ocv", "gray_ocv", "default_npp"),
     .help = "`bilinear_ocv` takes the mean of the nearest pixels of each colour, and `gray_ocv` "
             "gives the luma of that. `edgeaware_ocv` takes green along the axis on which it "
             "changes less, and `default_npp` along that on which the pixel's own colour does. "
             "`vng_ocv` chooses among eight directions. The default is `bilinear_ocv` on the CPU, "
             "and `default_npp` on the GPU."},
    {0},
};

static hr_demosaic_method method_of(const debayer_args *args, hr_device device) {
    if (args->algorithm == 0) {
        return device == HR_GPU ? HR_DEMOSAIC_CHROMA : HR_DEMOSAIC_BILINEAR;
    }
    return (hr_demosaic_method)(args->algorithm - 1);
}

static hr_status infer(hr_inference *inference) {
    hr_spec in;
    HR_TRY(hr_infer_image(&inference->inputs[0], 2, &in));
    if (in.dtype != HR_UINT8 && in.dtype != HR_UINT16) {
        return hr_fail(HR_INVALID, "the input must be uint8 or uint16, but is %s",
                       hr_dtype_name(in.dtype));
    }
    bool has_frames = in.layout[0] == 'F';
    if (strcmp(in.layout + has_frames, "HW") != 0 && strcmp(in.layout + has_frames, "HWC") != 0) {
        return hr_fail(HR_INVALID, "the layout must be HW, HWC, FHW or FHWC, but is \"%s\"",
                       in.layout);
    }
    inference->outputs[0] = hr_spec_of(in.dtype, 3 + has_frames, has_frames ? "FHWC" : "HWC");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const debayer_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    int channel_axis = out->spec.ndim - 1;
    if (in->spec.ndim > channel_axis) {
        HR_TRY(hr_require_channels(in, 1));
    }
    int64_t height = in->shape[channel_axis - 2];
    int64_t width = in->shape[channel_axis - 1];
    HR_TRY(hr_check_sides(height, width));
    if (height == 1 || width == 1) {
        return hr_fail(HR_INVALID, "an image of %lld x %lld lacks a colour", (long long)height,
                       (long long)width);
    }
    hr_ints blue = args->blue_position;
    if (blue.count != 1 && blue.count != 2) {
        return hr_fail(HR_INVALID, "`blue_position` needs two numbers, but has %lld",
                       (long long)blue.count);
    }
    hr_demosaic_job *job = sample->plan;
    *job = (hr_demosaic_job){
        .height = (int32_t)height,
        .width = (int32_t)width,
        .blue_y = !blue.values[0],
        .blue_x = !blue.values[blue.count - 1],
        .method = method_of(args, sample->device),
        .is_wide = in->spec.dtype == HR_UINT16,
    };
    memcpy(out->shape, in->shape, sizeof in->shape);
    out->shape[channel_axis] = job->method == HR_DEMOSAIC_GRAY ? 1 : 3;
    return HR_OK;
}

static hr_demosaic_job job_for(const hr_demosaic_job *planned, const hr_tensor *in,
                               const hr_tensor *out, int64_t image) {
    hr_demosaic_job job = *planned;
    job.in = hr_image_data(in, out, image);
    job.out = hr_image_data(out, out, image);
    return job;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *out = sample->outputs[0];
    for (int64_t image = 0; image < hr_image_count(out); image++) {
        hr_demosaic_job job = job_for(sample->plan, sample->inputs[0], out, image);
        hr_demosaic_run(&job);
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel any_kernel = {"demosaic", "demosaic", HR_CELL_THREADS};
    static const hr_kernel chroma_kernel = {"demosaic", "demosaic_chroma", HR_CELL_THREADS};
    const hr_demosaic_job *plans = batch->plans;
    hr_job_list jobs;
    HR_TRY(hr_image_job_list(batch, sizeof(hr_demosaic_job), &jobs));
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *out = &batch->outputs[0][i];
        for (int64_t image = 0; image < hr_image_count(out); image++) {
            hr_demosaic_job job = job_for(&plans[i], &batch->inputs[0][i], out, image);
            HR_TRY(hr_job_list_add(&jobs, &job, hr_cell_tiles(job.height, job.width)));
        }
    }
    hr_job_list_launch(&jobs, plans[0].method == HR_DEMOSAIC_CHROMA ? &chroma_kernel : &any_kernel);
    return HR_OK;
}

HR_OPERATOR(debayer) = {
    .info =
        {
            .name = "experimental.debayer",
            .help = "Turns a sensor's Bayer mosaic, of uint8 or uint16, into an RGB image.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .arg_groups = {{debayer_rows, 0}},
    .args_size = sizeof(debayer_args),
    .plan_size = sizeof(hr_demosaic_job),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
