#include "exec/selection.h"

#include <limits.h>

#include "tensor/sequence.h"

/* Each of these gives NULL where there is no memory. */

static const hr_tensor *select_tensors(const hr_iteration *iteration, const hr_step *step,
                                       const hr_launch *launch, const hr_tensor *all) {
    const hr_share *shares = iteration->works[step->index].shares;
    hr_tensor *selected = hr_queue_host_scratch(launch->queue, launch->count * sizeof *selected);
    hr_tensor *next = selected;
    for (int i = 0; selected && i < iteration->count; i++) {
        bool by_frames = shares[i].frame_plans && hr_spec_is_sequence(&all[i].spec);
        for (int frame = 0; frame < shares[i].count; frame++) {
            *next++ = by_frames ? hr_sequence_frame(&all[i], frame) : all[i];
        }
    }
    return selected;
}

static void *select_plans(const hr_iteration *iteration, const hr_step *step,
                          const hr_launch *launch) {
    const hr_step_work *work = &iteration->works[step->index];
    size_t size = step->op->plan_size;
    char *selected = hr_queue_host_scratch(launch->queue, launch->count * size);
    char *end = selected;
    for (int i = 0; selected && i < iteration->count; i++) {
        hr_share share = work->shares[i];
        const char *plans = share.frame_plans ? share.frame_plans : work->plans + i * size;
        end = mempcpy(end, plans, share.count * size);
    }
    return selected;
}

static void select_all(const hr_iteration *iteration, const hr_step *step, hr_launch *launch) {
    for (int i = 0; i < step->node->input_count; i++) {
        const hr_step_operand *operand = &step->operands[i];
        launch->inputs[i] = operand->read_on[HR_GPU]
                                ? iteration->columns[operand->value->index].samples[HR_GPU]
                                : hr_iteration_operand(iteration, operand);
    }
    for (int i = 0; i < step->node->output_count; i++) {
        launch->outputs[i] = hr_iteration_samples(iteration, &step->outputs[i]);
    }
    launch->plans = iteration->works[step->index].plans;
}

hr_status hr_select_samples(const hr_iteration *iteration, const hr_step *step, hr_launch *launch) {
    const hr_share *shares = iteration->works[step->index].shares;
    int64_t count = 0;
    bool is_plain = true;
    for (int i = 0; i < iteration->count; i++) {
        count += shares[i].count;
        is_plain &= shares[i].count == 1 && !shares[i].frame_plans;
    }
    if (count > INT_MAX) {
        return hr_fail(HR_INVALID, "a batch has at most %d frames", INT_MAX);
    }
    launch->count = (int)count;
    select_all(iteration, step, launch);
    if (is_plain || count == 0) {
        return HR_OK;
    }
    for (int i = 0; i < step->node->input_count; i++) {
        launch->inputs[i] = select_tensors(iteration, step, launch, launch->inputs[i]);
    }
    for (int i = 0; i < step->node->output_count; i++) {
        launch->outputs[i] = select_tensors(iteration, step, launch, launch->outputs[i]);
    }
    /* The queue's first failure sticks, so the last result speaks for all. */
    launch->plans = select_plans(iteration, step, launch);
    return launch->plans ? HR_OK : HR_NO_MEMORY;
}

void hr_restore_plans(const hr_iteration *iteration, const hr_step *step, const char *selected) {
    const hr_step_work *work = &iteration->works[step->index];
    size_t size = step->op->plan_size;
    for (int i = 0; selected != work->plans && i < iteration->count; i++) {
        memcpy(work->plans + i * size, selected, work->shares[i].count * size);
        selected += work->shares[i].count * size;
    }
}
