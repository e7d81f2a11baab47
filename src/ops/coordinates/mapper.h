/* The run and launch of any operator whose plan is an hr_point_map for input 0. */
#ifndef HR_OPS_COORDINATES_MAPPER_H
#define HR_OPS_COORDINATES_MAPPER_H

#include "kernels/boxes/points.h"
#include "operator/operator.h"

/* Starts the plan as the identity, and gives the output the input's shape. */
hr_point_map *hr_mapper_start(hr_sample *sample, int coordinates);

/* For an operator that takes float32, and gives the same rank with no layout. */
hr_status hr_mapper_infer_floats(hr_inference *inference);

hr_status hr_mapper_run(hr_sample *sample);
hr_status hr_mapper_launch(hr_launch *batch);

#define HR_MAPPER_METHODS                                                                          \
    .plan_size = sizeof(hr_point_map), .run = hr_mapper_run, .launch = hr_mapper_launch

#endif
