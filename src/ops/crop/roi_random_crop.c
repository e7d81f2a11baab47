#include <inttypes.h>

#include "operator/operator.h"

typedef struct roi_args {
    hr_ints crop_shape, roi_start, roi_end, roi_shape, in_shape;
} roi_args;

typedef struct roi_state {
    bool has_end, has_in_shape;
} roi_state;

static const hr_arg_info roi_rows[] = {
    {HR_FIELD(roi_args, crop_shape, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE, .help = "The window's extent on each axis."},
    {HR_FIELD(roi_args, roi_start, HR_ARG_INTS),
     HR_RANGE(-HR_MAX_SAMPLE_BYTES, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE, .help = "Where the region starts."},
    {HR_FIELD(roi_args, roi_end, HR_ARG_INTS), HR_RANGE(-HR_MAX_SAMPLE_BYTES, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_PER_SAMPLE, .help = "The first place after the region."},
    {HR_FIELD(roi_args, roi_shape, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_PER_SAMPLE, .help = "The region's extents, instead of roi_end."},
    {HR_FIELD(roi_args, in_shape, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "A shape that the window must stay within, instead of the input's."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    roi_state *state = context->state;
    state->has_end = hr_setup_given(context, "roi_end");
    state->has_in_shape = hr_setup_given(context, "in_shape");
    if (state->has_end == hr_setup_given(context, "roi_shape")) {
        return hr_fail(HR_INVALID, "give one of `roi_end` and `roi_shape`");
    }
    if (state->has_in_shape && context->input_count > 0) {
        return hr_fail(HR_INVALID, "give only one of `in_shape` and an input");
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_INT64, 1, "");
    return HR_OK;
}

static hr_status check_count(const char *what, hr_ints list, const roi_args *args) {
    if (list.count != args->crop_shape.count) {
        return hr_fail(HR_INVALID, "%s has %" PRId64 " axes, but `crop_shape` has %" PRId64, what,
                       list.count, args->crop_shape.count);
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const roi_args *args = sample->args;
    const roi_state *state = sample->state;
    HR_TRY(check_count("`roi_start`", args->roi_start, args));
    HR_TRY(state->has_end ? check_count("`roi_end`", args->roi_end, args)
                          : check_count("`roi_shape`", args->roi_shape, args));
    if (state->has_in_shape) {
        HR_TRY(check_count("`in_shape`", args->in_shape, args));
    } else if (sample->input_count > 0) {
        HR_TRY(check_count("the input", (hr_ints){.count = sample->inputs[0]->spec.ndim}, args));
    }
    sample->outputs[0]->shape[0] = args->crop_shape.count;
    return HR_OK;
}

/* `bounds` is a shape, or NULL. */
static hr_status draw_anchor(hr_sample *sample, const int64_t *bounds, int64_t axis,
                             int64_t *anchor) {
    const roi_args *args = sample->args;
    const roi_state *state = sample->state;
    int64_t extent = args->crop_shape.values[axis];
    int64_t start = args->roi_start.values[axis];
    int64_t end =
        state->has_end ? args->roi_end.values[axis] : start + args->roi_shape.values[axis];
    if (end < start || (bounds && (start < 0 || end > bounds[axis]))) {
        return hr_fail(HR_INVALID,
                       "the region from %" PRId64 " to %" PRId64 " is reversed or out of bounds",
                       start, end);
    }
    int64_t first = HR_MIN(start, end - extent);
    int64_t last = HR_MAX(start, end - extent);
    if (bounds) {
        if (extent > bounds[axis]) {
            return hr_fail(HR_INVALID, "`crop_shape` is %" PRId64 ", but the input only %" PRId64,
                           extent, bounds[axis]);
        }
        first = HR_MAX(first, 0);
        last = HR_MIN(last, bounds[axis] - extent);
    }
    *anchor = first + (int64_t)hr_rng_below(&sample->rng, last - first + 1);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const roi_args *args = sample->args;
    const int64_t *bounds =
        sample->input_count > 0 ? sample->inputs[0]->shape : args->in_shape.values;
    int64_t *anchors = sample->outputs[0]->data;
    for (int64_t axis = 0; axis < args->crop_shape.count; axis++) {
        hr_status status = draw_anchor(sample, bounds, axis, &anchors[axis]);
        if (status != HR_OK) {
            return hr_annotate(status, "axis %" PRId64, axis);
        }
    }
    return HR_OK;
}

HR_OPERATOR(roi_random_crop) = {
    .info =
        {
            .name = "roi_random_crop",
            .help = "Draws the anchor of a window that covers as much of a region as it can.\n\n"
                    "On each axis, the shorter of the two lies within the longer. With an input or "
                    "in_shape, the window also stays within that shape.",
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{roi_rows, 0}},
    .args_size = sizeof(roi_args),
    .state_size = sizeof(roi_state),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
};
