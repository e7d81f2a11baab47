/* Shows the whole batch to the steps that take it, before their stage's samples are planned. */
#ifndef HR_EXEC_WHOLE_BATCH_H
#define HR_EXEC_WHOLE_BATCH_H

#include "exec/iteration.h"

bool hr_stage_takes_whole_batch(const hr_program *program, int stage);
hr_status hr_summarize_stage(hr_iteration *iteration);

#endif
