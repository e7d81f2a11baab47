#include "ops/crop/slice_window.h"
#include "ops/tensor/mover.h"

typedef struct slice_args {
    hr_slice_args window;
    int out_of_bounds_policy;
    hr_floats fill_values;
    hr_dtype dtype;
} slice_args;

static const hr_arg_info slice_rows[] = {
    {HR_FIELD(slice_args, out_of_bounds_policy, HR_ARG_CHOICE), HR_BOUNDS_CHOICES,
     .help = "What becomes of a window that reaches outside the input: it is refused, filled out "
             "with `fill_values`, or cut down to the input."},
    {HR_FIELD(slice_args, fill_values, HR_ARG_FLOATS), HR_DEFAULT(0),
     .help = "What the \"pad\" policy fills with: one number, or one for each of the output's "
             "channels. With no layout, those are the last axis."},
    {HR_FIELD(slice_args, dtype, HR_ARG_DTYPE), .alias = "output_dtype",
     .help = "The output's type, if not the input's. Values are converted as by `cast`."},
    {.name = "image_type",
     .type = HR_ARG_COLOR,
     .flags = HR_ARG_HINT | HR_ARG_DEPRECATED,
     .help = "Has no effect."},
    {0},
};

typedef struct slice_plan {
    int64_t offsets[HR_MAX_DIMS]; /* of the input in the output: the window's start, negated */
    hr_fill fill;
} slice_plan;

static hr_status infer(hr_inference *inference) {
    const slice_args *args = inference->args;
    inference->outputs[0] = inference->inputs[0];
    if (args->dtype != HR_NO_TYPE) {
        inference->outputs[0].dtype = args->dtype;
    }
    return hr_slice_check_axes(&args->window, &inference->inputs[0]);
}

static hr_status apply_policy(int policy, int axis, int64_t limit, hr_crop_span *span) {
    int64_t end = span->start + span->extent;
    if (policy == HR_BOUNDS_ERROR && (span->start < 0 || end > limit)) {
        return hr_fail(HR_INVALID,
                       "the window from %lld to %lld leaves axis %d, of extent %lld; set "
                       "`out_of_bounds_policy` to \"pad\" or \"trim_to_shape\" to allow that",
                       (long long)span->start, (long long)end, axis, (long long)limit);
    }
    if (policy == HR_BOUNDS_TRIM) {
        span->start = HR_CLAMP(span->start, 0, limit);
        span->extent = HR_CLAMP(end, 0, limit) - span->start;
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const slice_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    slice_plan *slice = sample->plan;
    hr_crop_span spans[HR_MAX_DIMS];
    HR_TRY(hr_slice_place(sample, &args->window, &in->spec, in->shape, spans));
    for (int axis = 0; axis < in->spec.ndim; axis++) {
        HR_TRY(apply_policy(args->out_of_bounds_policy, axis, in->shape[axis], &spans[axis]));
        slice->offsets[axis] = -spans[axis].start;
        sample->outputs[0]->shape[axis] = spans[axis].extent;
    }
    if (args->out_of_bounds_policy != HR_BOUNDS_PAD) {
        return HR_OK;
    }
    int channel_axis = in->spec.layout[0] ? hr_spec_axis(&in->spec, 'C') : in->spec.ndim - 1;
    return hr_fill_plan(sample, "fill_values", args->fill_values, channel_axis, &slice->fill);
}

static void describe(hr_mover *mover, const hr_operands *sample) {
    const slice_plan *slice = sample->plan;
    hr_mover_place(mover, sample->out, sample->inputs[0], slice->offsets, &slice->fill);
}

static hr_status run(hr_sample *sample) {
    return hr_moves_run(sample, describe);
}

static hr_status launch(hr_launch *batch) {
    return hr_moves_launch(batch, sizeof(slice_plan), describe);
}

static bool input_region(const hr_sample *sample, hr_region *region) {
    const slice_plan *slice = sample->plan;
    const int64_t *shape = sample->outputs[0]->shape;
    hr_crop_span rows = {-slice->offsets[0], shape[0]};
    hr_crop_span columns = {-slice->offsets[1], shape[1]};
    return hr_crop_overlap(rows, columns, sample->inputs[0]->shape, region);
}

static bool as_store(const hr_sample *sample, hr_store *store) {
    const slice_plan *slice = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    const hr_tensor *out = sample->outputs[0];
    hr_region window;
    if (in->spec.dtype != HR_UINT8 || !input_region(sample, &window) ||
        window.height != out->shape[0] || window.width != out->shape[1] || slice->offsets[2] != 0 ||
        out->shape[2] != in->shape[2] || !hr_store_fits(in->shape[0], in->shape[1], in->shape[2])) {
        return false;
    }
    *store = hr_store_copy(window.height, window.width, (int32_t)in->shape[2]);
    store->window = window;
    store->dtype = out->spec.dtype;
    return true;
}

HR_OPERATOR(slice) = {
    .info =
        {
            .name = "slice",
            .help = "Cuts a window out of a tensor.\n\n"
                    "The window is given by a start and either an end or a shape, each in "
                    "elements or in fractions; or by two more inputs, an anchor and a shape. Its "
                    "start and its end are each rounded to the nearest index. One number serves "
                    "for all the chosen axes.",
            .min_inputs = 1,
            .max_inputs = 3,
            .outputs = 1,
        },
    .arg_groups = {{hr_slice_rows, offsetof(slice_args, window)}, {slice_rows, 0}},
    .args_size = sizeof(slice_args),
    .plan_size = sizeof(slice_plan),
    .parameter_inputs = HR_SLICE_PARAMETER_INPUTS,
    .setup = hr_slice_check,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
    .input_region = input_region,
    .as_store = as_store,
};
