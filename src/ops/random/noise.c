#include "ops/random/distribution.h"

typedef struct shot_args {
    float factor;
} shot_args;

typedef struct speckle_args {
    float prob, salt_vs_pepper;
    float salt_val, pepper_val;
    bool per_channel;
} speckle_args;

typedef struct speckle_state {
    bool has_salt, has_pepper;
} speckle_state;

static const hr_arg_info gaussian_rows[] = {
    {HR_FIELD(hr_normal, mean, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The mean of the noise."},
    {HR_FIELD(hr_normal, stddev, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "Its standard deviation, in the input's units."},
    {0},
};

static const hr_arg_info shot_rows[] = {
    {HR_FIELD(shot_args, factor, HR_ARG_FLOAT), HR_DEFAULT(12), .flags = HR_ARG_PER_SAMPLE,
     .help = "What one event adds to an element. More gives more noise, and 0 gives none."},
    {0},
};

static const hr_arg_info speckle_rows[] = {
    {HR_FIELD(speckle_args, prob, HR_ARG_FLOAT), HR_DEFAULT(0.05), .flags = HR_ARG_PER_SAMPLE,
     .help = "The chance that a pixel is replaced."},
    {HR_FIELD(speckle_args, salt_vs_pepper, HR_ARG_FLOAT), HR_DEFAULT(0.5),
     .flags = HR_ARG_PER_SAMPLE, .help = "The chance that it then becomes salt."},
    {HR_FIELD(speckle_args, salt_val, HR_ARG_FLOAT), .flags = HR_ARG_PER_SAMPLE,
     .help = "The value of salt. By default, an integer type's greatest, or 1 for floats."},
    {HR_FIELD(speckle_args, pepper_val, HR_ARG_FLOAT), .flags = HR_ARG_PER_SAMPLE,
     .help = "The value of pepper. By default, an integer type's least, or -1 for floats."},
    {HR_FIELD(speckle_args, per_channel, HR_ARG_BOOL), HR_DEFAULT(0),
     .help = "Draw for each channel of a pixel by itself."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = inference->inputs[0];
    return HR_OK;
}

static hr_draw_job *start(hr_sample *sample, hr_draw_kind kind) {
    memcpy(sample->outputs[0]->shape, sample->inputs[0]->shape, sizeof sample->inputs[0]->shape);
    return hr_draws_start(sample, kind);
}

static hr_status plan_gaussian(hr_sample *sample) {
    start(sample, HR_DRAW_GAUSSIAN_NOISE)->normal = *(const hr_normal *)sample->args;
    return HR_OK;
}

static hr_status plan_shot(hr_sample *sample) {
    start(sample, HR_DRAW_SHOT_NOISE)->shot_factor = ((const shot_args *)sample->args)->factor;
    return HR_OK;
}

static hr_status setup_speckles(const hr_setup *context) {
    speckle_state *state = context->state;
    state->has_salt = hr_setup_given(context, "salt_val");
    state->has_pepper = hr_setup_given(context, "pepper_val");
    return HR_OK;
}

/* `sign` points to the end of the type's range that is the default. */
static hr_cell speck_of(hr_dtype dtype, bool given, float value, float sign) {
    float end = hr_dtype_is_float(dtype) ? sign : sign * INFINITY;
    end = dtype == HR_BOOL ? HR_MAX(sign, 0) : end;
    hr_cell speck = {0};
    hr_store_float(&speck, dtype, 0, given ? value : end);
    return speck;
}

static hr_status plan_speckles(hr_sample *sample) {
    const speckle_args *args = sample->args;
    const speckle_state *state = sample->state;
    const hr_tensor *in = sample->inputs[0];
    hr_draw_job *job = start(sample, HR_DRAW_SALT_AND_PEPPER);
    double chance = HR_CLAMP(args->prob, 0, 1);
    job->speckles = (hr_speckles){
        .salted = hr_threshold_of(chance * args->salt_vs_pepper),
        .changed = hr_threshold_of(chance),
        .salt = speck_of(job->dtype, state->has_salt, args->salt_val, 1),
        .pepper = speck_of(job->dtype, state->has_pepper, args->pepper_val, -1),
        .channels = 1,
        .channel_stride = 1,
    };
    int channel_axis = in->spec.layout[0] ? hr_spec_axis(&in->spec, 'C') : in->spec.ndim - 1;
    if (!args->per_channel && channel_axis >= 0 && job->count > 0) {
        job->speckles.channels = in->shape[channel_axis];
        job->speckles.channel_stride = hr_shape_volume(in->shape, channel_axis + 1, in->spec.ndim);
        job->count /= job->speckles.channels;
    }
    return HR_OK;
}

#define NOISE_INFO(operator_name, text)                                                            \
    {.name = (operator_name),                                                                      \
     .help = (text),                                                                               \
     .min_inputs = 1,                                                                              \
     .max_inputs = 1,                                                                              \
     .outputs = 1,                                                                                 \
     .flags = HR_OP_RANDOM}

HR_OPERATOR(noise_gaussian) = {
    .info = NOISE_INFO("noise.gaussian", "Adds a normal draw to each element.\n\n"
                                         "The type is kept: integers are rounded, and saturate."),
    .arg_groups = {{gaussian_rows, 0}},
    .args_size = sizeof(hr_normal),
    .infer = infer,
    .plan = plan_gaussian,
    HR_DRAW_STEPS,
};

HR_OPERATOR(noise_shot) = {
    .info = NOISE_INFO("noise.shot",
                       "Imitates a sensor that counts photons.\n\n"
                       "Each element becomes factor times a Poisson draw, whose mean is the "
                       "element over factor, or 0 if that is negative. The type is kept."),
    .arg_groups = {{shot_rows, 0}},
    .args_size = sizeof(shot_args),
    .infer = infer,
    .plan = plan_shot,
    HR_DRAW_STEPS,
};

HR_OPERATOR(noise_salt_and_pepper) = {
    .info =
        NOISE_INFO("noise.salt_and_pepper",
                   "Replaces random pixels with a bright or a dark value.\n\n"
                   "A pixel's channels lie along the axis C, or the last if there is no layout."),
    .arg_groups = {{speckle_rows, 0}},
    .args_size = sizeof(speckle_args),
    .state_size = sizeof(speckle_state),
    .setup = setup_speckles,
    .infer = infer,
    .plan = plan_speckles,
    HR_DRAW_STEPS,
};
