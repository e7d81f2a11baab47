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

#endif
