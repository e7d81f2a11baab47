/* The objects of a map of labels: sets of equal elements that are joined along the axes. */
#ifndef HR_OPS_SEGMENTATION_OBJECTS_H
#define HR_OPS_SEGMENTATION_OBJECTS_H

#include "device/arena.h"
#include "tensor/tensor.h"

typedef struct hr_object {
    int32_t start[HR_MAX_DIMS], end[HR_MAX_DIMS];
    int64_t label;
} hr_object;

typedef struct hr_objects {
    hr_object *items; /* in the order of their first elements */
    int64_t count;
} hr_objects;

/* The map holds integers, and has an axis or more, with extents that fit in int32. */
hr_status hr_find_objects(const hr_tensor *map, int64_t background, hr_arena *scratch,
                          hr_objects *objects);

#endif
