/* A sample with no elements costs nothing to send, however long its other axes are. */
#ifndef HR_EXEC_HOLLOW_H
#define HR_EXEC_HOLLOW_H

#include "operator/operator.h"

/* Whether a planned sample has nothing to write, and such an axis, over which run might loop. */
bool hr_sample_is_hollow(const hr_sample *sample);

#endif
