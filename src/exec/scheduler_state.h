/* What the scheduler's callers and its threads share. */
#ifndef HR_EXEC_SCHEDULER_STATE_H
#define HR_EXEC_SCHEDULER_STATE_H

#include "exec/bad_samples.h"
#include "exec/calls.h"
#include "exec/feeds.h"
#include "exec/sample.h"
#include "exec/scheduler.h"

/* While one lane's kernels run, the other's files go up. */
#define HR_GPU_LANES 2

typedef enum hr_phase {
    HR_PHASE_CALLS,   /* it waits for the thread that calls users' code */
    HR_PHASE_SUMMARY, /* one worker may show the whole batch to the steps that take it */
    HR_PHASE_SAMPLES, /* workers may take its samples */
    HR_PHASE_HELD,    /* one thread is moving it on */
    HR_PHASE_GPU,
    HR_PHASE_DONE,
} hr_phase;

typedef struct hr_flight {
    hr_iteration iteration;
    hr_phase phase;
    atomic_int next_sample;
    int busy_workers;
    int64_t launch_number; /* orders the flights that are on the GPU */
    int called_stages;     /* no stage below this has calls that are yet to be made */
    int restarts;          /* of its iteration, as last seen */
} hr_flight;

typedef struct hr_lane {
    pthread_mutex_t lock;
    hr_queue *queue;
} hr_lane;

typedef struct hr_worker {
    hr_scheduler *scheduler;
    hr_workspace workspace;
    pthread_t thread;
} hr_worker;

struct hr_scheduler {
    const hr_resources *resources;
    hr_lane lanes[HR_GPU_LANES];
    atomic_uint next_lane;

    hr_worker *workers;
    int worker_count; /* that have been started */
    pthread_t watcher;
    bool has_watcher;
    hr_caller caller;
    pthread_t caller_thread;
    bool has_caller;

    pthread_mutex_t lock; /* guards the rest, and each flight's phase and worker count */
    pthread_cond_t samples_ready, calls_ready, gpu_launched, batch_done;
    hr_feeds feeds;
    hr_flight *flights; /* iteration n is in flight n % flight_count */
    int flight_count;
    int affordable; /* workers keep to this many of the oldest flights */
    int64_t begun, delivered, launches;
    hr_mark begun_to, delivered_to;
    bool must_retry; /* what has been begun follows a batch that is to be tried again */
    hr_bad_samples bad_samples;
    hr_meter consumer;
    int64_t batches_given, samples_given;
    bool prefetching;
    atomic_bool stopping;
    bool workers_stopped;
};

static inline hr_flight *hr_flight_of(const hr_scheduler *scheduler, int64_t number) {
    return &scheduler->flights[number % scheduler->flight_count];
}

/* The phase that the iteration's current stage begins with. */
hr_phase hr_first_phase(const hr_iteration *iteration);

/* Changes a flight's phase and wakes whoever waits for that. The lock is held. */
void hr_flight_enter(hr_scheduler *scheduler, hr_flight *flight, hr_phase phase);

/* Stops prefetching, and has all iterations end as soon as they can. The lock is held. */
void hr_cancel_flights(hr_scheduler *scheduler);

/* The threads' bodies: the first takes an hr_worker, and the others the scheduler. */
void *hr_worker_main(void *worker);
void *hr_caller_main(void *scheduler);
void *hr_watcher_main(void *scheduler);

#endif
