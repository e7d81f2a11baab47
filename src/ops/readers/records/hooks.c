/* The steps around a user's hook, which sees a sample before it is decoded and may reject it. */
#include "codecs/image.h"
#include "ops/common.h"
#include "ops/readers/records/bundle.h"
#include "ops/readers/records/records.h"

#define SIZE_AXES 2

static hr_status infer_ticket(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_UINT64, 0, "");
    return HR_OK;
}

static hr_status issue_ticket(hr_sample *sample) {
    uint64_t ticket = hr_mix(hr_mix(sample->rng.key, sample->position), sample->attempt);
    return hr_sample_put(sample, 0, &ticket, 1);
}

HR_OPERATOR(records_ticket) = {
    .info =
        {
            .name = "records.ticket",
            .help = "Gives a random number that changes only when the sample is replaced.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL | HR_OP_RANDOM | HR_OP_SHAPE_INPUT,
        },
    .infer = infer_ticket,
    .run = issue_ticket,
};

typedef struct sizes_args {
    bool is_bundle;
} sizes_args;

static const hr_arg_info sizes_rows[] = {
    {HR_FIELD(sizes_args, is_bundle, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Gives a row for each file of a bundle."},
    {0},
};

static hr_status infer_sizes(hr_inference *inference) {
    HR_TRY(hr_records_infer_bytes(inference));
    bool is_bundle = ((const sizes_args *)inference->args)->is_bundle;
    inference->outputs[0] = hr_spec_of(HR_INT32, is_bundle ? 2 : 1, "");
    return HR_OK;
}

static hr_status write_size(const uint8_t *file, int64_t bytes, int32_t *size) {
    hr_image image;
    hr_status status = hr_image_open(file, bytes, &image);
    bool is_image = status == HR_OK;
    bool transposes = is_image && image.orientation.transposes;
    size[transposes ? 1 : 0] = is_image ? image.height : 0;
    size[transposes ? 0 : 1] = is_image ? image.width : 0;
    return status == HR_BAD_SAMPLE ? HR_OK : status;
}

static hr_status read_sizes(hr_sample *sample) {
    const hr_tensor *input = sample->inputs[0];
    if (!((const sizes_args *)sample->args)->is_bundle) {
        HR_TRY(hr_sample_allocate_rows(sample, 0, SIZE_AXES, 1));
        return write_size(input->data, input->shape[0], sample->outputs[0]->data);
    }
    HR_TRY(hr_sample_allocate_rows(sample, 0, hr_bundle_count(input), SIZE_AXES));
    int32_t *size = sample->outputs[0]->data;
    hr_bundled file;
    for (int64_t offset = 0; hr_bundle_next(input, &offset, &file); size += SIZE_AXES) {
        HR_TRY(write_size(file.data, file.size, size));
    }
    return HR_OK;
}

HR_OPERATOR(records_image_size) = {
    .info =
        {
            .name = "records.image_size",
            .help = "Reads an image's height and width from its header. Other files give zeros.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{sizes_rows, 0}},
    .args_size = sizeof(sizes_args),
    .infer = infer_sizes,
    .run = read_sizes,
};

/* A view would have its bytes written for the GPU, and uploaded, before the hook has seen them. */
static hr_status copy_input(hr_sample *sample) {
    memcpy(sample->outputs[0]->data, sample->inputs[0]->data, hr_tensor_bytes(sample->inputs[0]));
    return HR_OK;
}

HR_OPERATOR(records_gate) = {
    .info =
        {
            .name = "records.gate",
            .help = "Gives input 0 once the whole batch has input 1, so that no later work is "
                    "lost to a rejection.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .takes_whole_batch = hr_always,
    .infer = hr_infer_same_spec,
    .plan = hr_plan_same_shape,
    .run = copy_input,
};
