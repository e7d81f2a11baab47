/* The arguments that give a resize its output size and its region of the input. */
#ifndef HR_OPS_RESIZE_SIZING_H
#define HR_OPS_RESIZE_SIZING_H

#include "kernels/resample.h"
#include "operator/operator.h"

typedef struct hr_sizing_args {
    hr_floats size;
    float resize_x, resize_y, resize_z;
    float resize_shorter, resize_longer;
    int mode;
    hr_floats max_size;
    hr_floats roi_start, roi_end;
    bool roi_relative;
    bool subpixel_scale;
} hr_sizing_args;

/* Which of the arguments were given. */
typedef struct hr_sizing {
    bool has_size, has_shorter, has_longer, has_roi;
} hr_sizing;

extern const hr_arg_info hr_sizing_rows[];

hr_status hr_sizing_setup(const hr_setup *setup, hr_sizing *sizing);

/* Gives a mapping for each of the input's `axes` extents. */
hr_status hr_sizing_plan(const hr_sizing *sizing, const hr_sizing_args *args, int axes,
                         const int32_t *extents, hr_mapping *mappings);

#endif
