#include <inttypes.h>

#include "ops/random/distribution.h"

typedef struct uniform_args {
    hr_distribution_args output;
    hr_floats range;
    hr_floats values;
} uniform_args;

typedef struct uniform_state {
    hr_distribution_state output;
    bool from_values;
} uniform_state;

static const hr_arg_info uniform_rows[] = {
    {HR_FIELD(uniform_args, range, HR_ARG_FLOATS), HR_DEFAULT(-1, 1), .flags = HR_ARG_PER_SAMPLE,
     .help = "The interval [low, high) to draw from. An integer dtype rounds the draws, so that "
             "both ends occur, each half as often as a number between them."},
    {HR_FIELD(uniform_args, values, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "Numbers to choose among with equal chances, in place of range."},
    {0},
};

static hr_status check(const uniform_args *args, const uniform_state *state) {
    if (state->from_values) {
        return args->values.count > 0 ? HR_OK : hr_fail(HR_INVALID, "values is empty");
    }
    if (args->range.count != 2) {
        return hr_fail(HR_INVALID, "range needs 2 values, low and high, but has %" PRId64,
                       args->range.count);
    }
    float low = args->range.values[0];
    float high = args->range.values[1];
    if (!isfinite(low) || !isfinite(high) || low > high) {
        return hr_fail(HR_INVALID, "range must be finite and go from low to high, not [%g, %g]",
                       low, high);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    uniform_state *state = context->state;
    HR_TRY(hr_distribution_setup(context, 0, HR_FLOAT32));
    if (state->output.dtype == HR_BOOL) {
        return hr_fail(HR_INVALID, "dtype cannot be bool: use random.coin_flip");
    }
    state->from_values = hr_setup_given(context, "values");
    if (state->from_values && hr_setup_given(context, "range")) {
        HR_TRY(hr_setup_warn(context, "range has no effect, because values is given"));
    }
    return hr_setup_per_sample(context, "values") ? HR_OK : check(context->args, state);
}

static hr_status plan_values(hr_sample *sample, hr_floats values) {
    hr_dtype dtype = sample->outputs[0]->spec.dtype;
    void *items = hr_draws_table(sample, values.count * hr_dtype_size(dtype));
    if (!items) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < values.count; i++) {
        hr_store_float(items, dtype, i, values.values[i]);
    }
    hr_draw_job *job = sample->plan;
    job->choice = (hr_choice){.items = items, .item_count = values.count, .item_length = 1};
    return hr_distribution_plan(sample, HR_DRAW_CHOICE);
}

static hr_status plan(hr_sample *sample) {
    const uniform_args *args = sample->args;
    const uniform_state *state = sample->state;
    HR_TRY(check(args, state));
    if (state->from_values) {
        return plan_values(sample, args->values);
    }
    float low = args->range.values[0];
    float high = args->range.values[1];
    hr_draw_job *job = sample->plan;
    job->uniform =
        (hr_uniform){low, high, nextafterf(high, low), nextafter((double)high, (double)low)};
    bool precise = hr_needs_precision(state->output.dtype, HR_MAX(-low, high));
    return hr_distribution_plan(sample, precise ? HR_DRAW_PRECISE_UNIFORM : HR_DRAW_UNIFORM);
}

HR_OPERATOR(random_uniform) = {
    .info =
        {
            .name = "random.uniform",
            .help = "Draws numbers evenly from a range or from a list, as float32 by default.\n\n"
                    "An input lends its shape to the output.",
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{uniform_rows, 0}, {hr_distribution_rows, offsetof(uniform_args, output)}},
    .args_size = sizeof(uniform_args),
    .state_size = sizeof(uniform_state),
    .setup = setup,
    .plan = plan,
    HR_GENERATOR_STEPS,
};
