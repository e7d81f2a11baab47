/* A reduction gives a mean and a factor for each slice, and an expression applies them. */
#include "device/jobs.h"
#include "kernels/math/elementwise_run.h"
#include "kernels/math/reduce_run.h"
#include "kernels/math/standardize.h"
#include "ops/math/expression.h"
#include "ops/math/reduced_axes.h"

typedef struct normalize_args {
    hr_reduced_axes_args axes;
    hr_shaped_floats mean, stddev;
    bool batch;
    int64_t ddof;
    float epsilon, scale, shift;
    hr_dtype dtype;
} normalize_args;

typedef struct normalize_state {
    hr_reduction reduction; /* all but the input's type */
    hr_formula formula;
} normalize_state;

/* A mean or a deviation that was given. */
typedef struct given_values {
    hr_operand operand;
    size_t size;
} given_values;

typedef struct normalize_plan {
    unsigned axes;
    given_values mean, deviation;
} normalize_plan;

enum {
    INPUT_DATA,
    INPUT_MEANS,
    INPUT_FACTORS,
    INPUT_COUNT,
};

static const hr_arg_info normalize_rows[] = {
    {HR_FIELD(normalize_args, mean, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE | HR_ARG_SHAPED,
     .help = "The mean, in place of the input's own: a scalar, or an array that broadcasts to the "
             "input. Unless axes are given, those on which it is repeated are the reduced ones."},
    {HR_FIELD(normalize_args, stddev, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE | HR_ARG_SHAPED,
     .help = "The standard deviation, given as mean is."},
    {HR_FIELD(normalize_args, batch, HR_ARG_BOOL), HR_DEFAULT(0),
     .help = "Measure over all samples of the batch together. They must agree on the axes that "
             "are not reduced, and mean and stddev can then only be scalar constants."},
    {HR_FIELD(normalize_args, ddof, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, INT32_MAX),
     .help = "In a measured variance, the squares of N elements are divided by N - ddof."},
    {HR_FIELD(normalize_args, epsilon, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, FLT_MAX),
     .help = "Added to the variance, whether that is measured or given."},
    {HR_FIELD(normalize_args, scale, HR_ARG_FLOAT), HR_DEFAULT(1),
     .help = "The standard deviation of the output."},
    {HR_FIELD(normalize_args, shift, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "The mean of the output."},
    {HR_FIELD(normalize_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32),
     .help = "The type of the output. Integers are rounded, and saturate."},
    {0},
};

static hr_dtype output_type(const normalize_args *args) {
    return args->dtype == HR_NO_TYPE ? HR_FLOAT32 : args->dtype;
}

static void write_formula(const normalize_args *args, hr_formula *formula) {
    hr_formula_add(formula, hr_term_load(INPUT_DATA));
    hr_formula_add(formula, hr_term_load(INPUT_MEANS));
    hr_formula_add(formula, hr_term_call(HR_MATH_SUBTRACT, 2));
    hr_formula_add(formula, hr_term_load(INPUT_FACTORS));
    hr_formula_add(formula, hr_term_call(HR_MATH_MULTIPLY, 2));
    if (args->shift != 0) {
        hr_term shift = {.action = HR_ACTION_CONSTANT, .dtype = HR_FLOAT32};
        shift.constant.real32 = args->shift;
        hr_formula_add(formula, shift);
        hr_formula_add(formula, hr_term_call(HR_MATH_ADD, 2));
    }
    hr_formula_add(formula, hr_term_cast(output_type(args)));
}

static hr_status check_constant(const hr_setup *context, const char *name, hr_shaped_floats given) {
    const normalize_args *args = context->args;
    bool per_sample = hr_setup_per_sample(context, name);
    if (args->batch && per_sample) {
        return hr_fail(HR_INVALID, "with batch=True, `%s` must be a scalar constant", name);
    }
    if (hr_setup_given(context, name) && !per_sample && given.floats.count != 1) {
        return hr_fail(HR_INVALID, "`%s` must be one number, or an array with its shape", name);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const normalize_args *args = context->args;
    normalize_state *state = context->state;
    HR_TRY(hr_refuse_both(context, "axes", "axis_names"));
    HR_TRY(check_constant(context, "mean", args->mean));
    HR_TRY(check_constant(context, "stddev", args->stddev));
    if (HR_LIST_GIVEN(args->axes.axes) && args->axes.axes.count == 0) {
        return hr_fail(HR_INVALID, "`axes` is empty; leave it out to reduce all axes");
    }
    state->reduction = (hr_reduction){
        .statistic = HR_STATISTIC_NORMALIZER,
        .out = HR_FLOAT32,
        .mean_type = hr_setup_given(context, "mean") ? HR_FLOAT32 : HR_NO_TYPE,
        .has_deviation = hr_setup_given(context, "stddev"),
        .ddof = args->ddof,
        .scale = args->scale,
        .epsilon = args->epsilon,
    };
    write_formula(args, &state->formula);
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const normalize_args *args = inference->args;
    unsigned axes = 0;
    inference->outputs[0] = inference->inputs[0];
    inference->outputs[0].dtype = output_type(args);
    return hr_reduced_axes(&args->axes, &inference->inputs[0], &axes);
}

static bool takes_whole_batch(const void *args) {
    return ((const normalize_args *)args)->batch;
}

static unsigned axes_that_vary(hr_shaped_floats given, int ndim) {
    unsigned axes = 0;
    for (int axis = 0; axis < ndim; axis++) {
        int own_axis = axis + given.ndim - ndim;
        axes |= own_axis >= 0 && given.shape[own_axis] != 1 ? 1U << axis : 0;
    }
    return axes;
}

static hr_status take_values(const char *name, hr_shaped_floats given, const hr_tensor *slices,
                             given_values *values) {
    if (!hr_broadcasts_to(given.shape, given.ndim, slices)) {
        return hr_fail(HR_INVALID, "`%s` has the shape %s, but the reduced input has %s", name,
                       hr_format_shape(given.shape, given.ndim).text,
                       hr_format_shape(slices->shape, slices->spec.ndim).text);
    }
    values->operand = hr_operand_of(given.floats.values, given.shape, given.ndim, slices->shape,
                                    slices->spec.ndim);
    values->size = given.floats.count * sizeof(float);
    return HR_OK;
}

static hr_status plan_for(const normalize_args *args, const hr_tensor *in,
                          normalize_plan *planned) {
    HR_TRY(hr_reduced_axes(&args->axes, &in->spec, &planned->axes));
    if (!hr_reduced_axes_given(&args->axes)) {
        planned->axes &= ~axes_that_vary(args->mean, in->spec.ndim);
        planned->axes &= ~axes_that_vary(args->stddev, in->spec.ndim);
    }
    hr_tensor slices = hr_reduced_tensor(in, planned->axes);
    HR_TRY(take_values("mean", args->mean, &slices, &planned->mean));
    return take_values("stddev", args->stddev, &slices, &planned->deviation);
}

/* A sample's own arguments are gone by the time of the launch. */
static hr_status keep_values(hr_sample *sample, given_values *values) {
    if (sample->device == HR_CPU || values->size == 0) {
        return HR_OK;
    }
    void *kept = hr_sample_keep(sample, values->size);
    if (!kept) {
        return HR_NO_MEMORY;
    }
    values->operand.data = memcpy(kept, values->operand.data, values->size);
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    normalize_plan *planned = sample->plan;
    memcpy(sample->outputs[0]->shape, sample->inputs[0]->shape, sizeof sample->inputs[0]->shape);
    HR_TRY(plan_for(sample->args, sample->inputs[0], planned));
    HR_TRY(keep_values(sample, &planned->mean));
    return keep_values(sample, &planned->deviation);
}

static hr_reduction reduction_of(const normalize_state *state, const hr_tensor *in) {
    hr_reduction reduction = state->reduction;
    reduction.in = in->spec.dtype;
    return reduction;
}

static hr_reduce_job reduce_job_of(const normalize_plan *planned, const hr_tensor *in) {
    hr_reduce_job job = hr_reduce_job_of(in->data, in->shape, in->spec.ndim, planned->axes);
    job.mean = planned->mean.operand;
    job.deviation = planned->deviation.operand;
    return job;
}

static size_t normalizer_size(const hr_reduce_job *job) {
    return 2 * job->output_count * sizeof(float);
}

static hr_status check_slices_agree(const hr_tensor *inputs, int count, unsigned axes) {
    hr_tensor first = hr_reduced_tensor(inputs, axes);
    int ndim = first.spec.ndim;
    for (int i = 1; i < count; i++) {
        hr_tensor other = hr_reduced_tensor(&inputs[i], axes);
        if (memcmp(first.shape, other.shape, ndim * sizeof *first.shape) != 0) {
            return hr_fail(HR_INVALID,
                           "with batch=True, samples must agree on the axes that are not reduced, "
                           "but sample 0 has the shape %s and sample %d has %s",
                           hr_format_shape(inputs->shape, ndim).text, i,
                           hr_format_shape(inputs[i].shape, ndim).text);
        }
    }
    return HR_OK;
}

/* On the host, the summary is the batch's normalizer. */
static hr_status summarize(hr_whole_batch *batch) {
    if (batch->count == 0) {
        return HR_OK;
    }
    const hr_tensor *inputs = batch->inputs[0];
    normalize_plan planned = {0};
    HR_TRY(plan_for(batch->args, inputs, &planned));
    HR_TRY(check_slices_agree(inputs, batch->count, planned.axes));
    if (batch->device == HR_GPU) {
        return HR_OK;
    }
    hr_reduce_job *jobs = hr_arena_allocate(batch->memory, batch->count * sizeof *jobs);
    if (!jobs) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        jobs[i] = reduce_job_of(&planned, &inputs[i]);
    }
    jobs->out = batch->summary = hr_arena_allocate(batch->memory, normalizer_size(jobs));
    if (!jobs->out) {
        return HR_NO_MEMORY;
    }
    hr_reduction reduction = reduction_of(batch->state, inputs);
    hr_reduce_run(&reduction, jobs, batch->count);
    return HR_OK;
}

static hr_status compile(const normalize_state *state, const hr_tensor *in,
                         hr_expression *expression) {
    hr_spec floats = hr_spec_of(HR_FLOAT32, 0, "");
    hr_spec inputs[INPUT_COUNT] = {in->spec, floats, floats};
    return hr_formula_compile(&state->formula, inputs, INPUT_COUNT, expression);
}

static void fill_operands(const hr_tensor *in, unsigned axes, const float *normalizer,
                          hr_operand operands[INPUT_COUNT]) {
    int ndim = in->spec.ndim;
    hr_tensor slices = hr_reduced_tensor(in, axes);
    operands[INPUT_DATA] = hr_operand_of(in->data, in->shape, ndim, in->shape, ndim);
    operands[INPUT_MEANS] = hr_operand_of(normalizer, slices.shape, ndim, in->shape, ndim);
    operands[INPUT_FACTORS] = operands[INPUT_MEANS];
    operands[INPUT_FACTORS].data = normalizer + hr_tensor_elements(&slices);
}

static hr_status run(hr_sample *sample) {
    const normalize_plan *planned = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    hr_reduce_job job = reduce_job_of(planned, in);
    if (takes_whole_batch(sample->args)) {
        job.out = sample->batch->summary;
    } else {
        job.out = hr_arena_allocate(sample->scratch, normalizer_size(&job));
        if (!job.out) {
            return HR_NO_MEMORY;
        }
        hr_reduction reduction = reduction_of(sample->state, in);
        hr_reduce_run(&reduction, &job, 1);
    }
    hr_expression expression;
    HR_TRY(compile(sample->state, in, &expression));
    hr_operand operands[INPUT_COUNT];
    fill_operands(in, planned->axes, job.out, operands);
    hr_elementwise_job application = {operands, sample->outputs[0]->data, hr_tensor_elements(in)};
    return hr_elementwise_run(&expression, &application, sample->scratch);
}

static hr_status upload_values(hr_queue *queue, const given_values *values, hr_operand *operand) {
    if (values->size == 0) {
        return HR_OK;
    }
    operand->data = hr_queue_upload(queue, values->operand.data, values->size);
    return operand->data ? HR_OK : HR_NO_MEMORY;
}

static hr_status launch_reduction(const hr_launch *batch, hr_reduce_job *jobs) {
    const normalize_plan *plans = batch->plans;
    bool together = takes_whole_batch(batch->args);
    for (int i = 0; i < batch->count; i++) {
        jobs[i] = reduce_job_of(&plans[i], &batch->inputs[0][i]);
        HR_TRY(upload_values(batch->queue, &plans[i].mean, &jobs[i].mean));
        HR_TRY(upload_values(batch->queue, &plans[i].deviation, &jobs[i].deviation));
        jobs[i].out = together && i > 0 ? jobs[0].out
                                        : hr_queue_scratch(batch->queue, normalizer_size(&jobs[i]));
        if (!jobs[i].out) {
            return HR_NO_MEMORY;
        }
    }
    hr_reduction reduction = reduction_of(batch->state, batch->inputs[0]);
    return hr_reduce_launch(&reduction, jobs, batch->count, together, batch->queue);
}

static bool suits_standardize(const hr_launch *batch, const hr_reduce_job *reductions) {
    hr_dtype from = batch->inputs[0]->spec.dtype;
    bool suits = (from == HR_UINT8 || from == HR_FLOAT32) && output_type(batch->args) == HR_FLOAT32;
    for (const hr_reduce_job *job = reductions; job < reductions + batch->count; job++) {
        suits = suits && job->kept.axis_count == 1 &&
                job->output_count * job->reduced_count <= INT32_MAX;
    }
    return suits;
}

static hr_status launch_standardize(const hr_launch *batch, const hr_reduce_job *reductions) {
    static const hr_kernel kernel = {"standardize", "standardize", HR_STANDARDIZE_THREADS};
    const normalize_args *args = batch->args;
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_standardize_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        const hr_reduce_job *reduction = &reductions[i];
        hr_standardize_job job = {
            .in = batch->inputs[0][i].data,
            .out = batch->outputs[0][i].data,
            .normalizer = reduction->out,
            .count = (uint32_t)(reduction->output_count * reduction->reduced_count),
            .run_length = (uint32_t)HR_MAX(reduction->kept.strides[0], 1),
            .slice_count = (uint32_t)reduction->output_count,
            .shift = args->shift,
            .from = batch->inputs[0][i].spec.dtype,
        };
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.count, HR_STANDARDIZE_TILE)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

static hr_status launch_expression(const hr_launch *batch, const hr_reduce_job *reductions) {
    const normalize_plan *plans = batch->plans;
    hr_queue *queue = batch->queue;
    hr_elementwise_job *jobs = hr_queue_host_scratch(queue, batch->count * sizeof *jobs);
    hr_table operands = hr_queue_table(queue, batch->count * INPUT_COUNT * sizeof(hr_operand));
    if (!jobs || !operands.host) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *in = &batch->inputs[0][i];
        int first = i * INPUT_COUNT;
        fill_operands(in, plans[i].axes, reductions[i].out, (hr_operand *)operands.host + first);
        jobs[i] = (hr_elementwise_job){(hr_operand *)operands.device + first,
                                       batch->outputs[0][i].data, hr_tensor_elements(in)};
    }
    hr_expression expression;
    HR_TRY(compile(batch->state, batch->inputs[0], &expression));
    return hr_elementwise_launch(&expression, jobs, batch->count, queue);
}

static hr_status launch(hr_launch *batch) {
    hr_reduce_job *reductions =
        hr_queue_host_scratch(batch->queue, batch->count * sizeof *reductions);
    if (!reductions) {
        return HR_NO_MEMORY;
    }
    HR_TRY(launch_reduction(batch, reductions));
    return suits_standardize(batch, reductions) ? launch_standardize(batch, reductions)
                                                : launch_expression(batch, reductions);
}

HR_OPERATOR(normalize) = {
    .info =
        {
            .name = "normalize",
            .help = "Computes scale * (input - mean) / stddev + shift.\n\n"
                    "Whichever of mean and stddev is not given is measured over the reduced axes. "
                    "Where the deviation is 0, the result is shift.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{hr_reduced_axes_rows, offsetof(normalize_args, axes)}, {normalize_rows, 0}},
    .args_size = sizeof(normalize_args),
    .state_size = sizeof(normalize_state),
    .plan_size = sizeof(normalize_plan),
    .takes_whole_batch = takes_whole_batch,
    .summarize = summarize,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
