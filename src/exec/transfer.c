#include "exec/transfer.h"

#include "tensor/batch.h"

static bool is_read_by_stage(const hr_value *value, int stage) {
    return value->producer->device == HR_CPU && value->read_on[HR_GPU] &&
           value->producer->stage <= stage && stage <= value->last_gpu_stage;
}

/* Past block->used for a sample that lies elsewhere. */
static uintptr_t offset_in(const hr_block *block, const hr_tensor *sample) {
    return (uintptr_t)sample->data - (uintptr_t)block->data;
}

/* Gives the block's copy, which is queued when it is first asked for; or NULL. */
static char *upload_once(hr_block *block, hr_queue *queue, char *copy) {
    if (!copy) {
        hr_block_pin(block);
        copy = hr_queue_scratch(queue, block->used);
        hr_queue_copy_now(queue, copy, block->data, block->used);
    }
    return copy;
}

/* A block that holds nothing for this stage stays where it is. */
static hr_status upload_block(hr_iteration *iteration, hr_block *block, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    char *copy = NULL;
    for (int k = 0; k < program->value_count; k++) {
        if (!is_read_by_stage(&program->values[k], iteration->stage)) {
            continue;
        }
        hr_column *column = &iteration->columns[k];
        for (int i = 0; i < iteration->count; i++) {
            const hr_tensor *sample = &column->samples[HR_CPU][i];
            if (offset_in(block, sample) > block->used) {
                continue;
            }
            copy = upload_once(block, queue, copy);
            if (!copy) {
                return HR_NO_MEMORY;
            }
            column->samples[HR_GPU][i] = *sample;
            column->samples[HR_GPU][i].data = copy + offset_in(block, sample);
        }
    }
    return HR_OK;
}

hr_status hr_transfer_inputs(hr_iteration *iteration, hr_queue *queue) {
    for (hr_block *block = iteration->uploads.blocks; block; block = block->next) {
        HR_TRY(upload_block(iteration, block, queue));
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
