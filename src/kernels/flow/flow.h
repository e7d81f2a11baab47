/* Moves frames and vectors between tensors and the optical flow engine's surfaces. */
#ifndef HR_KERNELS_FLOW_FLOW_H
#define HR_KERNELS_FLOW_FLOW_H

#include "base/common.h"

#define HR_FLOW_THREADS 256

/* One thread takes each cell of the surface. */
typedef struct hr_flow_params {
    char *surface;
    int pitch, width, height;
    void *tensor;
    int tensor_width;
    int channels, red; /* of a frame: 1 or 3, and which of them is red */
    int step;          /* of hints: the tensor's cells for each of the surface's, along an axis */
} hr_flow_params;

#endif
