#include "ops/common.h"
#include "ops/readers/file_source.h"

enum {
    BYTES_OUTPUT,
    LABEL_OUTPUT,
    OUTPUT_COUNT,
};

typedef struct reader_args {
    hr_file_source_args source;
    hr_reader_args reader;
} reader_args;

static hr_status setup(const hr_setup *context) {
    const reader_args *args = context->args;
    HR_TRY(hr_file_source_check(&args->source, context));
    return hr_file_source_open(context->state, &args->source, &args->reader, context);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[BYTES_OUTPUT] = hr_spec_of(HR_UINT8, 1, "");
    inference->outputs[LABEL_OUTPUT] = hr_spec_of(HR_INT32, 1, "");
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_file_source *source = sample->state;
    int64_t index = hr_file_source_pick(source, sample);
    HR_TRY(hr_file_source_read(source, index, sample, BYTES_OUTPUT));
    return hr_sample_put(sample, LABEL_OUTPUT, &source->files.entries[index].label, 1);
}

HR_OPERATOR(readers_file) = {
    .info =
        {
            .name = "readers.file",
            .help = "Reads whole files, and gives each one's bytes and its int32 label, of shape "
                    "(1,).\n\n"
                    "The files come from a folder of classes (file_root), a list file (file_list) "
                    "or a list of names (files). The reader never ends: one epoch follows another.",
            .outputs = OUTPUT_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {hr_file_source_rows, offsetof(reader_args, source)},
            HR_READER_ARG_GROUPS(reader_args),
        },
    .args_size = sizeof(reader_args),
    .state_size = sizeof(hr_file_source),
    .setup = setup,
    .teardown = hr_file_source_close,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
