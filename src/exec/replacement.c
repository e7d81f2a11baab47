#include "exec/replacement.h"

#include <stdlib.h>

#include "exec/bad_samples.h"
#include "exec/batch_maker.h"
#include "exec/given.h"
#include "tensor/batch.h"

/* Ends the search where nothing is good. */
#define BAD_READS_PER_SAMPLE 16

static hr_status note_attempt(hr_iteration *iteration, int sample, hr_bad_sample bad) {
    hr_slot *slot = &iteration->slots[sample];
    if (iteration->resources->program->is_fed) {
        iteration->slots[slot->source].is_bad = true;
    } else {
        slot->attempt++;
    }
    HR_TRY(hr_findings_add(&iteration->findings, sample, slot->attempt, bad));
    int64_t most = HR_RECENT_READS + (int64_t)BAD_READS_PER_SAMPLE * iteration->count;
    if (iteration->findings.count > most) {
        return hr_fail(HR_BROKEN_DATA,
                       "the data is broken: too few good samples can be found to fill a batch. "
                       "A bad one is %s: %s",
                       bad.source, bad.reason);
    }
    return HR_OK;
}

bool hr_replace_sample(hr_iteration *iteration, int sample, hr_bad_sample bad) {
    const hr_resources *resources = iteration->resources;
    bool at_once = iteration->stage == 0 && !iteration->repeating && !resources->program->is_fed;
    pthread_mutex_lock(&iteration->lock);
    hr_status status = note_attempt(iteration, sample, bad);
    if (status == HR_OK && resources->on_error == HR_ON_ERROR_RAISE) {
        status = HR_BAD_SAMPLE;
    }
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

hr_status hr_restart(hr_iteration *iteration) {
    hr_iteration_rewind(iteration);
    return iteration->resources->program->is_fed ? feed_again(iteration) : HR_OK;
}
