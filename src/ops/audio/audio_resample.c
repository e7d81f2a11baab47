#include "device/jobs.h"
#include "ops/audio/features.h"
#include "ops/audio/resampling.h"

typedef struct resample_args {
    float in_rate, out_rate, scale, quality;
    int64_t out_length;
    hr_dtype dtype;
} resample_args;

typedef struct resample_state {
    hr_sinc filter;
    bool by_scale, by_length;
} resample_state;

static const hr_arg_info resample_rows[] = {
    {HR_FIELD(resample_args, in_rate, HR_ARG_FLOAT), .flags = HR_ARG_PER_SAMPLE,
     .help = "The input's rate, in the unit of out_rate."},
    {HR_FIELD(resample_args, out_rate, HR_ARG_FLOAT), .flags = HR_ARG_PER_SAMPLE,
     .help = "The output's rate. Goes with in_rate."},
    {HR_FIELD(resample_args, scale, HR_ARG_FLOAT), .flags = HR_ARG_PER_SAMPLE, HR_RANGE(0, FLT_MAX),
     .help = "The output's rate over the input's, in place of the rates."},
    {HR_FIELD(resample_args, out_length, HR_ARG_INT), .flags = HR_ARG_PER_SAMPLE,
     HR_RANGE(0, HR_MAX_SAMPLE_BYTES), .help = "The output's length, in place of the rates."},
    {HR_FIELD(resample_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type; by default the input's. Values are scaled from the range of one "
             "to that of the other, which for floats is -1 to 1."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    resample_state *state = context->state;
    bool by_rates = hr_setup_given(context, "in_rate");
    state->by_scale = hr_setup_given(context, "scale");
    state->by_length = hr_setup_given(context, "out_length");
    if (by_rates != hr_setup_given(context, "out_rate") ||
        by_rates + state->by_scale + state->by_length != 1) {
        return hr_fail(HR_INVALID, "give in_rate with out_rate, or scale, or out_length");
    }
    return hr_sinc_make(((const resample_args *)context->args)->quality, &state->filter);
}

static void teardown(void *state) {
    hr_sinc_free(&((resample_state *)state)->filter);
}

static hr_status check_type(hr_dtype dtype) {
    if (dtype == HR_BOOL || hr_dtype_size(dtype) > sizeof(float)) {
        return hr_fail(HR_INVALID, "takes and gives numbers of up to 32 bits, not %s",
                       hr_dtype_name(dtype));
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const resample_args *args = inference->args;
    const hr_spec *in = &inference->inputs[0];
    if (in->ndim != 1 && in->ndim != 2) {
        return hr_fail(HR_INVALID, "takes an axis of time and perhaps one of channels, but got %s",
                       hr_format_spec(in).text);
    }
    inference->outputs[0] = *in;
    inference->outputs[0].dtype = args->dtype == HR_NO_TYPE ? in->dtype : args->dtype;
    HR_TRY(check_type(in->dtype));
    return check_type(inference->outputs[0].dtype);
}

static hr_status set_length(hr_sinc_job *job, int64_t length) {
    if (job->in_length == 0 && length > 0) {
        return hr_fail(HR_BAD_SAMPLE, "an empty signal cannot be stretched to out_length");
    }
    job->out_length = length;
    job->step = (double)job->in_length / (double)HR_MAX(length, 1);
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const resample_args *args = sample->args;
    const resample_state *state = sample->state;
    const hr_tensor *in = sample->inputs[0];
    hr_sinc_job *job = sample->plan;
    *job = (hr_sinc_job){
        .from = in->spec.dtype,
        .to = sample->outputs[0]->spec.dtype,
        .in_length = in->shape[0],
        .channels = in->spec.ndim == 2 ? in->shape[1] : 1,
        .filter = state->filter,
    };
    hr_sinc_set_levels(job);
    if (state->by_length) {
        HR_TRY(set_length(job, args->out_length));
    } else if (state->by_scale) {
        HR_TRY(hr_sinc_set_rates(job, 1, args->scale));
    } else {
        HR_TRY(hr_sinc_set_rates(job, args->in_rate, args->out_rate));
    }
    hr_plan_new_extent(sample, 0, job->out_length);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    hr_sinc_job *job = sample->plan;
    job->in = sample->inputs[0]->data;
    job->out = sample->outputs[0]->data;
    return hr_sinc_run(job, sample->scratch);
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"sinc", "resample_sinc", HR_SINC_RUN};
    const hr_sinc *filter = &((const resample_state *)batch->state)->filter;
    const float *curve = hr_queue_upload(batch->queue, filter->curve, hr_sinc_curve_bytes(filter));
    if (!curve) {
        return HR_NO_MEMORY;
    }
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_sinc_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_sinc_job job = ((const hr_sinc_job *)batch->plans)[i];
        job.in = batch->inputs[0][i].data;
        job.out = batch->outputs[0][i].data;
        job.filter.curve = (float *)curve;
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.out_length, HR_SINC_RUN)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(audio_resample) = {
    .info =
        {
            .name = "audio_resample",
            .help = "Resamples a signal along its first axis, with a windowed sinc. A second axis "
                    "holds channels.\n\n"
                    "As in DALI, the filter is not widened for a lower rate, so frequencies above "
                    "half of that rate fold back.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{resample_rows, 0}, {hr_quality_rows, offsetof(resample_args, quality)}},
    .args_size = sizeof(resample_args),
    .state_size = sizeof(resample_state),
    .plan_size = sizeof(hr_sinc_job),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
