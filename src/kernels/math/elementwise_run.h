/* Runs an expression on the host, or on the GPU. */
#ifndef HR_KERNELS_MATH_ELEMENTWISE_RUN_H
#define HR_KERNELS_MATH_ELEMENTWISE_RUN_H

#include "device/queue.h"
#include "kernels/math/elementwise.h"

/* Each gives what hr_elementwise_at() gives for all elements. */
hr_status hr_elementwise_run(const hr_expression *expression, const hr_elementwise_job *job,
                             hr_arena *scratch);

/* The jobs are on the host, and their inputs in a table of the queue. */
hr_status hr_elementwise_launch(const hr_expression *expression, const hr_elementwise_job *jobs,
                                int count, hr_queue *queue);

#endif
