#include "operator/operator.h"
#include "ops/math/promotion.h"

typedef struct arithmetic_args {
    int function;
} arithmetic_args;

static const hr_arg_info arithmetic_rows[] = {
    {HR_FIELD(arithmetic_args, function, HR_ARG_CHOICE), .choices = hr_math_names,
     .flags = HR_ARG_REQUIRED, .help = "What to compute from the inputs."},
    {0},
};

static bool ends_with(const char *text, const char *ending) {
    size_t text_length = strlen(text);
    size_t length = strlen(ending);
    return length <= text_length && strcmp(text + text_length - length, ending) == 0;
}

/* Operands line up at their last axes, where their layouts must agree. */
static hr_status infer_axes(const hr_inference *inference, hr_dtype dtype, hr_spec *out) {
    const char *longest = "";
    int ndim = 0;
    for (int k = 0; k < inference->input_count; k++) {
        const char *layout = inference->inputs[k].layout;
        if (ends_with(layout, longest)) {
            longest = layout;
        } else if (!ends_with(longest, layout)) {
            return hr_fail(HR_INVALID, "the operands' layouts \"%s\" and \"%s\" disagree", longest,
                           layout);
        }
        ndim = HR_MAX(ndim, inference->inputs[k].ndim);
    }
    *out = hr_spec_of(dtype, ndim, (int)strlen(longest) == ndim ? longest : "");
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const arithmetic_args *args = inference->args;
    hr_dtype types[HR_MAX_OPERANDS];
    for (int k = 0; k < inference->input_count; k++) {
        types[k] = inference->inputs[k].dtype;
    }
    hr_expression expression;
    HR_TRY(hr_expression_of(args->function, types, inference->input_count, &expression));
    return infer_axes(inference, expression.result, &inference->outputs[0]);
}

/* Grows `out`, whose rank is already the largest, to cover `in`. */
static hr_status broadcast(const hr_tensor *in, hr_tensor *out) {
    const hr_tensor before = *out;
    int64_t *extents = out->shape + out->spec.ndim - in->spec.ndim;
    for (int axis = 0; axis < in->spec.ndim; axis++) {
        if (extents[axis] == 1) {
            extents[axis] = in->shape[axis];
        } else if (in->shape[axis] != 1 && in->shape[axis] != extents[axis]) {
            return hr_fail(HR_INVALID, "the shapes %s and %s cannot be broadcast together",
                           hr_format_shape(before.shape, before.spec.ndim).text,
                           hr_format_shape(in->shape, in->spec.ndim).text);
        }
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const arithmetic_args *args = sample->args;
    hr_tensor *out = sample->outputs[0];
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = 1;
    }
    hr_dtype types[HR_MAX_OPERANDS];
    for (int k = 0; k < sample->input_count; k++) {
        HR_TRY(broadcast(sample->inputs[k], out));
        types[k] = sample->inputs[k]->spec.dtype;
        /* In `2 * images`, the file's name comes with the second input. */
        if (!out->origin.name) {
            out->origin = sample->inputs[k]->origin;
        }
    }
    return hr_expression_of(args->function, types, sample->input_count, sample->plan);
}

/* Each of `inputs` is an array, of which `sample` is taken. */
static void fill_job(hr_elementwise_job *job, const hr_tensor *const *inputs, int input_count,
                     int sample, const hr_tensor *out) {
    for (int k = 0; k < input_count; k++) {
        const hr_tensor *in = &inputs[k][sample];
        job->operands[k] =
            hr_operand_of(in->data, in->shape, in->spec.ndim, out->shape, out->spec.ndim);
    }
    job->out = out->data;
    job->count = hr_tensor_elements(out);
}

static hr_status run(hr_sample *sample) {
    hr_elementwise_job job;
    fill_job(&job, sample->inputs, sample->input_count, 0, sample->outputs[0]);
    hr_elementwise_run(sample->plan, &job);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernels[] = {
        [HR_DOMAIN_INTEGER] = {"elementwise", "elementwise_integer", HR_ELEMENTWISE_THREADS},
        [HR_DOMAIN_FLOAT] = {"elementwise", "elementwise_float", HR_ELEMENTWISE_THREADS},
        [HR_DOMAIN_DOUBLE] = {"elementwise", "elementwise_double", HR_ELEMENTWISE_THREADS},
    };
    hr_tiling tiling;
    HR_TRY(hr_tiling_start(&tiling, batch->queue, batch->count));
    hr_table table = hr_queue_table(batch->queue, batch->count * sizeof(hr_elementwise_job));
    hr_elementwise_job *jobs = table.host;
    if (!jobs) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        fill_job(&jobs[i], batch->inputs, batch->input_count, i, &batch->outputs[0][i]);
        hr_tiling_add(&tiling, HR_DIVIDE_UP(jobs[i].count, HR_ELEMENTWISE_TILE));
    }
    const hr_expression *expression = batch->plans;
    hr_elementwise_params params = {table.device, tiling.tiles, *expression};
    hr_queue_launch(batch->queue, &kernels[expression->domain], tiling.total, &params,
                    sizeof params);
    return HR_OK;
}

HR_OPERATOR(arithmetic) = {
    .info =
        {
            .name = "_arithmetic",
            .help = "Applies an operator or a mathematical function to each element, with "
                    "NumPy's broadcasting.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_OPERANDS,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{arithmetic_rows, 0}},
    .args_size = sizeof(arithmetic_args),
    .plan_size = sizeof(hr_expression),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
