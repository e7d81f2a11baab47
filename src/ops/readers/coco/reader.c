#include <stdlib.h>

#include "ops/common.h"
#include "ops/readers/coco/dataset.h"
#include "ops/readers/coco/mask.h"
#include "ops/readers/partners.h"

enum {
    BYTES_OUTPUT,
    BOXES_OUTPUT,
    LABELS_OUTPUT,
    BASIC_OUTPUT_COUNT,
    MASK_OUTPUT = BASIC_OUTPUT_COUNT,
    POLYGONS_OUTPUT = BASIC_OUTPUT_COUNT,
    VERTICES_OUTPUT,
};

typedef struct coco_args {
    const char *file_root, *annotations_file;
    bool ltrb, ratio;
    bool polygon_masks, masks, pixelwise_masks, keypoints, image_ids;
    int64_t partners;
    const char *preprocessed_annotations, *save_preprocessed_annotations_dir;
    bool save_preprocessed_annotations;
    hr_coco_selection selection;
    hr_reader_args reader;
} coco_args;

typedef struct coco_state {
    hr_file_source source; /* its files are the set's images */
    hr_coco_dataset set;
    int64_t keypoint_count; /* the most that an object has */
} coco_state;

static const hr_arg_info coco_rows[] = {
    {HR_FIELD(coco_args, file_root, HR_ARG_STRING),
     .help = "The folder that the images' names start from."},
    {HR_FIELD(coco_args, annotations_file, HR_ARG_STRING), .default_text = "",
     .help = "The JSON file."},
    {HR_FIELD(coco_args, ltrb, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Give boxes as left, top, right and bottom, rather than x, y, width and height."},
    {HR_FIELD(coco_args, ratio, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Give boxes and points as shares of the image's width and height."},
    {HR_FIELD(coco_args, polygon_masks, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Add two outputs: polygons, each a row of its box's index, its first vertex and the "
             "vertex after its last; and vertices, each a row of x and y."},
    {HR_FIELD(coco_args, masks, HR_ARG_BOOL), HR_DEFAULT(false), .flags = HR_ARG_DEPRECATED,
     .help = "Like polygon_masks, but polygons count coordinates instead of vertices."},
    {HR_FIELD(coco_args, pixelwise_masks, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Add an int32 HWC image of each pixel's label, with 0 for the background."},
    {HR_FIELD(coco_args, keypoints, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Add each object's keypoints, as rows of x, y and visibility. Zeros stand for one "
             "that is not labelled, and fill up to the most that any object has."},
    HR_PARTNERS_ROW(coco_args),
    {HR_FIELD(coco_args, image_ids, HR_ARG_BOOL), HR_DEFAULT(false), .alias = "save_img_ids",
     .help = "Add the image's id as the last output: int32, of shape (1,)."},
    {HR_FIELD(coco_args, preprocessed_annotations, HR_ARG_STRING), .default_text = "",
     .alias = "meta_files_path",
     .help = "A folder of saved annotations, to read instead of annotations_file. They keep the "
             "selection, labels and form of boxes that they were saved with."},
    {HR_FIELD(coco_args, save_preprocessed_annotations, HR_ARG_BOOL), HR_DEFAULT(false),
     .alias = "dump_meta_files", .help = "Save the annotations in a form that loads quickly."},
    {HR_FIELD(coco_args, save_preprocessed_annotations_dir, HR_ARG_STRING), .default_text = "",
     .alias = "dump_meta_files_path", .help = "The folder to save them in."},
    {0},
};

static const hr_arg_info selection_rows[] = {
    {HR_FIELD(hr_coco_selection, images, HR_ARG_STRINGS),
     .help = "The images to read and their order, named as in the annotations. By default all, in "
             "the order of their ids."},
    {HR_FIELD(hr_coco_selection, size_threshold, HR_ARG_FLOAT), HR_DEFAULT(0.1),
     .help = "Ignore objects whose box is narrower or lower than this many pixels."},
    {HR_FIELD(hr_coco_selection, include_iscrowd, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Keep the objects that are marked as crowds."},
    {HR_FIELD(hr_coco_selection, skip_empty, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Leave out images that have no objects."},
    {HR_FIELD(hr_coco_selection, avoid_class_remapping, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Label objects with their category's id, rather than its place in the list, from 1."},
    {0},
};

static bool gives_polygons(const coco_args *args) {
    return args->polygon_masks || args->masks;
}

static bool gives_masks(const coco_args *args) {
    return gives_polygons(args) || args->pixelwise_masks;
}

static int keypoints_output(const coco_args *args) {
    return BASIC_OUTPUT_COUNT + (gives_polygons(args) ? 2 : args->pixelwise_masks);
}

static int outputs_each(const coco_args *args) {
    return keypoints_output(args) + args->keypoints + args->image_ids;
}

static int count_outputs(const void *arguments) {
    const coco_args *args = arguments;
    return outputs_each(args) * (1 + (int)args->partners);
}

static hr_status check_arguments(const coco_args *args) {
    if (!args->annotations_file[0] == !args->preprocessed_annotations[0]) {
        return hr_fail(HR_INVALID, "give one of `annotations_file` and `preprocessed_annotations`");
    }
    if (args->polygon_masks + args->masks + args->pixelwise_masks > 1) {
        return hr_fail(HR_INVALID,
                       "set only one of `polygon_masks`, `masks` and `pixelwise_masks`");
    }
    if (args->save_preprocessed_annotations && !args->save_preprocessed_annotations_dir[0]) {
        return hr_fail(HR_INVALID,
                       "`save_preprocessed_annotations` needs `save_preprocessed_annotations_dir`");
    }
    return hr_sampler_check(&args->reader.sampler);
}

static hr_status load_saved(const hr_setup *context, hr_coco_dataset *set) {
    const coco_args *args = context->args;
    for (const hr_arg_info *row = selection_rows; row->name; row++) {
        if (hr_setup_given(context, row->name)) {
            return hr_fail(HR_INVALID, "`%s` applies when annotations are saved", row->name);
        }
    }
    HR_TRY(hr_coco_load(set, args->preprocessed_annotations));
    if (gives_masks(args) && !set->has_masks) {
        return hr_fail(HR_INVALID, "the annotations were saved without masks");
    }
    if (args->keypoints && !set->has_keypoints) {
        return hr_fail(HR_INVALID, "the annotations were saved without keypoints");
    }
    set->ltrb = hr_setup_given(context, "ltrb") ? args->ltrb : set->ltrb;
    set->ratio = hr_setup_given(context, "ratio") ? args->ratio : set->ratio;
    return HR_OK;
}

static hr_status check_image(const coco_args *args, const hr_coco_dataset *set, int64_t index) {
    const hr_coco_image *image = hr_coco_item(set, HR_COCO_IMAGES, index);
    const char *name = hr_coco_item(set, HR_COCO_NAMES, image->name);
    if (args->image_ids && (image->id_is_text || image->id != (int32_t)image->id)) {
        return hr_fail(HR_INVALID, "`image_ids` is set, but the id of \"%s\" does not fit in int32",
                       name);
    }
    bool needs_size = args->pixelwise_masks || (set->ratio && image->objects.count > 0);
    if (needs_size && (image->width == 0 || image->height == 0)) {
        return hr_fail(HR_INVALID, "`%s` is set, but \"%s\" has no width or height",
                       args->pixelwise_masks ? "pixelwise_masks" : "ratio", name);
    }
    return HR_OK;
}

static hr_status read_annotations(const hr_setup *context, hr_coco_dataset *set) {
    const coco_args *args = context->args;
    if (args->annotations_file[0]) {
        *set = (hr_coco_dataset){
            .ltrb = args->ltrb,
            .ratio = args->ratio,
            .has_masks = gives_masks(args),
            .has_keypoints = args->keypoints,
        };
        HR_TRY(hr_coco_read(set, args->annotations_file, &args->selection, context));
    } else {
        HR_TRY(load_saved(context, set));
    }
    for (int64_t i = 0; i < set->tables[HR_COCO_IMAGES].count; i++) {
        HR_TRY(check_image(args, set, i));
    }
    return HR_OK;
}

static hr_status open_files(const hr_setup *context, coco_state *state) {
    const coco_args *args = context->args;
    int64_t count = state->set.tables[HR_COCO_IMAGES].count;
    const char **names = (const char **)malloc(count * sizeof *names);
    if (!names) {
        return hr_fail_no_memory();
    }
    for (int64_t i = 0; i < count; i++) {
        const hr_coco_image *image = hr_coco_item(&state->set, HR_COCO_IMAGES, i);
        names[i] = hr_coco_item(&state->set, HR_COCO_NAMES, image->name);
    }
    const hr_file_source_args files = {.file_root = args->file_root, .files = {names, count}};
    hr_status status = hr_file_source_open(&state->source, &files, &args->reader, context);
    free((void *)names);
    return status;
}

static hr_status count_keypoints(coco_state *state) {
    const hr_vector *table = &state->set.tables[HR_COCO_POSES];
    const hr_coco_pose *poses = table->items;
    for (int64_t i = 0; i < table->count; i++) {
        state->keypoint_count = HR_MAX(state->keypoint_count, poses[i].keypoints.count);
    }
    if (state->keypoint_count == 0) {
        return hr_fail(HR_INVALID, "`keypoints` is set, but no annotation has any");
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const coco_args *args = context->args;
    coco_state *state = context->state;
    HR_TRY(check_arguments(args));
    const char *path =
        args->annotations_file[0] ? args->annotations_file : args->preprocessed_annotations;
    HR_TRY(hr_blame(path, read_annotations(context, &state->set)));
    if (args->keypoints) {
        HR_TRY(hr_blame(path, count_keypoints(state)));
    }
    if (args->save_preprocessed_annotations) {
        const char *folder = args->save_preprocessed_annotations_dir;
        HR_TRY(hr_blame(folder, hr_coco_save(&state->set, folder)));
    }
    return open_files(context, state);
}

static void teardown(void *state) {
    coco_state *reader = state;
    hr_file_source_close(&reader->source);
    hr_coco_free(&reader->set);
}

static hr_status infer(hr_inference *inference) {
    const coco_args *args = inference->args;
    hr_spec *outputs = inference->outputs;
    outputs[BYTES_OUTPUT] = hr_spec_of(HR_UINT8, 1, "");
    outputs[BOXES_OUTPUT] = hr_spec_of(HR_FLOAT32, 2, "");
    outputs[LABELS_OUTPUT] = hr_spec_of(HR_INT32, 1, "");
    if (gives_polygons(args)) {
        outputs[POLYGONS_OUTPUT] = hr_spec_of(HR_INT32, 2, "");
        outputs[VERTICES_OUTPUT] = hr_spec_of(HR_FLOAT32, 2, "");
    } else if (args->pixelwise_masks) {
        outputs[MASK_OUTPUT] = hr_spec_of(HR_INT32, 3, "HWC");
    }
    if (args->keypoints) {
        outputs[keypoints_output(args)] = hr_spec_of(HR_FLOAT32, 3, "");
    }
    if (args->image_ids) {
        outputs[outputs_each(args) - 1] = hr_spec_of(HR_INT32, 1, "");
    }
    hr_infer_partners(inference, outputs_each(args), args->partners);
    return HR_OK;
}

static hr_coco_vertex unit_of(const hr_coco_dataset *set, const hr_coco_image *image) {
    return set->ratio ? (hr_coco_vertex){(float)image->width, (float)image->height}
                      : (hr_coco_vertex){1, 1};
}

static hr_status put_boxes(hr_sample *sample, int first, const hr_coco_dataset *set,
                           const hr_coco_image *image) {
    HR_TRY(hr_sample_allocate_rows(sample, first + BOXES_OUTPUT, image->objects.count, 4));
    HR_TRY(hr_sample_allocate_rows(sample, first + LABELS_OUTPUT, image->objects.count, 1));
    float(*boxes)[4] = sample->outputs[first + BOXES_OUTPUT]->data;
    int32_t *labels = sample->outputs[first + LABELS_OUTPUT]->data;
    hr_coco_vertex unit = unit_of(set, image);
    for (int64_t i = 0; i < image->objects.count; i++) {
        const hr_coco_object *object = hr_coco_item(set, HR_COCO_OBJECTS, image->objects.first + i);
        const float *box = object->box;
        boxes[i][0] = box[0] / unit.x;
        boxes[i][1] = box[1] / unit.y;
        boxes[i][2] = (set->ltrb ? box[0] + box[2] : box[2]) / unit.x;
        boxes[i][3] = (set->ltrb ? box[1] + box[3] : box[3]) / unit.y;
        labels[i] = (int32_t)object->category;
    }
    return HR_OK;
}

static hr_status allocate_polygons(hr_sample *sample, int first, const hr_coco_dataset *set,
                                   const hr_coco_image *image) {
    const hr_coco_span *polygons = set->tables[HR_COCO_POLYGONS].items;
    int64_t polygon_count = 0;
    int64_t vertex_count = 0;
    for (int64_t i = 0; i < image->objects.count; i++) {
        const hr_coco_object *object = hr_coco_item(set, HR_COCO_OBJECTS, image->objects.first + i);
        polygon_count += object->polygons.count;
        for (int64_t k = 0; k < object->polygons.count; k++) {
            vertex_count += polygons[object->polygons.first + k].count;
        }
    }
    HR_TRY(hr_sample_allocate_rows(sample, first + POLYGONS_OUTPUT, polygon_count, 3));
    return hr_sample_allocate_rows(sample, first + VERTICES_OUTPUT, vertex_count, 2);
}

static hr_status put_polygons(hr_sample *sample, int first, const hr_coco_dataset *set,
                              const hr_coco_image *image) {
    HR_TRY(allocate_polygons(sample, first, set, image));
    const hr_coco_span *polygons = set->tables[HR_COCO_POLYGONS].items;
    const hr_coco_vertex *vertices = set->tables[HR_COCO_VERTICES].items;
    int32_t *row = sample->outputs[first + POLYGONS_OUTPUT]->data;
    hr_coco_vertex *out = sample->outputs[first + VERTICES_OUTPUT]->data;
    hr_coco_vertex unit = unit_of(set, image);
    int32_t counted_per_vertex = ((const coco_args *)sample->args)->masks ? 2 : 1;
    int32_t written = 0;
    for (int32_t i = 0; i < image->objects.count; i++) {
        const hr_coco_object *object = hr_coco_item(set, HR_COCO_OBJECTS, image->objects.first + i);
        for (int64_t k = 0; k < object->polygons.count; k++) {
            hr_coco_span polygon = polygons[object->polygons.first + k];
            *row++ = i;
            *row++ = written * counted_per_vertex;
            for (int64_t v = polygon.first; v < polygon.first + polygon.count; v++) {
                out[written++] = (hr_coco_vertex){vertices[v].x / unit.x, vertices[v].y / unit.y};
            }
            *row++ = written * counted_per_vertex;
        }
    }
    return HR_OK;
}

static hr_status put_mask(hr_sample *sample, int first, const hr_coco_dataset *set,
                          const hr_coco_image *image) {
    hr_tensor *mask = sample->outputs[first + MASK_OUTPUT];
    mask->shape[2] = 1;
    HR_TRY(hr_sample_allocate_rows(sample, first + MASK_OUTPUT, image->height, image->width));
    return hr_coco_draw(set, image, mask->data, sample->scratch);
}

static hr_status put_keypoints(hr_sample *sample, int output, const coco_state *state,
                               const hr_coco_image *image) {
    const hr_coco_dataset *set = &state->set;
    sample->outputs[output]->shape[2] = 3;
    HR_TRY(hr_sample_allocate_rows(sample, output, image->objects.count, state->keypoint_count));
    const hr_coco_keypoint *points = set->tables[HR_COCO_KEYPOINTS].items;
    hr_coco_keypoint *out = sample->outputs[output]->data;
    hr_coco_vertex unit = unit_of(set, image);
    for (int64_t i = 0; i < image->objects.count; i++) {
        const hr_coco_object *object = hr_coco_item(set, HR_COCO_OBJECTS, image->objects.first + i);
        hr_coco_span span = hr_coco_keypoints_of(set, object);
        for (int64_t k = 0; k < state->keypoint_count; k++) {
            bool is_labelled = k < span.count && points[span.first + k].visibility > 0;
            hr_coco_keypoint point = is_labelled ? points[span.first + k] : (hr_coco_keypoint){0};
            *out++ = (hr_coco_keypoint){point.x / unit.x, point.y / unit.y, point.visibility};
        }
    }
    return HR_OK;
}

static hr_status annotate(hr_sample *sample, int64_t index, int first) {
    const coco_args *args = sample->args;
    const coco_state *state = sample->state;
    const hr_coco_image *image = hr_coco_item(&state->set, HR_COCO_IMAGES, index);
    HR_TRY(put_boxes(sample, first, &state->set, image));
    if (gives_polygons(args)) {
        HR_TRY(put_polygons(sample, first, &state->set, image));
    } else if (args->pixelwise_masks) {
        HR_TRY(put_mask(sample, first, &state->set, image));
    }
    if (args->keypoints) {
        HR_TRY(put_keypoints(sample, first + keypoints_output(args), state, image));
    }
    if (args->image_ids) {
        int32_t id = (int32_t)image->id;
        HR_TRY(hr_sample_put(sample, first + outputs_each(args) - 1, &id, 1));
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const coco_args *args = sample->args;
    const coco_state *state = sample->state;
    return hr_read_with_partners(&state->source, sample, args->partners, annotate);
}

HR_OPERATOR(readers_coco) = {
    .info =
        {
            .name = "readers.coco",
            .help = "Reads a data set in COCO's format, and gives each image's bytes, its boxes "
                    "as rows of four floats, and their int32 labels.\n\n"
                    "Masks, keypoints and the id follow, in that order, where they are asked for.",
            .outputs = BASIC_OUTPUT_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {coco_rows, 0},
            {selection_rows, offsetof(coco_args, selection)},
            HR_READER_ARG_GROUPS(coco_args),
        },
    .args_size = sizeof(coco_args),
    .state_size = sizeof(coco_state),
    .count_outputs = count_outputs,
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
