#include "ops/random/distribution.h"

typedef struct beta_args {
    hr_distribution_args output;
    hr_beta shapes;
} beta_args;

static const hr_arg_info beta_rows[] = {
    {HR_FIELD(hr_beta, alpha, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "A positive number; more draws the results towards 1."},
    {HR_FIELD(hr_beta, beta, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "A positive number; more draws them towards 0."},
    {0},
};

static hr_status check(hr_beta shapes) {
    if (shapes.alpha <= 0 || shapes.beta <= 0 || isinf(shapes.alpha) || isinf(shapes.beta)) {
        return hr_fail(HR_INVALID, "alpha and beta must be positive and finite, not %g and %g",
                       shapes.alpha, shapes.beta);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const hr_distribution_state *state = context->state;
    HR_TRY(hr_distribution_setup(context, 0, HR_FLOAT32));
    if (!hr_dtype_is_float(state->dtype)) {
        return hr_fail(HR_INVALID, "dtype must be a float type, not %s",
                       hr_dtype_name(state->dtype));
    }
    return check(((const beta_args *)context->args)->shapes);
}

static hr_status plan(hr_sample *sample) {
    hr_draw_job *job = sample->plan;
    job->beta = ((const beta_args *)sample->args)->shapes;
    HR_TRY(check(job->beta));
    return hr_distribution_plan(sample, HR_DRAW_BETA);
}

HR_OPERATOR(random_beta) = {
    .info =
        {
            .name = "random.beta",
            .help = "Draws numbers in [0, 1] from a beta distribution, as float32 by default.\n\n"
                    "An input lends its shape to the output.",
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{beta_rows, offsetof(beta_args, shapes)},
                   {hr_distribution_rows, offsetof(beta_args, output)}},
    .args_size = sizeof(beta_args),
    .state_size = sizeof(hr_distribution_state),
    .setup = setup,
    .plan = plan,
    HR_GENERATOR_STEPS,
};
