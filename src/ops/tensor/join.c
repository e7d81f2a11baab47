/* cat and stack. */
#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

typedef struct join_args {
    int64_t axis;
    const char *axis_name;
} join_args;

static const hr_arg_info cat_rows[] = {
    {HR_FIELD(join_args, axis, HR_ARG_INT), HR_DEFAULT(0),
     .help = "The axis to join along. Negative numbers count from the last."},
    {HR_FIELD(join_args, axis_name, HR_ARG_STRING),
     .help = "That axis as a letter of the layout, in place of `axis`."},
    {0},
};

static const hr_arg_info stack_rows[] = {
    {HR_FIELD(join_args, axis, HR_ARG_INT), HR_DEFAULT(0),
     .help = "The new axis's place in the output. Negative numbers count from the last."},
    {HR_FIELD(join_args, axis_name, HR_ARG_STRING),
     .help = "The new axis's letter. Without one, the output has no layout."},
    {0},
};

typedef struct join_plan {
    int axis;
} join_plan;

static hr_status setup_stack(const hr_setup *setup) {
    const join_args *args = setup->args;
    if (args->axis_name && strlen(args->axis_name) != 1) {
        return hr_fail(HR_INVALID, "`axis_name` must be one letter, but is \"%s\"",
                       args->axis_name);
    }
    return HR_OK;
}

static hr_status setup_cat(const hr_setup *setup) {
    HR_TRY(hr_refuse_both(setup, "axis", "axis_name"));
    return setup_stack(setup);
}

/* The inputs' type and rank, with the first layout that any of them has. */
static hr_status find_common_spec(const hr_inference *inference, hr_spec *common) {
    const join_args *args = inference->args;
    *common = inference->inputs[0];
    for (int i = 1; i < inference->input_count; i++) {
        const hr_spec *spec = &inference->inputs[i];
        if (spec->dtype != common->dtype || spec->ndim != common->ndim) {
            return hr_fail(HR_INVALID, "input 0 is %s with %d axes, but input %d is %s with %d",
                           hr_dtype_name(common->dtype), common->ndim, i,
                           hr_dtype_name(spec->dtype), spec->ndim);
        }
        if (common->layout[0] == '\0') {
            *common = *spec;
        }
        if (args->axis_name && spec->layout[0] != '\0' && !hr_spec_equal(spec, common)) {
            return hr_fail(HR_INVALID, "`axis_name` needs one layout, not \"%s\" and \"%s\"",
                           common->layout, spec->layout);
        }
    }
    return HR_OK;
}

static hr_status find_cat_axis(const join_args *args, const hr_spec *out, int *axis) {
    if (!args->axis_name) {
        return hr_axis_by_number("axis", args->axis, out->ndim, axis);
    }
    hr_axis_list named;
    HR_TRY(hr_axes_by_letter("axis_name", args->axis_name, out, &named));
    *axis = named.numbers[0];
    return HR_OK;
}

static hr_status infer_cat(hr_inference *inference) {
    HR_TRY(find_common_spec(inference, &inference->outputs[0]));
    int axis = 0;
    return find_cat_axis(inference->args, &inference->outputs[0], &axis);
}

static hr_status infer_stack(hr_inference *inference) {
    const join_args *args = inference->args;
    hr_spec common;
    HR_TRY(find_common_spec(inference, &common));
    hr_axis_list added = {.count = 1};
    HR_TRY(hr_axis_by_number("axis", args->axis, common.ndim + 1, &added.numbers[0]));
    return hr_spec_with(&common, &added, args->axis_name ? args->axis_name : "",
                        &inference->outputs[0]);
}

static hr_status match_shapes(const hr_sample *sample, int first, int second, int free_axis) {
    const hr_tensor *one = sample->inputs[first];
    const hr_tensor *other = sample->inputs[second];
    int ndim = one->spec.ndim;
    for (int axis = 0; axis < ndim; axis++) {
        if (axis != free_axis && one->shape[axis] != other->shape[axis]) {
            return hr_fail(HR_INVALID, "inputs %d and %d differ along axis %d: %s and %s", first,
                           second, axis, hr_format_shape(one->shape, ndim).text,
                           hr_format_shape(other->shape, ndim).text);
        }
    }
    return HR_OK;
}

static hr_status plan_cat(hr_sample *sample) {
    join_plan *join = sample->plan;
    hr_tensor *out = sample->outputs[0];
    HR_TRY(find_cat_axis(sample->args, &out->spec, &join->axis));
    /* An input that adds nothing along the axis may have any shape. */
    int model = -1;
    int64_t extent = 0;
    for (int i = 0; i < sample->input_count; i++) {
        if (sample->inputs[i]->shape[join->axis] > 0) {
            model = model < 0 ? i : model;
            HR_TRY(match_shapes(sample, model, i, join->axis));
            extent += sample->inputs[i]->shape[join->axis];
        }
    }
    memcpy(out->shape, sample->inputs[HR_MAX(model, 0)]->shape, sizeof out->shape);
    out->shape[join->axis] = extent;
    return HR_OK;
}

static hr_status plan_stack(hr_sample *sample) {
    const join_args *args = sample->args;
    join_plan *join = sample->plan;
    hr_tensor *out = sample->outputs[0];
    HR_TRY(hr_axis_by_number("axis", args->axis, out->spec.ndim, &join->axis));
    for (int i = 1; i < sample->input_count; i++) {
        HR_TRY(match_shapes(sample, 0, i, -1));
    }
    const int64_t *next = sample->inputs[0]->shape;
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = axis == join->axis ? sample->input_count : *next++;
    }
    return HR_OK;
}

static void describe(hr_mover *mover, const hr_operands *sample) {
    int axis = ((const join_plan *)sample->plan)->axis;
    if (hr_mover_try_weave(mover, sample->out, sample->inputs, sample->input_count, axis)) {
        return;
    }
    int64_t start = 0;
    for (int i = 0; i < sample->input_count; i++) {
        hr_strided from = hr_strided_of(sample->inputs[i]);
        hr_strided to = hr_strided_of(sample->out);
        if (from.ndim < to.ndim) {
            hr_strided_pick(&to, axis, i);
        } else {
            hr_strided_narrow(&to, axis, start, from.shape[axis]);
            start += from.shape[axis];
        }
        hr_mover_copy(mover, &to, &from);
    }
}

static hr_status run(hr_sample *sample) {
    return hr_moves_run(sample, describe);
}

static hr_status launch(hr_launch *batch) {
    return hr_moves_launch(batch, sizeof(join_plan), describe);
}

HR_OPERATOR(cat) = {
    .info =
        {
            .name = "cat",
            .help = "Joins its inputs along an axis that they have.\n\n"
                    "Their types, and their extents along the other axes, must be equal.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
        },
    .arg_groups = {{cat_rows, 0}},
    .args_size = sizeof(join_args),
    .plan_size = sizeof(join_plan),
    .setup = setup_cat,
    .infer = infer_cat,
    .plan = plan_cat,
    .run = run,
    .launch = launch,
};

HR_OPERATOR(stack) = {
    .info =
        {
            .name = "stack",
            .help = "Joins inputs of one type and shape along a new axis.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
        },
    .arg_groups = {{stack_rows, 0}},
    .args_size = sizeof(join_args),
    .plan_size = sizeof(join_plan),
    .setup = setup_stack,
    .infer = infer_stack,
    .plan = plan_stack,
    .run = run,
    .launch = launch,
};
