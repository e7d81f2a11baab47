/* crop, and crop_mirror_normalize, which is a crop with more arguments. */
#include "ops/crop/view.h"
#include "ops/crop/window.h"

typedef struct crop_args {
    hr_crop_args window;
    int out_of_bounds_policy;
    hr_floats fill_values;
    hr_dtype dtype;
    /* The rest belongs to crop_mirror_normalize. */
    int64_t mirror;
    hr_floats mean, std;
    float scale, shift;
    const char *output_layout;
    bool pad_output;
} crop_args;

static const hr_arg_info shared_rows[] = {
    {HR_FIELD(crop_args, out_of_bounds_policy, HR_ARG_CHOICE), HR_BOUNDS_CHOICES,
     .help = "What becomes of a window that is larger than the input: it is refused, filled out "
             "with `fill_values`, or cut down to the input."},
    {HR_FIELD(crop_args, fill_values, HR_ARG_FLOATS), HR_DEFAULT(0),
     .help = "The output's value wherever the \"pad\" policy leaves it with no input: one number, "
             "or one for each channel. It is not normalised."},
    {.name = "image_type",
     .type = HR_ARG_COLOR,
     .flags = HR_ARG_HINT | HR_ARG_DEPRECATED,
     .help = "Has no effect."},
    {0},
};

static const hr_arg_info crop_rows[] = {
    {HR_FIELD(crop_args, dtype, HR_ARG_DTYPE), .alias = "output_dtype",
     .help = "The output's type, if not the input's. Values are converted as by `cast`."},
    {0},
};

static const hr_arg_info normalize_rows[] = {
    {HR_FIELD(crop_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32), .alias = "output_dtype",
     .help = "The output's type. Integers round half away from zero and saturate."},
    {HR_FIELD(crop_args, mirror, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "If not 0, the window's left and right change places."},
    {HR_FIELD(crop_args, mean, HR_ARG_FLOATS), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "What is subtracted, in the input's units: one number, or one for each channel."},
    {HR_FIELD(crop_args, std, HR_ARG_FLOATS), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "What the difference is divided by: one number, or one for each channel."},
    {HR_FIELD(crop_args, scale, HR_ARG_FLOAT), HR_DEFAULT(1),
     .help = "A factor for the normalised values, which helps to fill an integer type."},
    {HR_FIELD(crop_args, shift, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "What is added last, which helps to fill an unsigned type."},
    {HR_FIELD(crop_args, output_layout, HR_ARG_STRING), .default_text = "CHW",
     .help = "The input's axes in the order that the output is to have. Empty keeps the order."},
    {HR_FIELD(crop_args, pad_output, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Adds channels until their number is a power of two. They hold 0, or `fill_values` "
             "under the \"pad\" policy."},
    {0},
};

static hr_status setup(const hr_setup *setup) {
    const crop_args *args = setup->args;
    return hr_crop_check(setup, &args->window);
}

static hr_status infer_crop(hr_inference *inference) {
    const crop_args *args = inference->args;
    HR_TRY(hr_view_infer(inference, HR_GUESS_VOLUME));
    if (args->dtype != HR_NO_TYPE) {
        inference->outputs[0].dtype = args->dtype;
    }
    return HR_OK;
}

static hr_status infer_normalize(hr_inference *inference) {
    const crop_args *args = inference->args;
    HR_TRY(infer_crop(inference));
    hr_spec *out = &inference->outputs[0];
    const char *layout = args->output_layout;
    if (layout[0] == '\0') {
        return HR_OK;
    }
    size_t ndim = out->ndim;
    if (strlen(layout) != ndim || strspn(out->layout, layout) != ndim) {
        return hr_fail(HR_INVALID,
                       "`output_layout` must reorder the input's layout \"%s\", but is \"%s\"",
                       out->layout, layout);
    }
    *out = hr_spec_of(out->dtype, out->ndim, layout);
    return HR_OK;
}

static hr_status crop_axis(hr_gather_axis *axis, hr_crop_span span, int policy, const char *name) {
    if (span.extent > axis->limit && policy == HR_BOUNDS_ERROR) {
        return hr_fail(HR_INVALID,
                       "the crop's %s of %lld is more than the input's %lld; resize first, or set "
                       "`out_of_bounds_policy` to \"pad\" or \"trim_to_shape\"",
                       name, (long long)span.extent, (long long)axis->limit);
    }
    if (span.extent <= axis->limit || policy == HR_BOUNDS_PAD) {
        axis->first = span.start;
        axis->extent = span.extent;
    }
    return HR_OK;
}

static hr_status place_window(const crop_args *args, hr_view *view) {
    /* In a clip, the window's depth counts frames. */
    hr_gather_axis *planes = hr_view_axis(view, strchr(view->layout, 'D') ? 'D' : 'F');
    hr_gather_axis *rows = hr_view_axis(view, 'H');
    hr_gather_axis *columns = hr_view_axis(view, 'W');
    hr_crop_window window;
    HR_TRY(hr_crop_place(&args->window, planes ? planes->limit : 1, rows->limit, columns->limit,
                         &window));
    if (planes) {
        HR_TRY(crop_axis(planes, window.depth, args->out_of_bounds_policy, "depth"));
    }
    HR_TRY(crop_axis(rows, window.height, args->out_of_bounds_policy, "height"));
    return crop_axis(columns, window.width, args->out_of_bounds_policy, "width");
}

/* A list may leave out the channels that `pad_output` adds. */
static hr_status check_channel_list(const char *name, hr_floats list,
                                    const hr_gather_axis *channels) {
    int64_t inputs = channels ? channels->limit : 1;
    int64_t outputs = channels ? channels->extent : 1;
    if (list.count > 1 && list.count != inputs && list.count != outputs) {
        return hr_fail(HR_INVALID, "`%s` has %lld numbers, but the input has %lld channel%s", name,
                       (long long)list.count, (long long)inputs, inputs == 1 ? "" : "s");
    }
    return HR_OK;
}

static float value_for(hr_floats list, int64_t channel, float otherwise) {
    if (list.count == 1) {
        return list.values[0];
    }
    return channel < list.count ? list.values[channel] : otherwise;
}

static hr_status set_normalization(const crop_args *args, int64_t number,
                                   hr_gather_channel *channel) {
    double mean = value_for(args->mean, number, 0);
    double std = value_for(args->std, number, 1);
    double multiply = args->scale / std;
    channel->multiply = (float)multiply;
    channel->add = (float)(args->shift - mean * multiply);
    if (!isfinite(channel->multiply) || !isfinite(channel->add)) {
        return hr_fail(HR_INVALID,
                       "a `mean` of %g, `std` of %g, `scale` of %g and `shift` of %g give no "
                       "finite result",
                       mean, std, args->scale, args->shift);
    }
    return HR_OK;
}

static hr_status plan_channels(hr_sample *sample, hr_view *view) {
    const crop_args *args = sample->args;
    const hr_gather_axis *axis = hr_view_axis(view, 'C');
    hr_floats fill =
        args->out_of_bounds_policy == HR_BOUNDS_PAD ? args->fill_values : (hr_floats){0};
    HR_TRY(check_channel_list("fill_values", fill, axis));
    HR_TRY(check_channel_list("mean", args->mean, axis));
    HR_TRY(check_channel_list("std", args->std, axis));
    bool all_alike = fill.count <= 1 && args->mean.count <= 1 && args->std.count <= 1;
    int64_t count = all_alike ? 1 : axis->extent;
    hr_gather_channel *channels = hr_view_make_channels(sample, count);
    if (!channels) {
        return HR_NO_MEMORY;
    }
    for (int64_t number = 0; number < count; number++) {
        channels[number] = (hr_gather_channel){.multiply = 1, .fill = value_for(fill, number, 0)};
        if (view->normalize && (all_alike || number < axis->limit)) {
            HR_TRY(set_normalization(args, number, &channels[number]));
        }
    }
    return HR_OK;
}

static void pad_channels(hr_gather_axis *channels) {
    if (!channels || channels->limit == 0) {
        return;
    }
    channels->extent = 1;
    while (channels->extent < channels->limit) {
        channels->extent *= 2;
    }
}

static hr_status plan_view(hr_sample *sample, bool normalize) {
    const crop_args *args = sample->args;
    hr_view *view = hr_view_start(sample, HR_GUESS_VOLUME);
    view->normalize = normalize;
    HR_TRY(place_window(args, view));
    if (args->mirror) {
        hr_view_reverse(view, 'W');
    }
    if (args->pad_output) {
        pad_channels(hr_view_axis(view, 'C'));
    }
    HR_TRY(plan_channels(sample, view));
    hr_view_finish(sample);
    return HR_OK;
}

static hr_status plan_crop(hr_sample *sample) {
    return plan_view(sample, false);
}

static hr_status plan_normalize(hr_sample *sample) {
    return plan_view(sample, true);
}

HR_OPERATOR(crop) = {
    .info =
        {
            .name = "crop",
            .help = "Cuts a window out of images, clips or volumes.\n\n"
                    "Input with no layout is taken as HW, HWC, DHWC or FDHWC.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{hr_crop_rows, offsetof(crop_args, window)}, {shared_rows, 0}, {crop_rows, 0}},
    .args_size = sizeof(crop_args),
    .setup = setup,
    .infer = infer_crop,
    .plan = plan_crop,
    HR_VIEW_OPERATOR,
};

HR_OPERATOR(crop_mirror_normalize) = {
    .info =
        {
            .name = "crop_mirror_normalize",
            .help = "Crops, mirrors, normalises, converts and reorders the axes, in one pass.\n\n"
                    "Each value becomes `(value - mean) / std * scale + shift`. With no window "
                    "given, the whole input is kept. Input with no layout is taken as HW, HWC, "
                    "DHWC or FDHWC.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{hr_crop_rows, offsetof(crop_args, window)},
                   {shared_rows, 0},
                   {normalize_rows, 0}},
    .args_size = sizeof(crop_args),
    .setup = setup,
    .infer = infer_normalize,
    .plan = plan_normalize,
    HR_VIEW_OPERATOR,
};
