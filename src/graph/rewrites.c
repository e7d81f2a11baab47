#include "graph/rewrites.h"

#define IMAGE_AXES 3

/* Whether nothing but `step` needs the data of its first input, nor needs it in order to plan. */
static bool can_follow(const hr_step *step) {
    if (step->node->input_count == 0 || !step->op->plan ||
        hr_step_has(step, HR_OP_HOST_INPUT | HR_OP_SHAPE_INPUT) || step->op->parameter_inputs & 1) {
        return false;
    }
    const hr_value *value = step->operands[0].value;
    const hr_step *producer = value->producer;
    bool is_private =
        value->reader_count == 1 && !hr_value_is_output(value) && producer->node->output_count == 1;
    return is_private && producer->op->plan && producer->device == step->device &&
           producer->stage == step->stage && producer->branch == step->branch;
}

void hr_rewrites_link(hr_program *program, unsigned disabled) {
    for (int i = 0; i < program->step_count; i++) {
        hr_step *step = &program->steps[i];
        if (!can_follow(step)) {
            continue;
        }
        hr_step *leader = &program->steps[step->operands[0].value->producer->index];
        leader->may_narrow =
            !(disabled & HR_REWRITE_REGIONS) && leader->op->narrow && step->op->input_region;
        leader->may_fold = !(disabled & HR_REWRITE_STORES) && leader->op->fold_store &&
                           step->op->as_store && step->node->output_count == 1;
        if (leader->may_narrow || leader->may_fold) {
            leader->follower = step;
            step->leader = leader;
        }
    }
}

static bool is_image(const hr_tensor *tensor) {
    return tensor->spec.ndim == IMAGE_AXES && hr_tensor_elements(tensor) > 0;
}

static bool try_fold(const hr_step *step, hr_sample *samples) {
    const hr_step *leader = step->leader;
    const hr_sample *sample = &samples[step->index];
    hr_store store = {0};
    return leader->may_fold && is_image(sample->inputs[0]) && step->op->as_store(sample, &store) &&
           leader->op->fold_store(&samples[leader->index], &store);
}

static void try_narrow(const hr_step *step, hr_sample *samples) {
    const hr_step *leader = step->leader;
    const hr_sample *sample = &samples[step->index];
    hr_region region = {0};
    if (leader->may_narrow && is_image(sample->inputs[0]) &&
        step->op->input_region(sample, &region) && region.height > 0 && region.width > 0) {
        leader->op->narrow(&samples[leader->index], region);
    }
}

void hr_rewrites_apply(const hr_step *first, const hr_step *last, hr_sample *samples,
                       hr_progress *progress) {
    bool has_folded = false;
    for (const hr_step *step = last; step != first; step = step->leader) {
        /* A step that has taken over another's work is no longer a plain store. */
        has_folded = !has_folded && try_fold(step, samples);
        progress[step->index] = has_folded ? HR_FOLDED : HR_PLANNED;
    }
    for (const hr_step *step = last; step != first; step = step->leader) {
        /* A folded store has brought its own window. */
        if (progress[step->index] != HR_FOLDED) {
            try_narrow(step, samples);
        }
    }
}
