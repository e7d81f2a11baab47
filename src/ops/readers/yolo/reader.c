#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "io/file.h"
#include "ops/readers/partners.h"
#include "ops/readers/yolo/labels.h"

#define MAX_KEYPOINTS 4096
#define VISIBLE 2

enum {
    BYTES_OUTPUT,
    BOXES_OUTPUT,
    LABELS_OUTPUT,
    BASIC_OUTPUT_COUNT,
    KEYPOINTS_OUTPUT = BASIC_OUTPUT_COUNT,
    POLYGONS_OUTPUT = BASIC_OUTPUT_COUNT,
    VERTICES_OUTPUT,
};

typedef struct yolo_args {
    hr_file_source_args source;
    bool polygon_masks;
    int64_t keypoints, partners;
    hr_reader_args reader;
} yolo_args;

typedef struct yolo_state {
    hr_file_source source;
    int folder; /* the working directory at the start, for the labels' paths */
    bool has_folder;
} yolo_state;

static const hr_arg_info source_rows[] = {
    {HR_FIELD(hr_file_source_args, file_root, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "The folder of the images, which may lie at any depth. With file_list or files, the "
             "folder that relative names start from."},
    {HR_FIELD(hr_file_source_args, file_list, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "A text file with an image's name on each line. Without file_root, relative names "
             "start from the list's own folder."},
    {HR_FIELD(hr_file_source_args, files, HR_ARG_STRINGS), .flags = HR_ARG_UNRECORDED,
     .help = "The names of the images. Excludes file_list."},
    {0},
};

static const hr_arg_info yolo_rows[] = {
    {HR_FIELD(yolo_args, polygon_masks, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Add polygons and their vertices, as readers.coco gives them."},
    {HR_FIELD(yolo_args, keypoints, HR_ARG_INT), HR_DEFAULT(0), HR_RANGE(0, MAX_KEYPOINTS),
     .help = "How many follow each box. Adds an output with x, y and the visibility of each."},
    HR_PARTNERS_ROW(yolo_args),
    {0},
};

static int outputs_each(const yolo_args *args) {
    return BASIC_OUTPUT_COUNT + (args->polygon_masks ? 2 : args->keypoints > 0);
}

static int count_outputs(const void *arguments) {
    const yolo_args *args = arguments;
    return outputs_each(args) * (1 + (int)args->partners);
}

static hr_status label_path(const hr_file_source *source, int64_t index, char path[PATH_MAX]) {
    const char *name = source->files.entries[index].name;
    return hr_yolo_label_path(hr_file_source_folder(source, index), name, path);
}

static hr_status refuse_remote(const hr_file_source *source) {
    bool is_remote = source->root_path && hr_path_is_remote(source->root_path);
    for (int64_t i = 0; i < source->files.count; i++) {
        is_remote |= hr_path_is_remote(source->files.entries[i].name);
    }
    return is_remote ? hr_fail(HR_INVALID, "the images and their labels must be local files")
                     : HR_OK;
}

static hr_status warn_if_unlabelled(const yolo_state *state, const hr_setup *context) {
    char path[PATH_MAX];
    for (int64_t i = 0; i < state->source.files.count; i++) {
        if (label_path(&state->source, i, path) == HR_OK &&
            faccessat(state->folder, path, F_OK, 0) == 0) {
            return HR_OK;
        }
    }
    return hr_setup_warn(context, "no image has a label file, such as \"%s\": all are background",
                         path);
}

static hr_status setup(const hr_setup *context) {
    static const char *const patterns[] = {"*.jpg", "*.jpeg", "*.jfif", "*.png", "*.bmp",
                                           "*.tif", "*.tiff", "*.webp", "*.jp2"};
    const yolo_args *args = context->args;
    yolo_state *state = context->state;
    if (args->polygon_masks && args->keypoints > 0) {
        return hr_fail(HR_INVALID, "a label file has polygons or keypoints, not both");
    }
    HR_TRY(hr_file_source_check(&args->source, context));
    hr_file_source_args files = args->source;
    files.file_filters = (hr_strings){patterns, HR_COUNT(patterns)};
    files.unlabelled = true;
    files.is_unlike_dali = true;
    HR_TRY(hr_file_source_open(&state->source, &files, &args->reader, context));
    HR_TRY(refuse_remote(&state->source));
    HR_TRY(hr_folder_open(".", &state->folder));
    state->has_folder = true;
    return warn_if_unlabelled(state, context);
}

static void teardown(void *opaque) {
    yolo_state *state = opaque;
    hr_file_source_close(&state->source);
    if (state->has_folder) {
        close(state->folder);
    }
}

static hr_status infer(hr_inference *inference) {
    const yolo_args *args = inference->args;
    hr_spec *outputs = inference->outputs;
    outputs[BYTES_OUTPUT] = hr_spec_of(HR_UINT8, 1, "");
    outputs[BOXES_OUTPUT] = hr_spec_of(HR_FLOAT32, 2, "");
    outputs[LABELS_OUTPUT] = hr_spec_of(HR_INT32, 1, "");
    if (args->polygon_masks) {
        outputs[POLYGONS_OUTPUT] = hr_spec_of(HR_INT32, 2, "");
        outputs[VERTICES_OUTPUT] = hr_spec_of(HR_FLOAT32, 2, "");
    } else if (args->keypoints > 0) {
        outputs[KEYPOINTS_OUTPUT] = hr_spec_of(HR_FLOAT32, 3, "");
    }
    hr_infer_partners(inference, outputs_each(args), args->partners);
    return HR_OK;
}

static hr_status put_boxes(hr_sample *sample, int first, hr_yolo_labels found) {
    HR_TRY(hr_sample_allocate_rows(sample, first + BOXES_OUTPUT, found.count, 4));
    HR_TRY(hr_sample_allocate_rows(sample, first + LABELS_OUTPUT, found.count, 1));
    float(*boxes)[4] = sample->outputs[first + BOXES_OUTPUT]->data;
    int32_t *labels = sample->outputs[first + LABELS_OUTPUT]->data;
    for (int64_t i = 0; i < found.count; i++) {
        memcpy(boxes[i], found.objects[i].box, sizeof boxes[i]);
        labels[i] = found.objects[i].label;
    }
    return HR_OK;
}

static hr_status put_polygons(hr_sample *sample, int first, hr_yolo_labels found) {
    int64_t polygon_count = 0;
    int64_t vertex_count = 0;
    for (int64_t i = 0; i < found.count; i++) {
        polygon_count += found.objects[i].vertex_count > 0;
        vertex_count += found.objects[i].vertex_count;
    }
    HR_TRY(hr_sample_allocate_rows(sample, first + POLYGONS_OUTPUT, polygon_count, 3));
    HR_TRY(hr_sample_allocate_rows(sample, first + VERTICES_OUTPUT, vertex_count, 2));
    int32_t *row = sample->outputs[first + POLYGONS_OUTPUT]->data;
    float(*vertices)[2] = sample->outputs[first + VERTICES_OUTPUT]->data;
    int32_t written = 0;
    for (int32_t i = 0; i < found.count; i++) {
        const hr_yolo_object *object = &found.objects[i];
        if (object->vertex_count > 0) {
            memcpy(vertices + written, object->points, object->vertex_count * sizeof *vertices);
            *row++ = i;
            *row++ = written;
            written += (int32_t)object->vertex_count;
            *row++ = written;
        }
    }
    return HR_OK;
}

static float visibility_of(const float *point, int numbers) {
    if (numbers > 2) {
        return fmaxf(point[2], 0);
    }
    bool is_unlabelled = point[0] < 0 || point[1] < 0 || (point[0] == 0 && point[1] == 0);
    return is_unlabelled ? 0 : VISIBLE;
}

static hr_status put_keypoints(hr_sample *sample, int output, hr_yolo_labels found, int64_t each) {
    sample->outputs[output]->shape[2] = 3;
    HR_TRY(hr_sample_allocate_rows(sample, output, found.count, each));
    float *out = sample->outputs[output]->data;
    for (int64_t i = 0; i < found.count; i++) {
        const hr_yolo_object *object = &found.objects[i];
        for (int64_t k = 0; k < each; k++) {
            const float *point = object->points + k * object->keypoint_numbers;
            float visibility = visibility_of(point, object->keypoint_numbers);
            *out++ = visibility > 0 ? point[0] : 0;
            *out++ = visibility > 0 ? point[1] : 0;
            *out++ = visibility;
        }
    }
    return HR_OK;
}

static hr_status annotate(hr_sample *sample, int64_t index, int first) {
    const yolo_args *args = sample->args;
    const yolo_state *state = sample->state;
    char path[PATH_MAX];
    hr_yolo_labels found;
    HR_TRY(label_path(&state->source, index, path));
    HR_TRY(hr_yolo_read(state->folder, path, args->keypoints, sample->scratch, &found));
    HR_TRY(put_boxes(sample, first, found));
    if (args->keypoints > 0) {
        return put_keypoints(sample, first + KEYPOINTS_OUTPUT, found, args->keypoints);
    }
    return args->polygon_masks ? put_polygons(sample, first, found) : HR_OK;
}

static hr_status run(hr_sample *sample) {
    const yolo_args *args = sample->args;
    const yolo_state *state = sample->state;
    return hr_read_with_partners(&state->source, sample, args->partners, annotate);
}

HR_OPERATOR(readers_yolo) = {
    .info =
        {
            .name = "readers.yolo",
            .help = "Reads a data set in YOLO's format, and gives each image's bytes, its boxes as "
                    "rows of left, top, right and bottom, and their int32 labels.\n\n"
                    "Coordinates are shares of the image's width and height. The labels of "
                    "images/a.jpg are in labels/a.txt; without that file, it has no objects.",
            .outputs = BASIC_OUTPUT_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {source_rows, offsetof(yolo_args, source)},
            {yolo_rows, 0},
            HR_READER_ARG_GROUPS(yolo_args),
        },
    .args_size = sizeof(yolo_args),
    .state_size = sizeof(yolo_state),
    .count_outputs = count_outputs,
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
