#include "ops/random/distribution.h"

typedef struct normal_args {
    hr_distribution_args output;
    hr_normal normal;
} normal_args;

static const hr_arg_info normal_rows[] = {
    {HR_FIELD(hr_normal, mean, HR_ARG_FLOAT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "The mean of the distribution."},
    {HR_FIELD(hr_normal, stddev, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "Its standard deviation."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    return hr_distribution_setup(context, 0, HR_FLOAT32);
}

static hr_status plan(hr_sample *sample) {
    hr_normal normal = ((const normal_args *)sample->args)->normal;
    ((hr_draw_job *)sample->plan)->normal = normal;
    float magnitude = fabsf(normal.mean) + fabsf(normal.stddev);
    bool precise = hr_needs_precision(sample->outputs[0]->spec.dtype, magnitude);
    return hr_distribution_plan(sample, precise ? HR_DRAW_PRECISE_NORMAL : HR_DRAW_NORMAL);
}

HR_OPERATOR(random_normal) = {
    .info =
        {
            .name = "random.normal",
            .help = "Draws numbers from a normal distribution, as float32 by default.\n\n"
                    "An input lends its shape to the output. Integers are rounded, and saturate.",
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{normal_rows, offsetof(normal_args, normal)},
                   {hr_distribution_rows, offsetof(normal_args, output)}},
    .args_size = sizeof(normal_args),
    .state_size = sizeof(hr_distribution_state),
    .setup = setup,
    .plan = plan,
    HR_GENERATOR_STEPS,
};
