#include "exec/replacement.h"

#include <inttypes.h>
#include <stdlib.h>

#include "exec/bad_samples.h"
#include "exec/batch_maker.h"
#include "exec/calls.h"
#include "exec/given.h"
#include "exec/launch.h"
#include "exec/whole_batch.h"
#include "tensor/batch.h"

/* Ends the search where nothing is good. */
#define BAD_READS_PER_SAMPLE 16
#define REJECTIONS_PER_SAMPLE 100

/* Rejected samples hold memory until their batch starts from nothing, as it does this often. */
#define RESTARTS_PER_RELEASE 8

static void vacate(hr_iteration *iteration, int sample) {
    hr_slot *slot = &iteration->slots[sample];
    if (iteration->resources->program->is_fed) {
        iteration->slots[slot->source].is_bad = true;
    } else {
        slot->attempt++;
    }
}

static hr_status note_rejection(hr_iteration *iteration) {
    int64_t most = HR_RECENT_READS + (int64_t)REJECTIONS_PER_SAMPLE * iteration->count;
    if (++iteration->rejections > most) {
        return hr_fail(HR_BROKEN_DATA,
                       "the hook rejects nearly everything: %" PRId64
                       " samples were rejected, and a batch of %d is still not full",
                       most, iteration->count);
    }
    return HR_OK;
}

static hr_status note_bad(hr_iteration *iteration, int sample, hr_bad_sample bad) {
    HR_TRY(hr_findings_add(&iteration->findings, sample, iteration->slots[sample].attempt, bad));
    int64_t most = HR_RECENT_READS + (int64_t)BAD_READS_PER_SAMPLE * iteration->count;
    if (iteration->findings.count > most) {
        return hr_fail(HR_BROKEN_DATA,
                       "the data is broken: too few good samples can be found to fill a batch. "
                       "A bad one is %s: %s",
                       bad.source, bad.reason);
    }
    return iteration->resources->on_error == HR_ON_ERROR_RAISE ? HR_BAD_SAMPLE : HR_OK;
}

bool hr_replace_sample(hr_iteration *iteration, int sample, hr_bad_sample bad) {
    const hr_resources *resources = iteration->resources;
    bool at_once = iteration->stage == 0 && !iteration->repeating && !resources->program->is_fed;
    pthread_mutex_lock(&iteration->lock);
    hr_slot *slot = &iteration->slots[sample];
    vacate(iteration, sample);
    hr_status status =
        slot->is_rejected ? note_rejection(iteration) : note_bad(iteration, sample, bad);
    slot->is_rejected = false;
    iteration->must_restart |= status == HR_OK && !at_once;
    pthread_mutex_unlock(&iteration->lock);
    if (status != HR_OK) {
        hr_iteration_fail(iteration, sample, status);
    }
    return status == HR_OK && at_once;
}

static hr_status choose_neighbours(hr_iteration *iteration) {
    hr_slot *slots = iteration->slots;
    int good = 0;
    while (good < iteration->count && slots[good].is_bad) {
        good++;
    }
    if (good == iteration->count && iteration->findings.count == 0) {
        return hr_fail(HR_BAD_SAMPLE, "all samples of the fed batch were rejected");
    }
    if (good == iteration->count) {
        const hr_finding *one = iteration->findings.items;
        return hr_fail(HR_BAD_SAMPLE,
                       "all samples of the fed batch are bad, so none can be replaced. One is "
                       "%s: %s",
                       one->source, one->reason);
    }
    for (int i = iteration->count - 1; i >= 0; i--) {
        good = slots[i].is_bad ? good : i;
        slots[i].source = good;
    }
    return HR_OK;
}

static hr_status rearrange(const hr_iteration *iteration, const hr_step *step, hr_batch **batch) {
    const hr_batch *fed = iteration->columns[step->outputs->index].fed;
    hr_tensor *samples = malloc(iteration->count * sizeof *samples);
    if (!samples) {
        return hr_fail_no_memory();
    }
    for (int i = 0; i < iteration->count; i++) {
        samples[i] = hr_batch_sample(fed, iteration->slots[i].source);
    }
    hr_place place = {.device = step->device, .gpu_id = hr_batch_gpu_id(fed)};
    hr_batch_maker *maker = NULL;
    hr_status status = hr_batch_maker_create(place.device, place.gpu_id, &maker);
    if (status == HR_OK) {
        status = hr_batch_make_from(maker, samples, iteration->count, NULL, place, batch);
    }
    hr_batch_maker_destroy(maker);
    free(samples);
    return status;
}

static hr_status feed_again(hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    HR_TRY(choose_neighbours(iteration));
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (hr_step_has(step, HR_OP_FED)) {
            hr_batch *batch = NULL;
            HR_TRY(rearrange(iteration, step, &batch));
            hr_spec spec = iteration->columns[step->outputs->index].given_spec;
            hr_given_set(iteration, step->outputs, batch, spec);
        }
    }
    return HR_OK;
}

/* Rejections are common, so the samples that stay are not read again, where the first stage is
 * nothing but each sample's own work on the host. */
static bool can_keep_first_stage(const hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->value_count; i++) {
        if (program->values[i].producer->stage == 0 && program->values[i].is_uploaded) {
            return false;
        }
    }
    return iteration->rejections > 0 && (iteration->restarts + 1) % RESTARTS_PER_RELEASE != 0 &&
           !program->is_fed && !hr_stage_uses_gpu(program, 0) && !hr_stage_has_calls(program, 0) &&
           !hr_stage_takes_whole_batch(program, 0);
}

/* Moves a value's samples out of any batch, since those are about to be released. */
static hr_status keep_value(hr_iteration *iteration, const hr_value *value) {
    hr_tensor *samples = hr_iteration_samples(iteration, value);
    for (int i = 0; i < iteration->count; i++) {
        if (iteration->slots[i].is_read && !hr_tensor_is_absent(&samples[i])) {
            size_t size = hr_tensor_bytes(&samples[i]);
            void *kept = hr_arena_allocate(&iteration->kept, size);
            if (!kept) {
                return HR_NO_MEMORY;
            }
            samples[i].data = memcpy(kept, samples[i].data, size);
        }
    }
    return HR_OK;
}

static hr_status keep_first_stage(hr_iteration *iteration) {
    const hr_program *program = iteration->resources->program;
    for (int i = 0; i < program->value_count; i++) {
        const hr_value *value = &program->values[i];
        bool is_lasting_view = value->outlives_stage && hr_step_has(value->producer, HR_OP_VIEW);
        if (value->producer->stage == 0 && (value->owner || is_lasting_view)) {
            HR_TRY(keep_value(iteration, value));
        }
    }
    return HR_OK;
}

hr_status hr_restart(hr_iteration *iteration) {
    bool keeps = can_keep_first_stage(iteration);
    if (keeps) {
        HR_TRY(keep_first_stage(iteration));
    }
    hr_iteration_rewind(iteration, keeps);
    return iteration->resources->program->is_fed ? feed_again(iteration) : HR_OK;
}
