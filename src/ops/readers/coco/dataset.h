/* The annotations of a COCO data set, in flat arrays that refer to each other by index. */
#ifndef HR_OPS_READERS_COCO_DATASET_H
#define HR_OPS_READERS_COCO_DATASET_H

#include "base/vector.h"
#include "operator/operator.h"

/* Bounds extents and vertices, so that drawing a mask is quick and cannot overflow. */
#define HR_COCO_MAX_EXTENT (1 << 20)

typedef struct hr_coco_span {
    int64_t first, count;
} hr_coco_span;

typedef struct hr_coco_image {
    int64_t id;   /* of text that is no number, a digest */
    int64_t name; /* where it starts in HR_COCO_NAMES */
    hr_coco_span objects;
    int32_t width, height; /* 0 where the file does not say */
    int64_t id_is_text;
} hr_coco_image;

typedef struct hr_coco_object {
    int64_t image_id;
    int64_t category; /* the id that the file gives, until it is replaced by the label */
    int64_t place;    /* in the file */
    float box[4];     /* x, y, width and height, in pixels */
    hr_coco_span polygons;
    hr_coco_span runs;
} hr_coco_object;

typedef struct hr_coco_vertex {
    float x, y;
} hr_coco_vertex;

typedef struct hr_coco_keypoint {
    float x, y, visibility;
} hr_coco_keypoint;

typedef struct hr_coco_pose {
    int64_t place; /* of its object */
    hr_coco_span keypoints;
} hr_coco_pose;

typedef enum hr_coco_table {
    HR_COCO_IMAGES,    /* hr_coco_image, in the order of reading */
    HR_COCO_OBJECTS,   /* hr_coco_object */
    HR_COCO_POLYGONS,  /* hr_coco_span, of vertices */
    HR_COCO_VERTICES,  /* hr_coco_vertex */
    HR_COCO_RUNS,      /* uint32_t: lengths of background and object in turn, down the columns */
    HR_COCO_NAMES,     /* char */
    HR_COCO_POSES,     /* hr_coco_pose, by place */
    HR_COCO_KEYPOINTS, /* hr_coco_keypoint */
    HR_COCO_TABLE_COUNT,
} hr_coco_table;

/* All zeros is the empty set. */
typedef struct hr_coco_dataset {
    hr_vector tables[HR_COCO_TABLE_COUNT];
    bool ltrb, ratio; /* how coordinates are to be given */
    bool has_masks, has_keypoints;
} hr_coco_dataset;

/* Which images and objects to keep, and how to label them. */
typedef struct hr_coco_selection {
    hr_strings images;
    float size_threshold;
    bool include_iscrowd;
    bool skip_empty;
    bool avoid_class_remapping;
} hr_coco_selection;

/* Fills a set whose flags are set. Its images are in the order of their ids. */
hr_status hr_coco_read(hr_coco_dataset *set, const char *path, const hr_coco_selection *selection,
                       const hr_setup *setup);

hr_status hr_coco_save(const hr_coco_dataset *set, const char *folder);
hr_status hr_coco_load(hr_coco_dataset *set, const char *folder);
void hr_coco_free(hr_coco_dataset *set);

/* Has no items for an object that has no keypoints. */
hr_coco_span hr_coco_keypoints_of(const hr_coco_dataset *set, const hr_coco_object *object);

size_t hr_coco_item_size(hr_coco_table table);
hr_status hr_coco_append(hr_coco_dataset *set, hr_coco_table table, const void *items,
                         int64_t count);
void *hr_coco_item(const hr_coco_dataset *set, hr_coco_table table, int64_t index);

#endif
