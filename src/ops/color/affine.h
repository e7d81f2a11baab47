/* The steps that operators share whose result is an affine map of each pixel. */
#ifndef HR_OPS_COLOR_AFFINE_H
#define HR_OPS_COLOR_AFFINE_H

#include "kernels/color/twist.h"
#include "operator/operator.h"

#define HR_FRAME_ARGUMENT (HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME)

typedef struct hr_affine_plan {
    hr_twist twist;
    bool is_fixed; /* if so, the next two hold */
    hr_fixed_twist fixed;
    hr_store store;
} hr_affine_plan;

hr_status hr_affine_infer(hr_inference *inference, hr_dtype dtype);
void hr_affine_plan_twist(hr_sample *sample, const hr_twist *twist);
hr_status hr_affine_run(hr_sample *sample);
hr_status hr_affine_launch(hr_launch *batch);
bool hr_affine_input_region(const hr_sample *sample, hr_region *region);
bool hr_affine_fold_store(hr_sample *sample, const hr_store *store);

/* A descriptor's members, but for its arguments, infer and plan. */
#define HR_AFFINE_OPERATOR(operator_name, help_text)                                               \
    .info = {.name = (operator_name),                                                              \
             .help = (help_text),                                                                  \
             .min_inputs = 1,                                                                      \
             .max_inputs = 1,                                                                      \
             .outputs = 1,                                                                         \
             .flags = HR_OP_FRAMES},                                                               \
    .plan_size = sizeof(hr_affine_plan), .run = hr_affine_run, .launch = hr_affine_launch,         \
    .input_region = hr_affine_input_region, .fold_store = hr_affine_fold_store

#endif
