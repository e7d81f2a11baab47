/* spectrogram and power_spectrum, which differ in where their frames lie. */
#include <inttypes.h>
#include <stdlib.h>

#include "device/jobs.h"
#include "ops/audio/features.h"
#include "ops/audio/tables.h"
#include "ops/tensor/axes.h"

/* Blocks whose buffers are in global memory take at most this much of it for a batch. */
#define LONG_SPECTRA_BYTES ((int64_t)64 << 20)
#define MOST_BLOCK_FRAMES 32

typedef struct spectrum_args {
    int64_t nfft, power;
    int64_t axis;
    int64_t window_length, window_step;
    hr_floats window_fn;
    bool center_windows, reflect_padding;
    const char *layout;
} spectrum_args;

typedef struct spectrum_state {
    hr_table_cache *transforms;
    float *window;
} spectrum_state;

typedef struct spectrum_plan {
    hr_spectrum_job job;
    hr_audio_table transform;
} spectrum_plan;

static const hr_arg_info transform_rows[] = {
    {HR_FIELD(spectrum_args, nfft, HR_ARG_INT), HR_RANGE(1, HR_MAX_FFT_LENGTH),
     .help = "The length of the transform, which gives nfft // 2 + 1 bins. By default, that of "
             "what is transformed. Zeros are added at the end to reach it."},
    {HR_FIELD(spectrum_args, power, HR_ARG_INT), HR_DEFAULT(2), HR_RANGE(1, 2),
     .help = "1 for magnitudes, and 2 for their squares."},
    {0},
};

static const hr_arg_info spectrogram_rows[] = {
    {HR_FIELD(spectrum_args, window_length, HR_ARG_INT), HR_DEFAULT(512),
     HR_RANGE(1, HR_MAX_FFT_LENGTH), .help = "The samples in each window."},
    {HR_FIELD(spectrum_args, window_step, HR_ARG_INT), HR_DEFAULT(256), HR_RANGE(1, INT32_MAX),
     .help = "The samples from one window to the next."},
    {HR_FIELD(spectrum_args, window_fn, HR_ARG_FLOATS),
     .help = "A weight for each sample of a window. By default, a Hann window that is evaluated "
             "at the middle of each sample."},
    {HR_FIELD(spectrum_args, center_windows, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether the windows' middles lie at multiples of window_step, for which the signal "
             "is padded. Otherwise their starts do, and only whole windows count."},
    {HR_FIELD(spectrum_args, reflect_padding, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether the padding mirrors the signal. Otherwise it is zeros."},
    {HR_FIELD(spectrum_args, layout, HR_ARG_STRING), .default_text = "ft",
     .help = "\"ft\" for a row for each frequency, or \"tf\" for a row for each window."},
    {0},
};

static const hr_arg_info power_spectrum_rows[] = {
    {HR_FIELD(spectrum_args, axis, HR_ARG_INT), HR_DEFAULT(-1), .help = "The axis to transform."},
    {0},
};

static hr_status setup_transforms(const hr_setup *setup) {
    return hr_table_cache_create(&((spectrum_state *)setup->state)->transforms);
}

static hr_status setup_spectrogram(const hr_setup *setup) {
    const spectrum_args *args = setup->args;
    int64_t length = args->window_length;
    if (strcmp(args->layout, "ft") != 0 && strcmp(args->layout, "tf") != 0) {
        return hr_fail(HR_INVALID, "layout must be \"ft\" or \"tf\", not \"%s\"", args->layout);
    }
    if (args->nfft > 0 && args->nfft < length) {
        return hr_fail(HR_INVALID, "nfft (%" PRId64 ") is less than window_length (%" PRId64 ")",
                       args->nfft, length);
    }
    if (args->window_fn.count > 0 && args->window_fn.count != length) {
        return hr_fail(HR_INVALID,
                       "window_fn has %" PRId64 " weights, but window_length is %" PRId64,
                       args->window_fn.count, length);
    }
    float *window = malloc(length * sizeof *window);
    ((spectrum_state *)setup->state)->window = window;
    if (!window) {
        return hr_fail_no_memory();
    }
    for (int64_t i = 0; i < length; i++) {
        double hann = 0.5 - 0.5 * cos(2 * M_PI * ((double)i + 0.5) / (double)length);
        window[i] = args->window_fn.count > 0 ? args->window_fn.values[i] : (float)hann;
    }
    return setup_transforms(setup);
}

static void teardown(void *opaque) {
    spectrum_state *state = opaque;
    hr_table_cache_destroy(state->transforms);
    free(state->window);
}

static hr_status infer_spectrogram(hr_inference *inference) {
    HR_TRY(hr_infer_features(inference));
    const spectrum_args *args = inference->args;
    inference->outputs[0] = hr_spec_of(HR_FLOAT32, 2, args->layout);
    return HR_OK;
}

static size_t measure_transform(const hr_sample *sample, int64_t length) {
    (void)sample;
    hr_fft outline = hr_fft_outline((int32_t)length);
    return hr_fft_bytes(&outline);
}

static hr_status make_transform(const hr_sample *sample, int64_t length, void *data) {
    hr_fft outline = hr_fft_outline((int32_t)length);
    void *scratch = hr_arena_allocate(sample->scratch, 2 * sizeof(hr_complex) * outline.size);
    if (!scratch) {
        return HR_NO_MEMORY;
    }
    hr_fft_make(&outline, data, scratch);
    return HR_OK;
}

/* Completes a plan whose frames, and whose output's shape, are known. */
static hr_status plan_transform(hr_sample *sample, int64_t length, int frequency_axis) {
    static const hr_table_recipe recipe = {measure_transform, make_transform};
    const spectrum_state *state = sample->state;
    spectrum_plan *plan = sample->plan;
    HR_TRY(hr_table_cache_get(state->transforms, &recipe, sample, length, &plan->transform));
    plan->job.fft = plan->transform.data;
    plan->job.window = state->window;
    plan->job.in_count = hr_tensor_elements(sample->inputs[0]);
    plan->job.spectra = hr_lines_along(sample->outputs[0], frequency_axis);
    plan->job.takes_root = ((const spectrum_args *)sample->args)->power == 1;
    return HR_OK;
}

static hr_status check_signal(const hr_tensor *in, const spectrum_args *args) {
    int64_t count = hr_tensor_elements(in);
    if (count == 0 || (!args->center_windows && count < args->window_length)) {
        return hr_fail(HR_BAD_SAMPLE, "the signal has %" PRId64 " samples, too few for a window",
                       count);
    }
    for (int axis = 0; axis < in->spec.ndim; axis++) {
        if (in->shape[axis] != 1 && in->shape[axis] != count) {
            return hr_fail(HR_INVALID, "takes one channel, but got the shape %s; downmix first",
                           hr_format_shape(in->shape, in->spec.ndim).text);
        }
    }
    return HR_OK;
}

static hr_status plan_spectrogram(hr_sample *sample) {
    const spectrum_args *args = sample->args;
    HR_TRY(check_signal(sample->inputs[0], args));
    int64_t count = hr_tensor_elements(sample->inputs[0]);
    int64_t last_start = args->center_windows ? count : count - args->window_length;
    int64_t frames = last_start / args->window_step + 1;
    int64_t length = args->nfft > 0 ? args->nfft : args->window_length;
    int frequency_axis = args->layout[0] == 'f' ? 0 : 1;
    sample->outputs[0]->shape[frequency_axis] = hr_fft_bins((int32_t)length);
    sample->outputs[0]->shape[1 - frequency_axis] = frames;
    ((spectrum_plan *)sample->plan)->job = (hr_spectrum_job){
        .frames = {frames, args->window_step, 1},
        .margin = args->center_windows ? args->window_length / 2 : 0,
        .frame_length = (int32_t)args->window_length,
        .reflects = args->reflect_padding,
    };
    return plan_transform(sample, length, frequency_axis);
}

static hr_status plan_power_spectrum(hr_sample *sample) {
    const spectrum_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    int axis;
    HR_TRY(hr_axis_by_number("axis", args->axis, in->spec.ndim, &axis));
    int64_t length = args->nfft > 0 ? args->nfft : in->shape[axis];
    if (length < 1 || length > HR_MAX_FFT_LENGTH) {
        return hr_fail(HR_BAD_SAMPLE, "transforms 1 to %d values, but the axis has %" PRId64,
                       HR_MAX_FFT_LENGTH, length);
    }
    hr_plan_new_extent(sample, axis, hr_fft_bins((int32_t)length));
    ((spectrum_plan *)sample->plan)->job = (hr_spectrum_job){
        .frames = hr_lines_along(in, axis),
        .frame_length = (int32_t)HR_MIN(length, in->shape[axis]),
    };
    return plan_transform(sample, length, axis);
}

static hr_status run(hr_sample *sample) {
    hr_spectrum_job job = ((const spectrum_plan *)sample->plan)->job;
    job.in = sample->inputs[0]->data;
    job.out = sample->outputs[0]->data;
    bool fills_lanes = job.frames.count > 2;
    size_t real_size = fills_lanes ? HR_AUDIO_VECTOR_BYTES : sizeof(float);
    void *scratch = hr_arena_allocate(sample->scratch, 4 * real_size * job.fft->size);
    if (!scratch) {
        return HR_NO_MEMORY;
    }
    if (fills_lanes) {
        hr_audio_fastest()->spectra(&job, scratch);
    } else {
        hr_spectra_reference(&job, scratch);
    }
    return HR_OK;
}

static hr_status add_short_job(hr_job_list *jobs, hr_spectrum_job job, int32_t size) {
    job.block_frames = MOST_BLOCK_FRAMES;
    while (job.block_frames * size > HR_SPECTRUM_SHARED_POINTS) {
        job.block_frames /= 2;
    }
    job.blocks = (int32_t)HR_MIN(HR_DIVIDE_UP(job.frames.count, job.block_frames), INT32_MAX);
    return hr_job_list_add(jobs, &job, job.blocks);
}

static hr_status add_long_job(hr_job_list *jobs, hr_spectrum_job job, int32_t size) {
    int64_t block_bytes = 2 * (int64_t)sizeof(hr_complex) * size;
    int64_t affordable = LONG_SPECTRA_BYTES / jobs->capacity / block_bytes;
    job.block_frames = 1;
    job.blocks = (int32_t)HR_MAX(HR_MIN(job.frames.count, affordable), 1);
    job.buffers = hr_queue_scratch(jobs->queue, job.blocks * block_bytes);
    return job.buffers ? hr_job_list_add(jobs, &job, job.blocks) : HR_NO_MEMORY;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel short_kernel = {"spectrum", "spectra", HR_SPECTRUM_THREADS};
    static const hr_kernel long_kernel = {"spectrum", "long_spectra", HR_SPECTRUM_THREADS};
    hr_job_list short_jobs = hr_job_list_of(batch->queue, sizeof(hr_spectrum_job), batch->count);
    hr_job_list long_jobs = short_jobs;
    hr_table_upload transforms = {0};
    hr_table_upload windows = {0};
    for (int i = 0; i < batch->count; i++) {
        const spectrum_plan *plan = (const spectrum_plan *)batch->plans + i;
        hr_spectrum_job job = plan->job;
        hr_audio_table window = {job.window, job.frame_length * sizeof(float)};
        job.in = batch->inputs[0][i].data;
        job.out = batch->outputs[0][i].data;
        job.fft = hr_table_on_gpu(&transforms, batch->queue, plan->transform);
        job.window = window.data ? hr_table_on_gpu(&windows, batch->queue, window) : NULL;
        if (!job.fft || (window.data && !job.window)) {
            return HR_NO_MEMORY;
        }
        int32_t size = plan->job.fft->size;
        HR_TRY(size <= HR_SPECTRUM_SHARED_POINTS ? add_short_job(&short_jobs, job, size)
                                                 : add_long_job(&long_jobs, job, size));
    }
    hr_job_list_launch(&short_jobs, &short_kernel);
    hr_job_list_launch(&long_jobs, &long_kernel);
    return HR_OK;
}

HR_OPERATOR(spectrogram) = {
    .info =
        {
            .name = "spectrogram",
            .help = "Gives the spectrum of each window of a float32 signal of one channel.\n\n"
                    "The transform may have any length. It is fastest where nfft has no prime "
                    "factor above 5, as with 400 and 512.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{transform_rows, 0}, {spectrogram_rows, 0}},
    .args_size = sizeof(spectrum_args),
    .state_size = sizeof(spectrum_state),
    .plan_size = sizeof(spectrum_plan),
    .setup = setup_spectrogram,
    .teardown = teardown,
    .infer = infer_spectrogram,
    .plan = plan_spectrogram,
    .run = run,
    .launch = launch,
};

HR_OPERATOR(power_spectrum) = {
    .info =
        {
            .name = "power_spectrum",
            .help = "Gives the spectrum of a float32 array along one axis, with no window.\n\n"
                    "Values beyond nfft are left out.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{transform_rows, 0}, {power_spectrum_rows, 0}},
    .args_size = sizeof(spectrum_args),
    .state_size = sizeof(spectrum_state),
    .plan_size = sizeof(spectrum_plan),
    .setup = setup_transforms,
    .teardown = teardown,
    .infer = hr_infer_features,
    .plan = plan_power_spectrum,
    .run = run,
    .launch = launch,
};
