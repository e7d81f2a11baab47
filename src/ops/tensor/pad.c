#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

typedef struct pad_args {
    hr_ints axes;
    const char *axis_names;
    hr_ints shape, align;
    float fill_value;
} pad_args;

static const hr_arg_info pad_rows[] = {
    {HR_FIELD(pad_args, axes, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The axes to pad; by default, all. Negative numbers count from the last."},
    {HR_FIELD(pad_args, axis_names, HR_ARG_STRING),
     .help = "The same axes as letters of the layout, in place of `axes`."},
    {HR_FIELD(pad_args, shape, HR_ARG_INTS), HR_RANGE(-HR_MAX_SAMPLE_BYTES, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The least extent of each padded axis, or one for all. Where it is absent or below "
             "1, the batch's largest extent is taken. Nothing is ever cut off."},
    {HR_FIELD(pad_args, align, HR_ARG_INTS), HR_RANGE(1, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "What each padded extent is then rounded up to a multiple of, or one number for "
             "all. To align each sample by itself, set `shape` to 1."},
    {HR_FIELD(pad_args, fill_value, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The value of the added elements."},
    {0},
};

static hr_status setup(const hr_setup *setup) {
    return hr_refuse_both(setup, "axes", "axis_names");
}

static hr_status choose_axes(const pad_args *args, const hr_spec *spec, hr_axis_list *axes) {
    HR_TRY(hr_axes_choose(args->axes, args->axis_names, spec, axes));
    if (axes->count == 0) {
        *axes = hr_axes_all(spec->ndim);
    }
    if (args->shape.count > 0) {
        HR_TRY(hr_axes_check_count(axes, "shape", args->shape.count));
    }
    return args->align.count > 0 ? hr_axes_check_count(axes, "align", args->align.count) : HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const pad_args *args = inference->args;
    inference->outputs[0] = inference->inputs[0];
    /* Axes that look absent may yet come with each sample. */
    bool has_axes = args->axis_names || HR_LIST_GIVEN(args->axes);
    hr_axis_list axes;
    return has_axes ? choose_axes(args, &inference->inputs[0], &axes) : HR_OK;
}

static bool takes_whole_batch(const void *arguments) {
    const pad_args *args = arguments;
    for (int64_t i = 0; i < args->shape.count; i++) {
        if (args->shape.values[i] < 1) {
            return true;
        }
    }
    return args->shape.count == 0;
}

/* Leaves the largest extent of each axis. */
static hr_status summarize(hr_whole_batch *batch) {
    int64_t *largest = hr_arena_allocate(batch->memory, HR_MAX_DIMS * sizeof *largest);
    if (!largest) {
        return HR_NO_MEMORY;
    }
    memset(largest, 0, HR_MAX_DIMS * sizeof *largest);
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *in = &batch->inputs[0][i];
        for (int axis = 0; axis < in->spec.ndim; axis++) {
            largest[axis] = HR_MAX(largest[axis], in->shape[axis]);
        }
    }
    batch->summary = largest;
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const pad_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    hr_axis_list axes;
    HR_TRY(choose_axes(args, &in->spec, &axes));
    memcpy(out->shape, in->shape, sizeof in->shape);
    for (int i = 0; i < axes.count; i++) {
        int axis = axes.numbers[i];
        int64_t least = args->shape.count > 0 ? HR_FOR_AXIS(args->shape, i) : 0;
        if (least < 1) {
            least = ((const int64_t *)sample->batch->summary)[axis];
        }
        int64_t multiple = args->align.count > 0 ? HR_FOR_AXIS(args->align, i) : 1;
        out->shape[axis] = HR_ROUND_UP(HR_MAX(least, in->shape[axis]), multiple);
    }
    *(hr_fill *)sample->plan = hr_fill_of(out->spec.dtype, args->fill_value);
    return HR_OK;
}

static void describe(hr_mover *mover, const hr_operands *sample) {
    static const int64_t origin[HR_MAX_DIMS] = {0};
    hr_mover_place(mover, sample->out, sample->inputs[0], origin, sample->plan);
}

static hr_status run(hr_sample *sample) {
    return hr_moves_run(sample, describe);
}

static hr_status launch(hr_launch *batch) {
    return hr_moves_launch(batch, sizeof(hr_fill), describe);
}

HR_OPERATOR(pad) = {
    .info =
        {
            .name = "pad",
            .help = "Lengthens axes at their ends, by default until all samples of the batch "
                    "have one shape.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{pad_rows, 0}},
    .args_size = sizeof(pad_args),
    .plan_size = sizeof(hr_fill),
    .takes_whole_batch = takes_whole_batch,
    .summarize = summarize,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
