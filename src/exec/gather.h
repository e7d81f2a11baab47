/* Turns a stage's samples into batches, once all workers are done with them. */
#ifndef HR_EXEC_GATHER_H
#define HR_EXEC_GATHER_H

#include "exec/iteration.h"

/* Checks that the samples of each value agree in type and rank, and makes the host's outputs. */
hr_status hr_gather_stage(hr_iteration *iteration);

#endif
