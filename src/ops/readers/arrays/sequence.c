#include <inttypes.h>
#include <stdlib.h>

#include "base/vector.h"
#include "ops/decoders/decode.h"
#include "ops/readers/file_source.h"

typedef struct sequence_args {
    const char *file_root;
    int64_t sequence_length, step, stride;
    hr_color image_type;
    hr_reader_args reader;
} sequence_args;

typedef struct sequence_state {
    hr_file_source source;
    hr_vector first_frames; /* int64_t: of each sequence, among the files */
} sequence_state;

static const hr_arg_info sequence_rows[] = {
    {HR_FIELD(sequence_args, file_root, HR_ARG_STRING),
     .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "A folder with a subfolder for each stream, whose images are its frames in the order "
             "of their names."},
    {HR_FIELD(sequence_args, sequence_length, HR_ARG_INT), HR_RANGE(1, INT32_MAX),
     .flags = HR_ARG_REQUIRED, .help = "The frames in each sample."},
    {HR_FIELD(sequence_args, step, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, INT32_MAX),
     .help = "How many frames apart the sequences of a stream begin."},
    {HR_FIELD(sequence_args, stride, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, INT32_MAX),
     .help = "How many frames apart those of one sequence are."},
    {HR_FIELD(sequence_args, image_type, HR_ARG_COLOR), HR_DEFAULT(HR_COLOR_RGB),
     .help = "The colour space of the frames."},
    {0},
};

static const char *const image_patterns[] = {
    "*.jpg", "*.jpeg", "*.png", "*.bmp", "*.tif",  "*.tiff", "*.pnm",
    "*.ppm", "*.pgm",  "*.pbm", "*.jp2", "*.webp", "*.jfif", "*.jpe",
};

static size_t folder_length(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) + 1 : 0;
}

/* Keeps each folder's files together. Folders sort with their last slash, as in DALI. */
static int compare_frames(const void *left_entry, const void *right_entry) {
    const char *left = ((const hr_file_entry *)left_entry)->name;
    const char *right = ((const hr_file_entry *)right_entry)->name;
    size_t left_length = folder_length(left);
    size_t right_length = folder_length(right);
    int order = memcmp(left, right, HR_MIN(left_length, right_length));
    if (order == 0) {
        order = HR_COMPARE(left_length, right_length);
    }
    return order != 0 ? order : strcmp(left, right);
}

static int64_t end_of_stream(const hr_file_set *files, int64_t begin) {
    const char *first = files->entries[begin].name;
    size_t length = folder_length(first);
    int64_t end = begin + 1;
    while (end < files->count && folder_length(files->entries[end].name) == length &&
           memcmp(files->entries[end].name, first, length) == 0) {
        end++;
    }
    return end;
}

static hr_status find_sequences(sequence_state *state, const sequence_args *args) {
    hr_file_set *files = &state->source.files;
    qsort(files->entries, files->count, sizeof *files->entries, compare_frames);
    int64_t span = (args->sequence_length - 1) * args->stride + 1;
    for (int64_t begin = 0, end = 0; begin < files->count; begin = end) {
        end = end_of_stream(files, begin);
        for (int64_t first = begin; first + span <= end; first += args->step) {
            HR_TRY(hr_vector_append(&state->first_frames, &first, 1, sizeof first));
        }
    }
    if (state->first_frames.count == 0) {
        return hr_fail(HR_INVALID, "no folder in \"%s\" has the %" PRId64 " frames of a sequence",
                       args->file_root, span);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const sequence_args *args = context->args;
    sequence_state *state = context->state;
    hr_file_source_args source = {
        .file_root = args->file_root,
        .file_filters = {image_patterns, HR_COUNT(image_patterns)},
    };
    if (!*args->file_root) {
        return hr_fail(HR_INVALID, "file_root is empty");
    }
    hr_dataset files;
    HR_TRY(hr_file_source_find(&state->source, &source, &args->reader, context, &files));
    HR_TRY(find_sequences(state, args));
    hr_dataset sequences = {.count = state->first_frames.count, .fingerprint = files.fingerprint};
    return hr_reader_start(&state->source.reader, &args->reader, sequences, context);
}

static void teardown(void *opaque) {
    sequence_state *state = opaque;
    hr_file_source_close(&state->source);
    free(state->first_frames.items);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_UINT8, 4, "FHWC");
    return HR_OK;
}

/* The first frame gives the sequence its shape. */
static hr_status make_room(hr_sample *sample, int64_t frame, const hr_decode_plan *plan) {
    const sequence_args *args = sample->args;
    const int64_t shape[] = {args->sequence_length, plan->image.height, plan->image.width,
                             hr_image_color_channels(plan->color)};
    hr_tensor *out = sample->outputs[0];
    if (frame == 0) {
        memcpy(out->shape, shape, sizeof shape);
        return hr_sample_allocate(sample, 0);
    }
    if (memcmp(out->shape, shape, sizeof shape) != 0) {
        return hr_fail(HR_BAD_SAMPLE, "it has the shape %s, but the first frame has %s",
                       hr_format_shape(shape + 1, 3).text, hr_format_shape(out->shape + 1, 3).text);
    }
    return HR_OK;
}

static hr_status read_frame(hr_sample *sample, int64_t frame, const char *path) {
    hr_loaded_file file;
    hr_decode_plan plan = {0};
    hr_arena_mark mark = hr_arena_tell(sample->scratch);
    HR_TRY(hr_reader_load(sample->state, path, 0, sample->scratch, &file));
    HR_TRY(hr_image_open((const uint8_t *)file.bytes, file.size, &plan.image));
    HR_TRY(hr_image_check_limits(&plan.image));
    plan.color = hr_image_color(&plan.image, ((const sequence_args *)sample->args)->image_type);
    plan.region = (hr_region){0, 0, plan.image.height, plan.image.width};
    plan.row_stride = (int64_t)plan.image.width * hr_image_color_channels(plan.color);
    HR_TRY(make_room(sample, frame, &plan));
    if (frame == 0) {
        mark = hr_arena_tell(sample->scratch); /* the output may lie there too */
    }

    hr_sample decoding = {
        .args = &(hr_decode_args){0},
        .state = &(hr_decode_state){0},
        .plan = &plan,
        .device = HR_CPU,
        .scratch = sample->scratch,
    };
    uint8_t *pixels = sample->outputs[0]->data;
    HR_TRY(hr_decode_on_host(&decoding, pixels + frame * plan.image.height * plan.row_stride));
    hr_arena_rewind(sample->scratch, mark);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const sequence_args *args = sample->args;
    const sequence_state *state = sample->state;
    const hr_reader *reader = &state->source.reader;
    const int64_t *first_frames = state->first_frames.items;
    const hr_file_entry *files =
        &state->source.files.entries[first_frames[hr_reader_pick(reader, sample)]];
    hr_reader_name(sample, state->source.root_path, files->name);

    bool is_slow = hr_storage_lookahead(reader->storage) > 0;
    for (int64_t frame = 0; is_slow && frame < args->sequence_length; frame++) {
        hr_extent file = {files[frame * args->stride].name, 0, HR_WHOLE_FILE};
        hr_storage_expect(reader->storage, file);
    }
    for (int64_t frame = 0; frame < args->sequence_length; frame++) {
        const char *path = files[frame * args->stride].name;
        hr_status status = read_frame(sample, frame, path);
        if (status != HR_OK) {
            return hr_annotate(status, "frame %" PRId64 " (%s)", frame, path);
        }
    }
    return HR_OK;
}

HR_OPERATOR(readers_sequence) = {
    .info =
        {
            .name = "readers.sequence",
            .help = "Reads and decodes sequences of frames from folders of images, as \"FHWC\".\n\n"
                    "A sequence stays within one folder, and only whole ones are read. Its source "
                    "is its first frame.",
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{sequence_rows, 0}, HR_READER_ARG_GROUPS(sequence_args)},
    .args_size = sizeof(sequence_args),
    .state_size = sizeof(sequence_state),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
