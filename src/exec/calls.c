#include "exec/calls.h"

#include "device/driver.h"
#include "exec/batch_maker.h"
#include "exec/given.h"
#include "tensor/batch.h"

hr_status hr_caller_init(hr_caller *caller, const hr_resources *resources) {
    int gpu_id = resources->gpu ? hr_gpu_id(resources->gpu) : -1;
    HR_TRY(hr_meter_init(&caller->meter, resources->program->step_count, HR_TRACE_CALLER_THREAD,
                         &resources->gauges->trace));
    HR_TRY(hr_batch_maker_create(HR_CPU, gpu_id, &caller->makers[HR_CPU]));
    HR_TRY(hr_batch_maker_create(HR_GPU, gpu_id, &caller->makers[HR_GPU]));
    return resources->gpu ? hr_queue_create(resources->gpu_pool, &caller->queue) : HR_OK;
}

void hr_caller_free(hr_caller *caller) {
    hr_batch_maker_destroy(caller->makers[HR_CPU]);
    hr_batch_maker_destroy(caller->makers[HR_GPU]);
    hr_queue_destroy(caller->queue);
    hr_meter_free(&caller->meter);
}

bool hr_stage_has_calls(const hr_program *program, int stage) {
    for (int i = 0; i < program->step_count; i++) {
        if (program->steps[i].stage == stage && program->steps[i].op->process) {
            return true;
        }
    }
    return false;
}

bool hr_program_has_calls(const hr_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        if (program->steps[i].op->process) {
            return true;
        }
    }
    return false;
}

static hr_place place_on(const hr_caller *caller, const hr_resources *resources, hr_device device) {
    if (device == HR_CPU) {
        return (hr_place){.device = HR_CPU,
                          .gpu_id = resources->gpu ? hr_gpu_id(resources->gpu) : -1};
    }
    return (hr_place){HR_GPU, hr_gpu_id(resources->gpu), hr_queue_stream(caller->queue)};
}

/* In a branch, only some samples reach the step, so they are copied to a batch of their own. */
static hr_status collect_inputs(const hr_caller *caller, const hr_iteration *iteration,
                                const hr_step *step, hr_batch_call *call) {
    const hr_whole_batch *samples = iteration->works[step->index].whole_batch;
    for (int i = 0; i < call->input_count; i++) {
        const hr_value *value = step->operands[i].value;
        if (step->branch) {
            hr_place place = place_on(caller, iteration->resources, value->producer->device);
            HR_TRY(hr_batch_make_from(caller->makers[step->device], samples->inputs[i], call->count,
                                      NULL, place, &call->inputs[i]));
        } else {
            call->inputs[i] =
                hr_batch_retain(iteration->columns[value->index].batches[step->device]);
        }
    }
    return HR_OK;
}

/* No work may be left on the stream, as the inputs are released next and the outputs read. */
static hr_status process(const hr_step *step, hr_gpu *gpu, hr_batch_call *call) {
    if (step->device == HR_CPU) {
        return step->op->process(call);
    }
    HR_TRY(hr_gpu_enter(gpu));
    hr_status status = step->op->process(call);
    int ended = hr_cu.stream_synchronize(call->place.stream);
    hr_gpu_leave();
    return status != HR_OK ? status : hr_driver_check(ended, "stream_synchronize");
}

static hr_status take_output(hr_iteration *iteration, const hr_step *step,
                             const hr_batch_call *call, int output) {
    hr_batch *batch = call->outputs[output];
    if (!batch || hr_batch_is_borrowed(batch)) {
        return hr_fail(HR_INVALID, "output %d is missing, or is borrowed memory", output);
    }
    if (hr_batch_size(batch) != call->count) {
        return hr_fail(HR_INVALID, "output %d has %d samples, but the batch has %d", output,
                       hr_batch_size(batch), call->count);
    }
    hr_batch *moved = NULL;
    HR_TRY(hr_given_move(step, iteration->resources, batch, &moved));
    hr_given_set(iteration, &step->outputs[output], moved, *hr_batch_spec(moved));
    return HR_OK;
}

static hr_status call_step(const hr_caller *caller, hr_iteration *iteration, const hr_step *step) {
    hr_batch_call call = {
        .args = step->node->arguments.values,
        .state = step->state,
        .count = iteration->works[step->index].whole_batch->count,
        .input_count = step->node->input_count,
        .place = place_on(caller, iteration->resources, step->device),
    };
    if (call.count == 0) {
        return HR_OK;
    }
    hr_status status = collect_inputs(caller, iteration, step, &call);
    if (status == HR_OK) {
        status = process(step, iteration->resources->gpu, &call);
    }
    for (int i = 0; i < step->node->output_count; i++) {
        status = status == HR_OK ? take_output(iteration, step, &call, i) : status;
        hr_batch_release(call.outputs[i]);
    }
    for (int i = 0; i < call.input_count; i++) {
        hr_batch_release(call.inputs[i]);
    }
    return status;
}

hr_status hr_call_stage(hr_caller *caller, hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->stage == iteration->stage && step->op->process) {
            hr_meter_start(&caller->meter);
            hr_range_push(step->op->info.name);
            hr_status status = call_step(caller, iteration, step);
            hr_range_pop();
            hr_meter_charge(&caller->meter, i, hr_iteration_step(iteration));
            HR_TRY(hr_node_blame(step->node, status));
        }
    }
    return HR_OK;
}
