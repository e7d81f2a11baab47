/* The window of a random crop, chosen by area and aspect ratio. */
#ifndef HR_OPS_CROP_RANDOM_WINDOW_H
#define HR_OPS_CROP_RANDOM_WINDOW_H

#include "base/random.h"
#include "base/status.h"
#include "operator/arguments.h"

typedef struct hr_random_window_args {
    hr_floats random_area;
    hr_floats random_aspect_ratio;
    int64_t num_attempts;
} hr_random_window_args;

extern const hr_arg_info hr_random_window_rows[];

/* For setup. */
hr_status hr_random_window_check(const hr_random_window_args *args);

/* The window lies inside the image, and is empty only if the image is. */
hr_region hr_random_window(const hr_random_window_args *args, hr_rng *rng, int32_t height,
                           int32_t width);

#endif
