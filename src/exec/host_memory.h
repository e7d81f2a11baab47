/* Gives samples their places in host memory. Outputs are written straight into their batches. */
#ifndef HR_EXEC_HOST_MEMORY_H
#define HR_EXEC_HOST_MEMORY_H

#include "exec/iteration.h"

/* For workers. A value that need not outlast the sample's turn gets `scratch` memory. NULL means
 * HR_NO_MEMORY. */
void *hr_place_on_host(hr_iteration *iteration, const hr_value *value, int sample, size_t size,
                       hr_arena *scratch);

#endif
