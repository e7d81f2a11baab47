/* Takes a sequence through an operator that knows only frames. */
#ifndef HR_EXEC_FRAMES_H
#define HR_EXEC_FRAMES_H

#include "exec/turn.h"

/* Plans every frame, and runs it too if the step is on the host. */
hr_status hr_process_frames(const hr_turn *turn, const hr_step *step);

#endif
