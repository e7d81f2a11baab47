#include "exec/gpu_memory.h"

#include "device/jobs.h"
#include "exec/transfer.h"
#include "kernels/move/copy.h"
#include "tensor/batch.h"

static bool is_folded(const hr_iteration *iteration, const hr_step *step, int sample) {
    hr_share share = iteration->works[step->index].shares[sample];
    return share.count == 0 && !share.frame_plans;
}

static void *find_place(const hr_iteration *iteration, const hr_value *value, int sample,
                        hr_queue *queue) {
    const hr_step *follower = value->producer->follower;
    if (follower && is_folded(iteration, follower, sample)) {
        return hr_iteration_samples(iteration, follower->outputs)[sample].data;
    }
    if (value->owner) {
        return hr_iteration_samples(iteration, value->owner)[sample].data;
    }
    size_t size = hr_tensor_bytes(&hr_iteration_samples(iteration, value)[sample]);
    void *place = hr_queue_scratch(queue, size);
    if (value->producer->may_narrow) {
        hr_queue_allow_stray_loads(queue, place, size); /* beside the region that is made */
    }
    return place;
}

static hr_status place_value(hr_iteration *iteration, const hr_value *value, hr_queue *queue) {
    if (hr_column_passes_on(&iteration->columns[value->index], HR_GPU)) {
        return HR_OK;
    }
    if (value->owner == value) {
        return hr_transfer_make_batch(iteration, value, HR_GPU, queue);
    }
    if (!value->owner &&
        (hr_step_has(value->producer, HR_OP_VIEW) || hr_step_is_given(value->producer))) {
        return HR_OK;
    }
    hr_tensor *samples = hr_iteration_samples(iteration, value);
    for (int i = 0; i < iteration->count; i++) {
        if (hr_tensor_is_absent(&samples[i])) {
            continue;
        }
        samples[i].data = find_place(iteration, value, i, queue);
        if (!samples[i].data) {
            return HR_NO_MEMORY;
        }
    }
    return HR_OK;
}

/* Backwards, as owners and followers come after the values that are written in their places. */
hr_status hr_place_stage(hr_iteration *iteration, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    for (int i = program->value_count - 1; i >= 0; i--) {
        const hr_value *value = &program->values[i];
        if (hr_step_is_launched_in(value->producer, iteration->stage)) {
            HR_TRY(place_value(iteration, value, queue));
        }
    }
    return HR_OK;
}

static hr_status place_viewed_sample(const hr_iteration *iteration, const hr_value *value,
                                     int sample, hr_job_list *copies) {
    hr_tensor *tensor = &hr_iteration_samples(iteration, value)[sample];
    const hr_value *viewed = hr_iteration_viewed(iteration, value->producer, sample);
    void *source = iteration->columns[viewed->index].samples[HR_GPU][sample].data;
    size_t size = hr_tensor_bytes(tensor);
    if (!value->owner) {
        tensor->data = source;
    }
    if (hr_tensor_is_misaligned(tensor)) {
        tensor->data = hr_queue_scratch(copies->queue, size);
    }
    if (!tensor->data) {
        return HR_NO_MEMORY;
    }
    if (tensor->data == source || size == 0) {
        return HR_OK;
    }
    hr_copy_job job = {tensor->data, source, (int64_t)size};
    return hr_job_list_add(copies, &job, HR_DIVIDE_UP(job.size, HR_COPY_TILE));
}

hr_status hr_place_view(const hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    static const hr_kernel kernel = {"copy", "copy_bytes", HR_COPY_THREADS};
    int output_count = step->node->output_count;
    hr_job_list copies =
        hr_job_list_of(queue, sizeof(hr_copy_job), iteration->count * output_count);
    /* What a view takes must outlast the loan that the step before it had. */
    hr_queue_lend(queue, NULL, 0);
    for (int k = 0; k < output_count; k++) {
        const hr_value *value = &step->outputs[k];
        for (int i = 0; i < iteration->count; i++) {
            if (!hr_tensor_is_absent(&hr_iteration_samples(iteration, value)[i])) {
                HR_TRY(place_viewed_sample(iteration, value, i, &copies));
            }
        }
    }
    hr_job_list_launch(&copies, &kernel);
    return HR_OK;
}

void hr_lend_idle_batch(const hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    const hr_program *program = iteration->resources->program;
    void *memory = NULL;
    size_t size = 0;
    for (const hr_value *value = program->first_owner; value; value = value->next_owner) {
        const hr_batch *batch = iteration->columns[value->index].batches[HR_GPU];
        if (batch && hr_step_is_launched_in(value->producer, iteration->stage) &&
            value->first_writer > step->index && hr_batch_bytes(batch) > size) {
            memory = hr_batch_data(batch, 0);
            size = hr_batch_bytes(batch);
        }
    }
    hr_queue_lend(queue, memory, size);
}
