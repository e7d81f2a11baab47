#include "ops/crop/random_window.h"
#include "ops/resize/match.h"
#include "ops/resize/resampler.h"

typedef struct crop_args {
    hr_ints size;
    hr_random_window_args window;
    hr_resampler_args resampler;
    hr_match_args matching;
} crop_args;

static const hr_arg_info crop_rows[] = {
    {HR_FIELD(crop_args, size, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(0, HR_FILTER_MAX_EXTENT),
     .help = "The output's height and width, or one number for both."},
    {0},
};

static hr_status setup(const hr_setup *node) {
    const crop_args *args = node->args;
    if (args->size.count < 1 || args->size.count > 2) {
        return hr_fail(HR_INVALID, "`size` needs one or two numbers, but has %lld",
                       (long long)args->size.count);
    }
    *(hr_resampler *)node->state = hr_resampler_of(node);
    HR_TRY(hr_match_setup(node, args->matching.match, &args->resampler));
    return hr_random_window_check(&args->window);
}

static hr_status infer(hr_inference *inference) {
    const crop_args *args = inference->args;
    HR_TRY(hr_resampler_infer(&args->resampler, inference));
    if (hr_spatial_axes_of(&inference->inputs[0]).count != 2) {
        return hr_fail(HR_INVALID, "the input must be an image or a sequence, but is a volume (%s)",
                       inference->outputs[0].layout);
    }
    return hr_match_infer(inference, args->matching.match);
}

static hr_mapping mapping_of(int32_t input_size, int32_t start, int32_t extent, int64_t size) {
    return (hr_mapping){input_size, (int32_t)size, (float)start, (float)(start + extent)};
}

static hr_status plan(hr_sample *sample) {
    const crop_args *args = sample->args;
    int32_t extents[HR_RESAMPLED_AXES];
    HR_TRY(hr_resampler_extents(sample->inputs[0], extents));
    hr_region window = hr_random_window(&args->window, &sample->rng, extents[0], extents[1]);
    int64_t height = args->size.values[0];
    int64_t width = args->size.values[args->size.count - 1];
    if (args->matching.match != HR_MATCH_DALI) {
        /* torchvision cuts the window out before it resizes. */
        hr_mapping within[] = {
            mapping_of(window.height, 0, window.height, height),
            mapping_of(window.width, 0, window.width, width),
        };
        return hr_match_plan(args->matching.match, args->resampler.interp_type, window, within,
                             sample);
    }
    hr_mapping mappings[] = {
        mapping_of(extents[0], window.y, window.height, height),
        mapping_of(extents[1], window.x, window.width, width),
    };
    return hr_resampler_plan(sample->state, &args->resampler, mappings, sample);
}

HR_OPERATOR(random_resized_crop) = {
    .info =
        {
            .name = "random_resized_crop",
            .help =
                "Resizes a window of random area, aspect ratio and position to a fixed size.\n\n"
                "The filter also reads the pixels just outside the window, unless it is to `match` "
                "Pillow. All frames of a "
                "sequence share one window.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {crop_rows, 0},
            {hr_random_window_rows, offsetof(crop_args, window)},
            {hr_resampler_rows, offsetof(crop_args, resampler)},
            {hr_match_rows, offsetof(crop_args, matching)},
        },
    .args_size = sizeof(crop_args),
    .state_size = sizeof(hr_resampler),
    .plan_size = sizeof(hr_resampling),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = hr_resampler_run,
    .launch = hr_resampler_launch,
    .narrow = hr_resampler_narrow,
    .input_region = hr_resampler_input_region,
    .fold_store = hr_resampler_fold_store,
};
