#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

typedef struct erase_args {
    hr_floats anchor, shape;
    hr_ints axes;
    const char *axis_names;
    hr_floats fill_value;
    bool normalized, normalized_anchor, normalized_shape;
    bool centered_anchor;
} erase_args;

static const hr_arg_info erase_rows[] = {
    {HR_FIELD(erase_args, anchor, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "Where the boxes start: a number for each chosen axis, for one box after another. "
             "By default, at 0."},
    {HR_FIELD(erase_args, shape, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The boxes' extents, listed as in `anchor`."},
    {HR_FIELD(erase_args, axes, HR_ARG_INTS),
     .help = "The axes that `anchor` and `shape` refer to; a box covers the others whole. By "
             "default, all but C, or (1, 0) for an input with no layout."},
    {HR_FIELD(erase_args, axis_names, HR_ARG_STRING),
     .help = "The same axes as letters of the layout. It overrides `axes`."},
    {HR_FIELD(erase_args, fill_value, HR_ARG_FLOATS), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "What the boxes are filled with: one number, or one for each channel."},
    {HR_FIELD(erase_args, normalized_anchor, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether `anchor` is in fractions of the input's extents."},
    {HR_FIELD(erase_args, normalized_shape, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether `shape` is in fractions of the input's extents."},
    {HR_FIELD(erase_args, normalized, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Sets both `normalized_anchor` and `normalized_shape`."},
    {HR_FIELD(erase_args, centered_anchor, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether `anchor` gives the boxes' centres."},
    {0},
};

/* Of one box along one axis, inside the input. */
typedef struct stretch {
    int64_t start, extent;
} stretch;

typedef struct erase_plan {
    hr_axis_list axes;
    const stretch *stretches; /* in the order of `shape` */
    int64_t count;
    hr_fill fill;
} erase_plan;

static hr_status setup(const hr_setup *setup) {
    HR_TRY(hr_refuse_both(setup, "normalized", "normalized_anchor"));
    return hr_refuse_both(setup, "normalized", "normalized_shape");
}

static hr_status choose_axes(const erase_args *args, const hr_spec *spec, hr_axis_list *axes) {
    static const int64_t width_first[] = {1, 0};
    if (args->axis_names || args->axes.count > 0) {
        return hr_axes_choose(args->axes, args->axis_names, spec, axes);
    }
    if (spec->layout[0] == '\0') {
        hr_ints numbers = {width_first, HR_COUNT(width_first)};
        return hr_axes_by_number("axes", numbers, spec->ndim, axes);
    }
    *axes = (hr_axis_list){0};
    for (int axis = 0; axis < spec->ndim; axis++) {
        if (spec->layout[axis] != 'C') {
            axes->numbers[axes->count++] = axis;
        }
    }
    return HR_OK;
}

static hr_status check_boxes(const erase_args *args, const hr_axis_list *axes) {
    int64_t count = args->shape.count;
    if (count > 0 && (axes->count == 0 || count % axes->count != 0)) {
        return hr_fail(HR_INVALID, "`shape` has %lld numbers, but each box takes %d",
                       (long long)count, axes->count);
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = inference->inputs[0];
    hr_axis_list axes;
    HR_TRY(choose_axes(inference->args, &inference->inputs[0], &axes));
    return check_boxes(inference->args, &axes);
}

/* Drops the fraction. The NaN of opposite infinities counts as 0. */
static int64_t index_within(float position, int64_t extent) {
    return position > 0 ? (int64_t)HR_MIN((double)position, (double)extent) : 0;
}

/* In floats, whose rounding decides on which side of an index a fraction of the extent falls. */
static stretch find_stretch(const erase_args *args, int64_t number, int64_t extent) {
    float start = args->anchor.count > 0 ? args->anchor.values[number] : 0;
    float size = args->shape.values[number];
    if (args->normalized || args->normalized_anchor) {
        start *= (float)extent;
    }
    if (args->normalized || args->normalized_shape) {
        size *= (float)extent;
    }
    if (args->centered_anchor) {
        start -= size / 2;
    }
    int64_t begin = index_within(start, extent);
    int64_t end = index_within(start + size, extent);
    return (stretch){begin, HR_MAX(end - begin, 0)};
}

static hr_status plan(hr_sample *sample) {
    const erase_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    erase_plan *erase = sample->plan;
    memcpy(sample->outputs[0]->shape, in->shape, sizeof in->shape);
    HR_TRY(choose_axes(args, &in->spec, &erase->axes));
    HR_TRY(check_boxes(args, &erase->axes));
    if (args->anchor.count > 0 && args->anchor.count != args->shape.count) {
        return hr_fail(HR_INVALID, "`anchor` has %lld numbers, but `shape` has %lld",
                       (long long)args->anchor.count, (long long)args->shape.count);
    }
    stretch *stretches = hr_sample_keep(sample, args->shape.count * sizeof *stretches);
    if (!stretches) {
        return HR_NO_MEMORY;
    }
    for (int64_t first = 0; first < args->shape.count; first += erase->axes.count) {
        for (int i = 0; i < erase->axes.count; i++) {
            stretches[first + i] = find_stretch(args, first + i, in->shape[erase->axes.numbers[i]]);
        }
    }
    erase->stretches = stretches;
    erase->count = args->shape.count;
    return hr_fill_plan(sample, "fill_value", args->fill_value, hr_spec_axis(&in->spec, 'C'),
                        &erase->fill);
}

static void describe_boxes(hr_mover *mover, const hr_operands *sample) {
    const erase_plan *erase = sample->plan;
    for (int64_t first = 0; first < erase->count; first += erase->axes.count) {
        hr_strided box = hr_strided_of(sample->out);
        int64_t first_channel = 0;
        for (int i = 0; i < erase->axes.count; i++) {
            int axis = erase->axes.numbers[i];
            stretch along = erase->stretches[first + i];
            hr_strided_narrow(&box, axis, along.start, along.extent);
            first_channel = axis == erase->fill.channel_axis ? along.start : first_channel;
        }
        hr_mover_fill(mover, &box, &erase->fill, first_channel);
    }
}

static hr_status run(hr_sample *sample) {
    HR_TRY(hr_moves_run(sample, hr_move_whole_input));
    return hr_moves_run(sample, describe_boxes);
}

static hr_status launch(hr_launch *batch) {
    HR_TRY(hr_moves_launch(batch, sizeof(erase_plan), hr_move_whole_input));
    return hr_moves_launch(batch, sizeof(erase_plan), describe_boxes);
}

HR_OPERATOR(erase) = {
    .info =
        {
            .name = "erase",
            .help = "Fills boxes of a tensor with a constant.\n\n"
                    "A box's start and end lose their fractions, and what lies outside the input "
                    "is ignored.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{erase_rows, 0}},
    .args_size = sizeof(erase_args),
    .plan_size = sizeof(erase_plan),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
