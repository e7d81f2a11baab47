#include <inttypes.h>

#include "device/jobs.h"
#include "kernels/audio/routines.h"
#include "operator/operator.h"

enum {
    BEGIN_OUTPUT,
    LENGTH_OUTPUT,
    OUTPUT_COUNT,
};

typedef struct silence_args {
    float cutoff_db, reference_power;
    int64_t window_length;
} silence_args;

static const hr_arg_info silence_rows[] = {
    {HR_FIELD(silence_args, cutoff_db, HR_ARG_FLOAT), HR_DEFAULT(-60),
     .help = "Power below this level, relative to the reference, is silence."},
    {HR_FIELD(silence_args, reference_power, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, FLT_MAX),
     .help = "The power of 0 dB. 0 stands for the signal's highest."},
    {HR_FIELD(silence_args, window_length, HR_ARG_INT), HR_DEFAULT(2048), HR_RANGE(1, INT32_MAX),
     .help = "The samples whose mean square is the power."},
    {HR_HINT("reset_interval", HR_ARG_INT), HR_DEFAULT(8192),
     .help = "Not needed: sums are kept in double precision."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    if (inference->inputs[0].ndim != 1) {
        return hr_fail(HR_INVALID, "takes a signal with one axis, but got %s; downmix first",
                       hr_format_spec(&inference->inputs[0]).text);
    }
    inference->outputs[BEGIN_OUTPUT] = hr_spec_of(HR_INT32, 0, "");
    inference->outputs[LENGTH_OUTPUT] = hr_spec_of(HR_INT32, 0, "");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    int64_t count = sample->inputs[0]->shape[0];
    if (count > INT32_MAX) {
        return hr_fail(HR_BAD_SAMPLE, "%" PRId64 " samples are more than an int32 counts", count);
    }
    return HR_OK;
}

static hr_silence_job job_for(const silence_args *args, const hr_tensor *in, void *begin,
                              void *length) {
    int32_t window = (int32_t)HR_MIN(args->window_length, in->shape[0]);
    return (hr_silence_job){
        .in = in->data,
        .begin = begin,
        .length = length,
        .dtype = in->spec.dtype,
        .count = (int32_t)in->shape[0],
        .window = window,
        .reference = (double)args->reference_power * window,
        .cutoff = pow(10, args->cutoff_db / 10.0),
    };
}

static hr_status run(hr_sample *sample) {
    hr_silence_job job =
        job_for(sample->args, sample->inputs[0], sample->outputs[BEGIN_OUTPUT]->data,
                sample->outputs[LENGTH_OUTPUT]->data);
    size_t count = job.count / HR_SILENCE_CHUNK + 1;
    hr_chunk_energy *chunks = hr_arena_allocate(sample->scratch, count * sizeof *chunks);
    if (!chunks) {
        return HR_NO_MEMORY;
    }
    hr_audio_fastest()->find_nonsilence(&job, chunks);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"silence", "find_nonsilence", HR_SILENCE_THREADS};
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_silence_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_silence_job job =
            job_for(batch->args, &batch->inputs[0][i], batch->outputs[BEGIN_OUTPUT][i].data,
                    batch->outputs[LENGTH_OUTPUT][i].data);
        HR_TRY(hr_job_list_add(&jobs, &job, 1));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(nonsilent_region) = {
    .info =
        {
            .name = "nonsilent_region",
            .help = "Finds what lies between a signal's leading and trailing silence, and gives "
                    "its start and its length as int32 scalars.\n\n"
                    "The region runs from the start of the first window that is loud enough to "
                    "the end of the last. Both numbers are 0 if there is none.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = OUTPUT_COUNT,
        },
    .arg_groups = {{silence_rows, 0}},
    .args_size = sizeof(silence_args),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
