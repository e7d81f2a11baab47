/* What the transforms.* operators share. Each plans an hr_point_map of its own, which is then
 * composed with its inputs: matrices of n rows and n + 1 columns, the last being the offset. */
#ifndef HR_OPS_COORDINATES_COMPOSITION_H
#define HR_OPS_COORDINATES_COMPOSITION_H

#include "kernels/boxes/points.h"
#include "operator/operator.h"

/* The first member of each operator's argument struct. */
typedef struct hr_composition_args {
    bool reverse_order;
} hr_composition_args;

extern const hr_arg_info hr_composition_rows[];

/* The rows of input 0, or `otherwise` without one. */
int64_t hr_composition_dimensions(const hr_sample *sample, int64_t otherwise);

/* Starts the plan as the identity, checks the inputs against it, and sets the output's shape. */
hr_status hr_composition_start(hr_sample *sample, int64_t dimensions);

hr_status hr_composition_infer(hr_inference *inference);
hr_status hr_composition_run(hr_sample *sample);

#endif
