/* torchvision's RandomResizedCrop. Unlike DALI's, it keeps a window whose rounded sides are just
 * outside the ratios, and falls back on the centre. */
#include <float.h>

#include "ops/resize/match.h"
#include "ops/resize/resampler.h"
#include "ops/torchvision/draws.h"
#include "ops/torchvision/steps.h"

typedef struct crop_args {
    hr_ints size, filters;
    hr_floats scale, ratio;
    hr_match_args matching;
} crop_args;

static const hr_arg_info crop_rows[] = {
    {HR_FIELD(crop_args, size, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(1, HR_FILTER_MAX_EXTENT), .help = "The output's height and width."},
    {HR_FIELD(crop_args, filters, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(HR_INTERP_NN, HR_INTERP_LANCZOS3),
     .help = "Types of interpolation, of which each sample draws one."},
    {HR_FIELD(crop_args, scale, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED, HR_RANGE(0, FLT_MAX),
     .help = "The least and greatest share of the image that the window covers."},
    {HR_FIELD(crop_args, ratio, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(FLT_MIN, FLT_MAX), .help = "The least and greatest width over height."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const crop_args *args = context->args;
    if (args->size.count != 2 || args->filters.count < 1 || args->matching.match == HR_MATCH_DALI) {
        return hr_fail(HR_INVALID, "it needs a height, a width, a filter and a Pillow to match");
    }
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
    int64_t filter = args->filters.values[hr_draw_up_to(&sample->rng, args->filters.count - 1)];
    hr_mapping within[] = {
        {window.height, (int32_t)args->size.values[0], 0, (float)window.height},
        {window.width, (int32_t)args->size.values[1], 0, (float)window.width},
    };
    return hr_match_plan(args->matching.match, (hr_interp)filter, window, within, sample);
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
    .arg_groups = {{crop_rows, 0}, {hr_match_rows, offsetof(crop_args, matching)}},
    .args_size = sizeof(crop_args),
    .plan_size = sizeof(hr_resampling),
    .setup = setup,
    .infer = hr_steps_infer,
    .plan = plan,
    .run = hr_resampler_run,
    .launch = hr_resampler_launch,
    .narrow = hr_resampler_narrow,
    .input_region = hr_resampler_input_region,
    .fold_store = hr_resampler_fold_store,
};
