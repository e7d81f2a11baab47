#include "exec/given.h"

#include "tensor/batch.h"

hr_status hr_given_move(const hr_step *step, const hr_resources *resources, hr_batch *batch,
                        hr_batch **moved) {
    const hr_gpu *wanted = step->device == HR_GPU ? resources->gpu : NULL;
    if (hr_batch_gpu(batch) == wanted) {
        *moved = hr_batch_retain(batch);
        return HR_OK;
    }
    return hr_batch_copy_to(batch, step->device, wanted ? hr_gpu_id(wanted) : -1, moved);
}

/* The results of `process` take the names of its first input, which their own batch lacks. */
static const hr_tensor *named_samples(const hr_iteration *iteration, const hr_step *step) {
    const hr_whole_batch *batch = iteration->works[step->index].whole_batch;
    return batch && batch->input_count > 0 ? batch->inputs[0] : NULL;
}

void hr_given_set(hr_iteration *iteration, const hr_value *value, hr_batch *batch, hr_spec spec) {
    hr_column *column = &iteration->columns[value->index];
    hr_device device = value->producer->device;
    const hr_tensor *named = named_samples(iteration, value->producer);
    column->given = batch;
    column->given_spec = spec;
    if (value->output_on[device] && hr_spec_equal(&spec, hr_batch_spec(batch)) &&
        !(named && named->origin.name) && hr_batch_claim(batch)) {
        column->batches[device] = hr_batch_retain(batch);
    }
}

/* The batch outlasts the iteration, so it is copied only where the value must be elsewhere. */
hr_status hr_given_take_sample(const hr_turn *turn, const hr_step *step) {
    const hr_step_work *work = &turn->iteration->works[step->index];
    const hr_tensor *named = named_samples(turn->iteration, step);
    int rank = work->whole_batch ? work->ranks[turn->index] : turn->index;
    for (int i = 0; i < step->node->output_count; i++) {
        const hr_value *value = &step->outputs[i];
        const hr_column *column = &turn->iteration->columns[value->index];
        hr_tensor *tensor = hr_turn_tensor(turn, value);
        *tensor = hr_batch_sample(column->given, rank);
        tensor->spec = column->given_spec;
        tensor->origin = named ? named[rank].origin : tensor->origin;
        bool has_other_place = value->owner && !hr_column_passes_on(column, HR_CPU);
        if (step->device == HR_CPU && (value->is_uploaded || has_other_place)) {
            const void *given = tensor->data;
            HR_TRY(hr_turn_place(turn, value));
            memcpy(tensor->data, given, hr_tensor_bytes(tensor));
        }
    }
    return HR_OK;
}

void hr_given_copy_on_gpu(const hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    for (int i = 0; i < step->node->output_count; i++) {
        const hr_column *column = &iteration->columns[step->outputs[i].index];
        const hr_batch *copy = column->batches[HR_GPU];
        if (copy && column->given && copy != column->given) {
            hr_queue_copy(queue, hr_batch_data(copy, 0), hr_batch_data(column->given, 0),
                          hr_batch_bytes(column->given));
        }
    }
}
