/* Measures what costs too much to measure always, on one batch in sixteen: the size of each
 * operator's outputs, and the time of its kernels. */
#ifndef HR_EXEC_PROBE_H
#define HR_EXEC_PROBE_H

#include "exec/iteration.h"

/* After a stage's samples. Gives the host memory that the batch holds; -1 if not probed. */
int64_t hr_probe_sizes(const hr_iteration *iteration);

/* While a stage is launched: before its first step, where `step` is NULL, and after each. */
void hr_probe_mark(hr_iteration *iteration, const hr_step *step, hr_queue *queue);

/* Once the stage's kernels have ended. */
void hr_probe_times(hr_iteration *iteration);

#endif
