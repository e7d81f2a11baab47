/* The operators whose state is a formula. */
#include "kernels/math/elementwise_run.h"
#include "ops/math/description.h"
#include "ops/math/expression.h"
#include "ops/math/promotion.h"

typedef struct arithmetic_args {
    int function;
} arithmetic_args;

static const hr_arg_info arithmetic_rows[] = {
    {HR_FIELD(arithmetic_args, function, HR_ARG_CHOICE), .choices = hr_math_names,
     .flags = HR_ARG_REQUIRED, .help = "What to compute from the inputs."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const arithmetic_args *args = context->args;
    for (int k = 0; k < context->input_count; k++) {
        hr_formula_add(context->state, hr_term_load(k));
    }
    hr_formula_add(context->state, hr_term_call(args->function, context->input_count));
    return HR_OK;
}

static bool as_formula(const void *args, const void *state, hr_formula *formula) {
    (void)args;
    *formula = *(const hr_formula *)state;
    return true;
}

static hr_status infer(hr_inference *inference) {
    return hr_formula_infer(inference->state, inference->inputs, &inference->outputs[0]);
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
    hr_tensor *out = sample->outputs[0];
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = 1;
    }
    for (int k = 0; k < sample->input_count; k++) {
        HR_TRY(broadcast(sample->inputs[k], out));
        /* In `gain * images`, the file's name comes with the second input. */
        if (!out->origin.name) {
            out->origin = sample->inputs[k]->origin;
        }
    }
    return HR_OK;
}

static hr_status compile(const hr_formula *formula, const hr_tensor *const *inputs, int input_count,
                         hr_expression *expression) {
    hr_spec specs[HR_MAX_TERMS];
    for (int k = 0; k < input_count; k++) {
        specs[k] = inputs[k]->spec;
    }
    return hr_formula_compile(formula, specs, input_count, expression);
}

static hr_operand operand_of(const hr_tensor *in, const hr_tensor *out) {
    return hr_operand_of(in->data, in->shape, in->spec.ndim, out->shape, out->spec.ndim);
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *out = sample->outputs[0];
    hr_expression expression;
    HR_TRY(compile(sample->state, sample->inputs, sample->input_count, &expression));
    hr_operand inputs[HR_MAX_TERMS];
    for (int k = 0; k < sample->input_count; k++) {
        inputs[k] = operand_of(sample->inputs[k], out);
    }
    hr_elementwise_job job = {inputs, out->data, hr_tensor_elements(out)};
    return hr_elementwise_run(&expression, &job, sample->scratch);
}

static hr_status launch(hr_launch *batch) {
    int input_count = batch->input_count;
    hr_expression expression;
    HR_TRY(compile(batch->state, batch->inputs, input_count, &expression));
    hr_table inputs = hr_queue_table(batch->queue, batch->count * input_count * sizeof(hr_operand));
    hr_elementwise_job *jobs = hr_queue_host_scratch(batch->queue, batch->count * sizeof *jobs);
    if (!inputs.host || !jobs) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *out = &batch->outputs[0][i];
        for (int k = 0; k < input_count; k++) {
            ((hr_operand *)inputs.host)[i * input_count + k] =
                operand_of(&batch->inputs[k][i], out);
        }
        jobs[i] = (hr_elementwise_job){(hr_operand *)inputs.device + i * input_count, out->data,
                                       hr_tensor_elements(out)};
    }
    return hr_elementwise_launch(&expression, jobs, batch->count, batch->queue);
}

#define FORMULA_STEPS                                                                              \
    .state_size = sizeof(hr_formula), .infer = infer, .plan = plan, .run = run, .launch = launch,  \
    .as_formula = as_formula

HR_OPERATOR(arithmetic) = {
    .info =
        {
            .name = HR_FORMULA_OPERATOR,
            .help = "Applies an operator or a mathematical function to each element, with "
                    "NumPy's broadcasting.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_OPERANDS,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{arithmetic_rows, 0}},
    .args_size = sizeof(arithmetic_args),
    .setup = setup,
    FORMULA_STEPS,
};

static hr_status setup_from_description(const hr_setup *context) {
    return hr_description_parse(context->args, context->input_count, context->state);
}

HR_OPERATOR(arithmetic_generic_op) = {
    .info =
        {
            .name = "arithmetic_generic_op",
            .help = "Evaluates an expression that is given as text.\n\n"
                    "Python's operators and headrace.math are the usual way to write one.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_TERMS,
            .outputs = 1,
        },
    .arg_groups = {{hr_description_rows, 0}},
    .args_size = sizeof(hr_description),
    .setup = setup_from_description,
    FORMULA_STEPS,
};
