/* Chooses what a launch sees as its samples: none that is absent or folded, and every frame. */
#ifndef HR_EXEC_SELECTION_H
#define HR_EXEC_SELECTION_H

#include "exec/iteration.h"

/* Sets the count, the inputs, the outputs and the plans, for a launch whose queue is set. */
hr_status hr_select_samples(const hr_iteration *iteration, const hr_step *step, hr_launch *launch);

/* Brings back the changes that verify made to the selected plans. */
void hr_restore_plans(const hr_iteration *iteration, const hr_step *step, const char *selected);

#endif
