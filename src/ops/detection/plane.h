/* What the detection operators pass to each other, as float32 tensors. Positions are in pixels,
 * from the outer corner of a picture's first pixel. */
#ifndef HR_OPS_DETECTION_PLANE_H
#define HR_OPS_DETECTION_PLANE_H

#include <math.h>

#include "operator/operator.h"

/* Floats still place a pixel's edge closely at this distance. */
#define HR_PLANE_MAX_EXTENT (1 << 16)

typedef struct hr_spot {
    float x, y;
} hr_spot;

typedef struct hr_rectangle {
    float left, top, right, bottom;
} hr_rectangle;

typedef struct hr_size {
    float height, width;
} hr_size;

/* Takes (x, y, 1) of one picture to (x, y) of the next. */
typedef struct hr_motion {
    float xx, xy, x_shift;
    float yx, yy, y_shift;
} hr_motion;

/* Where an image lies in a picture. `source` is the part of it that fills `window`, in shares of
 * its extents; along a mirrored axis, that runs backwards. */
typedef struct hr_tile_place {
    hr_rectangle window, source;
} hr_tile_place;

static inline hr_spot hr_motion_apply(const hr_motion *motion, hr_spot spot) {
    return (hr_spot){motion->xx * spot.x + motion->xy * spot.y + motion->x_shift,
                     motion->yx * spot.x + motion->yy * spot.y + motion->y_shift};
}

static inline float hr_motion_determinant(const hr_motion *motion) {
    return motion->xx * motion->yy - motion->xy * motion->yx;
}

static inline bool hr_motion_turns(const hr_motion *motion) {
    return motion->xy != 0 || motion->yx != 0;
}

/* `first`, and then `second`. */
hr_motion hr_motion_chain(const hr_motion *first, const hr_motion *second);
hr_motion hr_motion_invert(const hr_motion *motion);

/* Clockwise from the top left. */
#define HR_CORNERS 4
void hr_rectangle_corners(hr_rectangle rectangle, hr_spot corners[HR_CORNERS]);

#define HR_NO_BOUNDS ((hr_rectangle){INFINITY, INFINITY, -INFINITY, -INFINITY})
void hr_rectangle_include(hr_rectangle *bounds, hr_spot spot);

/* From one number for a square, or a height and a width. */
hr_status hr_size_of(hr_floats numbers, hr_size *size);

/* These check an input and copy it. A motion must have an inverse. */
hr_status hr_take_size(const hr_tensor *tensor, hr_size *size);
hr_status hr_take_motion(const hr_tensor *tensor, hr_motion *motion);
hr_status hr_take_place(const hr_tensor *tensor, hr_tile_place *place);

/* These fill an output: of two axes for a motion, and otherwise of one. */
hr_status hr_give_floats(hr_sample *sample, int output, const void *floats, size_t size);
hr_status hr_give_motion(hr_sample *sample, int output, hr_motion motion);

#define HR_FLOATS_SPEC hr_spec_of(HR_FLOAT32, 1, "")
#define HR_MOTION_SPEC hr_spec_of(HR_FLOAT32, 2, "")

#endif
