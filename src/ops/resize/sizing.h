/* The arguments that give a resize its output size and its region of the input. */
#ifndef HR_OPS_RESIZE_SIZING_H
#define HR_OPS_RESIZE_SIZING_H

#include "kernels/resize/resample.h"
#include "operator/operator.h"

typedef enum hr_size_rounding {
    HR_SIZE_ROUND,
    HR_SIZE_TRUNCATE,
    HR_SIZE_CEIL,
} hr_size_rounding;

typedef struct hr_sizing_args {
    hr_floats size;
    float resize_x, resize_y, resize_z;
    float resize_shorter, resize_longer;
    int mode;
    hr_floats max_size;
    hr_floats roi_start, roi_end;
    bool roi_relative;
    bool subpixel_scale;
    /* These have no rows here. */
    hr_size_rounding rounding;
    hr_floats alignment; /* the point of a region that subpixel_scale keeps; if empty, the centre */
} hr_sizing_args;

/* Which of the arguments were given, and how to read them. */
typedef struct hr_sizing {
    bool has_size, has_shorter, has_longer, has_roi;
    bool as_torchvision; /* for images: its rule for a shorter or longer side, and no subpixels */
} hr_sizing;

extern const hr_arg_info hr_sizing_rows[];
#define HR_SIZING_ROWS_BUT_SIZES (hr_sizing_rows + 6) /* from `mode` on */

/* The second does only the part that concerns the region. */
hr_status hr_sizing_setup(const hr_setup *setup, hr_sizing *sizing);
hr_status hr_sizing_setup_region(const hr_setup *setup, hr_sizing *sizing);

/* For infer: whether the lists that are constant suit an input with that many resized axes. */
hr_status hr_sizing_check(const hr_sizing_args *args, int axes);

/* Whether `mode` takes the size as a bound. */
bool hr_sizing_is_bound(const hr_sizing_args *args);

/* Gives a mapping for each of the input's `axes` extents. More than three need `size`. */
hr_status hr_sizing_plan(const hr_sizing *sizing, const hr_sizing_args *args, int axes,
                         const int32_t *extents, hr_mapping *mappings);

#endif
