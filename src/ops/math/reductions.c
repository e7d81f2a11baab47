#include "kernels/math/reduce_run.h"
#include "ops/math/reduced_axes.h"

typedef struct reduction_args {
    hr_reduced_axes_args axes;
    bool keep_dims;
    hr_dtype dtype;
    int64_t ddof;
} reduction_args;

typedef struct reduction_state {
    hr_statistic statistic;
    hr_dtype dtype; /* HR_NO_TYPE leaves it to the input */
} reduction_state;

typedef struct reduction_plan {
    unsigned axes;
    bool mean_lacks_axes; /* the reduced ones; otherwise it is broadcast */
} reduction_plan;

static const hr_arg_info shape_rows[] = {
    {HR_FIELD(reduction_args, keep_dims, HR_ARG_BOOL), HR_DEFAULT(0),
     .help = "Keep the reduced axes, with an extent of 1."},
    {0},
};

static const hr_arg_info dtype_rows[] = {
    {HR_FIELD(reduction_args, dtype, HR_ARG_DTYPE), .help = "The type of the output."},
    {0},
};

static const hr_arg_info ddof_rows[] = {
    {HR_FIELD(reduction_args, ddof, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, INT32_MAX),
     .help = "The squares of N elements are divided by N - ddof."},
    {0},
};

static hr_status setup(const hr_setup *context, hr_statistic statistic) {
    const reduction_args *args = context->args;
    hr_dtype dtype = hr_setup_given(context, "dtype") ? args->dtype : HR_NO_TYPE;
    *(reduction_state *)context->state = (reduction_state){statistic, dtype};
    return hr_refuse_both(context, "axes", "axis_names");
}

static hr_dtype result_type(const reduction_state *state, hr_dtype in) {
    if (state->dtype != HR_NO_TYPE) {
        return state->dtype;
    }
    if (state->statistic == HR_STATISTIC_MIN || state->statistic == HR_STATISTIC_MAX) {
        return in;
    }
    if (state->statistic == HR_STATISTIC_SUM && !hr_dtype_is_float(in)) {
        return hr_dtype_is_signed(in) ? HR_INT64 : HR_UINT64;
    }
    return in == HR_FLOAT64 ? HR_FLOAT64 : HR_FLOAT32;
}

static hr_tensor without_axes(const hr_tensor *tensor, unsigned axes) {
    hr_tensor rest = {.spec.dtype = tensor->spec.dtype};
    for (int axis = 0; axis < tensor->spec.ndim; axis++) {
        if (!(axes >> axis & 1)) {
            rest.shape[rest.spec.ndim] = tensor->shape[axis];
            rest.spec.layout[rest.spec.ndim++] = tensor->spec.layout[axis];
        }
    }
    return rest;
}

static hr_status infer(hr_inference *inference) {
    const reduction_args *args = inference->args;
    hr_tensor in = {.spec = inference->inputs[0]};
    unsigned axes = 0;
    HR_TRY(hr_reduced_axes(&args->axes, &in.spec, &axes));
    inference->outputs[0] = args->keep_dims ? in.spec : without_axes(&in, axes).spec;
    inference->outputs[0].dtype = result_type(inference->state, in.spec.dtype);
    return HR_OK;
}

static hr_tensor result_of(const hr_tensor *in, unsigned axes, bool keep_dims) {
    return keep_dims ? hr_reduced_tensor(in, axes) : without_axes(in, axes);
}

static hr_status plan(hr_sample *sample) {
    const reduction_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    reduction_plan *planned = sample->plan;
    HR_TRY(hr_reduced_axes(&args->axes, &in->spec, &planned->axes));
    hr_tensor result = result_of(in, planned->axes, args->keep_dims);
    memcpy(sample->outputs[0]->shape, result.shape, sizeof result.shape);
    if (sample->input_count == 1) {
        return HR_OK;
    }
    const hr_tensor *mean = sample->inputs[1];
    planned->mean_lacks_axes = mean->spec.ndim < in->spec.ndim;
    hr_tensor wanted = result_of(in, planned->axes, !planned->mean_lacks_axes);
    if (!hr_broadcasts_to(mean->shape, mean->spec.ndim, &wanted)) {
        return hr_fail(HR_INVALID, "the mean has the shape %s, but these axes leave %s",
                       hr_format_shape(mean->shape, mean->spec.ndim).text,
                       hr_format_shape(wanted.shape, wanted.spec.ndim).text);
    }
    return HR_OK;
}

/* `mean` may be NULL. */
static hr_reduction reduction_of(const reduction_args *args, const reduction_state *state,
                                 const hr_tensor *in, const hr_tensor *mean) {
    return (hr_reduction){
        .statistic = state->statistic,
        .in = in->spec.dtype,
        .out = result_type(state, in->spec.dtype),
        .mean_type = mean ? mean->spec.dtype : HR_NO_TYPE,
        .ddof = args->ddof,
    };
}

static hr_reduce_job job_of(const reduction_plan *planned, const hr_tensor *in,
                            const hr_tensor *mean, const hr_tensor *out) {
    hr_reduce_job job = hr_reduce_job_of(in->data, in->shape, in->spec.ndim, planned->axes);
    job.out = out->data;
    if (mean) {
        hr_tensor result = result_of(in, planned->axes, !planned->mean_lacks_axes);
        job.mean =
            hr_operand_of(mean->data, mean->shape, mean->spec.ndim, result.shape, result.spec.ndim);
    }
    return job;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *mean = sample->input_count > 1 ? sample->inputs[1] : NULL;
    hr_reduction reduction = reduction_of(sample->args, sample->state, sample->inputs[0], mean);
    hr_reduce_job job = job_of(sample->plan, sample->inputs[0], mean, sample->outputs[0]);
    hr_reduce_run(&reduction, &job, 1);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    const hr_tensor *means = batch->input_count > 1 ? batch->inputs[1] : NULL;
    const reduction_plan *plans = batch->plans;
    hr_reduce_job *jobs = hr_queue_host_scratch(batch->queue, batch->count * sizeof *jobs);
    if (!jobs) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *mean = means ? &means[i] : NULL;
        jobs[i] = job_of(&plans[i], &batch->inputs[0][i], mean, &batch->outputs[0][i]);
    }
    hr_reduction reduction = reduction_of(batch->args, batch->state, batch->inputs[0], means);
    return hr_reduce_launch(&reduction, jobs, batch->count, false, batch->queue);
}

#define SETUP(STATISTIC)                                                                           \
    static hr_status setup_##STATISTIC(const hr_setup *context) {                                  \
        return setup(context, HR_STATISTIC_##STATISTIC);                                           \
    }
SETUP(SUM)
SETUP(MIN)
SETUP(MAX)
SETUP(MEAN)
SETUP(MEAN_SQUARE)
SETUP(RMS)
SETUP(VARIANCE)
SETUP(STD_DEV)

#define REDUCTION(short_name, STATISTIC, inputs, own_rows, text)                                   \
    {                                                                                              \
        .info = {.name = "reductions." short_name,                                                 \
                 .help = (text),                                                                   \
                 .min_inputs = (inputs),                                                           \
                 .max_inputs = (inputs),                                                           \
                 .outputs = 1},                                                                    \
        .arg_groups = {{hr_reduced_axes_rows, offsetof(reduction_args, axes)},                     \
                       {shape_rows, 0},                                                            \
                       {own_rows, 0}},                                                             \
        .args_size = sizeof(reduction_args),                                                       \
        .state_size = sizeof(reduction_state),                                                     \
        .plan_size = sizeof(reduction_plan),                                                       \
        .setup = setup_##STATISTIC,                                                                \
        .infer = infer,                                                                            \
        .plan = plan,                                                                              \
        .run = run,                                                                                \
        .launch = launch,                                                                          \
    }

#define AS_FLOATS "\n\nThe result is float32 by default, or float64 for such an input."
#define ABOUT_A_MEAN                                                                               \
    "\n\nThe second input is the mean: a scalar, or reductions.mean over the same axes, with or "  \
    "without keep_dims. The result is float32, or float64 for such an input."

HR_OPERATOR(reductions_sum) =
    REDUCTION("sum", SUM, 1, dtype_rows,
              "Adds up the elements along some axes.\n\n"
              "Integers give int64 or uint64 by default, and wrap. Narrow floats give float32.");
HR_OPERATOR(reductions_min) =
    REDUCTION("min", MIN, 1, NULL, "Finds the least element along some axes, passing over NaN.");
HR_OPERATOR(reductions_max) =
    REDUCTION("max", MAX, 1, NULL, "Finds the greatest element along some axes, passing over NaN.");
HR_OPERATOR(reductions_mean) = REDUCTION("mean", MEAN, 1, dtype_rows,
                                         "Averages the elements along some axes." AS_FLOATS);
HR_OPERATOR(reductions_mean_square) =
    REDUCTION("mean_square", MEAN_SQUARE, 1, dtype_rows,
              "Averages the squares of the elements along some axes." AS_FLOATS);
HR_OPERATOR(reductions_rms) = REDUCTION(
    "rms", RMS, 1, dtype_rows, "Takes the root of the mean square along some axes." AS_FLOATS);
HR_OPERATOR(reductions_variance) =
    REDUCTION("variance", VARIANCE, 2, ddof_rows,
              "Averages the squared distances from a mean along some axes." ABOUT_A_MEAN);
HR_OPERATOR(reductions_std_dev) =
    REDUCTION("std_dev", STD_DEV, 2, ddof_rows,
              "Takes the root of the variance along some axes." ABOUT_A_MEAN);
