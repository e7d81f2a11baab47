/* Copies samples, which may be strided, to lie end to end in row-major order.
 * `strides` holds each sample's in turn, in elements; NULL means that all are row-major. */
#ifndef HR_KERNELS_MOVE_PACK_H
#define HR_KERNELS_MOVE_PACK_H

#include "device/queue.h"
#include "tensor/tensor.h"

hr_status hr_pack_on_host(const hr_tensor *samples, int count, const int64_t *strides, void *out);
hr_status hr_pack_on_gpu(hr_queue *queue, const hr_tensor *samples, int count,
                         const int64_t *strides, void *out);

#endif
