/* What the random resizes share: everything but the choice of a window and of a size. */
#ifndef HR_OPS_TORCHVISION_RESIZING_H
#define HR_OPS_TORCHVISION_RESIZING_H

#include "ops/resize/match.h"
#include "ops/resize/resampler.h"
#include "ops/torchvision/steps.h"

typedef struct hr_resizing_args {
    hr_ints size, filters;
    hr_match_args matching;
} hr_resizing_args;

extern const hr_arg_info hr_resizing_rows[];

hr_status hr_resizing_check(const hr_resizing_args *args);

/* Draws a filter, and plans to resize the window as if it had been cut out first. */
hr_status hr_resizing_plan(const hr_resizing_args *args, hr_region window, int32_t height,
                           int32_t width, hr_sample *sample);

/* Parts of a descriptor, for arguments that have a field called `resizing`. */
#define HR_RESIZING_GROUPS(owner)                                                                  \
    {hr_resizing_rows, offsetof(owner, resizing)}, {                                               \
        hr_match_rows, offsetof(owner, resizing.matching)                                          \
    }
#define HR_RESIZING_STEPS                                                                          \
    .plan_size = sizeof(hr_resampling), .infer = hr_steps_infer, .run = hr_resampler_run,          \
    .launch = hr_resampler_launch, .narrow = hr_resampler_narrow,                                  \
    .input_region = hr_resampler_input_region, .fold_store = hr_resampler_fold_store

#endif
