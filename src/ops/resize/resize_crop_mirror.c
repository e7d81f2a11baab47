/* resize_crop_mirror, and its old twin that does not antialias by default. */
#include "ops/crop/window.h"
#include "ops/resize/resampler.h"
#include "ops/resize/sizing.h"

typedef struct fused_args {
    hr_sizing_args sizing;
    hr_resampler_args resampler;
    hr_crop_args window;
    int64_t mirror;
} fused_args;

typedef struct fused_state {
    hr_sizing sizing;
    hr_resampler resampler;
} fused_state;

#define MIRROR_ROW                                                                                 \
    HR_FIELD(fused_args, mirror, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,           \
        .help = "A sum of 1 to flip left and right, 2 to flip top and bottom, and 4 to reverse a " \
                "volume's planes."

static const hr_arg_info fused_rows[] = {
    {MIRROR_ROW},
    {0},
};

static const hr_arg_info fast_rows[] = {
    {MIRROR_ROW},
    {.name = "antialias",
     .type = HR_ARG_BOOL,
     .offset = offsetof(fused_args, resampler.antialias),
     HR_DEFAULT(false),
     .help = "Widens the filter by as much as an axis shrinks."},
    {0},
};

static hr_status setup(const hr_setup *node) {
    const fused_args *args = node->args;
    fused_state *state = node->state;
    state->resampler = hr_resampler_of(node);
    HR_TRY(hr_sizing_setup(node, &state->sizing));
    return hr_crop_check(node, &args->window);
}

static hr_status infer(hr_inference *inference) {
    const fused_args *args = inference->args;
    HR_TRY(hr_resampler_infer(&args->resampler, inference));
    return hr_sizing_check(&args->sizing, hr_spatial_axes_of(&inference->inputs[0]).count);
}

/* Keeps only the part of the input that becomes this span of the output. */
static hr_status crop_mapping(hr_crop_span span, bool mirror, hr_mapping *mapping) {
    if (span.extent > HR_FILTER_MAX_EXTENT) {
        return hr_fail(HR_INVALID, "a crop extent of %lld is too large: the limit is %d",
                       (long long)span.extent, HR_FILTER_MAX_EXTENT);
    }
    double scale = (double)(mapping->end - mapping->start) / HR_MAX(mapping->output_size, 1);
    float start = (float)(mapping->start + (double)span.start * scale);
    float end = (float)(mapping->start + (double)(span.start + span.extent) * scale);
    mapping->output_size = (int32_t)span.extent;
    mapping->start = mirror ? end : start;
    mapping->end = mirror ? start : end;
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const fused_args *args = sample->args;
    const fused_state *state = sample->state;
    int axes = hr_spatial_axes_of(&sample->inputs[0]->spec).count;
    int32_t extents[HR_RESAMPLED_AXES];
    hr_mapping mappings[HR_RESAMPLED_AXES] = {[HR_DEPTH] = {.output_size = 1}};
    int first = HR_RESAMPLED_AXES - axes;
    HR_TRY(hr_resampler_extents(sample->inputs[0], extents));
    HR_TRY(hr_sizing_plan(&state->sizing, &args->sizing, axes, extents, mappings + first));

    hr_crop_window window;
    HR_TRY(hr_crop_place(&args->window, mappings[HR_DEPTH].output_size,
                         mappings[HR_HEIGHT].output_size, mappings[HR_WIDTH].output_size, &window));
    if (first != HR_DEPTH && window.depth.extent != 1) {
        return hr_fail(HR_INVALID, "the crop has a depth, but the input is no volume");
    }
    const hr_crop_span spans[HR_RESAMPLED_AXES] = {window.depth, window.height, window.width};
    for (int axis = first; axis < HR_RESAMPLED_AXES; axis++) {
        HR_TRY(crop_mapping(spans[axis], args->mirror >> (HR_WIDTH - axis) & 1, &mappings[axis]));
    }
    return hr_resampler_plan(&state->resampler, &args->resampler, mappings + first, sample);
}

#define FUSED_OPERATOR(resampler_rows, own_rows)                                                   \
    .arg_groups = {{hr_sizing_rows, offsetof(fused_args, sizing)},                                 \
                   {hr_crop_rows, offsetof(fused_args, window)},                                   \
                   {(resampler_rows), offsetof(fused_args, resampler)},                            \
                   {(own_rows), 0}},                                                               \
    .args_size = sizeof(fused_args), .state_size = sizeof(fused_state),                            \
    .plan_size = sizeof(hr_resampling), .setup = setup, .infer = infer, .plan = plan,              \
    .run = hr_resampler_run, .launch = hr_resampler_launch, .narrow = hr_resampler_narrow,         \
    .input_region = hr_resampler_input_region, .fold_store = hr_resampler_fold_store

HR_OPERATOR(resize_crop_mirror) = {
    .info =
        {
            .name = "resize_crop_mirror",
            .help = "Does the work of `resize`, `crop` and `flip` in one step.\n\n"
                    "Where the window is larger than the resized input, the edge pixels repeat.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    FUSED_OPERATOR(hr_resampler_rows, fused_rows),
};

HR_OPERATOR(fast_resize_crop_mirror) = {
    .info =
        {
            .name = "fast_resize_crop_mirror",
            .help = "An old form of `resize_crop_mirror`, in which `antialias` is off by default.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    FUSED_OPERATOR(HR_RESAMPLER_ROWS_BUT_ANTIALIAS, fast_rows),
};
