#include <inttypes.h>

#include "kernels/convert.h"
#include "ops/common.h"
#include "ops/readers/caffe/database.h"
#include "ops/readers/caffe/tensor_proto.h"

/* The values of label_type. */
enum {
    SINGLE_LABEL,
    SPARSE_LABELS,
    DENSE_LABELS,
    WEIGHTED_SPARSE_LABELS,
    NO_LABEL,
};

#define BOX_NUMBERS 4
#define MAX_FIXED_OUTPUTS 4 /* the image, the labels, the box and the sparse indices */

typedef struct caffe2_args {
    hr_database_args database;
    int64_t label_type, num_labels, additional_inputs;
    bool bbox;
} caffe2_args;

static const hr_arg_info caffe2_rows[] = {
    {HR_FIELD(caffe2_args, label_type, HR_ARG_INT), HR_DEFAULT(SINGLE_LABEL),
     HR_RANGE(SINGLE_LABEL, NO_LABEL),
     .help = "What follows the image. 0: one label. 1: indices, which give num_labels values, 1 at "
             "those places and 0 elsewhere. 2: any number of values. 3: indices and then weights, "
             "which take the place of the 1s. 4: no label."},
    {HR_FIELD(caffe2_args, num_labels, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(0, INT32_MAX),
     .help = "The number of classes, for label types 1 and 3."},
    {HR_FIELD(caffe2_args, additional_inputs, HR_ARG_INT), HR_DEFAULT(0),
     HR_RANGE(0, HR_MAX_OUTPUTS - MAX_FIXED_OUTPUTS),
     .help = "How many more tensors follow the labels. Each is an output of one axis."},
    {HR_FIELD(caffe2_args, bbox, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether a box of four int32 follows those."},
    {0},
};

static bool is_sparse(const caffe2_args *args) {
    return args->label_type == SPARSE_LABELS || args->label_type == WEIGHTED_SPARSE_LABELS;
}

static int count_filled_outputs(const caffe2_args *args) {
    return args->database.image_available + (args->label_type != NO_LABEL) +
           (int)args->additional_inputs + args->bbox + is_sparse(args);
}

static int count_outputs(const void *args) {
    return HR_MAX(count_filled_outputs(args), 1);
}

static hr_status infer(hr_inference *inference) {
    const caffe2_args *args = inference->args;
    if (count_filled_outputs(args) == 0) {
        return hr_fail(HR_INVALID, "with no image and no label, there is nothing to give");
    }
    for (int i = 0; i < count_outputs(args); i++) {
        inference->outputs[i] = (hr_spec){.dtype = HR_NO_TYPE, .ndim = HR_RANK_FROM_PLAN};
    }
    if (args->database.image_available) {
        inference->outputs[0].dtype = HR_UINT8;
    }
    return HR_OK;
}

static hr_status make_output(hr_sample *sample, int output, hr_dtype dtype, int64_t count) {
    sample->outputs[output]->spec = hr_spec_of(dtype, 1, "");
    return hr_sample_allocate_rows(sample, output, count, 1);
}

/* `count` is negative where any will do. */
static hr_status take_output(hr_proto *record, hr_sample *sample, int output, int64_t count) {
    hr_tensor numbers;
    HR_TRY(hr_caffe2_take_numbers(record, sample->scratch, &numbers));
    if (count >= 0 && numbers.shape[0] != count) {
        return hr_fail(HR_BAD_SAMPLE, "it has %" PRId64 " values, not %" PRId64, numbers.shape[0],
                       count);
    }
    HR_TRY(make_output(sample, output, numbers.spec.dtype, numbers.shape[0]));
    memcpy(sample->outputs[output]->data, numbers.data, hr_tensor_bytes(&numbers));
    return HR_OK;
}

/* Without weights, each is 1. */
static hr_status scatter(const hr_tensor *indices, const hr_tensor *weights, hr_tensor *labels) {
    memset(labels->data, 0, hr_tensor_bytes(labels));
    for (int64_t i = 0; i < indices->shape[0]; i++) {
        double index = hr_load_double(indices->data, indices->spec.dtype, i);
        if (!(index >= 0 && index < (double)labels->shape[0])) {
            return hr_fail(HR_BAD_SAMPLE, "it has the index %.10g, but num_labels is %" PRId64,
                           index, labels->shape[0]);
        }
        double weight = weights ? hr_load_double(weights->data, weights->spec.dtype, i) : 1;
        hr_store_double(labels->data, labels->spec.dtype, (int64_t)index, weight);
    }
    return HR_OK;
}

static hr_status take_sparse_labels(hr_proto *record, hr_sample *sample, int output) {
    const caffe2_args *args = sample->args;
    const hr_tensor *indices = sample->outputs[sample->output_count - 1];
    HR_TRY(take_output(record, sample, sample->output_count - 1, -1));
    if (args->label_type == SPARSE_LABELS) {
        HR_TRY(make_output(sample, output, indices->spec.dtype, args->num_labels));
        return scatter(indices, NULL, sample->outputs[output]);
    }
    hr_tensor weights;
    HR_TRY(hr_caffe2_take_numbers(record, sample->scratch, &weights));
    if (weights.shape[0] != indices->shape[0]) {
        return hr_fail(HR_BAD_SAMPLE, "it has %" PRId64 " indices, but %" PRId64 " weights",
                       indices->shape[0], weights.shape[0]);
    }
    HR_TRY(make_output(sample, output, HR_FLOAT32, args->num_labels));
    return scatter(indices, &weights, sample->outputs[output]);
}

static hr_status take_labels(hr_proto *record, hr_sample *sample, int output) {
    const caffe2_args *args = sample->args;
    if (is_sparse(args)) {
        return take_sparse_labels(record, sample, output);
    }
    return take_output(record, sample, output, args->label_type == SINGLE_LABEL ? 1 : -1);
}

static hr_status parse(hr_sample *sample, hr_proto record) {
    const caffe2_args *args = sample->args;
    int output = 0;
    if (args->database.image_available) {
        HR_TRY(hr_blame("the image", hr_caffe2_take_image(&record, sample)));
        output++;
    }
    if (args->label_type != NO_LABEL) {
        HR_TRY(hr_blame("the label", take_labels(&record, sample, output++)));
    }
    for (int i = 0; i < args->additional_inputs; i++) {
        HR_TRY(hr_blame("an additional input", take_output(&record, sample, output++, -1)));
    }
    return args->bbox ? hr_blame("the box", take_output(&record, sample, output, BOX_NUMBERS))
                      : HR_OK;
}

static hr_status run(hr_sample *sample) {
    return hr_databases_run(sample, parse);
}

HR_OPERATOR(readers_caffe2) = {
    .info =
        {
            .name = "readers.caffe2",
            .help =
                "Reads Caffe2's LMDB databases.\n\n"
                "The outputs are the image, the labels, the additional inputs and the box, as "
                "far as the arguments ask for them. Sparse labels add their indices at the end.",
            .outputs = 2,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{hr_database_rows, 0}, {caffe2_rows, 0}, HR_READER_ARG_GROUPS(hr_database_args)},
    .args_size = sizeof(caffe2_args),
    .count_outputs = count_outputs,
    .infer = infer,
    .run = run,
    HR_DATABASE_MEMBERS,
};
