/* The executor's own way into an hr_batch_maker. */
#ifndef HR_EXEC_BATCH_MAKER_H
#define HR_EXEC_BATCH_MAKER_H

#include "tensor/tensor.h"

/* As hr_batch_make(). The batch has the samples' names too. */
hr_status hr_batch_make_from(hr_batch_maker *maker, const hr_tensor *samples, int count,
                             const int64_t *strides, hr_place place, hr_batch **batch);

#endif
