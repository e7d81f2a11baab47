/* What the random number generators share: the shape and the type of their output. */
#ifndef HR_OPS_RANDOM_DISTRIBUTION_H
#define HR_OPS_RANDOM_DISTRIBUTION_H

#include "operator/operator.h"

/* The first member of a generator's arguments. */
typedef struct hr_distribution_args {
    hr_ints shape;
    hr_dtype dtype;
} hr_distribution_args;

/* The first member of its state. */
typedef struct hr_distribution_state {
    bool shape_per_sample;
    hr_dtype dtype;
} hr_distribution_state;

extern const hr_arg_info hr_distribution_rows[];

hr_status hr_distribution_setup(const hr_setup *setup, hr_dtype default_dtype);
hr_status hr_distribution_infer(hr_inference *inference);
hr_status hr_distribution_plan(hr_sample *sample);

#endif
