/* Batches as tensors in host memory. */
#ifndef HR_TF_HOST_OUTPUTS_H
#define HR_TF_HOST_OUTPUTS_H

#include "parcel.h"

/* Sets the op's outputs from `first_output` on: one for a dense item; and the indices, the values
 * and the dense shape for a sparse one. A dense batch that is on the host is not copied. */
bool set_host_outputs(kernel_call *call, int first_output, const parcel *goods);

#endif
