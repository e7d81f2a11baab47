#include "exec/transfer.h"

#include "tensor/batch.h"

static void point_into_copy(hr_iteration *iteration, const hr_value *value, const hr_block *block,
                            char *copy) {
    hr_column *column = &iteration->columns[value->index];
    for (int i = 0; i < iteration->count; i++) {
        const hr_tensor *sample = &column->samples[HR_CPU][i];
        uintptr_t offset = (uintptr_t)sample->data - (uintptr_t)block->data;
        if (offset <= block->used) {
            column->samples[HR_GPU][i] = *sample;
            column->samples[HR_GPU][i].data = copy + offset;
        }
    }
}

hr_status hr_transfer_inputs(hr_iteration *iteration, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    for (const hr_block *block = iteration->uploads.blocks; block; block = block->next) {
        char *copy = hr_queue_scratch(queue, block->used);
        if (!copy) {
            return HR_NO_MEMORY;
        }
        hr_queue_copy_now(queue, copy, block->data, block->used);
        for (int i = 0; i < program->value_count; i++) {
            const hr_value *value = &program->values[i];
            const hr_step *producer = value->producer;
            if (producer->device == HR_CPU && producer->stage <= iteration->stage &&
                value->read_on[HR_GPU]) {
                point_into_copy(iteration, value, block, copy);
            }
        }
    }
    return HR_OK;
}

/* A stage that is repeated replaces the batches of its first run. */
static hr_status replace_batch(hr_iteration *iteration, const hr_value *value, hr_device device,
                               hr_queue *queue) {
    const hr_resources *resources = iteration->resources;
    hr_batch **batch = &iteration->columns[value->index].batches[device];
    hr_batch_release(*batch);
    *batch = NULL;
    hr_pool *pool = hr_pool_for(resources, value, device);
    return hr_batch_allocate(hr_iteration_samples(iteration, value), iteration->count, pool,
                             hr_queue_stream(queue), batch);
}

hr_status hr_transfer_make_batch(hr_iteration *iteration, const hr_value *value, hr_device device,
                                 hr_queue *queue) {
    HR_TRY(replace_batch(iteration, value, device, queue));
    const hr_column *column = &iteration->columns[value->index];
    const hr_tensor *made = hr_iteration_samples(iteration, value);
    for (int i = 0; i < iteration->count; i++) {
        column->samples[device][i] = made[i];
        column->samples[device][i].data = hr_batch_data(column->batches[device], i);
    }
    return HR_OK;
}

hr_status hr_transfer_results(hr_iteration *iteration, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->value_count; i++) {
        const hr_value *value = &program->values[i];
        hr_device from = value->producer->device;
        hr_device to = from == HR_CPU ? HR_GPU : HR_CPU;
        bool wanted = value->output_on[to] || (to == HR_CPU && value->read_on[to]);
        if (value->producer->stage != iteration->stage || !wanted) {
            continue;
        }
        HR_TRY(hr_transfer_make_batch(iteration, value, to, queue));
        hr_batch *const *batches = iteration->columns[i].batches;
        hr_queue_copy(queue, hr_batch_data(batches[to], 0), hr_batch_data(batches[from], 0),
                      hr_batch_bytes(batches[from]));
    }
    return HR_OK;
}
