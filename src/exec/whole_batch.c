#include "exec/whole_batch.h"

#include "graph/inference.h"

bool hr_stage_takes_whole_batch(const hr_program *program, int stage) {
    for (int i = 0; i < program->step_count; i++) {
        if (program->steps[i].stage == stage && program->steps[i].takes_whole_batch) {
            return true;
        }
    }
    return false;
}

/* The input's samples that reach the step, or NULL. */
static const hr_tensor *select_input(hr_iteration *iteration, const hr_step *step, int input) {
    const hr_tensor *all = hr_iteration_operand(iteration, &step->operands[input]);
    if (!step->branch) {
        return all;
    }
    hr_tensor *selected = hr_arena_allocate(&iteration->kept, iteration->count * sizeof *selected);
    for (int i = 0; selected && i < iteration->count; i++) {
        if (hr_iteration_reaches(iteration, step, i)) {
            selected[iteration->works[step->index].ranks[i]] = all[i];
        }
    }
    return selected;
}

/* So that summarize, like plan, sees only what infer has accepted. */
static hr_status check_inputs(const hr_step *step, const hr_whole_batch *batch, bool by_frames) {
    hr_inference inference = {0};
    for (int i = 0; i < batch->input_count; i++) {
        inference.inputs[i] = batch->inputs[i]->spec;
    }
    return hr_step_infer(step, by_frames, &inference);
}

static hr_status summarize_step(hr_iteration *iteration, const hr_step *step) {
    hr_step_work *work = &iteration->works[step->index];
    hr_whole_batch *batch = hr_arena_allocate(&iteration->kept, sizeof *batch);
    work->ranks = hr_arena_allocate(&iteration->kept, iteration->count * sizeof *work->ranks);
    if (!batch || !work->ranks) {
        return HR_NO_MEMORY;
    }
    *batch = (hr_whole_batch){
        .args = step->node->arguments.values,
        .state = step->state,
        .input_count = step->node->input_count,
        .device = step->device,
        .rng = hr_rng_at(step->key, iteration->span.first),
        .memory = &iteration->kept,
    };
    work->whole_batch = batch;
    bool by_frames = false;
    for (int i = 0; i < iteration->count; i++) {
        work->ranks[i] = batch->count;
        batch->count += hr_iteration_reaches(iteration, step, i) ? 1 : 0;
        by_frames |= hr_iteration_has_frames(iteration, step, i);
    }
    for (int i = 0; i < batch->input_count; i++) {
        batch->inputs[i] = select_input(iteration, step, i);
        if (!batch->inputs[i]) {
            return HR_NO_MEMORY;
        }
    }
    if (batch->count == 0 || !step->op->summarize) {
        return HR_OK;
    }
    if (step->infers_late) {
        HR_TRY(check_inputs(step, batch, by_frames));
    }
    return step->op->summarize(batch);
}

hr_status hr_summarize_stage(hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->stage == iteration->stage && step->takes_whole_batch) {
            HR_TRY(hr_node_blame(step->node, summarize_step(iteration, step)));
        }
    }
    return HR_OK;
}
