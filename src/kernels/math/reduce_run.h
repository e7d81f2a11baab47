/* Runs reductions on the host, or on the GPU. */
#ifndef HR_KERNELS_MATH_REDUCE_RUN_H
#define HR_KERNELS_MATH_REDUCE_RUN_H

#include "device/queue.h"
#include "kernels/math/reduce.h"

/* Bit k of `axes` reduces axis k. The caller adds the output, and any mean or deviation. */
hr_reduce_job hr_reduce_job_of(const void *data, const int64_t *shape, int ndim, unsigned axes);

/* Reduces the elements of all the jobs together, into the first one's output. */
void hr_reduce_run(const hr_reduction *reduction, const hr_reduce_job *jobs, int count);

/* Each job has its own results, unless they are reduced `together` as above. */
hr_status hr_reduce_launch(const hr_reduction *reduction, const hr_reduce_job *jobs, int count,
                           bool together, hr_queue *queue);

#endif
