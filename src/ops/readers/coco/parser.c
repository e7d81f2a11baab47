#include "ops/readers/coco/parser.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "codecs/digest.h"
#include "io/json.h"

#define MAX_FIELDS 5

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
    IMAGE_HEIGHT
};
enum {
    OBJECT_IMAGE,
    OBJECT_CATEGORY,
    OBJECT_BOX,
    OBJECT_IS_CROWD,
    OBJECT_SEGMENTATION
};
enum {
    IMAGES,
    CATEGORIES,
    ANNOTATIONS
};

typedef struct parser parser;

/* One of the file's lists of records. */
typedef struct section {
    const char *fields[MAX_FIELDS + 1];
    hr_status (*take)(parser *parser, json_object *const *fields);
} section;

struct parser {
    const hr_coco_selection *selection;
    hr_coco_dataset *set;
    hr_array *categories;
    section section;
    int64_t place; /* of the record in its section */
};

static bool is_number(const json_object *value) {
    return json_object_is_type(value, json_type_int) ||
           json_object_is_type(value, json_type_double);
}

static bool is_list(const json_object *value) {
    return json_object_is_type(value, json_type_array);
}

/* 7, 7.0 and "7" are one id. */
static hr_status read_id(json_object *value, const char *field, int64_t *id, int64_t *is_text) {
    *is_text = false;
    if (!is_number(value) && !json_object_is_type(value, json_type_string)) {
        return hr_fail(HR_INVALID, "\"%s\" is missing, or is neither a number nor text", field);
    }
    *id = json_object_get_int64(value);
    double number = json_object_get_double(value);
    if (is_number(value) && fabs(number) <= LARGEST_EXACT_DOUBLE && number == (double)*id) {
        return HR_OK;
    }
    const char *text = json_object_get_string(value);
    char *end = NULL;
    errno = 0;
    *id = strtoll(text, &end, 10);
    if (errno != 0 || end == text || *end) {
        *id = (int64_t)hr_digest(text, strlen(text), 0);
        *is_text = true;
    }
    return HR_OK;
}

static hr_status read_extent(json_object *value, const char *field, int32_t *extent) {
    double number = json_object_get_double(value);
    if (!(number >= 0 && number <= HR_COCO_MAX_EXTENT)) {
        return hr_fail(HR_INVALID, "\"%s\" is %g, outside 0 to %d", field, number,
                       HR_COCO_MAX_EXTENT);
    }
    *extent = (int32_t)round(number);
    return HR_OK;
}

static hr_status read_coordinate(const json_object *list, size_t index, float *coordinate) {
    json_object *value = json_object_array_get_idx(list, index);
    double number = json_object_get_double(value);
    if (!is_number(value) || !(fabs(number) <= HR_COCO_MAX_EXTENT)) {
        return hr_fail(HR_INVALID, "the coordinate %.40s is not a number within %d of zero",
                       json_object_to_json_string(value), HR_COCO_MAX_EXTENT);
    }
    *coordinate = (float)number;
    return HR_OK;
}

static hr_status take_image(parser *context, json_object *const *fields) {
    hr_coco_image image = {.name = context->set->tables[HR_COCO_NAMES].count};
    HR_TRY(read_id(fields[IMAGE_ID], "id", &image.id, &image.id_is_text));
    HR_TRY(read_extent(fields[IMAGE_WIDTH], "width", &image.width));
    HR_TRY(read_extent(fields[IMAGE_HEIGHT], "height", &image.height));
    if (json_object_get_string_len(fields[IMAGE_FILE_NAME]) == 0) {
        return hr_fail(HR_INVALID, "\"file_name\" is missing, or is not text");
    }
    const char *name = json_object_get_string(fields[IMAGE_FILE_NAME]);
    HR_TRY(hr_coco_append(context->set, HR_COCO_NAMES, name, (int64_t)strlen(name) + 1));
    return hr_coco_append(context->set, HR_COCO_IMAGES, &image, 1);
}

static hr_status take_category(parser *context, json_object *const *fields) {
    hr_coco_category category = {.label = context->place + 1};
    int64_t is_text = false;
    HR_TRY(read_id(fields[0], "id", &category.id, &is_text));
    return hr_array_append(context->categories, &category, 1, sizeof category);
}

static hr_status take_polygon(hr_coco_dataset *set, const json_object *list) {
    if (!is_list(list) || json_object_array_length(list) % 2 != 0) {
        return hr_fail(HR_INVALID, "a polygon must be a list of x and y in turn");
    }
    hr_coco_span polygon = {set->tables[HR_COCO_VERTICES].count,
                            (int64_t)json_object_array_length(list) / 2};
    for (int64_t i = 0; i < polygon.count; i++) {
        hr_coco_vertex vertex;
        HR_TRY(read_coordinate(list, 2 * i, &vertex.x));
        HR_TRY(read_coordinate(list, 2 * i + 1, &vertex.y));
        HR_TRY(hr_coco_append(set, HR_COCO_VERTICES, &vertex, 1));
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

static hr_status take_runs(hr_coco_dataset *set, json_object *counts) {
    if (json_object_is_type(counts, json_type_string)) {
        return take_compressed_runs(set, json_object_get_string(counts));
    }
    for (size_t i = 0; is_list(counts) && i < json_object_array_length(counts); i++) {
        HR_TRY(take_run(set, json_object_get_int64(json_object_array_get_idx(counts, i))));
    }
    return HR_OK;
}

static hr_status take_polygons(hr_coco_dataset *set, const json_object *list) {
    size_t count = json_object_array_length(list);
    /* Some tools write a lone polygon without the outer list. */
    if (count > 0 && is_number(json_object_array_get_idx(list, 0))) {
        return take_polygon(set, list);
    }
    for (size_t i = 0; i < count; i++) {
        HR_TRY(take_polygon(set, json_object_array_get_idx(list, i)));
    }
    return HR_OK;
}

static hr_status take_mask(hr_coco_dataset *set, const json_object *mask, hr_coco_object *object) {
    object->polygons.first = set->tables[HR_COCO_POLYGONS].count;
    object->runs.first = set->tables[HR_COCO_RUNS].count;
    HR_TRY(is_list(mask) ? take_polygons(set, mask)
                         : take_runs(set, json_object_object_get(mask, "counts")));
    object->polygons.count = set->tables[HR_COCO_POLYGONS].count - object->polygons.first;
    object->runs.count = set->tables[HR_COCO_RUNS].count - object->runs.first;
    return HR_OK;
}

/* A box that is absent or empty stays zero. */
static hr_status read_box(const json_object *list, float box[4]) {
    if (!list || (is_list(list) && json_object_array_length(list) == 0)) {
        return HR_OK;
    }
    if (!is_list(list) || json_object_array_length(list) != 4) {
        return hr_fail(HR_INVALID, "\"bbox\" must be a list of four numbers");
    }
    for (int i = 0; i < 4; i++) {
        HR_TRY(read_coordinate(list, i, &box[i]));
    }
    return HR_OK;
}

static hr_status take_object(parser *context, json_object *const *fields) {
    const hr_coco_selection *selection = context->selection;
    hr_coco_object object = {.place = context->place};
    HR_TRY(read_box(fields[OBJECT_BOX], object.box));
    bool is_crowd = json_object_get_int(fields[OBJECT_IS_CROWD]) != 0;
    if (HR_MIN(object.box[2], object.box[3]) < selection->size_threshold ||
        (is_crowd && !selection->include_iscrowd)) {
        return HR_OK;
    }
    int64_t is_text = false;
    HR_TRY(read_id(fields[OBJECT_IMAGE], "image_id", &object.image_id, &is_text));
    HR_TRY(read_id(fields[OBJECT_CATEGORY], "category_id", &object.category, &is_text));
    if (selection->avoid_class_remapping &&
        (is_text || object.category != (int32_t)object.category)) {
        return hr_fail(HR_INVALID, "`avoid_class_remapping` needs ids that fit in int32, not %.40s",
                       json_object_to_json_string(fields[OBJECT_CATEGORY]));
    }
    HR_TRY(take_mask(context->set, fields[OBJECT_SEGMENTATION], &object));
    return hr_coco_append(context->set, HR_COCO_OBJECTS, &object, 1);
}

static const char *const section_names[] = {"images", "categories", "annotations", NULL};
static const section sections[] = {
    [IMAGES] = {{"id", "file_name", "width", "height"}, take_image},
    [CATEGORIES] = {{"id"}, take_category},
    [ANNOTATIONS] = {{"image_id", "category_id", "bbox", "iscrowd", "segmentation"}, take_object},
};

static hr_status visit_field(hr_json *json, int name, void *context) {
    json_object **fields = context;
    json_object_put(fields[name]);
    return hr_json_parse(json, &fields[name]);
}

static hr_status visit_record(hr_json *json, void *argument) {
    parser *context = argument;
    json_object *fields[MAX_FIELDS] = {0};
    hr_status status = hr_json_each_member(json, context->section.fields, visit_field, fields);
    if (status == HR_OK) {
        status = context->section.take(context, fields);
    }
    for (int i = 0; i < MAX_FIELDS; i++) {
        json_object_put(fields[i]);
    }
    context->place += status == HR_OK;
    return status;
}

static hr_status visit_section(hr_json *json, int name, void *argument) {
    parser *context = argument;
    context->section = sections[name];
    context->place = 0;
    if (!context->set->has_masks) {
        context->section.fields[OBJECT_SEGMENTATION] = NULL;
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
                        hr_array *categories) {
    parser context = {.selection = selection, .set = set, .categories = categories};
    return hr_json_read(path, visit_root, &context);
}
