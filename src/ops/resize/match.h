/* The `match` argument of resize and random_resized_crop, and its plans for Pillow's bytes. They
 * lie in the `pillow` member of an hr_resampling, whose other members stay zero. */
#ifndef HR_OPS_RESIZE_MATCH_H
#define HR_OPS_RESIZE_MATCH_H

#include "ops/resize/resampler.h"

typedef enum hr_match {
    HR_MATCH_DALI,
    HR_MATCH_PILLOW_12,
    HR_MATCH_PILLOW_13,
} hr_match;

typedef struct hr_match_args {
    int match; /* an hr_match */
} hr_match_args;

extern const hr_arg_info hr_match_rows[];

/* These refuse what Pillow cannot do, if it is to be matched. */
hr_status hr_match_setup(const hr_setup *setup, hr_match match, const hr_resampler_args *args);
hr_status hr_match_infer(const hr_inference *inference, hr_match match);

/* Like hr_resampler_plan(), for Pillow. `window` is the part of the input that counts as the
 * image, and the mappings count from its corner. */
hr_status hr_match_plan(hr_match match, hr_interp shape, hr_region window,
                        const hr_mapping *mappings, hr_sample *sample);

#endif
