/* Gives the values of a stage their places on the GPU. */
#ifndef HR_EXEC_GPU_MEMORY_H
#define HR_EXEC_GPU_MEMORY_H

#include "exec/iteration.h"

/* A value with an owner lies in that one's batch. Others live in the queue's scratch memory, which
 * its next batch takes over. */
hr_status hr_place_stage(hr_iteration *iteration, hr_queue *queue);

/* Points a view's outputs at its input's bytes, and copies those that must be elsewhere. */
hr_status hr_place_view(const hr_iteration *iteration, const hr_step *step, hr_queue *queue);

/* The largest batch that no kernel writes until after `step` serves as its scratch memory. */
void hr_lend_idle_batch(const hr_iteration *iteration, const hr_step *step, hr_queue *queue);

#endif
