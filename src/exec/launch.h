/* The GPU's part of a stage: each of its steps, once for the whole batch. */
#ifndef HR_EXEC_LAUNCH_H
#define HR_EXEC_LAUNCH_H

#include "exec/iteration.h"

bool hr_stage_uses_gpu(const hr_program *program, int stage);

/* The iteration's event follows the work. After a failure, the queue is to be abandoned. */
hr_status hr_launch_stage(hr_iteration *iteration, hr_queue *queue);

/* Once the work has ended: false where a step wants the stage prepared and launched again. */
bool hr_verify_stage(hr_iteration *iteration);

#endif
