/* Small operators on int32 that use each part of the contract, so that the executor's tests depend
 * on no real one. Their GPU forms only queue copies. */
#ifndef HR_TESTS_SMALL_OPERATORS_H
#define HR_TESTS_SMALL_OPERATORS_H

#include <stdatomic.h>

#include "operator/operator.h"

static _Atomic(const void *) rotated_to; /* where the latest sample 0 was written */
static atomic_int rotations;             /* of samples and frames */

/* test.rotate moves a vector's first `by` elements, and as many more as input 1 says, to its end.
 * test.retry does so too, but its first launch declines every sample. */

typedef struct rotate_args {
    int64_t by, drop;
} rotate_args;

typedef struct rotate_plan {
    size_t head, size; /* in bytes */
    bool declined;
} rotate_plan;

static const hr_arg_info rotate_rows[] = {
    {HR_FIELD(rotate_args, by, HR_ARG_INT), HR_RANGE(0, 1000),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME},
    {HR_FIELD(rotate_args, drop, HR_ARG_INT), .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME},
    {0},
};

static hr_status infer_vector(hr_inference *inference) {
    const hr_spec *spec = inference->inputs;
    if (spec->dtype != HR_INT32) {
        return hr_fail(HR_INVALID, "takes int32, not %s", hr_dtype_name(spec->dtype));
    }
    return spec->ndim == 1 ? hr_infer_same_spec(inference) : hr_fail(HR_INVALID, "takes vectors");
}

static hr_status plan_rotate(hr_sample *sample) {
    const rotate_args *args = sample->args;
    int64_t length = sample->inputs[0]->shape[0] - args->drop;
    int64_t by = args->by + (sample->input_count > 1 ? *(int32_t *)sample->inputs[1]->data : 0);
    rotate_plan *plan = sample->plan;
    plan->head = length > 0 ? by % length * sizeof(int32_t) : 0;
    plan->size = length * sizeof(int32_t);
    sample->outputs[0]->shape[0] = length;
    return HR_OK;
}

static hr_status run_rotate(hr_sample *sample) {
    const rotate_plan *plan = sample->plan;
    const char *in = sample->inputs[0]->data;
    char *out = sample->outputs[0]->data;
    memcpy(mempcpy(out, in + plan->head, plan->size - plan->head), in, plan->head);
    if (sample->index == 0) {
        rotated_to = out;
    }
    rotations++;
    return HR_OK;
}

/* Goes through scratch memory, which a wrong loan would share with a result. */
static hr_status launch_rotate(hr_launch *launch) {
    for (int i = 0; i < launch->count; i++) {
        const rotate_plan *plan = (rotate_plan *)launch->plans + i;
        const char *in = launch->inputs[0][i].data;
        char *between = hr_queue_scratch(launch->queue, plan->size);
        if (!between) {
            return HR_NO_MEMORY;
        }
        size_t tail = plan->size - plan->head;
        hr_queue_copy(launch->queue, between, in + plan->head, tail);
        hr_queue_copy(launch->queue, between + tail, in, plan->head);
        hr_queue_copy(launch->queue, launch->outputs[0][i].data, between, plan->size);
    }
    rotated_to = launch->outputs[0]->data;
    rotations += launch->count;
    return HR_OK;
}

static hr_status launch_retry(hr_launch *launch) {
    return ((rotate_plan *)launch->plans)->declined ? launch_rotate(launch) : HR_OK;
}

static bool verify_retry(const void *state, void *plans, int count, const void *report) {
    (void)state, (void)report;
    bool accepted = ((rotate_plan *)plans)->declined;
    for (int i = 0; i < count; i++) {
        ((rotate_plan *)plans)[i].declined = true;
    }
    return accepted;
}

/* test.engine rotates too, and its workers take GPU memory, as those that decode video do. */

#define ENGINE_BYTES (4 << 20) /* for each sample */

static hr_status prepare_engine(hr_sample *sample) {
    return hr_sample_keep_on_gpu(sample, ENGINE_BYTES) ? HR_OK : HR_NO_MEMORY;
}

/* test.view gives the same bytes as a vector of `dtype`, or as that many frames of vectors. */

typedef struct view_args {
    int64_t frames;
    hr_dtype dtype;
} view_args;

static const hr_arg_info view_rows[] = {
    {HR_FIELD(view_args, frames, HR_ARG_INT)},
    {HR_FIELD(view_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_INT32)},
    {0},
};

static hr_status infer_view(hr_inference *inference) {
    const view_args *args = inference->args;
    inference->outputs[0] =
        args->frames ? hr_spec_of(args->dtype, 2, "F*") : hr_spec_of(args->dtype, 1, "");
    return HR_OK;
}

static hr_status plan_view(hr_sample *sample) {
    const view_args *args = sample->args;
    int64_t length = (int64_t)(hr_tensor_bytes(sample->inputs[0]) / hr_dtype_size(args->dtype));
    int64_t *shape = sample->outputs[0]->shape;
    shape[0] = args->frames ? args->frames : length;
    shape[1] = args->frames ? length / args->frames : 0;
    return HR_OK;
}

/* test.reverse gives the batch's samples in reverse order. */

static bool always(const void *args) {
    (void)args;
    return true;
}

static hr_status summarize_reverse(hr_whole_batch *batch) {
    batch->summary = (void *)&batch->inputs[0][batch->count - 1];
    return HR_OK;
}

static const hr_tensor *opposite_of(const hr_sample *sample) {
    return (const hr_tensor *)sample->batch->summary - sample->index;
}

static hr_status plan_reverse(hr_sample *sample) {
    sample->outputs[0]->shape[0] = opposite_of(sample)->shape[0];
    return sample->count == sample->batch->count ? HR_OK : hr_fail(HR_INVALID, "a wrong count");
}

static hr_status run_reverse(hr_sample *sample) {
    hr_tensor *out = sample->outputs[0];
    memcpy(out->data, opposite_of(sample)->data, hr_tensor_bytes(out));
    return HR_OK;
}

static hr_status launch_reverse(hr_launch *launch) {
    for (int i = 0; i < launch->count; i++) {
        const hr_tensor *out = &launch->outputs[0][i];
        const hr_tensor *in = &launch->inputs[0][launch->count - 1 - i];
        hr_queue_copy(launch->queue, out->data, in->data, hr_tensor_bytes(out));
    }
    return HR_OK;
}

/* test.draw gives two numbers: the frame's own, and one that all frames share. */

static hr_status plan_draw(hr_sample *sample) {
    sample->outputs[0]->shape[0] = 2;
    return HR_OK;
}

static hr_status run_draw(hr_sample *sample) {
    hr_rng shared = hr_sample_shared_rng(sample);
    uint32_t *out = sample->outputs[0]->data;
    out[0] = hr_rng_u32(&sample->rng);
    out[1] = hr_rng_u32(&shared);
    return HR_OK;
}

#define INFO(op_name, inputs, op_flags)                                                            \
    .info = {.name = (op_name),                                                                    \
             .min_inputs = 1,                                                                      \
             .max_inputs = (inputs),                                                               \
             .outputs = 1,                                                                         \
             .flags = (op_flags)}
#define ROTATES                                                                                    \
    .arg_groups = {{rotate_rows, 0}}, .args_size = sizeof(rotate_args),                            \
    .plan_size = sizeof(rotate_plan), .parameter_inputs = 1 << 1, .infer = infer_vector,           \
    .plan = plan_rotate, .run = run_rotate

static const hr_operator test_operators[] = {
    {INFO("test.rotate", 2, HR_OP_FRAMES), ROTATES, .launch = launch_rotate},
    {INFO("test.retry", 2, 0), ROTATES, .launch = launch_retry, .verify = verify_retry},
    {INFO("test.engine", 2, 0), ROTATES, .prepare = prepare_engine, .launch = launch_rotate},
    {INFO("test.view", 1, HR_OP_VIEW), .arg_groups = {{view_rows, 0}},
     .args_size = sizeof(view_args), .infer = infer_view, .plan = plan_view},
    {INFO("test.reverse", 1, 0), .takes_whole_batch = always, .summarize = summarize_reverse,
     .infer = infer_vector, .plan = plan_reverse, .run = run_reverse, .launch = launch_reverse},
    {INFO("test.draw", 1, HR_OP_FRAMES | HR_OP_RANDOM), .infer = infer_vector, .plan = plan_draw,
     .run = run_draw},
};

/* The linker's --wrap chooses these names. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
hr_status __real_hr_operator_find(const char *name, const hr_operator **op);

hr_status __wrap_hr_operator_find(const char *name, const hr_operator **op) {
    for (int i = 0; i < HR_COUNT(test_operators); i++) {
        if (strcmp(test_operators[i].info.name, name) == 0) {
            *op = &test_operators[i];
            return HR_OK;
        }
    }
    return __real_hr_operator_find(name, op);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

#endif
