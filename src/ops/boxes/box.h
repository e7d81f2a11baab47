/* Boxes of two or three dimensions, and the tensors that hold them as rows. */
#ifndef HR_OPS_BOXES_BOX_H
#define HR_OPS_BOXES_BOX_H

#include "operator/operator.h"

#define HR_BOX_AXES 3 /* x, y and z */

/* A flat box spans 0 to 1 in z, so its volume is its area. */
typedef struct hr_box {
    float low[HR_BOX_AXES], high[HR_BOX_AXES];
} hr_box;

#define HR_UNIT_BOX ((hr_box){{0, 0, 0}, {1, 1, 1}})

/* Where a row keeps each number. */
typedef struct hr_box_layout {
    int axes;
    int low[HR_BOX_AXES], high[HR_BOX_AXES];
    bool has_extents; /* rather than upper edges */
} hr_box_layout;

typedef struct hr_box_list {
    hr_box *boxes;
    int64_t *rows; /* of the input, which each came from */
    int64_t count;
} hr_box_list;

/* From letters such as "xyXY" or "xyzWHD". */
hr_status hr_box_layout_parse(const char *letters, hr_box_layout *layout);

/* For infer: the boxes are input `first`, and labels follow if there is a further input. */
hr_status hr_boxes_check_specs(const hr_inference *inference, int first);

/* Checks the length of the rows, and that there is a label for each. */
hr_status hr_boxes_check_shapes(const hr_sample *sample, int first, int axes);

/* Reads the boxes, after that check, into scratch memory. */
hr_status hr_boxes_read(hr_sample *sample, int input, const hr_box_layout *layout,
                        hr_box_list *list);

/* Allocates and fills that output, and the next with the boxes' labels if `input` has them. */
hr_status hr_boxes_write(hr_sample *sample, int input, int output, const hr_box_layout *layout,
                         const hr_box_list *list);

HR_INLINE float hr_box_volume(const hr_box *box) {
    float volume = 1;
    for (int axis = 0; axis < HR_BOX_AXES; axis++) {
        volume *= HR_MAX(box->high[axis] - box->low[axis], 0);
    }
    return volume;
}

/* The nearest box that lies within the bounds. */
HR_INLINE hr_box hr_box_clip(const hr_box *box, const hr_box *bounds) {
    hr_box clipped;
    for (int axis = 0; axis < HR_BOX_AXES; axis++) {
        clipped.low[axis] = HR_CLAMP(box->low[axis], bounds->low[axis], bounds->high[axis]);
        clipped.high[axis] = HR_CLAMP(box->high[axis], bounds->low[axis], bounds->high[axis]);
    }
    return clipped;
}

HR_INLINE float hr_box_shared_volume(const hr_box *box, const hr_box *bounds) {
    hr_box shared = hr_box_clip(box, bounds);
    return hr_box_volume(&shared);
}

/* The part of the box's volume that lies within the bounds; 0 if it has none. */
HR_INLINE float hr_box_share_within(const hr_box *box, const hr_box *bounds) {
    float shared = hr_box_shared_volume(box, bounds);
    return shared > 0 ? shared / hr_box_volume(box) : 0;
}

#endif
