/* Sends samples from a caller's host memory to the GPU, by way of pinned memory. */
#ifndef HR_EXEC_STAGING_H
#define HR_EXEC_STAGING_H

#include "device/queue.h"
#include "tensor/tensor.h"

/* Fills `batch`, which has the samples' shapes, once the queue has been submitted. The samples have
 * all been read on return. `strides` is as for hr_pack_on_host(). */
hr_status hr_stage_upload(hr_queue *queue, const hr_tensor *samples, int count,
                          const int64_t *strides, const hr_batch *batch);

#endif
