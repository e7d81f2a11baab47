/* How batches are made. Unless it points to them, its samples lie end to end in one block. */
#ifndef HR_TENSOR_BATCH_H
#define HR_TENSOR_BATCH_H

#include "device/memory.h"
#include "tensor/tensor.h"

/* Makes a batch with the spec, shapes and names of `samples`, of which there is at least one.
 * Its data is uninitialised, and GPU memory is ready for work on `stream`. */
hr_status hr_batch_allocate(const hr_tensor *samples, int count, hr_pool *pool, hr_stream stream,
                            hr_batch **batch);

/* The same, around a block that holds the data already. The batch takes it, even on failure. */
hr_status hr_batch_adopt(const hr_tensor *samples, int count, hr_block *block, hr_batch **batch);

/* The exception: a batch on the host whose samples stay where they are, in the block or not. */
hr_status hr_batch_point_to(const hr_tensor *samples, int count, hr_block *block, hr_batch **batch);
bool hr_block_holds(const hr_block *block, const hr_tensor *samples, int count);

/* Whether a sample lies outside the batch's own memory. */
bool hr_batch_is_borrowed(const hr_batch *batch);

/* A batch that was made in order to be fed may become an output without a copy, but only once, so
 * that no two outputs share memory. */
void hr_batch_offer(hr_batch *batch);
bool hr_batch_claim(hr_batch *batch);

/* Checks a caller's samples, as hr_batch_create() takes them, and gives an array to be freed. */
hr_status hr_batch_describe(const hr_spec *spec, int count, const void *const *samples,
                            const int64_t *shapes, hr_tensor **tensors);

/* A view, which lasts as long as the batch. */
hr_tensor hr_batch_sample(const hr_batch *batch, int sample);

/* NULL for a batch in host memory. */
hr_gpu *hr_batch_gpu(const hr_batch *batch);

#endif
