#include <inttypes.h>

#include "io/containers/recordio.h"
#include "ops/readers/containers/source.h"

enum {
    BYTES_OUTPUT,
    LABELS_OUTPUT,
    OUTPUT_COUNT,
};

/* What mxnet.recordio.pack() puts before the bytes. */
typedef struct image_header {
    uint32_t label_count; /* of floats that follow it; with none, `label` is the label */
    float label;
    uint64_t ids[2];
} image_header;

static const hr_arg_info rows[] = {
    {HR_SHARD_PATHS_ROW("path", paths), .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "The RecordIO files, as paths or URLs. Braces, as in part-{0..7}.rec, are expanded."},
    {HR_SHARD_PATHS_ROW("index_path", index_paths), .flags = HR_ARG_UNRECORDED,
     .help = "An index for each file, or one whose offsets run on through all of them. Without "
             "any, the files are scanned when the pipeline is built."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    return hr_shard_source_open(context, &hr_recordio_format, NULL);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[BYTES_OUTPUT] = hr_spec_of(HR_UINT8, 1, "");
    inference->outputs[LABELS_OUTPUT] = hr_spec_of(HR_FLOAT32, 1, "");
    return HR_OK;
}

static hr_status read_record(hr_sample *sample, hr_picked_record *picked) {
    hr_scanner *shard = &picked->scanner;
    int64_t size = 0;
    HR_TRY(hr_recordio_measure(shard, picked->record, &size));
    image_header header = {0};
    int64_t header_size = sizeof header;
    HR_TRY(hr_recordio_copy(shard, picked->record, 0, HR_MIN(size, header_size), &header));
    int64_t labels_size = header.label_count * (int64_t)sizeof(float);
    int64_t start = header_size + labels_size;
    if (start > size) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the record has %" PRId64 " bytes, but its header and labels need %" PRId64,
                       size, start);
    }
    HR_TRY(hr_sample_allocate_rows(sample, LABELS_OUTPUT, HR_MAX(header.label_count, 1), 1));
    float *labels = sample->outputs[LABELS_OUTPUT]->data;
    labels[0] = header.label;
    HR_TRY(hr_recordio_copy(shard, picked->record, header_size, labels_size, labels));
    HR_TRY(hr_sample_allocate_rows(sample, BYTES_OUTPUT, size - start, 1));
    return hr_recordio_copy(shard, picked->record, start, size - start,
                            sample->outputs[BYTES_OUTPUT]->data);
}

static hr_status run(hr_sample *sample) {
    return hr_shard_source_run(sample, read_record, false);
}

HR_OPERATOR(readers_mxnet) = {
    .info =
        {
            .name = "readers.mxnet",
            .help = "Reads MXNet's RecordIO files, and gives each record's bytes and its float32 "
                    "labels, of one axis.",
            .outputs = OUTPUT_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{rows, 0}, HR_SHARD_SOURCE_ARG_GROUPS},
    .args_size = sizeof(hr_shard_source_args),
    .state_size = sizeof(hr_shard_source),
    .setup = setup,
    .infer = infer,
    .run = run,
    HR_SHARD_SOURCE_MEMBERS,
};
