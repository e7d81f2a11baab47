#include "ops/resize/resampler.h"
#include "ops/resize/sizing.h"
#include "ops/tensor/axes.h"

typedef struct tensor_args {
    hr_sizing_args sizing;
    hr_resampler_args resampler;
    hr_floats scales, alignment;
    int size_rounding;
    hr_ints axes;
    const char *axis_names;
} tensor_args;

typedef struct tensor_state {
    hr_sizing sizing;
    hr_resampler resampler;
} tensor_state;

static const hr_arg_info tensor_rows[] = {
    {.name = "sizes",
     .type = HR_ARG_FLOATS,
     .offset = offsetof(tensor_args, sizing.size),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The output's extent on each chosen axis, or one for all. A zero leaves that extent "
             "to `mode`, and a negative number flips its axis."},
    {HR_FIELD(tensor_args, scales, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "In place of `sizes`: the factors that the input's extents are multiplied by."},
    {HR_FIELD(tensor_args, axes, HR_ARG_INTS),
     .help = "The axes to resize, by default all. Negative numbers count from the last."},
    {HR_FIELD(tensor_args, axis_names, HR_ARG_STRING),
     .help = "In place of `axes`: their letters in the layout."},
    {HR_FIELD(tensor_args, size_rounding, HR_ARG_CHOICE), HR_CHOICES("round", "truncate", "ceil"),
     .help = "How an extent becomes a whole number, which is at least one."},
    {HR_FIELD(tensor_args, alignment, HR_ARG_FLOATS), HR_DEFAULT(0.5), .flags = HR_ARG_PER_SAMPLE,
     .help = "The point of the region that stays in place when `subpixel_scale` grows or trims "
             "it, from 0 at its start to 1 at its end: one for each chosen axis, or one for all."},
    {0},
};

static hr_status setup(const hr_setup *node) {
    const tensor_args *args = node->args;
    tensor_state *state = node->state;
    state->resampler = hr_resampler_of(node);
    HR_TRY(hr_refuse_both(node, "axes", "axis_names"));
    if (hr_setup_given(node, "sizes") == hr_setup_given(node, "scales")) {
        return hr_fail(HR_INVALID, "give exactly one of `sizes` and `scales`");
    }
    if (hr_setup_given(node, "scales") && hr_sizing_is_bound(&args->sizing)) {
        return hr_fail(HR_INVALID, "`scales` cannot go with a `mode` that keeps the aspect ratio");
    }
    state->sizing.has_size = true;
    return hr_sizing_setup_region(node, &state->sizing);
}

static hr_status choose_axes(const tensor_args *args, const hr_spec *spec, hr_axis_list *list) {
    if (!HR_LIST_GIVEN(args->axes) && !args->axis_names) {
        *list = hr_axes_all(spec->ndim);
        return HR_OK;
    }
    return hr_axes_choose(args->axes, args->axis_names, spec, list);
}

static hr_status infer(hr_inference *inference) {
    const tensor_args *args = inference->args;
    if (inference->inputs[0].ndim == 0) {
        return hr_fail(HR_INVALID, "the input must have at least one axis");
    }
    inference->outputs[0] = inference->inputs[0];
    if (args->resampler.dtype != HR_NO_TYPE) {
        inference->outputs[0].dtype = args->resampler.dtype;
    }
    return choose_axes(args, &inference->inputs[0], &(hr_axis_list){0});
}

/* Gives a mapping for each of the chosen axes. */
static hr_status map_chosen(const hr_sample *sample, const hr_axis_list *chosen,
                            hr_mapping *mappings) {
    const tensor_args *args = sample->args;
    const tensor_state *state = sample->state;
    bool has_scales = HR_LIST_GIVEN(args->scales);
    hr_floats given = has_scales ? args->scales : args->sizing.size;
    HR_TRY(hr_axes_check_count(chosen, has_scales ? "scales" : "sizes", given.count));
    int32_t extents[HR_MAX_DIMS];
    float sizes[HR_MAX_DIMS];
    for (int i = 0; i < chosen->count; i++) {
        int64_t extent = sample->inputs[0]->shape[chosen->numbers[i]];
        if (extent > HR_FILTER_MAX_EXTENT) {
            return hr_fail(HR_BAD_SAMPLE, "an extent of %lld is too large: the limit is %d",
                           (long long)extent, HR_FILTER_MAX_EXTENT);
        }
        extents[i] = (int32_t)extent;
        sizes[i] = HR_FOR_AXIS(given, i) * (has_scales ? (float)extent : 1);
    }
    hr_sizing_args sizing = args->sizing;
    sizing.size = (hr_floats){sizes, chosen->count};
    sizing.rounding = (hr_size_rounding)args->size_rounding;
    sizing.alignment = args->alignment;
    return hr_sizing_plan(&state->sizing, &sizing, chosen->count, extents, mappings);
}

static bool changes(hr_mapping mapping) {
    return mapping.output_size != mapping.input_size || mapping.start != 0 ||
           mapping.end != (float)mapping.input_size;
}

static hr_mapping identity(int64_t extent) {
    int32_t size = (int32_t)HR_MIN(extent, HR_FILTER_MAX_EXTENT);
    return (hr_mapping){size, size, 0, (float)size};
}

/* Plans the input as a sequence of images or volumes, with these axes as their own. */
static hr_status plan_as_sequence(hr_sample *sample, hr_spatial_axes axes,
                                  const hr_mapping *by_axis) {
    const tensor_args *args = sample->args;
    const tensor_state *state = sample->state;
    const hr_tensor *input = sample->inputs[0];
    const char *layout = axes.count == HR_RESAMPLED_AXES ? "FDHWC" : "FHWC";
    int ndim = (int)strlen(layout);
    hr_tensor in = {.spec = hr_spec_of(input->spec.dtype, ndim, layout)};
    hr_tensor out = {.spec = hr_spec_of(sample->outputs[0]->spec.dtype, ndim, layout)};
    in.shape[0] = hr_shape_volume(input->shape, 0, axes.first);
    in.shape[ndim - 1] = hr_shape_volume(input->shape, axes.first + axes.count, input->spec.ndim);
    hr_mapping mappings[HR_RESAMPLED_AXES];
    int spatial = ndim - 2;
    for (int i = 0; i < spatial; i++) {
        int axis = axes.first + i - (spatial - axes.count);
        bool is_added = axis < axes.first;
        in.shape[1 + i] = is_added ? 1 : input->shape[axis];
        mappings[i] = is_added ? identity(1) : by_axis[axis];
    }
    HR_TRY(hr_resampler_extents(&in, (int32_t[HR_RESAMPLED_AXES]){0}));
    hr_sample reshaped = {.plan = sample->plan, .inputs = {&in}, .outputs = {&out}};
    return hr_resampler_plan(&state->resampler, &args->resampler, mappings, &reshaped);
}

static hr_status plan(hr_sample *sample) {
    const hr_tensor *input = sample->inputs[0];
    hr_axis_list chosen;
    hr_mapping mappings[HR_MAX_DIMS];
    HR_TRY(choose_axes(sample->args, &input->spec, &chosen));
    HR_TRY(map_chosen(sample, &chosen, mappings));

    hr_mapping by_axis[HR_MAX_DIMS];
    for (int axis = 0; axis < input->spec.ndim; axis++) {
        by_axis[axis] = identity(input->shape[axis]);
        sample->outputs[0]->shape[axis] = input->shape[axis];
    }
    int first = input->spec.ndim;
    int end = 0;
    for (int i = 0; i < chosen.count; i++) {
        int axis = chosen.numbers[i];
        by_axis[axis] = mappings[i];
        sample->outputs[0]->shape[axis] = mappings[i].output_size;
        if (changes(mappings[i])) {
            first = HR_MIN(first, axis);
            end = HR_MAX(end, axis + 1);
        }
    }
    if (end - first > HR_RESAMPLED_AXES) {
        return hr_fail(HR_INVALID,
                       "the axes that change must lie within %d neighbouring ones, but run from "
                       "%d to %d",
                       HR_RESAMPLED_AXES, first, end - 1);
    }
    return plan_as_sequence(sample, (hr_spatial_axes){first, HR_MAX(end - first, 0)}, by_axis);
}

HR_OPERATOR(tensor_resize) = {
    .info =
        {
            .name = "experimental.tensor_resize",
            .help = "Resizes a tensor along any of its axes.\n\n"
                    "The axes that change must lie within three neighbouring ones. Lists of "
                    "numbers follow the order of `axes` or `axis_names`.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups =
        {
            {tensor_rows, 0},
            {HR_SIZING_ROWS_BUT_SIZES, offsetof(tensor_args, sizing)},
            {hr_resampler_rows, offsetof(tensor_args, resampler)},
        },
    .args_size = sizeof(tensor_args),
    .state_size = sizeof(tensor_state),
    .plan_size = sizeof(hr_resampling),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = hr_resampler_run,
    .launch = hr_resampler_launch,
};
