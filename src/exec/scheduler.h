/* Runs several iterations at once, oldest first, and delivers them in order.
 *
 * Workers take samples one at a time. The last to leave a stage launches its GPU work, and a
 * watcher thread takes the iteration on from there when that has ended. */
#ifndef HR_EXEC_SCHEDULER_H
#define HR_EXEC_SCHEDULER_H

#include "exec/iteration.h"

typedef struct hr_scheduler hr_scheduler;

/* Starts the threads. The resources must outlast the scheduler. */
hr_status hr_scheduler_create(const hr_resources *resources, int threads, int prefetch_depth,
                              hr_scheduler **scheduler);
void hr_scheduler_destroy(hr_scheduler *scheduler);

/* As the hr_pipeline functions of these names. */
hr_status hr_scheduler_feed(hr_scheduler *scheduler, const char *name, hr_batch *batch);
void hr_scheduler_set_position(hr_scheduler *scheduler, int64_t position);
void hr_scheduler_prefetch(hr_scheduler *scheduler);
hr_status hr_scheduler_next(hr_scheduler *scheduler, int timeout_ms, hr_batch **outputs);
bool hr_scheduler_bad_sample(hr_scheduler *scheduler, int64_t index, hr_bad_sample *bad);

/* For a forked child, in which the lock may be held by a thread that is not there. It may then ask
 * for the mark and the bad samples, which only the consumer writes. */
void hr_scheduler_break_lock(hr_scheduler *scheduler);

/* What all threads have spent on a node, as in an hr_trace_event. */
double hr_scheduler_seconds(const hr_scheduler *scheduler, int node);

/* Sets the members that count threads, batches and samples. */
void hr_scheduler_count(hr_scheduler *scheduler, hr_run_statistics *statistics);

/* The place after the last batch that was delivered. */
hr_mark hr_scheduler_mark(hr_scheduler *scheduler);

/* Drops what is under way or fed, and goes on from `mark`. Nothing runs until the next prefetch.
 * `saved` is as for hr_course_move(). */
hr_status hr_scheduler_move(hr_scheduler *scheduler, hr_mark mark, const hr_bytes *saved);

#endif
