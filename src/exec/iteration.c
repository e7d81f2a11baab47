#include "exec/iteration.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/event.h"
#include "exec/bad_samples.h"

/* Arenas take blocks of one size, so that the pool reuses them whatever a batch holds. */
#define BLOCK_BYTES_PER_SAMPLE ((size_t)32 << 10)
#define SMALLEST_BLOCK_BYTES ((size_t)1 << 20)
#define LARGEST_BLOCK_BYTES ((size_t)8 << 20)

static hr_status allocate_arrays(hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    int batch_size = iteration->resources->batch_size;
    iteration->columns = calloc(program->value_count, sizeof *iteration->columns);
    iteration->works = calloc(program->step_count, sizeof *iteration->works);
    iteration->slots = calloc(batch_size, sizeof *iteration->slots);
    bool complete = iteration->columns && iteration->works && iteration->slots;
    for (int i = 0; complete && i < program->value_count; i++) {
        hr_column *column = &iteration->columns[i];
        column->samples[HR_CPU] = calloc(batch_size, sizeof(hr_tensor));
        column->samples[HR_GPU] = calloc(batch_size, sizeof(hr_tensor));
        complete = column->samples[HR_CPU] && column->samples[HR_GPU];
    }
    for (int i = 0; complete && i < program->step_count; i++) {
        hr_step_work *work = &iteration->works[i];
        work->plans = calloc(batch_size, HR_MAX(program->steps[i].op->plan_size, 1));
        work->shares = calloc(batch_size, sizeof *work->shares);
        complete = work->plans && work->shares;
    }
    return complete ? HR_OK : hr_fail_no_memory();
}

hr_status hr_iteration_init(hr_iteration *iteration, const hr_resources *resources) {
    size_t upload_block = HR_CLAMP(resources->batch_size * BLOCK_BYTES_PER_SAMPLE,
                                   SMALLEST_BLOCK_BYTES, LARGEST_BLOCK_BYTES);
    *iteration = (hr_iteration){
        .resources = resources,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .kept = {.pool = resources->host_pool, .block_size = SMALLEST_BLOCK_BYTES},
        .kept_on_gpu = {.pool = resources->workers_gpu_pool, .block_size = LARGEST_BLOCK_BYTES},
        .uploads = {.pool = resources->upload_pool, .block_size = upload_block},
    };
    HR_TRY(allocate_arrays(iteration));
    return resources->gpu ? hr_event_create(resources->gpu, &iteration->gpu_done) : HR_OK;
}

static void release_columns(hr_iteration *iteration, bool keep_outputs) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->value_count; i++) {
        hr_column *column = &iteration->columns[i];
        for (int device = 0; device < HR_DEVICE_KINDS; device++) {
            if (!keep_outputs || !program->values[i].output_on[device]) {
                hr_batch_release(column->batches[device]);
                column->batches[device] = NULL;
            }
        }
        if (column->slots) {
            hr_block_release(column->slots);
            column->slots = NULL;
        }
    }
}

static void release_work(hr_iteration *iteration, bool keep_outputs) {
    const hr_program *program = iteration->resources->program;
    release_columns(iteration, keep_outputs);
    for (int i = 0; i < program->value_count; i++) {
        hr_batch_release(iteration->columns[i].given);
        iteration->columns[i].given = NULL;
    }
    hr_arena_release(&iteration->kept_on_gpu);
    hr_arena_release(&iteration->uploads);
}

void hr_iteration_end(hr_iteration *iteration) {
    release_work(iteration, iteration->status == HR_OK);
    hr_arena_release(&iteration->kept);
    for (int i = 0; i < iteration->resources->program->value_count; i++) {
        hr_batch_release(iteration->columns[i].fed);
        iteration->columns[i].fed = NULL;
    }
}

void hr_iteration_rewind(hr_iteration *iteration, bool keeps_memory) {
    release_work(iteration, false);
    if (!keeps_memory) {
        hr_arena_release(&iteration->kept);
        for (int i = 0; i < iteration->count; i++) {
            iteration->slots[i].is_read = false;
        }
    }
    iteration->stage = 0;
    iteration->repeating = false;
    iteration->must_restart = false;
    iteration->restarts++;
}

void hr_iteration_discard(hr_iteration *iteration) {
    release_columns(iteration, false);
    hr_findings_clear(&iteration->findings);
}

void hr_iteration_free(hr_iteration *iteration) {
    if (iteration->columns && iteration->works) {
        const hr_program *program = iteration->resources->program;
        hr_iteration_end(iteration);
        hr_iteration_discard(iteration);
        for (int i = 0; i < program->value_count; i++) {
            free(iteration->columns[i].samples[HR_CPU]);
            free(iteration->columns[i].samples[HR_GPU]);
        }
        for (int i = 0; i < program->step_count; i++) {
            free(iteration->works[i].plans);
            free(iteration->works[i].shares);
            hr_event_destroy(iteration->resources->gpu, iteration->works[i].timer);
        }
        hr_event_destroy(iteration->resources->gpu, iteration->gpu_begun);
        hr_event_destroy(iteration->resources->gpu, iteration->gpu_done);
    }
    free(iteration->columns);
    free(iteration->works);
    free(iteration->slots);
}

void hr_iteration_begin(hr_iteration *iteration, hr_batch_span span) {
    iteration->count = span.count;
    iteration->span = span;
    for (int i = 0; i < span.count; i++) {
        iteration->slots[i] = (hr_slot){.source = i};
    }
    iteration->cancelled = false;
    iteration->must_restart = false;
    iteration->restarts = 0;
    iteration->rejections = 0;
    iteration->stage = 0;
    iteration->repeating = false;
    iteration->status = HR_OK;
    iteration->failed_sample = INT_MAX;
}

hr_status hr_iteration_deliver(hr_iteration *iteration, hr_batch **outputs) {
    if (iteration->status != HR_OK) {
        return hr_fail(iteration->status, "%s", iteration->message);
    }
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->output_count; i++) {
        const hr_program_output *output = &program->outputs[i];
        outputs[i] =
            hr_batch_retain(iteration->columns[output->value->index].batches[output->device]);
    }
    release_columns(iteration, false);
    return HR_OK;
}

void hr_iteration_fail(hr_iteration *iteration, int sample, hr_status status) {
    pthread_mutex_lock(&iteration->lock);
    if (sample < iteration->failed_sample) {
        iteration->failed_sample = sample;
        iteration->status = status;
        snprintf(iteration->message, sizeof iteration->message, "%s", hr_last_error());
    }
    pthread_mutex_unlock(&iteration->lock);
}

void *hr_iteration_allocate(hr_iteration *iteration, hr_arena *arena, size_t size) {
    pthread_mutex_lock(&iteration->lock);
    void *memory = hr_arena_allocate(arena, size);
    pthread_mutex_unlock(&iteration->lock);
    return memory;
}

static bool is_absent(const hr_iteration *iteration, const hr_step_operand *operand, int sample) {
    return hr_tensor_is_absent(&hr_iteration_samples(iteration, operand->value)[sample]);
}

bool hr_iteration_read_position(const hr_iteration *iteration, const hr_step *reader, int sample,
                                int64_t *position) {
    *position = hr_iteration_position(iteration, iteration->slots[sample].source);
    const hr_step *mixer = reader->branch ? reader->branch->mixer : NULL;
    return !mixer ||
           mixer->op->reader->deal(mixer->state, *position, position) == reader->branch->member;
}

bool hr_iteration_reaches(const hr_iteration *iteration, const hr_step *step, int sample) {
    if (step->op->reader) {
        int64_t position = 0;
        return hr_iteration_read_position(iteration, step, sample, &position);
    }
    int absent = 0;
    for (int i = 0; i < step->operand_count; i++) {
        absent += is_absent(iteration, &step->operands[i], sample) ? 1 : 0;
    }
    return absent == (step->op->branching == HR_MERGES ? 1 : 0);
}

bool hr_iteration_has_frames(const hr_iteration *iteration, const hr_step *step, int sample) {
    for (int i = 0; i < step->operand_count; i++) {
        const hr_step_operand *operand = &step->operands[i];
        if (operand->leads_frames &&
            hr_spec_is_sequence(&hr_iteration_samples(iteration, operand->value)[sample].spec)) {
            return true;
        }
    }
    return false;
}

const hr_value *hr_iteration_viewed(const hr_iteration *iteration, const hr_step *step,
                                    int sample) {
    return step->operands[is_absent(iteration, step->operands, sample) ? 1 : 0].value;
}
