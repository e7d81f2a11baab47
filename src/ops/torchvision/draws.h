/* Draws that several of torchvision's transforms make. */
#ifndef HR_OPS_TORCHVISION_DRAWS_H
#define HR_OPS_TORCHVISION_DRAWS_H

#include <math.h>

#include "operator/operator.h"

#define HR_BOX_ATTEMPTS 10

static inline double hr_draw_between(hr_rng *rng, double low, double high) {
    return low + hr_rng_unit(rng) * (high - low);
}

/* From 0 to `last`, which is included. */
static inline int32_t hr_draw_up_to(hr_rng *rng, int64_t last) {
    return (int32_t)hr_rng_below(rng, (uint64_t)last + 1);
}

/* Its logarithm is uniform. */
static inline double hr_draw_ratio(hr_rng *rng, hr_floats ends) {
    return exp(hr_draw_between(rng, log((double)ends.values[0]), log((double)ends.values[1])));
}

/* A box's sides, in whole pixels. Crops and erasing take their ratio opposite ways round. */
typedef struct hr_box_sides {
    double numerator, denominator;
} hr_box_sides;

static inline hr_box_sides hr_draw_sides(hr_rng *rng, double area, hr_floats scale,
                                         hr_floats ratio) {
    double covered = area * hr_draw_between(rng, scale.values[0], scale.values[1]);
    double aspect = hr_draw_ratio(rng, ratio);
    return (hr_box_sides){rint(sqrt(covered * aspect)), rint(sqrt(covered / aspect))};
}

static inline hr_status hr_check_box_ranges(hr_floats scale, hr_floats ratio) {
    if (scale.count != 2 || ratio.count != 2) {
        return hr_fail(HR_INVALID, "`scale` and `ratio` need two numbers each");
    }
    return HR_OK;
}

/* A box of that size, anywhere in the image. */
static inline hr_region hr_draw_place(hr_rng *rng, int32_t height, int32_t width,
                                      int64_t image_height, int64_t image_width) {
    int32_t y = hr_draw_up_to(rng, image_height - height);
    int32_t x = hr_draw_up_to(rng, image_width - width);
    return (hr_region){y, x, height, width};
}

#endif
