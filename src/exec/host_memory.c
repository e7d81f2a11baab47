#include "exec/host_memory.h"

/* A ragged batch gets this fraction more room than the one before it took. */
#define RAGGED_MARGIN_DIVISOR 4

static hr_status guess_slots(hr_iteration *iteration, const hr_value *value, size_t size) {
    const hr_output_guess *guess = &iteration->resources->guesses[value->index];
    hr_column *column = &iteration->columns[value->index];
    bool is_usual = size > 0 && size == guess->sample_bytes;
    size_t ragged = guess->ragged_bytes;
    size_t wanted = is_usual ? size * iteration->count : ragged + ragged / RAGGED_MARGIN_DIVISOR;
    if (wanted == 0) {
        return HR_OK;
    }
    column->slot_bytes = is_usual ? size : 0;
    hr_pool *pool = hr_pool_for(iteration->resources, value, HR_CPU);
    return hr_pool_acquire(pool, wanted, NULL, &column->slots);
}

/* NULL unless the value's operator has laid its samples end to end. */
static const int64_t *packed_offsets(const hr_iteration *iteration, const hr_value *value) {
    const hr_step *step = value->producer;
    bool may_pack = step->takes_whole_batch && !step->branch && value == step->outputs;
    return may_pack ? iteration->works[step->index].whole_batch->offsets : NULL;
}

static bool are_even(const int64_t *offsets, int count) {
    bool even = true;
    for (int i = 0; i < count; i++) {
        even &= offsets[i + 1] - offsets[i] == offsets[1];
    }
    return even;
}

static void *place_packed(hr_iteration *iteration, const hr_value *value, int sample) {
    const int64_t *offsets = packed_offsets(iteration, value);
    hr_column *column = &iteration->columns[value->index];
    hr_pool *pool = hr_pool_for(iteration->resources, value, HR_CPU);
    size_t size = HR_MAX(offsets[iteration->count], 1);
    if (!column->slots) {
        if (hr_pool_acquire(pool, size, NULL, &column->slots) != HR_OK) {
            return NULL;
        }
        column->slot_bytes = are_even(offsets, iteration->count) ? offsets[1] : 0;
    }
    return column->slots->data + offsets[sample];
}

/* The sample's place in the output's own block, or else memory that it is gathered from. */
static void *place_output(hr_iteration *iteration, const hr_value *value, int sample, size_t size) {
    if (packed_offsets(iteration, value)) {
        return place_packed(iteration, value, sample);
    }
    hr_column *column = &iteration->columns[value->index];
    if (!column->slots && guess_slots(iteration, value, size) != HR_OK) {
        return NULL;
    }
    hr_block *slots = column->slots;
    if (slots && column->slot_bytes > 0 && size == column->slot_bytes) {
        return slots->data + sample * size;
    }
    size_t padded = HR_ROUND_UP(size, HR_MEMORY_SLACK);
    if (slots && column->slot_bytes == 0 && padded <= slots->size - slots->used) {
        slots->used += padded;
        return slots->data + slots->used - padded;
    }
    return hr_arena_allocate(&iteration->kept, size);
}

void *hr_place_on_host(hr_iteration *iteration, const hr_value *value, int sample, size_t size,
                       hr_arena *scratch) {
    if (value->is_uploaded) {
        return hr_iteration_allocate(iteration, &iteration->uploads, size);
    }
    if (value->owner) {
        pthread_mutex_lock(&iteration->lock);
        void *memory = place_output(iteration, value->owner, sample, size);
        pthread_mutex_unlock(&iteration->lock);
        return memory;
    }
    return value->outlives_stage ? hr_iteration_allocate(iteration, &iteration->kept, size)
                                 : hr_arena_allocate(scratch, size);
}
