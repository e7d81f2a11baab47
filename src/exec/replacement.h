/* Puts other samples in the place of bad or rejected ones.
 *
 * Readers are asked again, with a higher attempt. In the first stage that happens at once, on the
 * same worker. Later, the batch has moved on as a whole, so it starts again when the stage has
 * found all its bad samples. Fed data cannot be asked for again: there, a good neighbour in the
 * batch takes the slot, with the samples that readers give beside it. */
#ifndef HR_EXEC_REPLACEMENT_H
#define HR_EXEC_REPLACEMENT_H

#include "exec/iteration.h"

/* For a worker whose sample was bad, with the thread's message set. Either fails the iteration, or
 * arranges a replacement. True means: take the sample through the stage again now. */
bool hr_replace_sample(hr_iteration *iteration, int sample, hr_bad_sample bad);

/* Takes an iteration that `must_restart` back to its first stage. No GPU work is under way. */
hr_status hr_restart(hr_iteration *iteration);

#endif
