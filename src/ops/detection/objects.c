/* Moves all annotations of one or several pictures into the next, by a matrix for each. */
#include "ops/detection/outline.h"

/* An object of which this share is left has been cut by rounding alone. */
#define WHOLE_SHARE 0.999

/* In pixels: an object that is cut to less is dropped, and a keypoint this far out is kept. */
#define LEAST_SIDE 2
#define KEYPOINT_TOLERANCE 0.01F

typedef struct objects_args {
    bool polygons, keypoints;
    hr_ints flip_order;
    float min_visible;
} objects_args;

static const hr_arg_info rows[] = {
    {HR_FIELD(objects_args, polygons, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether polygons and their vertices follow the labels."},
    {HR_FIELD(objects_args, keypoints, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether keypoints come last."},
    {HR_FIELD(objects_args, flip_order, HR_ARG_INTS),
     .help = "For each keypoint, the one that it becomes in a mirror."},
    {HR_FIELD(objects_args, min_visible, HR_ARG_FLOAT), HR_DEFAULT(0), HR_RANGE(0, 1),
     .help = "The share of an object's area that must stay in the picture."},
    {0},
};

typedef struct polygon {
    int32_t object, first, end;
} polygon;

typedef struct keypoint {
    hr_spot spot;
    float visibility;
} keypoint;

typedef enum part {
    BOXES,
    LABELS,
    POLYGONS,
    VERTICES,
    KEYPOINTS,
    PART_COUNT,
} part;

static const struct {
    const char *name, *shape;
    hr_dtype dtype;
    int ndim;
    int64_t columns;
} forms[PART_COUNT] = {
    [BOXES] = {"boxes", "(n, 4)", HR_FLOAT32, 2, 4},
    [LABELS] = {"labels", "(n,)", HR_INT32, 1, 1},
    [POLYGONS] = {"polygons", "(n, 3)", HR_INT32, 2, 3},
    [VERTICES] = {"vertices", "(n, 2)", HR_FLOAT32, 2, 2},
    [KEYPOINTS] = {"keypoints", "(n, k, 3)", HR_FLOAT32, 3, 3},
};

/* The annotations of one picture. A part that is not given has no rows. */
typedef struct group {
    hr_motion motion;
    const void *data[PART_COUNT];
    int64_t rows[PART_COUNT];
    int64_t keypoint_count; /* of an object */
} group;

typedef struct moved_object {
    const group *from;
    int64_t row;
    hr_rectangle box;
    bool is_refitted;            /* its box has been cut or turned, so polygons give a closer one */
    hr_rectangle polygon_bounds; /* of what is visible */
    double area, visible_area;
    double polygon_area, visible_polygon_area;
    int32_t kept_as; /* its row in the outputs, or DROPPED */
} moved_object;

#define DROPPED (-1)
#define MAX_OBJECTS (1 << 26) /* of one picture, so that all inputs' are counted in 32 bits */

typedef struct moved_polygon {
    const moved_object *object;
    hr_outline outline;
} moved_polygon;

typedef struct result {
    hr_size picture;
    moved_object *objects;
    moved_polygon *polygons;
    int64_t object_count, polygon_count, kept_count;
} result;

static bool has_part(const objects_args *args, part which) {
    return which == KEYPOINTS ? args->keypoints : which < POLYGONS || args->polygons;
}

/* Among the outputs. PART_COUNT gives their number. */
static int place_of(const objects_args *args, part which) {
    int place = 0;
    for (part earlier = BOXES; earlier < which; earlier++) {
        place += has_part(args, earlier);
    }
    return place;
}

static int count_outputs(const void *args) {
    return place_of(args, PART_COUNT);
}

static hr_status setup(const hr_setup *context) {
    const objects_args *args = context->args;
    if ((context->input_count - 1) % (1 + count_outputs(args)) != 0) {
        return hr_fail(HR_INVALID, "each picture needs a matrix and %d inputs of annotations",
                       count_outputs(args));
    }
    hr_ints order = args->flip_order;
    for (int64_t i = 0; i < order.count; i++) {
        int64_t twin = order.values[i];
        if (twin < 0 || twin >= order.count || order.values[twin] != i) {
            return hr_fail(HR_INVALID,
                           "`flip_order` must swap keypoints in pairs, but takes %lld to %lld "
                           "and not back",
                           (long long)i, (long long)twin);
        }
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    for (part which = BOXES; which < PART_COUNT; which++) {
        if (has_part(inference->args, which)) {
            inference->outputs[place_of(inference->args, which)] =
                hr_spec_of(forms[which].dtype, forms[which].ndim, "");
        }
    }
    return HR_OK;
}

static hr_status take_part(const hr_tensor *tensor, part which, group *taken) {
    int ndim = forms[which].ndim;
    if (tensor->spec.dtype != forms[which].dtype || tensor->spec.ndim != ndim ||
        (ndim > 1 && tensor->shape[0] > 0 && tensor->shape[ndim - 1] != forms[which].columns)) {
        return hr_fail(HR_INVALID, "the %s must be %s of shape %s, but are %s of shape %s",
                       forms[which].name, hr_dtype_name(forms[which].dtype), forms[which].shape,
                       hr_dtype_name(tensor->spec.dtype),
                       hr_format_shape(tensor->shape, tensor->spec.ndim).text);
    }
    if (which == BOXES && tensor->shape[0] > MAX_OBJECTS) {
        return hr_fail(HR_BAD_SAMPLE, "%lld boxes are past the limit of %d",
                       (long long)tensor->shape[0], MAX_OBJECTS);
    }
    taken->data[which] = tensor->data;
    taken->rows[which] = tensor->shape[0];
    taken->keypoint_count = which == KEYPOINTS ? tensor->shape[1] : 0;
    if ((which == LABELS || which == KEYPOINTS) && taken->rows[which] != taken->rows[BOXES]) {
        return hr_fail(HR_BAD_SAMPLE, "there are %s for %lld objects, but %lld boxes",
                       forms[which].name, (long long)taken->rows[which],
                       (long long)taken->rows[BOXES]);
    }
    return HR_OK;
}

static hr_status take_group(const objects_args *args, const hr_tensor *const *inputs,
                            group *taken) {
    *taken = (group){0};
    HR_TRY(hr_take_motion(*inputs++, &taken->motion));
    for (part which = BOXES; which < PART_COUNT; which++) {
        if (has_part(args, which)) {
            HR_TRY(take_part(*inputs++, which, taken));
        }
    }
    return HR_OK;
}

/* Adds to the two areas. */
static hr_status show(hr_outline *outline, const hr_motion *motion, hr_size picture,
                      hr_arena *scratch, double *area, double *visible_area) {
    HR_TRY(hr_outline_move(outline, motion, scratch));
    *area += hr_outline_area(*outline);
    HR_TRY(hr_outline_clip(outline, picture, scratch));
    *visible_area += hr_outline_area(*outline);
    return HR_OK;
}

static hr_status move_box(const group *from, int64_t row, result *moved, hr_arena *scratch) {
    moved_object *object = &moved->objects[moved->object_count++];
    *object = (moved_object){from, row, .box = HR_NO_BOUNDS, .polygon_bounds = HR_NO_BOUNDS};
    hr_spot corners[HR_CORNERS];
    hr_rectangle_corners(((const hr_rectangle *)from->data[BOXES])[row], corners);
    hr_outline outline = {corners, HR_CORNERS};
    HR_TRY(show(&outline, &from->motion, moved->picture, scratch, &object->area,
                &object->visible_area));
    for (int64_t i = 0; i < outline.count; i++) {
        hr_rectangle_include(&object->box, outline.vertices[i]);
    }
    object->is_refitted =
        hr_motion_turns(&from->motion) || object->visible_area < WHOLE_SHARE * object->area;
    return HR_OK;
}

static hr_status move_polygon(const group *from, polygon row, moved_object *objects, result *moved,
                              hr_arena *scratch) {
    if (row.object < 0 || row.object >= from->rows[BOXES] || row.first < 0 || row.end < row.first ||
        row.end > from->rows[VERTICES]) {
        return hr_fail(HR_BAD_SAMPLE, "the polygon (%d, %d, %d) names a missing box or vertex",
                       row.object, row.first, row.end);
    }
    if (row.first == row.end) {
        return HR_OK;
    }
    moved_object *object = &objects[row.object];
    hr_outline outline = {(const hr_spot *)from->data[VERTICES] + row.first, row.end - row.first};
    HR_TRY(show(&outline, &from->motion, moved->picture, scratch, &object->polygon_area,
                &object->visible_polygon_area));
    if (hr_outline_area(outline) > 0) {
        hr_outline_include(outline, moved->picture, &object->polygon_bounds);
        moved->polygons[moved->polygon_count++] = (moved_polygon){object, outline};
    }
    return HR_OK;
}

/* Chooses the object's box, and says whether enough of it is left. */
static bool settle(moved_object *object, float min_visible) {
    if (object->is_refitted && object->polygon_area > 0) {
        object->box = object->polygon_bounds;
        object->area = object->polygon_area;
        object->visible_area = object->visible_polygon_area;
    }
    float side = HR_MIN(object->box.right - object->box.left, object->box.bottom - object->box.top);
    if (object->visible_area >= WHOLE_SHARE * object->area) {
        return side >= 0;
    }
    return side >= LEAST_SIDE && object->visible_area >= min_visible * object->area;
}

static hr_status move_group(hr_sample *sample, const group *from, result *moved) {
    const objects_args *args = sample->args;
    moved_object *objects = moved->objects + moved->object_count;
    for (int64_t row = 0; row < from->rows[BOXES]; row++) {
        HR_TRY(move_box(from, row, moved, sample->scratch));
    }
    const polygon *polygons = from->data[POLYGONS];
    for (int64_t row = 0; row < from->rows[POLYGONS]; row++) {
        HR_TRY(move_polygon(from, polygons[row], objects, moved, sample->scratch));
    }
    for (int64_t row = 0; row < from->rows[BOXES]; row++) {
        bool is_kept = settle(&objects[row], args->min_visible);
        objects[row].kept_as = is_kept ? (int32_t)moved->kept_count++ : DROPPED;
    }
    return HR_OK;
}

static hr_status give_boxes(hr_sample *sample, const result *moved) {
    HR_TRY(hr_sample_allocate_rows(sample, BOXES, moved->kept_count, forms[BOXES].columns));
    HR_TRY(hr_sample_allocate_rows(sample, LABELS, moved->kept_count, 1));
    hr_rectangle *boxes = sample->outputs[BOXES]->data;
    int32_t *labels = sample->outputs[LABELS]->data;
    for (int64_t i = 0; i < moved->object_count; i++) {
        const moved_object *object = &moved->objects[i];
        if (object->kept_as != DROPPED) {
            boxes[object->kept_as] = object->box;
            labels[object->kept_as] = ((const int32_t *)object->from->data[LABELS])[object->row];
        }
    }
    return HR_OK;
}

static hr_status give_polygons(hr_sample *sample, result *moved) {
    int64_t count = 0;
    int64_t vertex_count = 0;
    for (int64_t i = 0; i < moved->polygon_count; i++) {
        if (moved->polygons[i].object->kept_as != DROPPED) {
            vertex_count += moved->polygons[i].outline.count;
            moved->polygons[count++] = moved->polygons[i];
        }
    }
    if (vertex_count > INT32_MAX) {
        return hr_fail(HR_BAD_SAMPLE, "a picture can have at most %d vertices", INT32_MAX);
    }
    HR_TRY(hr_sample_allocate_rows(sample, POLYGONS, count, forms[POLYGONS].columns));
    HR_TRY(hr_sample_allocate_rows(sample, VERTICES, vertex_count, forms[VERTICES].columns));
    polygon *polygons = sample->outputs[POLYGONS]->data;
    hr_spot *vertices = sample->outputs[VERTICES]->data;
    int32_t first = 0;
    for (int64_t i = 0; i < count; i++) {
        hr_outline outline = moved->polygons[i].outline;
        memcpy(vertices + first, outline.vertices, outline.count * sizeof *vertices);
        int32_t end = first + (int32_t)outline.count;
        polygons[i] = (polygon){moved->polygons[i].object->kept_as, first, end};
        first = end;
    }
    return HR_OK;
}

static bool lies_within(float position, float extent) {
    return position >= -KEYPOINT_TOLERANCE && position <= extent + KEYPOINT_TOLERANCE;
}

static keypoint move_keypoint(keypoint point, const hr_motion *motion, hr_size picture) {
    hr_spot spot = hr_motion_apply(motion, point.spot);
    bool is_shown = point.visibility > 0 && lies_within(spot.x, picture.width) &&
                    lies_within(spot.y, picture.height);
    return is_shown ? (keypoint){spot, point.visibility} : (keypoint){0};
}

static hr_status move_keypoints(const moved_object *object, hr_ints flip_order, hr_size picture,
                                keypoint *out) {
    const group *from = object->from;
    bool mirrors = hr_motion_determinant(&from->motion) < 0;
    if ((mirrors || flip_order.count > 0) && flip_order.count != from->keypoint_count) {
        return hr_fail(HR_INVALID,
                       "`flip_order` has %lld entries, but an object has %lld keypoints",
                       (long long)flip_order.count, (long long)from->keypoint_count);
    }
    const keypoint *in =
        (const keypoint *)from->data[KEYPOINTS] + object->row * from->keypoint_count;
    for (int64_t i = 0; i < from->keypoint_count; i++) {
        out[i] = move_keypoint(in[mirrors ? flip_order.values[i] : i], &from->motion, picture);
    }
    return HR_OK;
}

static hr_status give_keypoints(hr_sample *sample, const result *moved, int64_t each) {
    const objects_args *args = sample->args;
    int output = place_of(args, KEYPOINTS);
    sample->outputs[output]->shape[2] = forms[KEYPOINTS].columns;
    HR_TRY(hr_sample_allocate_rows(sample, output, moved->kept_count, each));
    keypoint *out = sample->outputs[output]->data;
    for (int64_t i = 0; i < moved->object_count; i++) {
        const moved_object *object = &moved->objects[i];
        if (object->from->keypoint_count != each) {
            return hr_fail(HR_BAD_SAMPLE, "objects have %lld and %lld keypoints",
                           (long long)object->from->keypoint_count, (long long)each);
        }
        if (object->kept_as != DROPPED) {
            HR_TRY(move_keypoints(object, args->flip_order, moved->picture,
                                  out + object->kept_as * each));
        }
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const objects_args *args = sample->args;
    int stride = 1 + count_outputs(args);
    int group_count = (sample->input_count - 1) / stride;
    group groups[HR_MAX_INPUTS];
    int64_t boxes = 0;
    int64_t polygons = 0;
    int64_t keypoints = 0;
    for (int i = 0; i < group_count; i++) {
        HR_TRY(take_group(args, sample->inputs + 1 + i * stride, &groups[i]));
        boxes += groups[i].rows[BOXES];
        polygons += groups[i].rows[POLYGONS];
        keypoints = HR_MAX(keypoints, groups[i].keypoint_count);
    }
    result moved = {
        .objects = hr_arena_allocate(sample->scratch, boxes * sizeof(moved_object)),
        .polygons = hr_arena_allocate(sample->scratch, polygons * sizeof(moved_polygon)),
    };
    if (!moved.objects || !moved.polygons) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_take_size(sample->inputs[0], &moved.picture));
    for (int i = 0; i < group_count; i++) {
        HR_TRY(move_group(sample, &groups[i], &moved));
    }
    HR_TRY(give_boxes(sample, &moved));
    if (args->polygons) {
        HR_TRY(give_polygons(sample, &moved));
    }
    return args->keypoints ? give_keypoints(sample, &moved, keypoints) : HR_OK;
}

HR_OPERATOR(detection_move_objects) = {
    .info =
        {
            .name = "detection.move_objects",
            .help = "Takes a picture's size and, for each picture that goes into it, a matrix, "
                    "boxes, labels, and any polygons, vertices and keypoints. Gives those of the "
                    "objects that the picture shows.",
            .min_inputs = 4,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 2,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{rows, 0}},
    .args_size = sizeof(objects_args),
    .count_outputs = count_outputs,
    .setup = setup,
    .infer = infer,
    .run = run,
};
