/* timm's ResizeKeepRatio. */
#include <float.h>

#include "ops/torchvision/draws.h"
#include "ops/torchvision/resizing.h"

typedef struct fit_args {
    hr_resizing_args resizing;
    float longest, scale_probability, ratio_probability;
    hr_floats scale, ratio;
    bool scales_area;
} fit_args;

static const hr_arg_info fit_rows[] = {
    {HR_FIELD(fit_args, longest, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help = "From 0, where the output covers `size`, to 1, where it fits into it."},
    {HR_FIELD(fit_args, scale_probability, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help = "How often a factor is drawn from `scale`."},
    {HR_FIELD(fit_args, ratio_probability, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help = "How often a factor is drawn from `ratio`."},
    {HR_FIELD(fit_args, scale, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED, HR_RANGE(FLT_MIN, FLT_MAX),
     .help = "The least and greatest factor for both sides."},
    {HR_FIELD(fit_args, ratio, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED, HR_RANGE(FLT_MIN, FLT_MAX),
     .help = "The least and greatest factor for width over height."},
    {HR_FIELD(fit_args, scales_area, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "What is drawn from `scale` divides the area instead."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const fit_args *args = context->args;
    HR_TRY(hr_resizing_check(&args->resizing));
    return hr_check_box_ranges(args->scale, args->ratio);
}

static double draw_scale(const fit_args *args, hr_rng *rng) {
    if (hr_rng_unit(rng) >= args->scale_probability) {
        return 1;
    }
    double factor = hr_draw_between(rng, args->scale.values[0], args->scale.values[1]);
    return args->scales_area ? 1 / sqrt(factor) : factor;
}

static hr_status plan(hr_sample *sample) {
    const fit_args *args = sample->args;
    hr_rng *rng = &sample->rng;
    int32_t extents[HR_RESAMPLED_AXES];
    HR_TRY(hr_resampler_extents(sample->inputs[0], extents));
    double down = extents[0] / (double)args->resizing.size.values[0];
    double across = extents[1] / (double)args->resizing.size.values[1];
    double shrink = fmax(down, across) * args->longest + fmin(down, across) * (1.0 - args->longest);
    double scale = draw_scale(args, rng);
    double widen =
        hr_rng_unit(rng) < args->ratio_probability ? sqrt(hr_draw_ratio(rng, args->ratio)) : 1;
    double height = rint(extents[0] * (scale / widen) / shrink);
    double width = rint(extents[1] * (scale * widen) / shrink);
    if (!(height >= 1 && width >= 1 && fmax(height, width) <= HR_FILTER_MAX_EXTENT)) {
        return hr_fail(HR_BAD_SAMPLE, "an image of %d x %d would become %g x %g", extents[0],
                       extents[1], height, width);
    }
    hr_region whole = {0, 0, extents[0], extents[1]};
    return hr_resizing_plan(&args->resizing, whole, (int32_t)height, (int32_t)width, sample);
}

HR_OPERATOR(torchvision_resize_keep_ratio) = {
    .info =
        {
            .name = "_torchvision.resize_keep_ratio",
            .help = "Resizes an image to cover a size or fit into it, with random changes.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_INTERNAL,
        },
    .arg_groups = {{fit_rows, 0}, HR_RESIZING_GROUPS(fit_args)},
    .args_size = sizeof(fit_args),
    .setup = setup,
    .plan = plan,
    HR_RESIZING_STEPS,
};
