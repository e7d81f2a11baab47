/* Draws an image's objects into a map of labels. Each covers the pixels that the COCO API gives
 * it, and where they overlap the greater label wins. */
#ifndef HR_OPS_READERS_COCO_MASK_H
#define HR_OPS_READERS_COCO_MASK_H

#include "ops/readers/coco/dataset.h"

/* `labels` has the image's height and width. */
hr_status hr_coco_draw(const hr_coco_dataset *set, const hr_coco_image *image, int32_t *labels,
                       hr_arena *scratch);

#endif
