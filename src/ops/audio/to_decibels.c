#include "device/jobs.h"
#include "ops/audio/features.h"

typedef struct decibels_args {
    float multiplier, reference, cutoff_db;
} decibels_args;

static const hr_arg_info decibels_rows[] = {
    {HR_FIELD(decibels_args, multiplier, HR_ARG_FLOAT), HR_DEFAULT(10),
     .help = "The factor of the logarithm: 10 for powers, and 20 for magnitudes."},
    {HR_FIELD(decibels_args, reference, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "The value that gives 0 dB. 0 stands for each sample's largest."},
    {HR_FIELD(decibels_args, cutoff_db, HR_ARG_FLOAT), HR_DEFAULT(-200),
     .help = "The least result. Zero, negative values and NaN give it too."},
    {0},
};

static hr_decibels_job job_for(const decibels_args *args, const hr_tensor *in,
                               const hr_tensor *out) {
    return (hr_decibels_job){
        .in = in->data,
        .out = out->data,
        .count = hr_tensor_elements(in),
        .reference = args->reference,
        .least_ratio = fmaxf(powf(10, args->cutoff_db / args->multiplier), FLT_TRUE_MIN),
        .factor = (float)(args->multiplier * M_LOG10E),
    };
}

static hr_status run(hr_sample *sample) {
    hr_decibels_job job = job_for(sample->args, sample->inputs[0], sample->outputs[0]);
    hr_audio_fastest()->to_decibels(&job);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel find = {"decibels", "find_references", HR_DECIBELS_THREADS};
    static const hr_kernel convert = {"decibels", "to_decibels", HR_DECIBELS_THREADS};
    const decibels_args *args = batch->args;
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_decibels_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_decibels_job job = job_for(args, &batch->inputs[0][i], &batch->outputs[0][i]);
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.count, HR_DECIBELS_TILE)));
    }
    if (args->reference == 0) {
        hr_job_list_launch(&jobs, &find);
    }
    hr_job_list_launch(&jobs, &convert);
    return HR_OK;
}

HR_OPERATOR(to_decibels) = {
    .info =
        {
            .name = "to_decibels",
            .help = "Gives multiplier * log10(x / reference) for each float32 element, but no less "
                    "than cutoff_db.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{decibels_rows, 0}},
    .args_size = sizeof(decibels_args),
    .infer = hr_infer_features,
    .plan = hr_plan_same_shape,
    .run = run,
    .launch = launch,
};
