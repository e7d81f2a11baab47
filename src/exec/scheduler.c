/* Starts and stops the scheduler's threads. */
#include <stdlib.h>
#include <time.h>

#include "base/thread.h"
#include "exec/scheduler_state.h"

static hr_status create_flights(hr_scheduler *scheduler, int count) {
    scheduler->flights = calloc(count, sizeof *scheduler->flights);
    if (!scheduler->flights) {
        return hr_fail_no_memory();
    }
    while (scheduler->flight_count < count) {
        hr_flight *flight = &scheduler->flights[scheduler->flight_count++];
        HR_TRY(hr_iteration_init(&flight->iteration, scheduler->resources));
    }
    return HR_OK;
}

static hr_status start_gpu_side(hr_scheduler *scheduler) {
    for (int i = 0; i < HR_GPU_LANES; i++) {
        pthread_mutex_init(&scheduler->lanes[i].lock, NULL);
        HR_TRY(hr_queue_create(scheduler->resources->gpu_pool, &scheduler->lanes[i].queue));
    }
    HR_TRY(hr_thread_start(&scheduler->watcher, "headrace-gpu", hr_watcher_main, scheduler));
    scheduler->has_watcher = true;
    return HR_OK;
}

static hr_status start_workers(hr_scheduler *scheduler, int count) {
    scheduler->workers = calloc(count, sizeof *scheduler->workers);
    if (!scheduler->workers) {
        return hr_fail_no_memory();
    }
    for (; scheduler->worker_count < count; scheduler->worker_count++) {
        hr_worker *worker = &scheduler->workers[scheduler->worker_count];
        worker->scheduler = scheduler;
        hr_status status =
            hr_workspace_init(&worker->workspace, scheduler->resources, scheduler->worker_count);
        if (status == HR_OK) {
            status = hr_thread_start(&worker->thread, "headrace", hr_worker_main, worker);
        }
        if (status != HR_OK) {
            hr_workspace_free(&worker->workspace);
            return status;
        }
    }
    return HR_OK;
}

static hr_status start_caller(hr_scheduler *scheduler) {
    HR_TRY(hr_caller_init(&scheduler->caller, scheduler->resources));
    HR_TRY(hr_thread_start(&scheduler->caller_thread, "headrace-calls", hr_caller_main, scheduler));
    scheduler->has_caller = true;
    return HR_OK;
}

static hr_status start(hr_scheduler *scheduler, int threads, int prefetch_depth) {
    const hr_resources *resources = scheduler->resources;
    HR_TRY(hr_meter_init(&scheduler->consumer, resources->program->step_count,
                         HR_TRACE_CONSUMER_THREAD, &resources->gauges->trace));
    HR_TRY(hr_feeds_init(&scheduler->feeds, resources->program));
    HR_TRY(create_flights(scheduler, prefetch_depth + (resources->gpu ? HR_GPU_LANES : 0)));
    if (resources->gpu) {
        HR_TRY(start_gpu_side(scheduler));
    }
    if (hr_program_has_calls(resources->program)) {
        HR_TRY(start_caller(scheduler));
    }
    return start_workers(scheduler, threads);
}

hr_status hr_scheduler_create(const hr_resources *resources, int threads, int prefetch_depth,
                              hr_scheduler **scheduler) {
    hr_scheduler *created = malloc(sizeof *created);
    if (!created) {
        return hr_fail_no_memory();
    }
    *created = (hr_scheduler){
        .resources = resources,
        .affordable = 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .samples_ready = PTHREAD_COND_INITIALIZER,
        .calls_ready = PTHREAD_COND_INITIALIZER,
        .gpu_launched = PTHREAD_COND_INITIALIZER,
    };
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&created->batch_done, &monotonic);
    pthread_condattr_destroy(&monotonic);

    hr_status status = start(created, threads, prefetch_depth);
    if (status != HR_OK) {
        hr_scheduler_destroy(created);
        return status;
    }
    *scheduler = created;
    return HR_OK;
}

static void interrupt_steps(const hr_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->interrupt) {
            step->op->interrupt(step->state);
        }
    }
}

static void stop_threads(hr_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->stopping = true;
    hr_cancel_flights(scheduler);
    pthread_cond_broadcast(&scheduler->samples_ready);
    pthread_cond_signal(&scheduler->calls_ready);
    pthread_mutex_unlock(&scheduler->lock);
    interrupt_steps(scheduler->resources->program);
    if (scheduler->has_caller) {
        pthread_join(scheduler->caller_thread, NULL);
    }
    for (int i = 0; i < scheduler->worker_count; i++) {
        pthread_join(scheduler->workers[i].thread, NULL);
    }
    pthread_mutex_lock(&scheduler->lock);
    scheduler->workers_stopped = true;
    pthread_cond_signal(&scheduler->gpu_launched);
    pthread_mutex_unlock(&scheduler->lock);
    if (scheduler->has_watcher) {
        pthread_join(scheduler->watcher, NULL);
    }
}

void hr_scheduler_destroy(hr_scheduler *scheduler) {
    if (!scheduler) {
        return;
    }
    stop_threads(scheduler);
    for (int i = 0; i < scheduler->worker_count; i++) {
        hr_workspace_free(&scheduler->workers[i].workspace);
    }
    for (int i = 0; i < scheduler->flight_count; i++) {
        hr_iteration_free(&scheduler->flights[i].iteration);
    }
    for (int i = 0; i < HR_GPU_LANES; i++) {
        hr_queue_destroy(scheduler->lanes[i].queue);
    }
    hr_caller_free(&scheduler->caller);
    hr_feeds_free(&scheduler->feeds);
    hr_meter_free(&scheduler->consumer);
    hr_bad_samples_free(&scheduler->bad_samples);
    free(scheduler->workers);
    free(scheduler->flights);
    free(scheduler);
}

double hr_scheduler_seconds(const hr_scheduler *scheduler, int node) {
    double seconds = hr_meter_seconds(&scheduler->consumer, node) +
                     hr_meter_seconds(&scheduler->caller.meter, node);
    for (int i = 0; i < scheduler->worker_count; i++) {
        seconds += hr_meter_seconds(&scheduler->workers[i].workspace.meter, node);
    }
    return seconds;
}

void hr_scheduler_count(hr_scheduler *scheduler, hr_run_statistics *statistics) {
    pthread_mutex_lock(&scheduler->lock);
    statistics->threads = scheduler->worker_count;
    statistics->batches_under_way = scheduler->affordable;
    statistics->batches = scheduler->batches_given;
    statistics->samples = scheduler->samples_given;
    pthread_mutex_unlock(&scheduler->lock);
}
