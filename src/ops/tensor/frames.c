/* Frames picked from a sequence: element_extract and sequence_rearrange. */
#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

typedef struct frames_args {
    hr_ints element_map;
    hr_ints new_order;
} frames_args;

static const hr_arg_info extract_rows[] = {
    {HR_FIELD(frames_args, element_map, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_REQUIRED, .help = "For each output, the index of its frame."},
    {0},
};

static const hr_arg_info rearrange_rows[] = {
    {HR_FIELD(frames_args, new_order, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "For each frame of the output, the index of the input's frame that it is."},
    {0},
};

static hr_status check_sequence(const hr_spec *spec) {
    if (spec->ndim == 0) {
        return hr_fail(HR_INVALID, "the input must be a sequence, but is a scalar");
    }
    if (spec->layout[0] != '\0' && spec->layout[0] != 'F') {
        return hr_fail(HR_INVALID, "the input's layout must start with F, but is \"%s\"",
                       spec->layout);
    }
    return HR_OK;
}

static hr_status check_frames(const char *name, hr_ints frames, const hr_tensor *in) {
    for (int64_t i = 0; i < frames.count; i++) {
        if (frames.values[i] >= in->shape[0]) {
            return hr_fail(HR_INVALID, "`%s` names frame %lld, but the sequence has %lld", name,
                           (long long)frames.values[i], (long long)in->shape[0]);
        }
    }
    return HR_OK;
}

static hr_strided frame_of(const hr_tensor *sequence, int64_t index) {
    hr_strided frame = hr_strided_of(sequence);
    hr_strided_pick(&frame, 0, index);
    return frame;
}

/* A number that no node can have is left for setup to refuse. */
static int count_outputs(const void *args) {
    return (int)HR_CLAMP(((const frames_args *)args)->element_map.count, 1, HR_MAX_OUTPUTS);
}

static hr_status setup_extract(const hr_setup *setup) {
    int64_t count = ((const frames_args *)setup->args)->element_map.count;
    if (count != count_outputs(setup->args)) {
        return hr_fail(HR_INVALID, "`element_map` needs 1 to %d indices, but has %lld",
                       HR_MAX_OUTPUTS, (long long)count);
    }
    return HR_OK;
}

static hr_status infer_extract(hr_inference *inference) {
    static const hr_axis_list frame_axis = {.count = 1};
    HR_TRY(check_sequence(&inference->inputs[0]));
    for (int output = 0; output < count_outputs(inference->args); output++) {
        inference->outputs[output] = hr_spec_without(&inference->inputs[0], &frame_axis);
    }
    return HR_OK;
}

static hr_status plan_extract(hr_sample *sample) {
    const frames_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    for (int output = 0; output < args->element_map.count; output++) {
        memcpy(sample->outputs[output]->shape, in->shape + 1, sizeof in->shape - sizeof *in->shape);
    }
    return check_frames("element_map", args->element_map, in);
}

static void extract(hr_mover *mover, const hr_tensor *out, const hr_tensor *in, int64_t index) {
    hr_strided to = hr_strided_of(out);
    hr_strided from = frame_of(in, index);
    hr_mover_copy(mover, &to, &from);
}

static hr_status run_extract(hr_sample *sample) {
    hr_ints frames = ((const frames_args *)sample->args)->element_map;
    hr_mover mover = {0};
    for (int output = 0; output < frames.count; output++) {
        extract(&mover, sample->outputs[output], sample->inputs[0], frames.values[output]);
    }
    return hr_mover_finish(&mover);
}

static hr_status launch_extract(hr_launch *batch) {
    hr_ints frames = ((const frames_args *)batch->args)->element_map;
    hr_mover mover = {.queue = batch->queue};
    for (int i = 0; i < batch->count; i++) {
        for (int output = 0; output < frames.count; output++) {
            extract(&mover, &batch->outputs[output][i], &batch->inputs[0][i],
                    frames.values[output]);
        }
    }
    return hr_mover_finish(&mover);
}

HR_OPERATOR(element_extract) = {
    .info =
        {
            .name = "element_extract",
            .help = "Gives chosen frames of a sequence, each as an output of its own.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{extract_rows, 0}},
    .args_size = sizeof(frames_args),
    .count_outputs = count_outputs,
    .setup = setup_extract,
    .infer = infer_extract,
    .plan = plan_extract,
    .run = run_extract,
    .launch = launch_extract,
};

typedef struct rearrange_plan {
    const int64_t *order;
} rearrange_plan;

static hr_status infer_rearrange(hr_inference *inference) {
    inference->outputs[0] = inference->inputs[0];
    return check_sequence(&inference->inputs[0]);
}

static hr_status plan_rearrange(hr_sample *sample) {
    hr_ints frames = ((const frames_args *)sample->args)->new_order;
    HR_TRY(check_frames("new_order", frames, sample->inputs[0]));
    HR_TRY(hr_plan_same_shape(sample));
    sample->outputs[0]->shape[0] = frames.count;
    int64_t *order = hr_sample_keep(sample, frames.count * sizeof *order);
    if (!order) {
        return HR_NO_MEMORY;
    }
    ((rearrange_plan *)sample->plan)->order =
        memcpy(order, frames.values, frames.count * sizeof *order);
    return HR_OK;
}

static void describe_rearrange(hr_mover *mover, const hr_operands *sample) {
    const rearrange_plan *rearrange = sample->plan;
    for (int64_t index = 0; index < sample->out->shape[0]; index++) {
        hr_strided to = frame_of(sample->out, index);
        hr_strided from = frame_of(sample->inputs[0], rearrange->order[index]);
        hr_mover_copy(mover, &to, &from);
    }
}

static hr_status run_rearrange(hr_sample *sample) {
    return hr_moves_run(sample, describe_rearrange);
}

static hr_status launch_rearrange(hr_launch *batch) {
    return hr_moves_launch(batch, sizeof(rearrange_plan), describe_rearrange);
}

HR_OPERATOR(sequence_rearrange) = {
    .info =
        {
            .name = "sequence_rearrange",
            .help = "Puts a sequence's frames in another order. Frames may be repeated or left "
                    "out.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{rearrange_rows, 0}},
    .args_size = sizeof(frames_args),
    .plan_size = sizeof(rearrange_plan),
    .infer = infer_rearrange,
    .plan = plan_rearrange,
    .run = run_rearrange,
    .launch = launch_rearrange,
};
