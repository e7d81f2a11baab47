/* The window of a crop, from its size and its relative position. */
#ifndef HR_OPS_CROP_WINDOW_H
#define HR_OPS_CROP_WINDOW_H

#include "operator/operator.h"

typedef struct hr_crop_args {
    hr_floats crop;
    float crop_d, crop_h, crop_w;
    float crop_pos_z, crop_pos_y, crop_pos_x;
    int rounding;
} hr_crop_args;

extern const hr_arg_info hr_crop_rows[];

/* The values of `out_of_bounds_policy`. */
enum {
    HR_BOUNDS_ERROR,
    HR_BOUNDS_PAD,
    HR_BOUNDS_TRIM,
};
#define HR_BOUNDS_CHOICES HR_CHOICES("error", "pad", "trim_to_shape")

/* A stretch of one axis. It may begin before the input, and end after it. */
typedef struct hr_crop_span {
    int64_t start, extent;
} hr_crop_span;

typedef struct hr_crop_window {
    hr_crop_span depth, height, width;
} hr_crop_window;

/* For setup. */
hr_status hr_crop_check(const hr_setup *setup, const hr_crop_args *args);

/* The window for an input of these extents. It may reach outside the input. */
hr_status hr_crop_place(const hr_crop_args *args, int64_t depth, int64_t height, int64_t width,
                        hr_crop_window *window);

/* The window for an image. One that reaches outside the image is refused. */
hr_status hr_crop_region(const hr_crop_args *args, int32_t height, int32_t width,
                         hr_region *region);

/* The part of a window that lies in the first two axes of this shape, for input_region. False if
 * there is none, or a region cannot hold it. */
bool hr_crop_overlap(hr_crop_span rows, hr_crop_span columns, const int64_t *shape,
                     hr_region *region);

#endif
