#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "base/thread.h"
#include "exec/scheduler_state.h"

#define NANOSECONDS_PER_SECOND 1000000000L
#define NANOSECONDS_PER_MILLISECOND 1000000L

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
    for (int i = 0; i < HR_LANES; i++) {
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
        hr_status status = hr_workspace_init(&worker->workspace, scheduler->resources);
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
    HR_TRY(hr_feeds_init(&scheduler->feeds, resources->program));
    HR_TRY(create_flights(scheduler, prefetch_depth + (resources->gpu ? HR_LANES : 0)));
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

static void stop_threads(hr_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->stopping = true;
    pthread_cond_broadcast(&scheduler->samples_ready);
    pthread_cond_signal(&scheduler->calls_ready);
    pthread_mutex_unlock(&scheduler->lock);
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
    for (int i = 0; i < HR_LANES; i++) {
        hr_queue_destroy(scheduler->lanes[i].queue);
    }
    hr_caller_free(&scheduler->caller);
    hr_feeds_free(&scheduler->feeds);
    free(scheduler->workers);
    free(scheduler->flights);
    free(scheduler);
}

/* Begins as many iterations as there is room and data for. The lock is held. */
static void begin_iterations(hr_scheduler *scheduler) {
    while (scheduler->prefetching &&
           scheduler->begun - scheduler->delivered < scheduler->flight_count &&
           !hr_feeds_find_empty(&scheduler->feeds)) {
        hr_flight *flight = hr_flight_of(scheduler, scheduler->begun++);
        hr_feeds_begin(&scheduler->feeds, &flight->iteration, scheduler->position);
        scheduler->position += flight->iteration.count;
        hr_flight_enter(scheduler, flight, hr_first_phase(&flight->iteration));
    }
}

hr_status hr_scheduler_feed(hr_scheduler *scheduler, const char *name, hr_batch *batch) {
    hr_feed *feed = NULL;
    HR_TRY(hr_feeds_find(&scheduler->feeds, name, &feed));
    hr_fed_batch *admitted = NULL;
    hr_status status = hr_feed_admit(feed, scheduler->resources, batch, &admitted);
    if (status == HR_OK) {
        pthread_mutex_lock(&scheduler->lock);
        status = hr_feed_push(feed, admitted);
        begin_iterations(scheduler);
        pthread_mutex_unlock(&scheduler->lock);
    }
    if (status == HR_OK) {
        return HR_OK;
    }
    return hr_node_locate(feed->step->node, hr_annotate(status, "external_source \"%s\"", name));
}

void hr_scheduler_set_position(hr_scheduler *scheduler, int64_t position) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->position = position;
    pthread_mutex_unlock(&scheduler->lock);
}

void hr_scheduler_prefetch(hr_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->prefetching = true;
    begin_iterations(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
}

static struct timespec deadline_after(int milliseconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    int64_t nanoseconds = deadline.tv_nsec + (int64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    deadline.tv_sec += nanoseconds / NANOSECONDS_PER_SECOND;
    deadline.tv_nsec = nanoseconds % NANOSECONDS_PER_SECOND;
    return deadline;
}

/* The lock is held. */
static hr_status wait_for_oldest(hr_scheduler *scheduler, int timeout_ms) {
    struct timespec deadline = deadline_after(HR_MAX(timeout_ms, 0));
    for (;;) {
        if (scheduler->delivered == scheduler->begun) {
            return hr_fail(HR_NOT_FED, "external_source \"%s\" has no data for the next batch",
                           hr_feeds_find_empty(&scheduler->feeds)->step->node->name);
        }
        if (hr_flight_of(scheduler, scheduler->delivered)->phase == HR_PHASE_DONE) {
            return HR_OK;
        }
        if (timeout_ms < 0) {
            pthread_cond_wait(&scheduler->batch_done, &scheduler->lock);
        } else if (pthread_cond_timedwait(&scheduler->batch_done, &scheduler->lock, &deadline) ==
                   ETIMEDOUT) {
            return hr_fail(HR_TIMEOUT, "the next batch is not ready yet");
        }
    }
}

hr_status hr_scheduler_next(hr_scheduler *scheduler, int timeout_ms, hr_batch **outputs) {
    hr_scheduler_prefetch(scheduler);
    pthread_mutex_lock(&scheduler->lock);
    hr_status status = wait_for_oldest(scheduler, timeout_ms);
    if (status == HR_OK) {
        hr_flight *flight = hr_flight_of(scheduler, scheduler->delivered++);
        status = hr_iteration_deliver(&flight->iteration, outputs);
        begin_iterations(scheduler);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return status;
}
