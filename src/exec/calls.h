/* Calls the operators that have `process`: users' code, which takes and gives whole batches. */
#ifndef HR_EXEC_CALLS_H
#define HR_EXEC_CALLS_H

#include "exec/iteration.h"

/* What the one thread that makes the calls needs. */
typedef struct hr_caller {
    hr_batch_maker *makers[HR_DEVICE_KINDS];
    hr_queue *queue; /* for its stream; NULL without a GPU */
    hr_meter meter;
} hr_caller;

/* hr_caller_free() follows, even on failure. */
hr_status hr_caller_init(hr_caller *caller, const hr_resources *resources);
void hr_caller_free(hr_caller *caller);

bool hr_program_has_calls(const hr_program *program);
bool hr_stage_has_calls(const hr_program *program, int stage);

/* Follows hr_summarize_stage(). */
hr_status hr_call_stage(hr_caller *caller, hr_iteration *iteration);

#endif
