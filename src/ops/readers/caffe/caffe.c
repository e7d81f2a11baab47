#include "ops/common.h"
#include "ops/readers/caffe/database.h"

/* The fields of Caffe's Datum. */
enum {
    CHANNELS = 1,
    HEIGHT = 2,
    WIDTH = 3,
    DATA = 4,
    LABEL = 5,
    FLOAT_DATA = 6,
    ENCODED = 7,
    FIELD_LIMIT,
};

typedef struct caffe_args {
    hr_database_args database;
    bool label_available;
} caffe_args;

static const hr_arg_info caffe_rows[] = {
    {HR_FIELD(caffe_args, label_available, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether the records have a label, which is then the last output."},
    {0},
};

static int count_outputs(const void *arguments) {
    const caffe_args *args = arguments;
    return args->database.image_available && args->label_available ? 2 : 1;
}

static hr_status infer(hr_inference *inference) {
    const caffe_args *args = inference->args;
    if (!args->database.image_available && !args->label_available) {
        return hr_fail(HR_INVALID, "image_available and label_available cannot both be false");
    }
    inference->outputs[0] = (hr_spec){.dtype = HR_UINT8, .ndim = HR_RANK_FROM_PLAN};
    if (args->label_available) {
        inference->outputs[count_outputs(args) - 1] = hr_spec_of(HR_INT32, 1, "");
    }
    return HR_OK;
}

/* A field that is absent keeps the number 0. */
static hr_status find_fields(hr_proto record, hr_proto_field *fields) {
    while (hr_proto_has_more(&record)) {
        hr_proto_field field;
        HR_TRY(hr_proto_next(&record, &field));
        if (field.number < FIELD_LIMIT && field.number != FLOAT_DATA) {
            HR_TRY(
                hr_proto_expect(&field, field.number == DATA ? HR_PROTO_BYTES : HR_PROTO_VARINT));
            fields[field.number] = field;
        }
    }
    return HR_OK;
}

static hr_status put_image(hr_sample *sample, const hr_proto_field *fields) {
    if (!fields[DATA].number) {
        return hr_fail(HR_BAD_SAMPLE, "the record has no image of bytes; see image_available");
    }
    const int64_t shape[] = {(int32_t)fields[HEIGHT].value, (int32_t)fields[WIDTH].value,
                             (int32_t)fields[CHANNELS].value};
    bool is_raw = fields[ENCODED].number && !fields[ENCODED].value;
    return hr_databases_put_image(sample, fields[DATA].bytes, is_raw ? shape : NULL);
}

static hr_status put_label(hr_sample *sample, const hr_proto_field *label) {
    if (!label->number) {
        return hr_fail(HR_BAD_SAMPLE, "the record has no label; see label_available");
    }
    int32_t value = (int32_t)label->value;
    return hr_sample_put(sample, sample->output_count - 1, &value, 1);
}

static hr_status parse(hr_sample *sample, hr_proto record) {
    const caffe_args *args = sample->args;
    hr_proto_field fields[FIELD_LIMIT] = {0};
    hr_status status = find_fields(record, fields);
    if (status != HR_OK) {
        return hr_annotate(status, "the record is not a Datum of Caffe's");
    }
    if (args->database.image_available) {
        HR_TRY(put_image(sample, fields));
    }
    return args->label_available ? put_label(sample, &fields[LABEL]) : HR_OK;
}

static hr_status run(hr_sample *sample) {
    return hr_databases_run(sample, parse);
}

HR_OPERATOR(readers_caffe) = {
    .info =
        {
            .name = "readers.caffe",
            .help = "Reads Caffe's LMDB databases, and gives each record's image and its int32 "
                    "label, of shape (1,).\n\n"
                    "An image is its encoded bytes. Where a record says that it is not encoded, "
                    "the bytes take the shape (height, width, channels), in the order stored.",
            .outputs = 2,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{hr_database_rows, 0}, {caffe_rows, 0}, HR_READER_ARG_GROUPS(hr_database_args)},
    .args_size = sizeof(caffe_args),
    .count_outputs = count_outputs,
    .infer = infer,
    .run = run,
    HR_DATABASE_MEMBERS,
};
