/* The search for a random window that suits an image's boxes, whose coordinates run from 0 to 1. */
#ifndef HR_OPS_BOXES_CROP_SEARCH_H
#define HR_OPS_BOXES_CROP_SEARCH_H

#include "ops/boxes/box.h"

/* No search tries more windows. */
#define HR_MAX_CROP_ATTEMPTS 1000000

typedef enum hr_crop_measure {
    HR_INTERSECTION_OVER_UNION,
    HR_SHARE_OF_BOX,
} hr_crop_measure;

typedef struct hr_crop_rules {
    int axes;
    float image[HR_BOX_AXES]; /* its extents in pixels, or ones */
    const float *fixed_shape; /* in pixels; if NULL, scaling and aspect_ratio apply */
    hr_floats scaling;        /* the least and the greatest */
    hr_floats aspect_ratio;   /* likewise: for x/y, x/z and y/z, or once for all */
    hr_floats thresholds;
    hr_crop_measure measure;
    bool needs_all_boxes, allows_no_crop;
    bool retries_empty_windows; /* else one that keeps no box ends the round */
    int64_t attempts;           /* with one threshold */
    int64_t total_attempts;     /* negative for a default limit */
    float least_share;          /* of a box that is kept; if negative, its centre decides */
} hr_crop_rules;

typedef struct hr_box_window {
    float anchor[HR_BOX_AXES], shape[HR_BOX_AXES]; /* in pixels if the shape is fixed */
    hr_box box;
} hr_box_window;

/* Leaves in the list the boxes that are kept, relative to the window. */
hr_status hr_crop_search(const hr_crop_rules *rules, hr_rng *rng, hr_box_list *list,
                         hr_box_window *window);

#endif
