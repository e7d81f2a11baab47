/* torchvision's RandomResizedCrop. Unlike DALI's, it keeps a window whose rounded sides are just
 * outside the ratios, and falls back on the centre. */
#include <float.h>

#include "ops/torchvision/draws.h"
#include "ops/torchvision/resizing.h"

typedef struct crop_args {
    hr_resizing_args resizing;
    hr_floats scale, ratio;
} crop_args;

static const hr_arg_info crop_rows[] = {
    {HR_FIELD(crop_args, scale, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED, HR_RANGE(0, FLT_MAX),
     .help = "The least and greatest share of the image that the window covers."},
    {HR_FIELD(crop_args, ratio, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(FLT_MIN, FLT_MAX), .help = "The least and greatest width over height."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const crop_args *args = context->args;
    HR_TRY(hr_resizing_check(&args->resizing));
    return hr_check_box_ranges(args->scale, args->ratio);
}

static hr_region central_window(hr_floats ratio, int32_t height, int32_t width) {
    double least = fminf(ratio.values[0], ratio.values[1]);
    double most = fmaxf(ratio.values[0], ratio.values[1]);
    int32_t rows = (int32_t)fmin(fmaxf(rintf((float)(width / least)), 1), height);
    int32_t columns = (int32_t)fmin(fmaxf(rintf((float)(height * most)), 1), width);
    return (hr_region){(height - rows) / 2, (width - columns) / 2, rows, columns};
}

static hr_region draw_window(const crop_args *args, hr_rng *rng, int32_t height, int32_t width) {
    for (int attempt = 0; attempt < HR_BOX_ATTEMPTS; attempt++) {
        hr_box_sides sides = hr_draw_sides(rng, (double)height * width, args->scale, args->ratio);
        double rows = sides.denominator;
        double columns = sides.numerator;
        if (rows > 0 && rows <= height && columns > 0 && columns <= width) {
            return hr_draw_place(rng, (int32_t)rows, (int32_t)columns, height, width);
        }
    }
    return central_window(args->ratio, height, width);
}

static hr_status plan(hr_sample *sample) {
    const crop_args *args = sample->args;
    int32_t extents[HR_RESAMPLED_AXES];
    HR_TRY(hr_resampler_extents(sample->inputs[0], extents));
    hr_region window = draw_window(args, &sample->rng, extents[0], extents[1]);
    const int64_t *size = args->resizing.size.values;
    return hr_resizing_plan(&args->resizing, window, (int32_t)size[0], (int32_t)size[1], sample);
}

HR_OPERATOR(torchvision_resized_crop) = {
    .info =
        {
            .name = "_torchvision.resized_crop",
            .help = "Cuts out a window that is drawn as torchvision draws it, and resizes it.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_INTERNAL,
        },
    .arg_groups = {{crop_rows, 0}, HR_RESIZING_GROUPS(crop_args)},
    .args_size = sizeof(crop_args),
    .setup = setup,
    .plan = plan,
    HR_RESIZING_STEPS,
};
