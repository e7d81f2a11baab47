#include "graph/placement.h"

/* If not, the same address may suit only one of the two types. */
static bool keeps_type(const hr_step *view) {
    hr_dtype dtype = view->operands[0].value->spec.dtype;
    return view->op->branching != HR_STRAIGHT ||
           (dtype != HR_NO_TYPE && dtype == view->outputs->spec.dtype);
}

/* Whether the bytes lie in memory that lasts, or that a viewed value can make last. An upload does
 * not, and nor does the copy that a wider element type may need. */
static bool can_borrow_on_gpu(const hr_step *step) {
    for (int i = 0; i < hr_step_viewed_count(step); i++) {
        if (step->operands[i].value->producer->device == HR_CPU || !keeps_type(step)) {
            return false;
        }
    }
    return hr_step_has(step, HR_OP_VIEW) || hr_step_is_given(step);
}

static bool needs_own_batch(const hr_value *value) {
    const hr_step *step = value->producer;
    if (step->device == HR_CPU || hr_value_is_output(value)) {
        return hr_value_is_output(value);
    }
    return value->read_on[HR_CPU] ||
           (value->outlives_stage && !value->owner && !can_borrow_on_gpu(step));
}

static bool can_write_in_place(const hr_value *view, const hr_value *viewed) {
    const hr_step *step = view->producer;
    const hr_step *writer = viewed->producer;
    /* Of a value from further out, some samples have no place in the view's batch. */
    bool has_places = viewed->branch == view->branch || step->op->branching == HR_MERGES;
    bool is_written = writer->device == HR_CPU || !hr_step_is_given(writer);
    /* In a GPU batch, a later merge may put samples of any size before this one. */
    bool is_aligned = keeps_type(step) || view->owner == view || step->device == HR_CPU;
    return has_places && is_written && is_aligned && writer->stage == step->stage;
}

static void pass_needs_back(const hr_value *view, hr_value *viewed) {
    hr_device device = view->producer->device;
    if (viewed->producer->device != device) {
        return;
    }
    viewed->is_uploaded |= view->is_uploaded;
    /* A view that is not in place is copied at once on the GPU, but on the host only when its
     * stage has ended. */
    viewed->outlives_stage |= device == HR_GPU ? view->outlives_stage && !view->owner
                                               : view->outlives_stage || view->owner;
    if (!viewed->owner && can_write_in_place(view, viewed)) {
        viewed->owner = view->owner;
    }
}

static void note_writer(hr_program *program, const hr_value *value) {
    const hr_step *leader = value->producer->leader;
    const hr_step *writer = leader && leader->may_fold ? leader : value->producer;
    hr_value *owner = &program->values[value->owner->index];
    owner->first_writer = HR_MIN(owner->first_writer, writer->index);
}

void hr_placement_decide(hr_program *program) {
    for (int i = program->value_count - 1; i >= 0; i--) {
        hr_value *value = &program->values[i];
        const hr_step *step = value->producer;
        value->is_uploaded |= step->device == HR_CPU && value->read_on[HR_GPU];
        if (needs_own_batch(value)) {
            value->owner = value;
            value->next_owner = program->first_owner;
            program->first_owner = value;
            value->first_writer = hr_step_is_given(step) ? 0 : step->index;
        }
        if (value->owner) {
            note_writer(program, value);
        }
        for (int k = 0; k < hr_step_viewed_count(step); k++) {
            pass_needs_back(value, step->operands[k].value);
        }
    }
}
