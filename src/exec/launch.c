#include "exec/launch.h"

#include "exec/transfer.h"
#include "tensor/batch.h"

static bool is_launched_in(const hr_step *step, int stage) {
    return step->stage == stage && step->device == HR_GPU;
}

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

/* Other values live in the queue's scratch memory, which its next batch takes over. */
static bool needs_batch(const hr_value *value) {
    return value->output_on[HR_CPU] || value->output_on[HR_GPU] || value->outlives_stage;
}

static hr_status place_value(hr_iteration *iteration, const hr_value *value, hr_queue *queue) {
    if (needs_batch(value)) {
        return hr_transfer_make_batch(iteration, value, HR_GPU, queue);
    }
    if (hr_step_has(value->producer, HR_OP_FED)) {
        return HR_OK;
    }
    const hr_step *follower = value->producer->follower;
    hr_tensor *samples = hr_iteration_samples(iteration, value);
    for (int i = 0; i < iteration->count; i++) {
        bool folded = follower && iteration->works[follower->index].folded[i];
        samples[i].data = folded ? hr_iteration_samples(iteration, follower->outputs)[i].data
                                 : hr_queue_scratch(queue, hr_tensor_bytes(&samples[i]));
        if (!samples[i].data) {
            return HR_NO_MEMORY;
        }
    }
    return HR_OK;
}

/* Backwards, as a step that has folded its follower writes to the follower's output. */
static hr_status place_values(hr_iteration *iteration, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    for (int i = program->value_count - 1; i >= 0; i--) {
        const hr_value *value = &program->values[i];
        if (is_launched_in(value->producer, iteration->stage)) {
            HR_TRY(place_value(iteration, value, queue));
        }
    }
    return HR_OK;
}

/* A copy of an array without the elements of folded samples, or NULL. */
static void *without_folded(hr_queue *queue, const void *array, size_t element_size,
                            const bool *folded, int count) {
    char *kept = hr_queue_host_scratch(queue, count * element_size);
    char *end = kept;
    for (int i = 0; kept && i < count; i++) {
        if (!folded[i]) {
            end = mempcpy(end, (const char *)array + i * element_size, element_size);
        }
    }
    return kept;
}

static hr_status drop_folded(const hr_step *step, const bool *folded, hr_launch *launch) {
    int count = launch->count;
    for (int i = 0; i < count; i++) {
        launch->count -= folded[i] ? 1 : 0;
    }
    if (launch->count == count || launch->count == 0) {
        return HR_OK;
    }
    hr_queue *queue = launch->queue;
    for (int i = 0; i < launch->input_count; i++) {
        launch->inputs[i] =
            without_folded(queue, launch->inputs[i], sizeof(hr_tensor), folded, count);
    }
    launch->outputs[0] =
        without_folded(queue, launch->outputs[0], sizeof(hr_tensor), folded, count);
    /* The queue's first failure sticks, so the last result speaks for all. */
    launch->plans = without_folded(queue, launch->plans, step->op->plan_size, folded, count);
    return launch->plans ? HR_OK : HR_NO_MEMORY;
}

/* The largest batch that no kernel writes until after `step` serves as its scratch memory. */
static void lend_idle_batch(const hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    void *memory = NULL;
    size_t size = 0;
    for (int i = 0; i < program->value_count; i++) {
        const hr_step *producer = program->values[i].producer;
        const hr_step *leader = producer->leader;
        const hr_step *first_writer = leader && leader->may_fold ? leader : producer;
        const hr_batch *batch = iteration->columns[i].batches[HR_GPU];
        if (batch && is_launched_in(producer, iteration->stage) &&
            first_writer->index > step->index && hr_batch_bytes(batch) > size) {
            memory = hr_batch_data(batch, 0);
            size = hr_batch_bytes(batch);
        }
    }
    hr_queue_lend(queue, memory, size);
}

static hr_status launch_step(hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    hr_step_work *work = &iteration->works[step->index];
    hr_launch launch = {
        .args = step->node->arguments.values,
        .state = step->state,
        .count = iteration->count,
        .input_count = step->node->input_count,
        .plans = work->plans,
        .queue = queue,
    };
    for (int i = 0; i < launch.input_count; i++) {
        const hr_value *input = step->inputs[i];
        hr_device device = hr_step_has(step, HR_OP_SHAPE_INPUT) ? input->producer->device : HR_GPU;
        launch.inputs[i] = iteration->columns[input->index].samples[device];
    }
    for (int i = 0; i < step->node->output_count; i++) {
        launch.outputs[i] = hr_iteration_samples(iteration, &step->outputs[i]);
    }
    HR_TRY(drop_folded(step, work->folded, &launch));
    if (launch.count == 0) {
        return HR_OK;
    }
    hr_arena_mark mark = hr_arena_tell(hr_queue_arena(queue));
    lend_idle_batch(iteration, step, queue);
    HR_TRY(step->op->launch(&launch));
    hr_arena_rewind(hr_queue_arena(queue), mark);
    work->report = launch.report;
    return HR_OK;
}

static void copy_fed_batch(const hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    const hr_batch *fed = iteration->works[step->index].fed;
    const hr_batch *copy = iteration->columns[step->outputs->index].batches[HR_GPU];
    if (copy) {
        hr_queue_copy(queue, hr_batch_data(copy, 0), hr_batch_data(fed, 0), hr_batch_bytes(fed));
    }
}

hr_status hr_launch_stage(hr_iteration *iteration, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    hr_queue_begin(queue, &iteration->kept);
    HR_TRY(hr_transfer_inputs(iteration, queue));
    HR_TRY(place_values(iteration, queue));
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (!is_launched_in(step, iteration->stage)) {
            continue;
        }
        if (hr_step_has(step, HR_OP_FED)) {
            copy_fed_batch(iteration, step, queue);
            continue;
        }
        hr_status status = launch_step(iteration, step, queue);
        if (status != HR_OK) {
            return hr_annotate(status, "%s", step->op->info.name);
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
        if (is_launched_in(step, iteration->stage) && step->op->verify) {
            accepted &= step->op->verify(step->state, work->plans, iteration->count, work->report);
        }
    }
    return accepted;
}
