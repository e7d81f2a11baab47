/* Queues the copies between the host and the GPU that a stage needs. */
#ifndef HR_EXEC_TRANSFER_H
#define HR_EXEC_TRANSFER_H

#include "exec/iteration.h"

/* Copies the host values that kernels read, and fills in their GPU samples. */
hr_status hr_transfer_inputs(hr_iteration *iteration, hr_queue *queue);

/* Copies the stage's values to the other device, where outputs or later stages want them there. */
hr_status hr_transfer_results(hr_iteration *iteration, hr_queue *queue);

/* Makes a new batch for a value on one device, and points that device's samples at it. */
hr_status hr_transfer_make_batch(hr_iteration *iteration, const hr_value *value, hr_device device,
                                 hr_queue *queue);

#endif
