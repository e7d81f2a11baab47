/* What the workers, the caller and the watcher do. */
#include <limits.h>

#include "device/event.h"
#include "exec/gather.h"
#include "exec/launch.h"
#include "exec/probe.h"
#include "exec/replacement.h"
#include "exec/scheduler_state.h"
#include "exec/whole_batch.h"

hr_phase hr_first_phase(const hr_iteration *iteration) {
    if (hr_stage_has_calls(iteration->resources->program, iteration->stage)) {
        return HR_PHASE_CALLS;
    }
    bool has_summary = hr_stage_takes_whole_batch(iteration->resources->program, iteration->stage);
    return has_summary ? HR_PHASE_SUMMARY : HR_PHASE_SAMPLES;
}

void hr_flight_enter(hr_scheduler *scheduler, hr_flight *flight, hr_phase phase) {
    flight->phase = phase;
    if (flight->restarts != flight->iteration.restarts) {
        flight->restarts = flight->iteration.restarts;
        flight->called_stages = 0;
    }
    if (phase == HR_PHASE_CALLS) {
        pthread_cond_signal(&scheduler->calls_ready);
    } else if (phase == HR_PHASE_SUMMARY) {
        pthread_cond_signal(&scheduler->samples_ready);
    } else if (phase == HR_PHASE_SAMPLES) {
        flight->next_sample = 0;
        if (flight->iteration.count == 1) {
            pthread_cond_signal(&scheduler->samples_ready);
        } else {
            pthread_cond_broadcast(&scheduler->samples_ready);
        }
    } else if (phase == HR_PHASE_GPU) {
        flight->launch_number = scheduler->launches++;
        pthread_cond_signal(&scheduler->gpu_launched);
    } else if (phase == HR_PHASE_DONE) {
        flight->called_stages = 0;
        pthread_cond_signal(&scheduler->calls_ready); /* a failed batch holds up no later one */
        pthread_cond_broadcast(&scheduler->batch_done);
    }
}

/* Gives the phase that follows a stage. */
static hr_phase end_stage(hr_iteration *iteration, hr_status status) {
    const hr_resources *resources = iteration->resources;
    if (status != HR_OK) {
        hr_iteration_fail(iteration, 0, status);
    }
    iteration->repeating = false;
    if (iteration->status == HR_OK && ++iteration->stage < resources->program->stage_count) {
        return hr_first_phase(iteration);
    }
    hr_iteration_end(iteration);
    hr_resources_tick(resources);
    return HR_PHASE_DONE;
}

static bool has_failed(hr_iteration *iteration) {
    if (iteration->cancelled) {
        hr_iteration_fail(iteration, 0, hr_fail(HR_INVALID, "the batch was dropped"));
    }
    return iteration->status != HR_OK;
}

static hr_phase summarize(hr_iteration *iteration) {
    if (has_failed(iteration)) {
        return end_stage(iteration, HR_OK);
    }
    hr_status status = hr_summarize_stage(iteration);
    return status == HR_OK ? HR_PHASE_SAMPLES : end_stage(iteration, status);
}

/* Lets the workers start as many batches as memory can hold, once the size of one is known. */
static void afford(hr_scheduler *scheduler, int64_t batch_bytes) {
    int64_t count = scheduler->resources->memory_budget / HR_MAX(batch_bytes, 1);
    pthread_mutex_lock(&scheduler->lock);
    scheduler->affordable = (int)HR_CLAMP(count, 1, scheduler->flight_count);
    pthread_cond_broadcast(&scheduler->samples_ready);
    pthread_mutex_unlock(&scheduler->lock);
}

static hr_phase after_samples(hr_scheduler *scheduler, hr_iteration *iteration) {
    if (has_failed(iteration)) {
        return end_stage(iteration, HR_OK);
    }
    if (iteration->must_restart) {
        hr_status status = hr_restart(iteration);
        return status == HR_OK ? hr_first_phase(iteration) : end_stage(iteration, status);
    }
    int64_t batch_bytes = hr_probe_sizes(iteration);
    if (batch_bytes >= 0) {
        afford(scheduler, batch_bytes);
    }
    hr_status status = iteration->repeating ? HR_OK : hr_gather_stage(iteration);
    if (status != HR_OK || !hr_stage_uses_gpu(iteration->resources->program, iteration->stage)) {
        return end_stage(iteration, status);
    }
    hr_lane *lane = &scheduler->lanes[atomic_fetch_add(&scheduler->next_lane, 1) % HR_GPU_LANES];
    pthread_mutex_lock(&lane->lock);
    status = hr_launch_stage(iteration, lane->queue);
    if (status != HR_OK) {
        hr_queue_abandon(lane->queue);
    }
    pthread_mutex_unlock(&lane->lock);
    return status == HR_OK ? HR_PHASE_GPU : end_stage(iteration, status);
}

static hr_phase after_gpu(hr_iteration *iteration) {
    hr_status status = hr_event_wait(iteration->resources->gpu, iteration->gpu_done);
    if (status == HR_OK) {
        hr_probe_times(iteration);
    }
    if (status == HR_OK && !hr_verify_stage(iteration)) {
        iteration->repeating = true;
        return HR_PHASE_SAMPLES;
    }
    return end_stage(iteration, status);
}

static hr_flight *find_work(const hr_scheduler *scheduler) {
    int64_t end = HR_MIN(scheduler->begun, scheduler->delivered + scheduler->affordable);
    for (int64_t number = scheduler->delivered; number < end; number++) {
        hr_flight *flight = hr_flight_of(scheduler, number);
        if (flight->phase == HR_PHASE_SUMMARY ||
            (flight->phase == HR_PHASE_SAMPLES && flight->next_sample < flight->iteration.count)) {
            return flight;
        }
    }
    return NULL;
}

static void take_samples(hr_worker *worker, hr_flight *flight) {
    hr_iteration *iteration = &flight->iteration;
    hr_meter_start(&worker->workspace.meter);
    while (!worker->scheduler->stopping) {
        int sample = atomic_fetch_add(&flight->next_sample, 1);
        if (sample >= iteration->count) {
            return;
        }
        if (sample < iteration->failed_sample && !iteration->cancelled) {
            hr_process_sample(iteration, sample, &worker->workspace);
        }
    }
}

/* Does the work that one thread does alone. The lock is held before and after. */
static void move_on(hr_worker *worker, hr_flight *flight) {
    hr_scheduler *scheduler = worker->scheduler;
    hr_phase phase = flight->phase;
    flight->phase = HR_PHASE_HELD;
    pthread_mutex_unlock(&scheduler->lock);
    hr_meter_start(&worker->workspace.meter);
    hr_range_push("headrace: batching");
    hr_phase next = phase == HR_PHASE_SUMMARY ? summarize(&flight->iteration)
                                              : after_samples(scheduler, &flight->iteration);
    hr_range_pop();
    hr_meter_charge(&worker->workspace.meter, HR_TRACE_BATCHING,
                    hr_iteration_step(&flight->iteration));
    pthread_mutex_lock(&scheduler->lock);
    hr_flight_enter(scheduler, flight, next);
}

void *hr_worker_main(void *worker) {
    hr_scheduler *scheduler = ((hr_worker *)worker)->scheduler;
    pthread_mutex_lock(&scheduler->lock);
    while (!scheduler->stopping) {
        hr_flight *flight = find_work(scheduler);
        if (!flight) {
            pthread_cond_wait(&scheduler->samples_ready, &scheduler->lock);
            continue;
        }
        if (flight->phase == HR_PHASE_SAMPLES) {
            flight->busy_workers++;
            pthread_mutex_unlock(&scheduler->lock);
            take_samples(worker, flight);
            pthread_mutex_lock(&scheduler->lock);
            flight->busy_workers--;
        }
        if (flight->busy_workers == 0 && !scheduler->stopping) {
            move_on(worker, flight);
        }
    }
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

/* Each stage's calls are made in the order of the batches. */
static hr_flight *find_calls(const hr_scheduler *scheduler) {
    int stages_passed_by_all = INT_MAX;
    for (int64_t number = scheduler->delivered; number < scheduler->begun; number++) {
        hr_flight *flight = hr_flight_of(scheduler, number);
        if (flight->phase == HR_PHASE_CALLS && flight->iteration.stage < stages_passed_by_all) {
            return flight;
        }
        if (flight->phase != HR_PHASE_DONE) {
            stages_passed_by_all = HR_MIN(stages_passed_by_all, flight->called_stages);
        }
    }
    return NULL;
}

static hr_phase make_calls(hr_caller *caller, hr_iteration *iteration) {
    hr_phase next = summarize(iteration);
    hr_status status = next == HR_PHASE_SAMPLES ? hr_call_stage(caller, iteration) : HR_OK;
    return status == HR_OK ? next : end_stage(iteration, status);
}

void *hr_caller_main(void *scheduler) {
    hr_scheduler *shared = scheduler;
    pthread_mutex_lock(&shared->lock);
    while (!shared->stopping) {
        hr_flight *flight = find_calls(shared);
        if (!flight) {
            pthread_cond_wait(&shared->calls_ready, &shared->lock);
            continue;
        }
        flight->phase = HR_PHASE_HELD;
        flight->called_stages = flight->iteration.stage + 1;
        pthread_mutex_unlock(&shared->lock);
        hr_phase next = make_calls(&shared->caller, &flight->iteration);
        pthread_mutex_lock(&shared->lock);
        hr_flight_enter(shared, flight, next);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

static hr_flight *find_first_launched(const hr_scheduler *scheduler) {
    hr_flight *first = NULL;
    for (int64_t number = scheduler->delivered; number < scheduler->begun; number++) {
        hr_flight *flight = hr_flight_of(scheduler, number);
        if (flight->phase == HR_PHASE_GPU &&
            (!first || flight->launch_number < first->launch_number)) {
            first = flight;
        }
    }
    return first;
}

/* Ends only when no GPU work is left, so that all memory can then be freed. */
void *hr_watcher_main(void *scheduler) {
    hr_scheduler *shared = scheduler;
    pthread_mutex_lock(&shared->lock);
    for (;;) {
        hr_flight *flight = find_first_launched(shared);
        if (flight) {
            pthread_mutex_unlock(&shared->lock);
            hr_phase next = after_gpu(&flight->iteration);
            pthread_mutex_lock(&shared->lock);
            hr_flight_enter(shared, flight, next);
        } else if (shared->workers_stopped) {
            break;
        } else {
            pthread_cond_wait(&shared->gpu_launched, &shared->lock);
        }
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}
