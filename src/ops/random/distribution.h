/* What the random number generators share: the shape and the type of their output, and the steps
 * that make the draws of an hr_draw_job, which is their plan. */
#ifndef HR_OPS_RANDOM_DISTRIBUTION_H
#define HR_OPS_RANDOM_DISTRIBUTION_H

#include "kernels/random/draw.h"
#include "operator/operator.h"

/* The first member of a generator's arguments. */
typedef struct hr_distribution_args {
    hr_ints shape;
    hr_dtype dtype;
} hr_distribution_args;

/* The first member of its state. */
typedef struct hr_distribution_state {
    bool shape_per_sample;
    int shape_input; /* the one that lends its shape, or -1 */
    hr_dtype dtype;
} hr_distribution_state;

extern const hr_arg_info hr_distribution_rows[];
extern const hr_arg_info hr_distribution_shape_rows[]; /* in place of those, with no dtype */

/* An input that follows the operator's `own_inputs` lends its shape. */
bool hr_distribution_is_small(const hr_setup *setup, int own_inputs);
hr_status hr_distribution_setup(const hr_setup *setup, int own_inputs, hr_dtype default_dtype);
hr_status hr_distribution_infer(hr_inference *inference);

/* Whether numbers of about this magnitude must be drawn as doubles, to be fair in this type. */
bool hr_needs_precision(hr_dtype dtype, float magnitude);

/* Sets the output's shape, and starts the job. */
hr_status hr_distribution_plan(hr_sample *sample, hr_draw_kind kind);

/* Starts the job, with a draw for each element of the output. The caller adds its parameters. */
hr_draw_job *hr_draws_start(hr_sample *sample, hr_draw_kind kind);

/* Memory for a table of an HR_DRAW_CHOICE. NULL means HR_NO_MEMORY. */
void *hr_draws_table(hr_sample *sample, size_t size);

bool hr_draws_stay_on_host(const hr_setup *setup);
hr_status hr_draws_run(hr_sample *sample);
hr_status hr_draws_launch(hr_launch *batch);

#define HR_DRAW_STEPS                                                                              \
    .plan_size = sizeof(hr_draw_job), .run = hr_draws_run, .launch = hr_draws_launch

/* For a generator with no inputs of its own. */
#define HR_GENERATOR_STEPS                                                                         \
    HR_DRAW_STEPS, .stays_on_host = hr_draws_stay_on_host, .infer = hr_distribution_infer

#endif
