#include <math.h>
#include <string.h>

#include "ops/filter/separable.h"

#define MAX_WINDOW 23
#define DERIVATIVE_ORDER 2

typedef struct laplacian_args {
    hr_ints window_size, smoothing_size;
    hr_floats scale;
    bool normalized_kernel;
    hr_dtype dtype;
} laplacian_args;

static const hr_arg_info laplacian_rows[] = {
    {HR_FIELD(laplacian_args, window_size, HR_ARG_INTS), HR_DEFAULT(3), HR_RANGE(3, MAX_WINDOW),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "The odd width of the window that takes the derivative: one number, or one for each "
             "axis."},
    {HR_FIELD(laplacian_args, smoothing_size, HR_ARG_INTS), HR_RANGE(1, MAX_WINDOW),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help =
         "The odd width of the window that smooths an axis for the other axes' derivatives: one "
         "number, or one for each axis. By default, that of the derivative's window."},
    {HR_FIELD(laplacian_args, scale, HR_ARG_FLOATS), HR_DEFAULT(1),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "A factor for the derivatives: one number, or one for each axis."},
    {HR_FIELD(laplacian_args, normalized_kernel, HR_ARG_BOOL),
     .help = "In place of `scale`, divides out the gain of the windows."},
    {HR_FIELD(laplacian_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type, if not the input's. Unsigned types lose the negative values."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const laplacian_args *args = context->args;
    if (args->normalized_kernel && hr_setup_given(context, "scale")) {
        return hr_fail(HR_INVALID, "give `scale` or `normalized_kernel`, but not both");
    }
    return HR_OK;
}

static hr_status check_sizes(const char *name, hr_ints sizes, hr_filtered_axes axes) {
    HR_TRY(hr_check_per_axis(name, sizes.count, axes));
    for (int64_t i = 0; i < sizes.count; i++) {
        if (sizes.values[i] % 2 == 0) {
            return hr_fail(HR_INVALID, "`%s` must be odd, but is %lld", name,
                           (long long)sizes.values[i]);
        }
    }
    return HR_OK;
}

static hr_status check_args(const laplacian_args *args, hr_filtered_axes axes) {
    HR_TRY(check_sizes("window_size", args->window_size, axes));
    if (args->smoothing_size.count > 0) {
        HR_TRY(check_sizes("smoothing_size", args->smoothing_size, axes));
    }
    return hr_check_per_axis("scale", args->scale.count, axes);
}

static hr_status infer(hr_inference *inference) {
    const laplacian_args *args = inference->args;
    HR_TRY(hr_infer_filtered(inference, args->dtype));
    return check_args(args, hr_find_filtered_axes(&inference->inputs[0]));
}

/* Sobel's window: `order` differences of neighbours, and sums of them up to the full width. */
static void fill_window(hr_symmetric_window window, int order, double scale) {
    double taps[MAX_WINDOW] = {scale};
    for (int step = 0; step < 2 * window.radius; step++) {
        for (int i = step + 1; i > 0; i--) {
            taps[i] += step < order ? -taps[i - 1] : taps[i - 1];
        }
    }
    for (int32_t distance = 0; distance <= window.radius; distance++) {
        window.weights[distance] = (float)taps[window.radius + distance];
    }
}

static hr_status plan_derivative(hr_sample *sample, int term) {
    const laplacian_args *args = sample->args;
    hr_separable *filter = sample->plan;
    for (int axis = 0; axis < filter->axes.count; axis++) {
        bool has_own_size = axis != term && args->smoothing_size.count > 0;
        int size = (int)(has_own_size ? HR_FOR_AXIS(args->smoothing_size, axis)
                                      : HR_FOR_AXIS(args->window_size, term));
        int order = axis == term ? DERIVATIVE_ORDER : 0;
        double scale = axis == term ? HR_FOR_AXIS(args->scale, term) : 1;
        HR_TRY(hr_keep_window(sample, size / 2, &filter->windows[term][axis]));
        fill_window(filter->windows[term][axis], order,
                    args->normalized_kernel ? ldexp(1, order + 1 - size) : scale);
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const laplacian_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    hr_separable *filter = sample->plan;
    filter->axes = hr_find_filtered_axes(&in->spec);
    filter->terms = filter->axes.count;
    HR_TRY(check_args(args, filter->axes));
    for (int term = 0; term < filter->terms; term++) {
        HR_TRY(plan_derivative(sample, term));
    }
    memcpy(sample->outputs[0]->shape, in->shape, sizeof in->shape);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    return hr_separable_run(sample->plan, sample);
}

static hr_status launch(hr_launch *batch) {
    const hr_separable *filters = batch->plans;
    hr_separable_passes passes = hr_separable_passes_of(batch);
    for (int i = 0; i < batch->count; i++) {
        HR_TRY(hr_separable_add(&passes, &filters[i], &batch->inputs[0][i], &batch->outputs[0][i]));
    }
    hr_separable_launch(&passes);
    return HR_OK;
}

HR_OPERATOR(laplacian) = {
    .info =
        {
            .name = "laplacian",
            .help =
                "Sums the second derivatives along every axis but frames (F) and channels (C).\n\n"
                "Each is taken with Sobel's window, and smoothed along the other axes with "
                "binomial "
                "ones. The border is mirrored about the outermost pixels.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .arg_groups = {{laplacian_rows, 0}},
    .args_size = sizeof(laplacian_args),
    .plan_size = sizeof(hr_separable),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
