#include "ops/readers/coco/parser.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/digest.h"
#include "io/json.h"

#define MAX_FIELDS 6
#define UNWANTED_FIELD "\"" /* holds a place in a list of names, and matches no name in a file */
#define VERTICES_AT_ONCE 64

/* A double holds every whole number up to this one. */
#define LARGEST_EXACT_DOUBLE 0x1p53

/* Compressed run lengths: each character holds five bits, from the lowest up. */
#define RUN_DIGIT_BITS 5
#define RUN_DIGIT_MASK 0x1F
#define RUN_DIGIT_SIGN 0x10
#define RUN_DIGIT_MORE 0x20
#define RUN_MAX_BITS 35
#define RUNS_STORED_WHOLE 3 /* the others are differences from the last run of their kind */

enum {
    IMAGE_ID,
    IMAGE_FILE_NAME,
    IMAGE_WIDTH,
    IMAGE_HEIGHT,
};
enum {
    OBJECT_IMAGE,
    OBJECT_CATEGORY,
    OBJECT_BOX,
    OBJECT_IS_CROWD,
    OBJECT_SEGMENTATION,
    OBJECT_KEYPOINTS,
};
enum {
    IMAGES,
    CATEGORIES,
    ANNOTATIONS,
};

typedef struct parser parser;

/* One of the file's lists of records. */
typedef struct section {
    const char *fields[MAX_FIELDS + 1];
    hr_status (*take)(parser *parser, const hr_json_document *fields);
} section;

struct parser {
    const hr_coco_selection *selection;
    hr_coco_dataset *set;
    hr_vector *categories;
    section section;
    int64_t place;                       /* of the record in its section */
    hr_json_document fields[MAX_FIELDS]; /* of that record */
};

/* 7, 7.0 and "7" are one id. */
static hr_status read_id(const hr_json_document *field, const char *name, int64_t *id,
                         int64_t *is_text) {
    const hr_json_value *value = hr_json_root(field);
    *is_text = false;
    if (!hr_json_is_number(value) && value->type != HR_JSON_TEXT) {
        return hr_fail(HR_INVALID, "\"%s\" is missing, or is neither a number nor text", name);
    }
    *id = hr_json_to_integer(value);
    if (value->type == HR_JSON_INTEGER ||
        (value->type == HR_JSON_REAL && fabs(value->real) <= LARGEST_EXACT_DOUBLE &&
         value->real == (double)*id)) {
        return HR_OK;
    }
    const char *text = value->type == HR_JSON_TEXT ? value->text : field->source;
    size_t length = value->type == HR_JSON_TEXT ? strlen(text) : field->source_length;
    char *end = NULL;
    errno = 0;
    *id = strtoll(text, &end, 10);
    if (errno != 0 || end == text || end != text + length) {
        *id = (int64_t)hr_digest(text, length, 0);
        *is_text = true;
    }
    return HR_OK;
}

static hr_status read_extent(const hr_json_value *value, const char *field, int32_t *extent) {
    double number = hr_json_to_real(value);
    if (!(number >= 0 && number <= HR_COCO_MAX_EXTENT)) {
        return hr_fail(HR_INVALID, "\"%s\" is %g, outside 0 to %d", field, number,
                       HR_COCO_MAX_EXTENT);
    }
    *extent = (int32_t)round(number);
    return HR_OK;
}

static hr_status refuse_coordinate(const hr_json_value *value) {
    return hr_fail(HR_INVALID, "the coordinate %s is not a number within %d of zero",
                   hr_json_show(value).text, HR_COCO_MAX_EXTENT);
}

static hr_status read_coordinate(const hr_json_value *value, float *coordinate) {
    double number = value->type == HR_JSON_INTEGER ? (double)value->integer : value->real;
    if (!hr_json_is_number(value) || !(fabs(number) <= HR_COCO_MAX_EXTENT)) {
        return refuse_coordinate(value);
    }
    *coordinate = (float)number;
    return HR_OK;
}

static hr_status take_image(parser *context, const hr_json_document *fields) {
    hr_coco_image image = {.name = context->set->tables[HR_COCO_NAMES].count};
    HR_TRY(read_id(&fields[IMAGE_ID], "id", &image.id, &image.id_is_text));
    HR_TRY(read_extent(hr_json_root(&fields[IMAGE_WIDTH]), "width", &image.width));
    HR_TRY(read_extent(hr_json_root(&fields[IMAGE_HEIGHT]), "height", &image.height));
    const hr_json_value *name = hr_json_root(&fields[IMAGE_FILE_NAME]);
    if (name->type != HR_JSON_TEXT || name->count == 0) {
        return hr_fail(HR_INVALID, "\"file_name\" is missing, or is not text");
    }
    HR_TRY(
        hr_coco_append(context->set, HR_COCO_NAMES, name->text, (int64_t)strlen(name->text) + 1));
    return hr_coco_append(context->set, HR_COCO_IMAGES, &image, 1);
}

static hr_status take_category(parser *context, const hr_json_document *fields) {
    hr_coco_category category = {.label = context->place + 1};
    int64_t is_text = false;
    HR_TRY(read_id(&fields[0], "id", &category.id, &is_text));
    return hr_vector_append(context->categories, &category, 1, sizeof category);
}

static hr_status take_polygon(hr_coco_dataset *set, const hr_json_value *list) {
    if (list->type != HR_JSON_LIST || list->count % 2 != 0) {
        return hr_fail(HR_INVALID, "a polygon must be a list of x and y in turn");
    }
    hr_coco_span polygon = {set->tables[HR_COCO_VERTICES].count, list->count / 2};
    const hr_json_value *number = hr_json_first(list);
    for (int64_t done = 0; done < polygon.count; done += VERTICES_AT_ONCE) {
        hr_coco_vertex vertices[VERTICES_AT_ONCE];
        int64_t count = HR_MIN(polygon.count - done, VERTICES_AT_ONCE);
        for (int64_t i = 0; i < count; i++) {
            HR_TRY(read_coordinate(number++, &vertices[i].x));
            HR_TRY(read_coordinate(number++, &vertices[i].y));
        }
        HR_TRY(hr_coco_append(set, HR_COCO_VERTICES, vertices, count));
    }
    return polygon.count > 0 ? hr_coco_append(set, HR_COCO_POLYGONS, &polygon, 1) : HR_OK;
}

static hr_status take_run(hr_coco_dataset *set, int64_t length) {
    if (length < 0 || length > UINT32_MAX) {
        return hr_fail(HR_INVALID, "\"counts\" has a run of %" PRId64 " pixels", length);
    }
    return hr_coco_append(set, HR_COCO_RUNS, &(uint32_t){length}, 1);
}

static hr_status read_compressed_number(const char **text, int64_t *number) {
    *number = 0;
    for (int shift = 0; shift < RUN_MAX_BITS && **text >= '0'; shift += RUN_DIGIT_BITS) {
        int digit = *(*text)++ - '0';
        *number |= (int64_t)(digit & RUN_DIGIT_MASK) << shift;
        if (!(digit & RUN_DIGIT_MORE)) {
            *number -= digit & RUN_DIGIT_SIGN ? (int64_t)1 << (shift + RUN_DIGIT_BITS) : 0;
            return HR_OK;
        }
    }
    return hr_fail(HR_INVALID, "\"counts\" is not in COCO's compressed form");
}

static hr_status take_compressed_runs(hr_coco_dataset *set, const char *text) {
    int64_t previous[2] = {0, 0};
    for (int64_t i = 0; *text; i++) {
        int64_t length = 0;
        HR_TRY(read_compressed_number(&text, &length));
        length += i < RUNS_STORED_WHOLE ? 0 : previous[i % 2];
        HR_TRY(take_run(set, length));
        previous[i % 2] = length;
    }
    return HR_OK;
}

static hr_status take_runs(hr_coco_dataset *set, const hr_json_value *counts) {
    if (counts->type == HR_JSON_TEXT) {
        return take_compressed_runs(set, counts->text);
    }
    if (counts->type != HR_JSON_LIST) {
        return HR_OK;
    }
    HR_JSON_FOR_EACH(run, counts) {
        HR_TRY(take_run(set, hr_json_to_integer(run)));
    }
    return HR_OK;
}

static hr_status take_polygons(hr_coco_dataset *set, const hr_json_value *list) {
    /* Some tools write a lone polygon without the outer list. */
    if (list->count > 0 && hr_json_is_number(hr_json_first(list))) {
        return take_polygon(set, list);
    }
    HR_JSON_FOR_EACH(polygon, list) {
        HR_TRY(take_polygon(set, polygon));
    }
    return HR_OK;
}

static hr_status take_mask(hr_coco_dataset *set, const hr_json_value *mask,
                           hr_coco_object *object) {
    object->polygons.first = set->tables[HR_COCO_POLYGONS].count;
    object->runs.first = set->tables[HR_COCO_RUNS].count;
    HR_TRY(mask->type == HR_JSON_LIST ? take_polygons(set, mask)
                                      : take_runs(set, hr_json_member(mask, "counts")));
    object->polygons.count = set->tables[HR_COCO_POLYGONS].count - object->polygons.first;
    object->runs.count = set->tables[HR_COCO_RUNS].count - object->runs.first;
    return HR_OK;
}

static hr_status take_pose(hr_coco_dataset *set, const hr_json_value *list, int64_t place) {
    if (list->type == HR_JSON_NULL) {
        return HR_OK;
    }
    if (list->type != HR_JSON_LIST || list->count % 3 != 0) {
        return hr_fail(HR_INVALID, "\"keypoints\" must be a list of x, y and visibility in turn");
    }
    hr_coco_pose pose = {place, {set->tables[HR_COCO_KEYPOINTS].count, list->count / 3}};
    const hr_json_value *number = hr_json_first(list);
    for (int64_t i = 0; i < pose.keypoints.count; i++) {
        hr_coco_keypoint point = {0};
        HR_TRY(read_coordinate(number++, &point.x));
        HR_TRY(read_coordinate(number++, &point.y));
        HR_TRY(read_coordinate(number++, &point.visibility));
        HR_TRY(hr_coco_append(set, HR_COCO_KEYPOINTS, &point, 1));
    }
    return hr_coco_append(set, HR_COCO_POSES, &pose, 1);
}

/* A box that is absent or empty stays zero. */
static hr_status read_box(const hr_json_value *list, float box[4]) {
    if (list->type == HR_JSON_NULL || (list->type == HR_JSON_LIST && list->count == 0)) {
        return HR_OK;
    }
    if (list->type != HR_JSON_LIST || list->count != 4) {
        return hr_fail(HR_INVALID, "\"bbox\" must be a list of four numbers");
    }
    for (int i = 0; i < 4; i++) {
        HR_TRY(read_coordinate(hr_json_first(list) + i, &box[i]));
    }
    return HR_OK;
}

static hr_status take_object(parser *context, const hr_json_document *fields) {
    const hr_coco_selection *selection = context->selection;
    hr_coco_object object = {.place = context->place};
    HR_TRY(read_box(hr_json_root(&fields[OBJECT_BOX]), object.box));
    bool is_crowd = hr_json_to_integer(hr_json_root(&fields[OBJECT_IS_CROWD])) != 0;
    if (HR_MIN(object.box[2], object.box[3]) < selection->size_threshold ||
        (is_crowd && !selection->include_iscrowd)) {
        return HR_OK;
    }
    int64_t is_text = false;
    HR_TRY(read_id(&fields[OBJECT_IMAGE], "image_id", &object.image_id, &is_text));
    HR_TRY(read_id(&fields[OBJECT_CATEGORY], "category_id", &object.category, &is_text));
    if (selection->avoid_class_remapping &&
        (is_text || object.category != (int32_t)object.category)) {
        return hr_fail(HR_INVALID, "`avoid_class_remapping` needs ids that fit in int32, not %s",
                       hr_json_show(hr_json_root(&fields[OBJECT_CATEGORY])).text);
    }
    HR_TRY(take_mask(context->set, hr_json_root(&fields[OBJECT_SEGMENTATION]), &object));
    HR_TRY(take_pose(context->set, hr_json_root(&fields[OBJECT_KEYPOINTS]), object.place));
    return hr_coco_append(context->set, HR_COCO_OBJECTS, &object, 1);
}

static const char *const section_names[] = {"images", "categories", "annotations", NULL};
static const section sections[] = {
    [IMAGES] = {{"id", "file_name", "width", "height"}, take_image},
    [CATEGORIES] = {{"id"}, take_category},
    [ANNOTATIONS] = {{"image_id", "category_id", "bbox", "iscrowd", "segmentation", "keypoints"},
                     take_object},
};

static hr_status visit_field(hr_json *json, int name, void *context) {
    return hr_json_parse(json, &((parser *)context)->fields[name]);
}

static hr_status visit_record(hr_json *json, void *argument) {
    parser *context = argument;
    for (int i = 0; i < MAX_FIELDS; i++) {
        hr_json_document_clear(&context->fields[i]);
    }
    HR_TRY(hr_json_each_member(json, context->section.fields, visit_field, context));
    HR_TRY(context->section.take(context, context->fields));
    context->place++;
    return HR_OK;
}

static hr_status visit_section(hr_json *json, int name, void *argument) {
    parser *context = argument;
    context->section = sections[name];
    context->place = 0;
    const char **fields = context->section.fields;
    if (name == ANNOTATIONS && !context->set->has_masks) {
        fields[OBJECT_SEGMENTATION] = UNWANTED_FIELD;
    }
    if (!context->set->has_keypoints) {
        fields[OBJECT_KEYPOINTS] = NULL;
    }
    hr_status status = hr_json_each_element(json, visit_record, context);
    if (status != HR_OK) {
        return hr_annotate(status, "%s[%" PRId64 "]", section_names[name], context->place);
    }
    return HR_OK;
}

static hr_status visit_root(hr_json *json, void *context) {
    return hr_json_each_member(json, section_names, visit_section, context);
}

hr_status hr_coco_parse(const char *path, const hr_coco_selection *selection, hr_coco_dataset *set,
                        hr_vector *categories) {
    parser context = {.selection = selection, .set = set, .categories = categories};
    hr_status status = hr_json_read(path, visit_root, &context);
    for (int i = 0; i < MAX_FIELDS; i++) {
        hr_json_document_free(&context.fields[i]);
    }
    return status;
}
