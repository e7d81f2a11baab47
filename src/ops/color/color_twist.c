/* color_twist, and the operators that do a part of its work. */
#include "ops/color/affine.h"
#include "ops/color/images.h"

#define INTEGER_GRAY 128.0
#define FLOAT_GRAY 0.5

typedef struct twist_args {
    float hue, saturation, contrast, brightness;
    hr_dtype dtype;
} twist_args;

typedef struct matrix {
    double at[HR_TWIST_CHANNELS][HR_TWIST_CHANNELS];
} matrix;

/* NTSC's luma, and its two axes of colour. */
static const matrix rgb_to_yiq = {{
    {0.299, 0.587, 0.114},
    {0.596, -0.274, -0.321},
    {0.211, -0.523, 0.311},
}};

static const hr_arg_info hue_rows[] = {
    {HR_FIELD(twist_args, hue, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_FRAME_ARGUMENT,
     .help = "The angle to turn the colours by, in degrees."},
    {0},
};

static const hr_arg_info saturation_rows[] = {
    {HR_FIELD(twist_args, saturation, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_FRAME_ARGUMENT,
     .help = "A factor for the strength of the colours. 0 gives shades of grey."},
    {0},
};

static const hr_arg_info level_rows[] = {
    {HR_FIELD(twist_args, contrast, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_FRAME_ARGUMENT,
     .help = "A factor for the distance from middle grey, which is 128 for integer input and 0.5 "
             "for floats."},
    {HR_FIELD(twist_args, brightness, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_FRAME_ARGUMENT,
     .help = "A factor for the result. 0 gives black."},
    {0},
};

static const hr_arg_info type_rows[] = {
    {HR_FIELD(twist_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type, if not the input's. Values are not rescaled."},
    {HR_HINT("image_type", HR_ARG_COLOR), .help = "Has no effect: the channels are taken as RGB."},
    {0},
};

static const hr_arg_info value_rows[] = {
    {.name = "value",
     .type = HR_ARG_FLOAT,
     .offset = offsetof(twist_args, brightness),
     HR_DEFAULT(1),
     .flags = HR_FRAME_ARGUMENT,
     .help = "A factor for the result. 0 gives black."},
    {HR_FIELD(twist_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_UINT8),
     .help = "The output's type. Values are not rescaled."},
    {0},
};

static matrix multiply(const matrix *left, const matrix *right) {
    matrix product = {0};
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            for (int k = 0; k < HR_TWIST_CHANNELS; k++) {
                product.at[row][column] += left->at[row][k] * right->at[k][column];
            }
        }
    }
    return product;
}

static double cofactor(const matrix *of, int row, int column) {
    const double *next = of->at[(row + 1) % HR_TWIST_CHANNELS];
    const double *last = of->at[(row + 2) % HR_TWIST_CHANNELS];
    int left = (column + 1) % HR_TWIST_CHANNELS;
    int right = (column + 2) % HR_TWIST_CHANNELS;
    return next[left] * last[right] - next[right] * last[left];
}

static matrix invert(const matrix *of) {
    double determinant = 0;
    for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
        determinant += of->at[0][column] * cofactor(of, 0, column);
    }
    matrix inverse;
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            inverse.at[column][row] = cofactor(of, row, column) / determinant;
        }
    }
    return inverse;
}

/* Built as the identity plus a change, so that default arguments change no bit. */
static hr_status find_twist(const twist_args *args, double gray, hr_twist *twist) {
    double angle = args->hue * M_PI / 180;
    double along = args->saturation * cos(angle) - 1;
    double across = args->saturation * sin(angle);
    matrix yiq_change = {{{0, 0, 0}, {0, along, across}, {0, -across, along}}};
    matrix yiq_to_rgb = invert(&rgb_to_yiq);
    matrix change = multiply(&yiq_change, &rgb_to_yiq);
    change = multiply(&yiq_to_rgb, &change);

    double gain = (double)args->brightness * args->contrast;
    twist->offset = (float)(gray * (args->brightness - gain));
    bool finite = isfinite(twist->offset);
    for (int row = 0; row < HR_TWIST_CHANNELS; row++) {
        for (int column = 0; column < HR_TWIST_CHANNELS; column++) {
            twist->matrix[row][column] = (float)(gain * ((row == column) + change.at[row][column]));
            finite = finite && isfinite(twist->matrix[row][column]);
        }
    }
    if (!finite) {
        return hr_fail(HR_INVALID,
                       "a `hue` of %g, `saturation` of %g, `contrast` of %g and `brightness` of %g "
                       "give no finite result",
                       args->hue, args->saturation, args->contrast, args->brightness);
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const twist_args *args = inference->args;
    return hr_affine_infer(inference, args->dtype);
}

static hr_status plan_with(hr_sample *sample, const twist_args *args) {
    const hr_tensor *in = sample->inputs[0];
    HR_TRY(hr_require_channels(in, HR_TWIST_CHANNELS));
    hr_twist twist = {0};
    HR_TRY(find_twist(args, hr_dtype_is_float(in->spec.dtype) ? FLOAT_GRAY : INTEGER_GRAY, &twist));
    hr_affine_plan_twist(sample, &twist);
    return HR_OK;
}

static hr_status plan_twist(hr_sample *sample) {
    return plan_with(sample, sample->args);
}

static hr_status plan_hsv(hr_sample *sample) {
    twist_args args = *(const twist_args *)sample->args;
    args.contrast = 1;
    return plan_with(sample, &args);
}

static hr_status plan_hue(hr_sample *sample) {
    twist_args args = *(const twist_args *)sample->args;
    args.saturation = args.contrast = args.brightness = 1;
    return plan_with(sample, &args);
}

static hr_status plan_saturation(hr_sample *sample) {
    twist_args args = *(const twist_args *)sample->args;
    args.contrast = args.brightness = 1;
    return plan_with(sample, &args);
}

HR_OPERATOR(color_twist) = {
    HR_AFFINE_OPERATOR("color_twist",
                       "Changes the hue, saturation, contrast and brightness of RGB pixels.\n\n"
                       "Hue and saturation turn and scale the colour axes of YIQ, a linear "
                       "stand-in for HSV. Contrast follows, and then brightness. Nothing is "
                       "rounded or clamped between these steps."),
    .arg_groups = {{hue_rows, 0}, {saturation_rows, 0}, {level_rows, 0}, {type_rows, 0}},
    .args_size = sizeof(twist_args),
    .infer = infer,
    .plan = plan_twist,
};

HR_OPERATOR(hsv) = {
    HR_AFFINE_OPERATOR("hsv", "Changes the hue, saturation and value of RGB pixels.\n\n"
                              "It turns and scales the axes of YIQ, a linear stand-in for HSV."),
    .arg_groups = {{hue_rows, 0}, {saturation_rows, 0}, {value_rows, 0}},
    .args_size = sizeof(twist_args),
    .infer = infer,
    .plan = plan_hsv,
};

HR_OPERATOR(hue) = {
    HR_AFFINE_OPERATOR("hue", "Turns the hue of RGB pixels, as `color_twist` does."),
    .arg_groups = {{hue_rows, 0}, {type_rows, 0}},
    .args_size = sizeof(twist_args),
    .infer = infer,
    .plan = plan_hue,
};

HR_OPERATOR(saturation) = {
    HR_AFFINE_OPERATOR("saturation", "Scales the saturation of RGB pixels, as `color_twist` does."),
    .arg_groups = {{saturation_rows, 0}, {type_rows, 0}},
    .args_size = sizeof(twist_args),
    .infer = infer,
    .plan = plan_saturation,
};
