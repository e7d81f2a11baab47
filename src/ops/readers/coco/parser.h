/* Reads the JSON of COCO annotations. */
#ifndef HR_OPS_READERS_COCO_PARSER_H
#define HR_OPS_READERS_COCO_PARSER_H

#include "ops/readers/coco/dataset.h"

typedef struct hr_coco_category {
    int64_t id;
    int64_t label; /* its place in the file, from 1 */
} hr_coco_category;

/* Appends images, categories and the selected objects in the file's order, with no link between
 * them but their ids. Masks are read if set->has_masks, and keypoints likewise. */
hr_status hr_coco_parse(const char *path, const hr_coco_selection *selection, hr_coco_dataset *set,
                        hr_vector *categories);

#endif
