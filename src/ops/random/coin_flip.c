#include "ops/random/distribution.h"

typedef struct coin_flip_args {
    hr_distribution_args output;
    float probability;
} coin_flip_args;

static const hr_arg_info coin_flip_rows[] = {
    {HR_FIELD(coin_flip_args, probability, HR_ARG_FLOAT), HR_DEFAULT(0.5),
     .flags = HR_ARG_PER_SAMPLE, .help = "The chance of a 1."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    return hr_distribution_setup(context, 0, HR_INT32);
}

static hr_status plan(hr_sample *sample) {
    const coin_flip_args *args = sample->args;
    hr_draw_job *job = sample->plan;
    job->heads = hr_threshold_of(args->probability);
    return hr_distribution_plan(sample, HR_DRAW_COIN);
}

HR_OPERATOR(random_coin_flip) = {
    .info =
        {
            .name = "random.coin_flip",
            .help = "Draws 1 with the given probability and 0 otherwise, as int32 by default.\n\n"
                    "An input lends its shape to the output.",
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{coin_flip_rows, 0}, {hr_distribution_rows, offsetof(coin_flip_args, output)}},
    .args_size = sizeof(coin_flip_args),
    .state_size = sizeof(hr_distribution_state),
    .setup = setup,
    .plan = plan,
    HR_GENERATOR_STEPS,
};
