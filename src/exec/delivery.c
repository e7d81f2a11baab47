/* The consumer's side of the scheduler: batches are begun, and taken in order. */
#include <errno.h>

#include "base/clock.h"
#include "exec/scheduler_state.h"

/* Begins as many iterations as there is room and data for. The lock is held. */
static void begin_iterations(hr_scheduler *scheduler) {
    while (scheduler->prefetching && !scheduler->must_retry &&
           scheduler->begun - scheduler->delivered < scheduler->flight_count &&
           !hr_feeds_find_empty(&scheduler->feeds)) {
        hr_flight *flight = hr_flight_of(scheduler, scheduler->begun++);
        hr_feeds_begin(&scheduler->feeds, &flight->iteration, scheduler->begun_to);
        scheduler->begun_to = flight->iteration.span.end;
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
    scheduler->begun_to.cursor = position;
    pthread_mutex_unlock(&scheduler->lock);
}

void hr_scheduler_prefetch(hr_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    scheduler->prefetching = true;
    begin_iterations(scheduler);
    pthread_mutex_unlock(&scheduler->lock);
}

/* The lock is held. */
static hr_status wait_for_oldest(hr_scheduler *scheduler, int timeout_ms) {
    struct timespec deadline = hr_deadline_after(CLOCK_MONOTONIC, HR_MAX(timeout_ms, 0));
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

/* The lock is held, and the oldest iteration has ended. */
static hr_iteration *take_oldest(hr_scheduler *scheduler) {
    if (scheduler->affordable < scheduler->flight_count) {
        pthread_cond_broadcast(&scheduler->samples_ready);
    }
    return &hr_flight_of(scheduler, scheduler->delivered++)->iteration;
}

void hr_cancel_flights(hr_scheduler *scheduler) {
    scheduler->prefetching = false;
    for (int64_t number = scheduler->delivered; number < scheduler->begun; number++) {
        hr_flight_of(scheduler, number)->iteration.cancelled = true;
    }
}

/* The lock is held. */
static hr_status drop_flights(hr_scheduler *scheduler, int timeout_ms) {
    hr_cancel_flights(scheduler);
    while (scheduler->delivered < scheduler->begun) {
        HR_TRY(wait_for_oldest(scheduler, timeout_ms));
        hr_iteration_discard(take_oldest(scheduler));
    }
    scheduler->begun_to = scheduler->delivered_to;
    return HR_OK;
}

/* The lock is held. */
static hr_status move(hr_scheduler *scheduler, hr_mark mark, const hr_bytes *saved,
                      int timeout_ms) {
    HR_TRY(drop_flights(scheduler, timeout_ms));
    HR_TRY(hr_course_move(scheduler->resources->program, scheduler->delivered_to, mark, saved));
    scheduler->begun_to = scheduler->delivered_to = mark;
    scheduler->must_retry = false;
    return HR_OK;
}

hr_status hr_scheduler_move(hr_scheduler *scheduler, hr_mark mark, const hr_bytes *saved) {
    pthread_mutex_lock(&scheduler->lock);
    hr_status status = move(scheduler, mark, saved, -1);
    hr_feeds_clear(&scheduler->feeds);
    hr_bad_samples_forget_recent(&scheduler->bad_samples);
    pthread_mutex_unlock(&scheduler->lock);
    return status;
}

/* Of a batch that a bad sample has cost, which others were found depends on timing. */
static hr_status enter_findings(hr_scheduler *scheduler, hr_iteration *iteration) {
    if (scheduler->resources->on_error == HR_ON_ERROR_REPLACE) {
        HR_TRY(
            hr_bad_samples_enter(&scheduler->bad_samples, &iteration->findings, iteration->count));
        return hr_bad_samples_check(&scheduler->bad_samples, scheduler->resources->max_bad_samples);
    }
    hr_findings_keep_sample(&iteration->findings, iteration->failed_sample);
    return hr_bad_samples_enter(&scheduler->bad_samples, &iteration->findings, iteration->count);
}

/* The lock is held, and the oldest iteration has ended. */
static hr_status deliver(hr_scheduler *scheduler, hr_batch **outputs) {
    const hr_program *program = scheduler->resources->program;
    hr_iteration *iteration = take_oldest(scheduler);
    bool is_outage = iteration->status == HR_IO_ERROR;
    hr_status status = is_outage ? HR_OK : enter_findings(scheduler, iteration);
    if (status == HR_OK) {
        status = hr_iteration_deliver(iteration, outputs);
    }
    if (status == HR_OK) {
        scheduler->batches_given++;
        scheduler->samples_given += iteration->count;
    }
    hr_iteration_discard(iteration);
    /* A run that has stopped stays where it is, so that it can be resumed there. */
    if ((is_outage || status == HR_BROKEN_DATA) && !program->is_fed) {
        scheduler->must_retry = true;
        hr_cancel_flights(scheduler);
    } else {
        scheduler->delivered_to = iteration->span.end;
        hr_course_advance(program, scheduler->delivered_to);
    }
    return status;
}

/* The lock is held. */
static hr_status take_next(hr_scheduler *scheduler, int timeout_ms, hr_batch **outputs) {
    if (scheduler->resources->on_error == HR_ON_ERROR_REPLACE && scheduler->must_retry) {
        HR_TRY(
            hr_bad_samples_check(&scheduler->bad_samples, scheduler->resources->max_bad_samples));
    }
    if (scheduler->must_retry) {
        HR_TRY(move(scheduler, scheduler->delivered_to, NULL, timeout_ms));
    }
    scheduler->prefetching = true;
    begin_iterations(scheduler);
    hr_meter_start(&scheduler->consumer);
    hr_range_push("headrace: waiting for a batch");
    hr_status status = wait_for_oldest(scheduler, timeout_ms);
    hr_range_pop();
    hr_meter_charge(&scheduler->consumer, HR_TRACE_WAITING, scheduler->delivered_to.step);
    if (status != HR_OK || !outputs) {
        return status;
    }
    status = deliver(scheduler, outputs);
    begin_iterations(scheduler);
    return status;
}

hr_status hr_scheduler_next(hr_scheduler *scheduler, int timeout_ms, hr_batch **outputs) {
    pthread_mutex_lock(&scheduler->lock);
    hr_status status = take_next(scheduler, timeout_ms, outputs);
    pthread_mutex_unlock(&scheduler->lock);
    return status;
}

void hr_scheduler_break_lock(hr_scheduler *scheduler) {
    pthread_mutex_init(&scheduler->lock, NULL);
}

bool hr_scheduler_bad_sample(hr_scheduler *scheduler, int64_t index, hr_bad_sample *bad) {
    pthread_mutex_lock(&scheduler->lock);
    const hr_vector *distinct = &scheduler->bad_samples.distinct;
    bool exists = index >= 0 && index < distinct->count;
    if (exists) {
        const hr_finding *finding = (const hr_finding *)distinct->items + index;
        *bad = (hr_bad_sample){finding->source, finding->reason};
    }
    pthread_mutex_unlock(&scheduler->lock);
    return exists;
}

hr_mark hr_scheduler_mark(hr_scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
    hr_mark mark = scheduler->delivered_to;
    pthread_mutex_unlock(&scheduler->lock);
    return mark;
}
