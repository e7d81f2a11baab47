#include "exec/launch.h"

#include "exec/given.h"
#include "exec/gpu_memory.h"
#include "exec/probe.h"
#include "exec/selection.h"
#include "exec/transfer.h"

bool hr_stage_uses_gpu(const hr_program *program, int stage) {
    for (int i = 0; i < program->value_count; i++) {
        const hr_value *value = &program->values[i];
        if (value->producer->stage == stage &&
            (value->producer->device == HR_GPU || value->output_on[HR_GPU])) {
            return true;
        }
    }
    return false;
}

static hr_status launch_kernels(hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    hr_launch launch = {
        .args = step->node->arguments.values,
        .state = step->state,
        .input_count = step->node->input_count,
        .queue = queue,
    };
    HR_TRY(hr_select_samples(iteration, step, &launch));
    if (launch.count > 0) {
        hr_arena_mark mark = hr_arena_tell(hr_queue_arena(queue));
        hr_lend_idle_batch(iteration, step, queue);
        HR_TRY(step->op->launch(&launch));
        hr_arena_rewind(hr_queue_arena(queue), mark);
    }
    hr_step_work *work = &iteration->works[step->index];
    work->launched_plans = launch.plans;
    work->launched_count = launch.count;
    work->report = launch.report;
    return HR_OK;
}

static hr_status launch_step(hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    if (hr_step_is_given(step)) {
        hr_given_copy_on_gpu(iteration, step, queue);
        return HR_OK;
    }
    return hr_step_has(step, HR_OP_VIEW) ? hr_place_view(iteration, step, queue)
                                         : launch_kernels(iteration, step, queue);
}

hr_status hr_launch_stage(hr_iteration *iteration, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    hr_queue_begin(queue, &iteration->kept);
    HR_TRY(hr_transfer_inputs(iteration, queue));
    HR_TRY(hr_place_stage(iteration, queue));
    hr_probe_mark(iteration, NULL, queue);
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (hr_step_is_launched_in(step, iteration->stage)) {
            HR_TRY(hr_node_blame(step->node, launch_step(iteration, step, queue)));
            hr_probe_mark(iteration, step, queue);
        }
    }
    HR_TRY(hr_transfer_results(iteration, queue));
    return hr_queue_submit(queue, iteration->gpu_done);
}

bool hr_verify_stage(hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    bool accepted = true;
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        const hr_step_work *work = &iteration->works[i];
        if (!hr_step_is_launched_in(step, iteration->stage) || !step->op->verify ||
            work->launched_count == 0) {
            continue;
        }
        if (!step->op->verify(step->state, work->launched_plans, work->launched_count,
                              work->report)) {
            hr_restore_plans(iteration, step, work->launched_plans);
            accepted = false;
        }
    }
    return accepted;
}
