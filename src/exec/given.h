/* Values that come as whole batches: those that are fed, and those that `process` makes. */
#ifndef HR_EXEC_GIVEN_H
#define HR_EXEC_GIVEN_H

#include "exec/turn.h"

/* Gives a reference to the batch, or to a copy of it, in the memory that the step works in. */
hr_status hr_given_move(const hr_step *step, const hr_resources *resources, hr_batch *batch,
                        hr_batch **moved);

/* Takes over the reference. `spec` may add a layout to the batch's own. */
void hr_given_set(hr_iteration *iteration, const hr_value *value, hr_batch *batch, hr_spec spec);

/* A worker's part, for a sample that reaches the step, and the GPU's part. */
hr_status hr_given_take_sample(const hr_turn *turn, const hr_step *step);
void hr_given_copy_on_gpu(const hr_iteration *iteration, const hr_step *step, hr_queue *queue);

#endif
