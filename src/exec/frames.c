#include "exec/frames.h"

#include <inttypes.h>

#include "exec/hollow.h"
#include "graph/inference.h"
#include "tensor/sequence.h"

/* One sequence on its way through one step. */
typedef struct sequence {
    const hr_turn *turn;
    const hr_step *step;
    int64_t count;
    char *plans; /* one for each frame, or NULL where none is needed after its run */
    hr_tensor inputs[HR_MAX_INPUTS], outputs[HR_MAX_OUTPUTS]; /* the current frame's */
} sequence;

static hr_status refuse_count(const hr_step *step, int operand, int64_t found, int64_t count) {
    hr_set_message("has %" PRId64 " frames, but the sequence has %" PRId64, found, count);
    const hr_arg_slot *argument = step->operands[operand].argument;
    return argument ? hr_annotate(HR_INVALID, "argument \"%s\"", argument->row->name)
                    : hr_annotate(HR_INVALID, "input %d", operand);
}

static hr_status count_frames(const hr_turn *turn, const hr_step *step, int64_t *count) {
    *count = 1;
    for (int i = 0; i < step->operand_count && *count == 1; i++) {
        const hr_tensor *tensor = hr_turn_operand(turn, &step->operands[i]);
        if (step->operands[i].leads_frames && hr_spec_is_sequence(&tensor->spec)) {
            *count = tensor->shape[0];
        }
    }
    for (int i = 0; i < step->operand_count; i++) {
        const hr_tensor *tensor = hr_turn_operand(turn, &step->operands[i]);
        if (hr_operand_has_frames(&step->operands[i], &tensor->spec) && tensor->shape[0] != 1 &&
            tensor->shape[0] != *count) {
            return refuse_count(step, i, tensor->shape[0], *count);
        }
    }
    if (*count > hr_limit(HR_LIMIT_SEQUENCE_FRAMES)) {
        return hr_fail_limit(HR_INVALID, HR_LIMIT_SEQUENCE_FRAMES,
                             "the sequence has %" PRId64 " frames", *count);
    }
    return HR_OK;
}

static hr_status plan_frame(sequence *frames, int64_t frame) {
    const hr_step *step = frames->step;
    hr_sample *sample = hr_turn_open(frames->turn, step);
    for (int i = 0; i < sample->input_count; i++) {
        if (hr_spec_is_sequence(&sample->inputs[i]->spec)) {
            frames->inputs[i] = hr_sequence_frame(sample->inputs[i], frame);
            sample->inputs[i] = &frames->inputs[i];
        }
    }
    for (int i = 0; i < step->node->output_count; i++) {
        sample->outputs[i] = &frames->outputs[i];
    }
    if (frames->plans) {
        sample->plan = frames->plans + frame * step->op->plan_size;
    }
    sample->rng = hr_rng_at(hr_mix(step->key, frame), sample->position);
    return hr_turn_plan(frames->turn, step, frame);
}

/* The outputs are as many frames like the current one. */
static hr_status make_outputs(const sequence *frames) {
    const hr_step *step = frames->step;
    for (int i = 0; i < step->node->output_count; i++) {
        const hr_tensor *frame = &frames->outputs[i];
        hr_tensor *output = hr_turn_tensor(frames->turn, &step->outputs[i]);
        *output = (hr_tensor){.shape = {frames->count}, .origin = frame->origin};
        HR_TRY(hr_sequence_spec(&frame->spec, &output->spec));
        memcpy(output->shape + 1, frame->shape, frame->spec.ndim * sizeof *frame->shape);
        HR_TRY(hr_tensor_check_shape(output));
        if (step->device == HR_CPU) {
            HR_TRY(hr_turn_place(frames->turn, &step->outputs[i]));
        }
    }
    return HR_OK;
}

static hr_status run_frame(sequence *frames, int64_t frame) {
    const hr_step *step = frames->step;
    for (int i = 0; i < step->node->output_count; i++) {
        hr_tensor *planned = &frames->outputs[i];
        hr_tensor place = hr_sequence_frame(hr_turn_tensor(frames->turn, &step->outputs[i]), frame);
        int ndim = place.spec.ndim;
        if (planned->spec.ndim != ndim ||
            memcmp(planned->shape, place.shape, ndim * sizeof *place.shape) != 0) {
            return hr_fail(HR_INVALID, "comes out with the shape %s, but frame 0 with %s",
                           hr_format_shape(planned->shape, planned->spec.ndim).text,
                           hr_format_shape(place.shape, ndim).text);
        }
        planned->data = place.data;
    }
    hr_sample *sample = hr_turn_sample(frames->turn, step);
    if (step->device == HR_CPU) {
        return hr_sample_is_hollow(sample) ? HR_OK : step->op->run(sample);
    }
    return step->op->prepare ? step->op->prepare(sample) : HR_OK;
}

static hr_status process_frames(sequence *frames) {
    hr_arena *scratch = &frames->turn->workspace->scratch;
    hr_arena_mark mark = {0};
    for (int64_t frame = 0; frame < frames->count; frame++) {
        hr_status status = plan_frame(frames, frame);
        if (status == HR_OK && frame == 0) {
            status = make_outputs(frames);
            mark = hr_arena_tell(scratch);
        }
        if (status == HR_OK) {
            status = run_frame(frames, frame);
        }
        if (status != HR_OK) {
            return hr_annotate(status, "frame %" PRId64, frame);
        }
        hr_arena_rewind(scratch, mark);
    }
    return HR_OK;
}

/* Whether plan may read an operand's frames, and not only their shape. */
static bool plans_from_frames(const hr_turn *turn, const hr_step *step) {
    for (int i = 0; i < step->operand_count; i++) {
        const hr_step_operand *operand = &step->operands[i];
        const hr_tensor *tensor = hr_turn_operand(turn, operand);
        bool is_planned_from = operand->argument || step->op->parameter_inputs >> i & 1 ||
                               hr_step_has(step, HR_OP_HOST_INPUT);
        if (is_planned_from && hr_operand_has_frames(operand, &tensor->spec) &&
            tensor->shape[0] == 0) {
            return true;
        }
    }
    return false;
}

/* The outputs get the shape that a frame would have, or else zeros. */
static hr_status process_no_frames(sequence *frames) {
    const hr_step *step = frames->step;
    if (!plans_from_frames(frames->turn, step)) {
        HR_TRY(plan_frame(frames, 0));
        return make_outputs(frames);
    }
    hr_inference inference = {0};
    for (int i = 0; i < step->node->input_count; i++) {
        inference.inputs[i] = hr_turn_operand(frames->turn, &step->operands[i])->spec;
    }
    HR_TRY(hr_step_infer(step, true, &inference));
    for (int i = 0; i < step->node->output_count; i++) {
        HR_TRY(hr_spec_check(&inference.outputs[i]));
        frames->outputs[i] = (hr_tensor){.spec = inference.outputs[i]};
    }
    return make_outputs(frames);
}

hr_status hr_process_frames(const hr_turn *turn, const hr_step *step) {
    sequence frames;
    frames.turn = turn;
    frames.step = step;
    frames.plans = NULL;
    HR_TRY(count_frames(turn, step, &frames.count));
    hr_iteration *iteration = turn->iteration;
    if (step->device == HR_GPU) {
        size_t size = HR_MAX(frames.count, 1) * step->op->plan_size;
        frames.plans = hr_iteration_allocate(iteration, &iteration->kept, size);
        if (!frames.plans) {
            return HR_NO_MEMORY;
        }
    }
    iteration->works[step->index].shares[turn->index] = (hr_share){(int)frames.count, frames.plans};
    return frames.count > 0 ? process_frames(&frames) : process_no_frames(&frames);
}
