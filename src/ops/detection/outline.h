/* Closed polygons, and what a picture shows of them. */
#ifndef HR_OPS_DETECTION_OUTLINE_H
#define HR_OPS_DETECTION_OUTLINE_H

#include "ops/detection/plane.h"

typedef struct hr_outline {
    const hr_spot *vertices;
    int64_t count;
} hr_outline;

/* The results of these two may lie in `scratch`. */
hr_status hr_outline_move(hr_outline *outline, const hr_motion *motion, hr_arena *scratch);

/* Parts that the border separates stay joined by edges along it, which enclose nothing. */
hr_status hr_outline_clip(hr_outline *outline, hr_size picture, hr_arena *scratch);

double hr_outline_area(hr_outline outline);

/* Widens the bounds to a clipped outline, leaving out the edges that enclose nothing. */
void hr_outline_include(hr_outline outline, hr_size picture, hr_rectangle *bounds);

#endif
