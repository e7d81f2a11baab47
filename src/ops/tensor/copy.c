/* Copies of whole samples: copy and permute_batch. */
#include "ops/common.h"
#include "ops/tensor/mover.h"

static hr_status run_copy(hr_sample *sample) {
    return hr_moves_run(sample, hr_move_whole_input);
}

static hr_status launch_copy(hr_launch *batch) {
    return hr_moves_launch(batch, 0, hr_move_whole_input);
}

HR_OPERATOR(copy) = {
    .info =
        {
            .name = "copy",
            .help = "Copies its input.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .infer = hr_infer_same_spec,
    .plan = hr_plan_same_shape,
    .run = run_copy,
    .launch = launch_copy,
};

typedef struct permute_args {
    hr_ints indices;
} permute_args;

static const hr_arg_info permute_rows[] = {
    {HR_FIELD(permute_args, indices, HR_ARG_INTS), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "For each sample of the output, the index of the input's sample that it is: a list as "
             "long as the batch, or a node with one number for each sample."},
    {0},
};

typedef struct permute_state {
    bool per_sample;
} permute_state;

typedef struct permute_plan {
    int64_t source;
} permute_plan;

static hr_status setup_permute(const hr_setup *setup) {
    ((permute_state *)setup->state)->per_sample = hr_setup_per_sample(setup, "indices");
    return HR_OK;
}

static hr_status plan_permute(hr_sample *sample) {
    hr_ints indices = ((const permute_args *)sample->args)->indices;
    bool per_sample = ((const permute_state *)sample->state)->per_sample;
    int expected = per_sample ? 1 : sample->count;
    if (indices.count != expected) {
        return hr_fail(HR_INVALID, "`indices` has %lld numbers, but needs %d: one for each sample",
                       (long long)indices.count, expected);
    }
    int64_t source = indices.values[per_sample ? 0 : sample->index];
    if (source < 0 || source >= sample->count) {
        return hr_fail(HR_INVALID, "`indices` names sample %lld, but the batch has %d",
                       (long long)source, sample->count);
    }
    const hr_tensor *in = &sample->batch->inputs[0][source];
    memcpy(sample->outputs[0]->shape, in->shape, sizeof in->shape);
    sample->outputs[0]->origin = in->origin;
    ((permute_plan *)sample->plan)->source = source;
    return HR_OK;
}

static hr_status run_permute(hr_sample *sample) {
    const permute_plan *permute = sample->plan;
    const hr_tensor *in = &sample->batch->inputs[0][permute->source];
    memcpy(sample->outputs[0]->data, in->data, hr_tensor_bytes(in));
    return HR_OK;
}

static hr_status launch_permute(hr_launch *batch) {
    const permute_plan *plans = batch->plans;
    hr_mover mover = {.queue = batch->queue};
    for (int i = 0; i < batch->count; i++) {
        hr_strided to = hr_strided_of(&batch->outputs[0][i]);
        hr_strided from = hr_strided_of(&batch->inputs[0][plans[i].source]);
        hr_mover_copy(&mover, &to, &from);
    }
    return hr_mover_finish(&mover);
}

HR_OPERATOR(permute_batch) = {
    .info =
        {
            .name = "permute_batch",
            .help = "Picks each sample from anywhere in the batch. Samples may be repeated or "
                    "left out.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{permute_rows, 0}},
    .args_size = sizeof(permute_args),
    .state_size = sizeof(permute_state),
    .plan_size = sizeof(permute_plan),
    .takes_whole_batch = hr_always,
    .setup = setup_permute,
    .infer = hr_infer_same_spec,
    .plan = plan_permute,
    .run = run_permute,
    .launch = launch_permute,
};
