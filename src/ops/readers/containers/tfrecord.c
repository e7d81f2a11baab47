#include "io/containers/tfrecord.h"
#include "ops/readers/containers/features.h"
#include "ops/readers/containers/source.h"

typedef struct reader_args {
    hr_shard_source_args source;
    hr_features_args features;
    hr_tfrecord_options options;
} reader_args;

typedef struct reader_state {
    hr_shard_source source;
    hr_features features;
} reader_state;

static const hr_arg_info rows[] = {
    {HR_SHARD_PATHS_ROW("path", paths), .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "The TFRecord files, as paths or URLs. Braces, as in train-{00000..01023}-of-01024, "
             "are expanded."},
    {HR_SHARD_PATHS_ROW("index_path", index_paths), .flags = HR_ARG_UNRECORDED,
     .help = "An index for each file, from `headrace index` or DALI's tfrecord2idx. Without them, "
             "the files are scanned when the pipeline is built."},
    {.name = "verify_checksums",
     .type = HR_ARG_BOOL,
     .offset = offsetof(reader_args, options.verifies_checksums),
     HR_DEFAULT(true),
     .flags = HR_ARG_UNRECORDED,
     .help = "Whether a record whose checksum is wrong is a bad sample."},
    {HR_HINT("use_o_direct", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: reading goes through the page cache."},
    {0},
};

static int count_outputs(const void *args) {
    return (int)HR_CLAMP(((const reader_args *)args)->features.feature_names.count, 1,
                         HR_MAX_OUTPUTS);
}

static hr_status setup(const hr_setup *context) {
    const reader_args *args = context->args;
    reader_state *state = context->state;
    HR_TRY(hr_features_init(&state->features, &args->features));
    return hr_shard_source_open(context, &hr_tfrecord_format, &args->options);
}

static hr_status infer(hr_inference *inference) {
    const hr_features *features = &((const reader_state *)inference->state)->features;
    for (int k = 0; k < features->count; k++) {
        inference->outputs[k] = features->forms[k].spec;
    }
    return HR_OK;
}

static hr_status fetch(hr_sample *sample, hr_picked_record *picked, const uint8_t **bytes) {
    hr_scanner *shard = &picked->scanner;
    hr_record record = picked->record;
    if (record.size <= shard->capacity || hr_scanner_holds(shard, record.offset, record.size)) {
        return hr_scanner_view(shard, record.offset, record.size, bytes);
    }
    if (hr_record_end(record) > shard->size) {
        return hr_fail(HR_BAD_SAMPLE, "the index says that the record ends after the shard does");
    }
    uint8_t *copy = hr_arena_allocate(sample->scratch, record.size);
    *bytes = copy;
    return copy ? hr_scanner_copy(shard, record.offset, record.size, copy) : HR_NO_MEMORY;
}

static hr_status read_record(hr_sample *sample, hr_picked_record *picked) {
    const reader_args *args = sample->args;
    const reader_state *state = sample->state;
    const uint8_t *bytes = NULL;
    HR_TRY(fetch(sample, picked, &bytes));
    HR_TRY(hr_tfrecord_check(&args->options, picked->record, bytes));
    size_t size = picked->record.size - HR_TFRECORD_HEADER - HR_TFRECORD_FOOTER;
    hr_proto example = hr_proto_over(bytes + HR_TFRECORD_HEADER, size);
    bool is_in_scratch = picked->scanner.storage != NULL;
    return hr_features_fill(&state->features, example, is_in_scratch, sample);
}

static hr_status run(hr_sample *sample) {
    return hr_shard_source_run(sample, read_record, false);
}

HR_OPERATOR(readers_tfrecord) = {
    .info =
        {
            .name = "readers.tfrecord",
            .help = "Reads tf.train.Example records from TFRecord files, and gives an output for "
                    "each feature.\n\n"
                    "In Python, `features` maps keys to headrace.tfrecord's FixedLenFeature and "
                    "VarLenFeature, and the result is a dict with those keys. A string is its "
                    "bytes. An absent feature takes its default if its shape is fixed, and is "
                    "otherwise empty.",
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {rows, 0},
            {hr_features_rows, offsetof(reader_args, features)},
            HR_SHARD_SOURCE_ARG_GROUPS,
        },
    .args_size = sizeof(reader_args),
    .state_size = sizeof(reader_state),
    .count_outputs = count_outputs,
    .setup = setup,
    .infer = infer,
    .run = run,
    HR_SHARD_SOURCE_MEMBERS,
};
