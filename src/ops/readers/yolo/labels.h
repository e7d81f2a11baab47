/* YOLO's label files: a line for each object, with its class and then a box, a polygon, or a box
 * and keypoints. Coordinates are shares of the image's width and height. */
#ifndef HR_OPS_READERS_YOLO_LABELS_H
#define HR_OPS_READERS_YOLO_LABELS_H

#include <limits.h>

#include "base/status.h"
#include "device/arena.h"

typedef struct hr_yolo_object {
    int32_t label;
    float box[4];        /* left, top, right and bottom */
    const float *points; /* of its polygon or its keypoints, as the line has them */
    int64_t vertex_count;
    int keypoint_numbers; /* 2, or 3 with the visibility */
} hr_yolo_object;

typedef struct hr_yolo_labels {
    hr_yolo_object *objects;
    int64_t count;
} hr_yolo_labels;

/* The last folder named "images" becomes "labels", and the ending ".txt". `folder` may be NULL. */
hr_status hr_yolo_label_path(const char *folder, const char *image, char path[PATH_MAX]);

/* `folder` is the descriptor that a relative path starts from. A file that is missing has no
 * objects. The result lies in `scratch`. A wrong line is HR_BAD_SAMPLE, and is named. */
hr_status hr_yolo_read(int folder, const char *path, int64_t keypoints, hr_arena *scratch,
                       hr_yolo_labels *labels);

#endif
