/* brightness_contrast, and its two halves. */
#include <limits.h>

#include "ops/color/affine.h"

typedef struct level_args {
    float brightness, brightness_shift, contrast, contrast_center;
    hr_dtype dtype;
} level_args;

typedef struct level_state {
    bool has_brightness, has_contrast, has_center;
} level_state;

static const hr_arg_info brightness_rows[] = {
    {HR_FIELD(level_args, brightness, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_FRAME_ARGUMENT,
     .help = "A factor for the values. 0 gives black."},
    {HR_FIELD(level_args, brightness_shift, HR_ARG_FLOAT), HR_DEFAULT(0),
     .flags = HR_FRAME_ARGUMENT,
     .help = "Added last, as a share of the output type's largest value, or of 1 for floats."},
    {0},
};

static const hr_arg_info contrast_rows[] = {
    {HR_FIELD(level_args, contrast, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_FRAME_ARGUMENT,
     .help = "A factor for the distance from `contrast_center`. 0 gives a flat grey."},
    {HR_FIELD(level_args, contrast_center, HR_ARG_FLOAT), .flags = HR_FRAME_ARGUMENT,
     .help = "The value that contrast leaves alone. By default half of the input type's positive "
             "range: 128 for uint8, and 0.5 for floats."},
    {0},
};

static const hr_arg_info type_rows[] = {
    {HR_FIELD(level_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type, if not the input's. Values are not rescaled."},
    {0},
};

static hr_status setup_contrast(const hr_setup *setup) {
    level_state *state = setup->state;
    state->has_contrast = true;
    state->has_center = hr_setup_given(setup, "contrast_center");
    return HR_OK;
}

static hr_status setup_brightness(const hr_setup *setup) {
    level_state *state = setup->state;
    state->has_brightness = true;
    return HR_OK;
}

static hr_status setup_both(const hr_setup *setup) {
    HR_TRY(setup_contrast(setup));
    return setup_brightness(setup);
}

static hr_status infer(hr_inference *inference) {
    const level_args *args = inference->args;
    return hr_affine_infer(inference, args->dtype);
}

static double white_of(hr_dtype dtype) {
    if (hr_dtype_is_float(dtype) || dtype == HR_BOOL) {
        return 1;
    }
    return ldexp(1, (int)hr_dtype_size(dtype) * CHAR_BIT - hr_dtype_is_signed(dtype)) - 1;
}

static double gray_of(hr_dtype dtype) {
    return hr_dtype_is_float(dtype) ? 0.5 : (white_of(dtype) + 1) / 2;
}

static hr_status plan(hr_sample *sample) {
    const level_args *args = sample->args;
    const level_state *state = sample->state;
    double brightness = state->has_brightness ? args->brightness : 1;
    double contrast = state->has_contrast ? args->contrast : 1;
    double center =
        state->has_center ? args->contrast_center : gray_of(sample->inputs[0]->spec.dtype);
    double shift = args->brightness_shift * white_of(sample->outputs[0]->spec.dtype);
    float gain = (float)(brightness * contrast);
    hr_twist twist = {
        .matrix = {{gain, 0, 0}, {0, gain, 0}, {0, 0, gain}},
        .offset = (float)(shift + brightness * center * (1 - contrast)),
        .is_uniform = true,
    };
    if (!isfinite(gain) || !isfinite(twist.offset)) {
        return hr_fail(HR_INVALID, "the arguments give a factor of %g and an offset of %g", gain,
                       twist.offset);
    }
    hr_affine_plan_twist(sample, &twist);
    return HR_OK;
}

HR_OPERATOR(brightness_contrast) = {
    HR_AFFINE_OPERATOR(
        "brightness_contrast",
        "Changes the contrast of images, and then their brightness.\n\n"
        "The result is `brightness * (center + contrast * (input - center))`, plus the shift."),
    .arg_groups = {{brightness_rows, 0}, {contrast_rows, 0}, {type_rows, 0}},
    .args_size = sizeof(level_args),
    .state_size = sizeof(level_state),
    .setup = setup_both,
    .infer = infer,
    .plan = plan,
};

HR_OPERATOR(brightness) = {
    HR_AFFINE_OPERATOR("brightness", "Scales and shifts the values of images."),
    .arg_groups = {{brightness_rows, 0}, {type_rows, 0}},
    .args_size = sizeof(level_args),
    .state_size = sizeof(level_state),
    .setup = setup_brightness,
    .infer = infer,
    .plan = plan,
};

HR_OPERATOR(contrast) = {
    HR_AFFINE_OPERATOR("contrast", "Scales the distance of each value from a middle grey."),
    .arg_groups = {{contrast_rows, 0}, {type_rows, 0}},
    .args_size = sizeof(level_args),
    .state_size = sizeof(level_state),
    .setup = setup_contrast,
    .infer = infer,
    .plan = plan,
};
