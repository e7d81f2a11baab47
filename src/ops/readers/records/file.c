/* Reads the one file that a record names, or the one that lies beside a sample's own. */
#include "ops/common.h"
#include "ops/readers/by_path.h"
#include "ops/readers/records/records.h"

enum {
    BYTES_INPUT,
    PATH_INPUT,
};

static hr_status take_file(hr_sample *sample) {
    const hr_tensor *bytes = sample->inputs[BYTES_INPUT];
    const hr_tensor *path = sample->inputs[PATH_INPUT];
    if (path->shape[0] == 0) {
        return hr_sample_put(sample, 0, bytes->data, bytes->shape[0]);
    }
    const char *kept = NULL;
    HR_TRY(hr_records_keep_path(sample, path->data, path->shape[0], &kept));
    return hr_read_by_path(sample, kept);
}

HR_OPERATOR(records_file) = {
    .info =
        {
            .name = "records.file",
            .help = "Gives the file whose path is input 1, or input 0 where that is empty.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{hr_storage_rows, 0}},
    .args_size = sizeof(hr_storage_options),
    HR_BY_PATH_MEMBERS,
    .infer = hr_records_infer_bytes,
    .run = take_file,
};

typedef struct side_args {
    hr_storage_options storage;
    const char *ending;
} side_args;

static const hr_arg_info side_rows[] = {
    {HR_FIELD(side_args, ending, HR_ARG_STRING), .flags = HR_ARG_REQUIRED,
     .help = "What takes the place of all after the name's last dot."},
    {0},
};

static hr_status read_side_file(hr_sample *sample) {
    hr_origin origin = sample->inputs[0]->origin;
    const char *dot = origin.name ? strrchr(origin.name, '.') : NULL;
    if (!dot) {
        return hr_fail(HR_BAD_SAMPLE, "its name has no ending, so it has no side file");
    }
    bool has_folder = origin.folder && origin.folder[0] && origin.name[0] != '/';
    char text[HR_MESSAGE_SIZE];
    int size = snprintf(text, sizeof text, "%s%s%.*s.%s", has_folder ? origin.folder : "",
                        has_folder ? "/" : "", (int)(dot - origin.name), origin.name,
                        ((const side_args *)sample->args)->ending);
    const char *path = NULL;
    HR_TRY(hr_records_keep_path(sample, text, size, &path));
    return hr_read_by_path(sample, path);
}

HR_OPERATOR(records_side_file) = {
    .info =
        {
            .name = "records.side_file",
            .help = "Reads the file whose path differs from the input's only in its ending.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{hr_storage_rows, 0}, {side_rows, 0}},
    .args_size = sizeof(side_args),
    HR_BY_PATH_MEMBERS,
    .infer = hr_records_infer_bytes,
    .run = read_side_file,
};
