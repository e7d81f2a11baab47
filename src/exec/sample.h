/* The host's part of a stage: one worker takes one sample through all its steps. */
#ifndef HR_EXEC_SAMPLE_H
#define HR_EXEC_SAMPLE_H

#include "exec/turn.h"

/* A failure is recorded in the iteration. */
void hr_process_sample(hr_iteration *iteration, int index, hr_workspace *workspace);

#endif
