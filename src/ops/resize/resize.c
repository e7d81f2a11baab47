#include "ops/resize/match.h"
#include "ops/resize/resampler.h"
#include "ops/resize/sizing.h"

typedef struct resize_args {
    hr_sizing_args sizing;
    hr_resampler_args resampler;
    hr_match_args matching;
    bool save_attrs;
} resize_args;

typedef struct resize_state {
    hr_sizing sizing;
    hr_resampler resampler;
} resize_state;

static const hr_arg_info resize_rows[] = {
    {HR_FIELD(resize_args, save_attrs, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Adds a second output: the input's (depth,) height and width, as int32."},
    {.name = "image_type",
     .type = HR_ARG_COLOR,
     .flags = HR_ARG_HINT | HR_ARG_DEPRECATED,
     .help = "Has no effect: all channels are treated alike."},
    {0},
};

static int count_outputs(const void *args) {
    return ((const resize_args *)args)->save_attrs ? 2 : 1;
}

static hr_status setup(const hr_setup *node) {
    const resize_args *args = node->args;
    resize_state *state = node->state;
    state->resampler = hr_resampler_of(node);
    HR_TRY(hr_match_setup(node, args->matching.match, &args->resampler));
    HR_TRY(hr_sizing_setup(node, &state->sizing));
    state->sizing.as_torchvision = args->matching.match != HR_MATCH_DALI;
    if (state->sizing.as_torchvision && args->sizing.subpixel_scale &&
        hr_setup_given(node, "subpixel_scale")) {
        return hr_fail(HR_INVALID, "Pillow has no `subpixel_scale`");
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const resize_args *args = inference->args;
    if (args->save_attrs) {
        inference->outputs[1] = hr_spec_of(HR_INT32, 1, "");
    }
    HR_TRY(hr_resampler_infer(&args->resampler, inference));
    HR_TRY(hr_sizing_check(&args->sizing, hr_spatial_axes_of(&inference->inputs[0]).count));
    return hr_match_infer(inference, args->matching.match);
}

static hr_status plan(hr_sample *sample) {
    const resize_args *args = sample->args;
    const resize_state *state = sample->state;
    int axes = hr_spatial_axes_of(&sample->inputs[0]->spec).count;
    if (args->save_attrs) {
        sample->outputs[1]->shape[0] = axes;
    }
    int32_t extents[HR_RESAMPLED_AXES];
    hr_mapping mappings[HR_RESAMPLED_AXES];
    HR_TRY(hr_resampler_extents(sample->inputs[0], extents));
    HR_TRY(hr_sizing_plan(&state->sizing, &args->sizing, axes, extents, mappings));
    if (args->matching.match != HR_MATCH_DALI) {
        hr_region whole = {0, 0, extents[0], extents[1]};
        return hr_match_plan(args->matching.match, args->resampler.interp_type, whole, mappings,
                             sample);
    }
    return hr_resampler_plan(&state->resampler, &args->resampler, mappings, sample);
}

static hr_status run(hr_sample *sample) {
    const resize_args *args = sample->args;
    if (args->save_attrs) {
        HR_TRY(hr_resampler_extents(sample->inputs[0], sample->outputs[1]->data));
    }
    return hr_resampler_run(sample);
}

/* The samples of an output lie one after another, so one copy fills them all. */
static hr_status upload_extents(hr_launch *batch) {
    int64_t axes = batch->outputs[1]->shape[0];
    size_t size = batch->count * axes * sizeof(int32_t);
    hr_table table = hr_queue_table(batch->queue, size);
    int32_t *extents = table.host;
    if (!extents) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        HR_TRY(hr_resampler_extents(&batch->inputs[0][i], extents + i * axes));
    }
    hr_queue_copy(batch->queue, batch->outputs[1]->data, table.device, size);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    const resize_args *args = batch->args;
    if (args->save_attrs) {
        HR_TRY(upload_extents(batch));
    }
    return hr_resampler_launch(batch);
}

HR_OPERATOR(resize) = {
    .info =
        {
            .name = "resize",
            .help = "Resizes images, sequences or volumes.\n\n"
                    "The layout's axes HW, or DHW, are resized. An input with no layout is taken "
                    "as HW, HWC, FHWC or FDHWC. Extents round half up, to at least one. 8-bit "
                    "images are resized in integers and all else in single precision, with the "
                    "same result on every device.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups =
        {
            {hr_sizing_rows, offsetof(resize_args, sizing)},
            {hr_resampler_rows, offsetof(resize_args, resampler)},
            {resize_rows, 0},
            {hr_match_rows, offsetof(resize_args, matching)},
        },
    .args_size = sizeof(resize_args),
    .state_size = sizeof(resize_state),
    .plan_size = sizeof(hr_resampling),
    .count_outputs = count_outputs,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
    .narrow = hr_resampler_narrow,
    .input_region = hr_resampler_input_region,
    .fold_store = hr_resampler_fold_store,
};
