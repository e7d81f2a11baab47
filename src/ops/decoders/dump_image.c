#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "operator/operator.h"

typedef struct dump_args {
    const char *suffix, *input_layout;
} dump_args;

static const hr_arg_info dump_rows[] = {
    {HR_FIELD(dump_args, suffix, HR_ARG_STRING), .default_text = "",
     .help = "The middle part of each file's name."},
    {HR_FIELD(dump_args, input_layout, HR_ARG_STRING), .default_text = "HWC",
     .help = "Must be \"HWC\"."},
    {0},
};

static hr_status setup(const hr_setup *setup) {
    const dump_args *args = setup->args;
    if (strcmp(args->input_layout, "HWC") != 0) {
        return hr_fail(HR_INVALID, "`input_layout` must be \"HWC\", but is \"%s\"",
                       args->input_layout);
    }
    if (strchr(args->suffix, '/')) {
        return hr_fail(HR_INVALID, "`suffix` is part of a file's name, and cannot hold a slash");
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const hr_spec *input = &inference->inputs[0];
    if (input->dtype != HR_UINT8 || input->ndim != 3) {
        return hr_fail(HR_INVALID, "the input must be uint8 with 3 axes, but is %s",
                       hr_format_spec(input).text);
    }
    return hr_infer_same_spec(inference);
}

static hr_status plan(hr_sample *sample) {
    int64_t channels = sample->inputs[0]->shape[2];
    if (channels != 1 && channels != 3) {
        return hr_fail(HR_INVALID, "the image must have 1 or 3 channels, but has %lld",
                       (long long)channels);
    }
    return hr_plan_same_shape(sample);
}

static bool write_text(const hr_tensor *image, const char *name) {
    FILE *file = fopen(name, "we");
    if (!file) {
        return false;
    }
    const int64_t *shape = image->shape;
    const uint8_t *values = image->data;
    bool is_written = fprintf(file, "%s\n%lld %lld\n%d\n", shape[2] == 1 ? "P2" : "P3",
                              (long long)shape[1], (long long)shape[0], UINT8_MAX) > 0;
    int64_t count = hr_tensor_elements(image);
    for (int64_t i = 0; is_written && i < count; i++) {
        bool ends_row = (i + 1) % (shape[1] * shape[2]) == 0;
        is_written = fprintf(file, "%d %s", values[i], ends_row ? "\n" : "") > 0;
    }
    return fclose(file) == 0 && is_written;
}

/* Batches that run at once share the files' names, so each file is made under another. */
static hr_status run(hr_sample *sample) {
    const dump_args *args = sample->args;
    const hr_tensor *image = sample->inputs[0];
    char name[PATH_MAX];
    char draft[2 * PATH_MAX];
    (void)snprintf(name, sizeof name, "%d-%s-0.ppm", sample->index, args->suffix);
    (void)snprintf(draft, sizeof draft, ".%s.%ld", name, syscall(SYS_gettid));
    if (!write_text(image, draft) || rename(draft, name) != 0) {
        hr_status status = hr_fail(HR_IO_ERROR, "cannot write %s: %m", name);
        (void)remove(draft);
        return status;
    }
    memcpy(sample->outputs[0]->data, image->data, hr_tensor_bytes(image));
    return HR_OK;
}

HR_OPERATOR(dump_image) = {
    .info =
        {
            .name = "dump_image",
            .help = "Passes images on, and saves them for debugging as PPM or PGM text.\n\n"
                    "Sample i of each batch replaces the file `i-<suffix>-0.ppm` in the working "
                    "directory. The images are uint8, with layout HWC and 1 or 3 channels.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{dump_rows, 0}},
    .args_size = sizeof(dump_args),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
};
