#include "exec/gather.h"

#include "tensor/batch.h"

static hr_status check_specs(const hr_iteration *iteration, const hr_value *value) {
    if (value->spec.dtype != HR_NO_TYPE && value->spec.ndim != HR_RANK_FROM_PLAN) {
        return HR_OK;
    }
    const hr_tensor *samples = hr_iteration_samples(iteration, value);
    int first = 0;
    for (int i = 1; i < iteration->count; i++) {
        const hr_spec *spec = &samples[i].spec;
        if (hr_tensor_is_absent(&samples[first])) {
            first = i;
        } else if (!hr_tensor_is_absent(&samples[i]) &&
                   !hr_spec_equal(spec, &samples[first].spec)) {
            return hr_fail(HR_INVALID, "sample %d is %s, but sample %d is %s", i,
                           hr_format_spec(spec).text, first,
                           hr_format_spec(&samples[first].spec).text);
        }
    }
    return HR_OK;
}

/* The size that all samples have, or 0. */
static size_t common_bytes(const hr_tensor *samples, int count) {
    size_t bytes = hr_tensor_bytes(samples);
    for (int i = 1; i < count; i++) {
        if (hr_tensor_bytes(&samples[i]) != bytes) {
            return 0;
        }
    }
    return bytes;
}

static size_t padded_bytes(const hr_tensor *samples, int count) {
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        bytes += HR_ROUND_UP(hr_tensor_bytes(&samples[i]), HR_MEMORY_SLACK);
    }
    return bytes;
}

static hr_block *take_slots(hr_column *column) {
    hr_block *block = column->slots;
    column->slots = NULL;
    return block;
}

static hr_status gather_output(hr_iteration *iteration, const hr_value *value) {
    const hr_resources *resources = iteration->resources;
    hr_column *column = &iteration->columns[value->index];
    const hr_tensor *samples = column->samples[HR_CPU];
    hr_batch **batch = &column->batches[HR_CPU];
    int count = iteration->count;
    size_t bytes = common_bytes(samples, count);
    /* A batch goes to the GPU in one copy, so its samples must lie end to end. */
    size_t ragged = bytes == 0 && !value->output_on[HR_GPU] ? padded_bytes(samples, count) : 0;
    resources->guesses[value->index].sample_bytes = bytes;
    resources->guesses[value->index].ragged_bytes = ragged;
    if (column->slots && ragged > 0 && hr_block_holds(column->slots, samples, count)) {
        return hr_batch_point_to(samples, count, take_slots(column), batch);
    }
    if (column->slots && bytes > 0 && bytes == column->slot_bytes) {
        HR_TRY(hr_batch_adopt(samples, count, take_slots(column), batch));
    } else {
        hr_pool *pool = hr_pool_for(resources, value, HR_CPU);
        HR_TRY(hr_batch_allocate(samples, count, pool, NULL, batch));
    }
    for (int i = 0; i < count; i++) {
        if (samples[i].data != hr_batch_data(*batch, i)) {
            memcpy(hr_batch_data(*batch, i), samples[i].data, hr_tensor_bytes(&samples[i]));
        }
    }
    return HR_OK;
}

static hr_status gather_value(hr_iteration *iteration, const hr_value *value) {
    HR_TRY(check_specs(iteration, value));
    bool is_gathered = hr_value_is_output(value) && value->producer->device == HR_CPU &&
                       !hr_column_passes_on(&iteration->columns[value->index], HR_CPU);
    return is_gathered ? gather_output(iteration, value) : HR_OK;
}

hr_status hr_gather_stage(hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->value_count; i++) {
        const hr_value *value = &program->values[i];
        if (value->producer->stage == iteration->stage) {
            HR_TRY(hr_node_blame(value->producer->node, gather_value(iteration, value)));
        }
    }
    return HR_OK;
}
