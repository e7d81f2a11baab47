/* The host's part of a stage: one worker takes one sample through all its steps. */
#ifndef HR_EXEC_SAMPLE_H
#define HR_EXEC_SAMPLE_H

#include "exec/iteration.h"

/* A worker's own memory. Arrays are indexed by step. */
typedef struct hr_workspace {
    hr_arena scratch;
    hr_sample *samples;
    bool *folded;
} hr_workspace;

/* hr_workspace_free() follows, even on failure. */
hr_status hr_workspace_init(hr_workspace *workspace, const hr_resources *resources);
void hr_workspace_free(hr_workspace *workspace);

/* A failure is recorded in the iteration. */
void hr_process_sample(hr_iteration *iteration, int index, hr_workspace *workspace);

#endif
