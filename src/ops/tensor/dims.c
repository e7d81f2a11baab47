/* Views that remove, add or rename axes: squeeze, expand_dims and per_frame. */
#include "ops/tensor/axes.h"

typedef struct dims_args {
    hr_ints axes;
    const char *axis_names;
    const char *new_axis_names;
    bool replace;
} dims_args;

static const hr_arg_info squeeze_rows[] = {
    {HR_FIELD(dims_args, axes, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The axes to remove. Negative numbers count from the last."},
    {HR_FIELD(dims_args, axis_names, HR_ARG_STRING),
     .help = "The same axes as letters of the layout, in place of `axes`."},
    {0},
};

static const hr_arg_info expand_rows[] = {
    {HR_FIELD(dims_args, axes, HR_ARG_INTS), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "The new axes' places in the output. Negative numbers count from the last."},
    {HR_FIELD(dims_args, new_axis_names, HR_ARG_STRING), .default_text = "",
     .help = "A letter for each new axis. Without them, the output has no layout."},
    {0},
};

static const hr_arg_info per_frame_rows[] = {
    {HR_FIELD(dims_args, replace, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether a first letter other than F is replaced, rather than refused."},
    {0},
};

static hr_spec spec_from_plan(const hr_spec *in) {
    return (hr_spec){.dtype = in->dtype, .ndim = HR_RANK_FROM_PLAN};
}

static hr_status setup_squeeze(const hr_setup *setup) {
    if (hr_setup_given(setup, "axes") == hr_setup_given(setup, "axis_names")) {
        return hr_fail(HR_INVALID, "give exactly one of `axes` and `axis_names`");
    }
    return HR_OK;
}

static hr_status squeeze_spec(const dims_args *args, const hr_spec *in, hr_axis_list *removed,
                              hr_spec *out) {
    HR_TRY(hr_axes_choose(args->axes, args->axis_names, in, removed));
    *out = hr_spec_without(in, removed);
    return HR_OK;
}

static hr_status infer_squeeze(hr_inference *inference) {
    const dims_args *args = inference->args;
    if (!args->axis_names && !HR_LIST_GIVEN(args->axes)) {
        inference->outputs[0] = spec_from_plan(&inference->inputs[0]);
        return HR_OK;
    }
    hr_axis_list removed;
    return squeeze_spec(args, &inference->inputs[0], &removed, &inference->outputs[0]);
}

static hr_status plan_squeeze(hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    hr_axis_list removed;
    HR_TRY(squeeze_spec(sample->args, &in->spec, &removed, &out->spec));
    int64_t *next = out->shape;
    for (int axis = 0; axis < in->spec.ndim; axis++) {
        if (!hr_axes_contain(&removed, axis)) {
            *next++ = in->shape[axis];
        }
    }
    if (hr_tensor_elements(out) != hr_tensor_elements(in)) {
        return hr_fail(HR_INVALID, "only axes of extent 1 can be removed, but %s would become %s",
                       hr_format_shape(in->shape, in->spec.ndim).text,
                       hr_format_shape(out->shape, out->spec.ndim).text);
    }
    return HR_OK;
}

static hr_status expand_spec(const dims_args *args, const hr_spec *in, hr_axis_list *added,
                             hr_spec *out) {
    int64_t ndim = in->ndim + args->axes.count;
    HR_TRY(hr_check_rank(ndim));
    HR_TRY(hr_axes_by_number("axes", args->axes, (int)ndim, added));
    return hr_spec_with(in, added, args->new_axis_names, out);
}

static hr_status infer_expand(hr_inference *inference) {
    const dims_args *args = inference->args;
    if (!HR_LIST_GIVEN(args->axes)) {
        inference->outputs[0] = spec_from_plan(&inference->inputs[0]);
        return HR_OK;
    }
    hr_axis_list added;
    return expand_spec(args, &inference->inputs[0], &added, &inference->outputs[0]);
}

static hr_status plan_expand(hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    hr_axis_list added;
    HR_TRY(expand_spec(sample->args, &in->spec, &added, &out->spec));
    const int64_t *next = in->shape;
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = hr_axes_contain(&added, axis) ? 1 : *next++;
    }
    return HR_OK;
}

static hr_status infer_per_frame(hr_inference *inference) {
    const dims_args *args = inference->args;
    hr_spec *out = &inference->outputs[0];
    *out = inference->inputs[0];
    if (out->ndim == 0) {
        return hr_fail(HR_INVALID, "a scalar has no axis that could count frames");
    }
    if (out->layout[0] == '\0') {
        memset(out->layout, '*', out->ndim);
        out->layout[out->ndim] = '\0';
    } else if (out->layout[0] != 'F' && !args->replace) {
        return hr_fail(HR_INVALID, "the layout \"%s\" does not start with F; set `replace`",
                       out->layout);
    }
    out->layout[0] = 'F';
    return HR_OK;
}

HR_OPERATOR(squeeze) = {
    .info =
        {
            .name = "squeeze",
            .help = "Removes axes of extent 1.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_VIEW,
        },
    .arg_groups = {{squeeze_rows, 0}},
    .args_size = sizeof(dims_args),
    .setup = setup_squeeze,
    .infer = infer_squeeze,
    .plan = plan_squeeze,
};

HR_OPERATOR(expand_dims) = {
    .info =
        {
            .name = "expand_dims",
            .help = "Adds axes of extent 1.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_VIEW,
        },
    .arg_groups = {{expand_rows, 0}},
    .args_size = sizeof(dims_args),
    .infer = infer_expand,
    .plan = plan_expand,
};

HR_OPERATOR(per_frame) = {
    .info =
        {
            .name = "per_frame",
            .help = "Names the first axis F, so that an argument has a value for each frame of a "
                    "sequence.\n\n"
                    "The other axes of an input with no layout are named *.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_VIEW,
        },
    .arg_groups = {{per_frame_rows, 0}},
    .args_size = sizeof(dims_args),
    .infer = infer_per_frame,
    .plan = hr_plan_same_shape,
};
